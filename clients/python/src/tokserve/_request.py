"""A call of /tokenize: one request or several, with one answer."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tokserve._errors import RequestError
from tokserve._padding import FILLERS
from tokserve._parts import send_in_parts
from tokserve._rows import PER_ROW_KEYS, Columns, Rows
from tokserve._transport import Transport, as_json

SAFETENSORS = "application/x-safetensors"
DTYPES = {"I32": "<i4", "U8": "u1", "I8": "i1", "BOOL": "?"}


@dataclass(frozen=True)
class Request:
    """The bodies are kept as JSON, so nothing that the caller does to its arguments changes them.

    There is one for a text or a batch of texts, and one for each conversation.
    """

    transport: Transport
    bodies: list[bytes]
    pad_id: int | None = None  # Of the bodies' pad token, if they pad to the longest row.

    def with_fields(self, fields: dict[str, bool]) -> Request:
        return replace(self, bodies=[as_json(json.loads(body) | fields) for body in self.bodies])

    def rows(self) -> Rows:
        return self._fetch(_binary_columns)

    def rows_of_tokens(self) -> Rows:
        """With `input_ids` and `tokens`, which the binary answer cannot hold."""
        return self.with_fields({"return_tokens": True})._fetch(_token_columns)

    def _fetch(self, fetch_columns: Callable[[Transport, bytes], Columns]) -> Rows:
        send = partial(fetch_columns, self.transport)
        parts = []
        for index, body in enumerate(self.bodies):
            for first_row, columns in send_in_parts(send, body):
                if (samples := columns.get("overflow_to_sample_mapping")) is not None:
                    columns["overflow_to_sample_mapping"] = samples + (index + first_row)
                parts.append(columns)
        if len(parts) == 1:
            return Rows(parts[0])
        parts = self._padded_alike(parts)
        return Rows({key: np.concatenate([part[key] for part in parts]) for key in parts[0]})

    def _padded_alike(self, parts: list[Columns]) -> list[Columns]:
        """The server has padded each part to its own longest row, and not to the batch's."""
        options = json.loads(self.bodies[0])
        if options["padding"] not in (True, "longest"):
            return parts
        # A part was padded to the length of its shortest row: later windows may be longer.
        length = max(int(part["length"].min()) for part in parts)
        if (token := options["pad_token"]) is None:
            raise RequestError("the model has no pad token; set pad_token", param="pad_token")
        fillers = {**FILLERS, "input_ids": self.pad_id, "tokens": token}
        return [_padded(part, length, fillers, options["padding_side"]) for part in parts]


def _padded(part: Columns, length: int, fillers: dict[str, Any], side: str) -> Columns:
    lengths = part["length"]
    missing = np.maximum(length - lengths, 0)
    if not missing.any():
        return part
    runs = (missing, lengths) if side == "left" else (lengths, missing)
    is_old = np.repeat(
        np.tile([side != "left", side == "left"], len(lengths)), np.column_stack(runs).ravel()
    )
    padded = {**part, "length": lengths + missing}
    for key in part.keys() - set(PER_ROW_KEYS):
        padded[key] = np.full((len(is_old), *part[key].shape[1:]), fillers[key], part[key].dtype)
        padded[key][is_old] = part[key]
    return padded


def _binary_columns(transport: Transport, body: bytes) -> Columns:
    """A safetensors file is the length of its header, the header in JSON, and the values."""
    answer = memoryview(transport.request("/tokenize", body, SAFETENSORS))
    header_end = 8 + int.from_bytes(answer[:8], "little")
    values = answer[header_end:]
    columns = {}
    for key, tensor in json.loads(bytes(answer[8:header_end])).items():
        flat = np.frombuffer(values[slice(*tensor["data_offsets"])], DTYPES[tensor["dtype"]])
        columns[key] = flat.reshape(tensor["shape"])
    return columns


def _token_columns(transport: Transport, body: bytes) -> Columns:
    answer = transport.json("/tokenize", body)
    ids, tokens = answer["input_ids"], answer["tokens"]
    if not (ids and isinstance(ids[0], list)):
        ids, tokens = [ids], [tokens]
    return {
        "input_ids": np.array(list(itertools.chain.from_iterable(ids)), dtype="<i4"),
        "tokens": np.array(list(itertools.chain.from_iterable(tokens)), dtype=object),
        "length": np.array([len(row) for row in ids]),
    }
