"""Sends a batch in as many requests as the server's limits call for."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tokserve._errors import RequestError
from tokserve._transport import as_json

Answer = TypeVar("Answer")

# A quarter of the server's default limit, so that a few clients fit its memory budget at once.
PART_BYTES = 8 << 20
ROW_FIELDS = ("text", "text_pair", "input_ids")
ROW_IN_PARAM = re.compile(rf"({'|'.join(ROW_FIELDS)})\[(\d+)\]")


def send_in_parts(send: Callable[[bytes], Answer], request: bytes) -> Iterator[tuple[int, Answer]]:
    """For each part in order, the index of its first row, and what `send` gives for it.

    The server does not publish its limits, and a proxy may have its own. So a part is halved for
    as long as it is refused as a whole, and only the refusal of a single row is final.
    """
    return _send(send, request, 0)


def _send(
    send: Callable[[bytes], Answer], request: bytes, first_row: int
) -> Iterator[tuple[int, Answer]]:
    parts = _split(request, -(-len(request) // PART_BYTES))
    if not parts:
        try:
            yield first_row, send(request)
            return
        except RequestError as error:
            parts = _split(request, 2) if _may_be_over_a_limit(error) else []
            if not parts:
                _count_rows_from(first_row, error)
                raise
    for start, part in parts:
        yield from _send(send, part, first_row + start)


def _may_be_over_a_limit(error: RequestError) -> bool:
    return error.status == 413 or (error.status == 400 and error.param in (None, *ROW_FIELDS))


def _split(request: bytes, count: int) -> list[tuple[int, bytes]]:
    """Up to `count` requests, each with the index of its first row. None if it cannot be split."""
    if count < 2:
        return []
    body = json.loads(request)
    columns = {field: body[field] for field in ROW_FIELDS if body.get(field) is not None}
    rows = _count_rows(columns, "input_ids" in body or bool(body.get("is_split_into_words")))
    if rows < 2:
        return []
    size = -(-rows // count)

    def part(start: int) -> bytes:
        return as_json(body | {field: one[start : start + size] for field, one in columns.items()})

    return [(start, part(start)) for start in range(0, rows, size)]


def _count_rows(columns: dict[str, Any], rows_are_lists: bool) -> int:
    """0 for all but a well-formed batch, since the parts of a malformed one might pass."""
    for column in columns.values():
        if not isinstance(column, list):
            return 0
        if rows_are_lists and not all(isinstance(row, list) for row in column):
            return 0
    lengths = {len(column) for column in columns.values()}
    return lengths.pop() if len(lengths) == 1 else 0


def _count_rows_from(first_row: int, error: RequestError) -> None:
    """Makes an error name its row in the whole batch, and not in the part."""
    if found := ROW_IN_PARAM.match(error.param or ""):
        row = f"{found[1]}[{first_row + int(found[2])}]"
        error.args = (str(error).replace(found[0], row, 1),)
        error.param = row + found.string[found.end() :]
