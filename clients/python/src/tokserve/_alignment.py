"""Tokens, words and offsets of a call, fetched when they are first wanted."""

from __future__ import annotations

import json
import zlib
from typing import Any

import numpy as np

from tokserve._errors import TokserveError
from tokserve._rows import Rows
from tokserve._transport import Transport, as_json

BINARY_FIELDS = (
    "return_attention_mask",
    "return_offsets_mapping",
    "return_sequence_ids",
    "return_special_tokens_mask",
    "return_token_type_ids",
    "return_word_ids",
)


class Alignment:
    """Repeats a call's request with more keys, so that calls which need only ids stay fast.

    The request is kept as it was sent, whatever the caller does to its arguments or its result.
    Threads that race to be first each fetch the same answer, so there is no lock.
    """

    def __init__(self, transport: Transport, request: bytes, checksum: int) -> None:
        self._transport = transport
        self._request = request
        self._checksum = checksum
        self._rows: Rows | None = None
        self._tokens: list[list[str]] | None = None

    def row(self, key: str, index: int) -> list[Any]:
        if self._rows is None:
            rows = Rows(self._transport, self._request_with(dict.fromkeys(BINARY_FIELDS, True)))
            self._check_same_ids(rows.checksum())
            self._rows = rows
        return self._rows.row(key, index)

    def tokens(self, index: int) -> list[str]:
        if self._tokens is None:  # Strings are not in the binary answer.
            fields = {**dict.fromkeys(BINARY_FIELDS, False), "return_tokens": True}
            answer = self._transport.json("/tokenize", self._request_with(fields))
            ids, tokens = answer["input_ids"], answer["tokens"]
            if not (ids and isinstance(ids[0], list)):
                ids, tokens = [ids], [tokens]
            flat = np.array([token_id for row in ids for token_id in row], dtype="<i4")
            self._check_same_ids(zlib.crc32(flat.tobytes()))
            self._tokens = tokens
        return list(self._tokens[index])

    def _request_with(self, fields: dict[str, bool]) -> bytes:
        return as_json({**json.loads(self._request), **fields})

    def _check_same_ids(self, checksum: int) -> None:
        if checksum != self._checksum:
            raise TokserveError(
                "the server's model has changed since this text was encoded, so its words and "
                "offsets would not fit these ids; encode the text again"
            )
