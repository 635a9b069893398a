"""Tokens, words and offsets of a call, fetched when they are first wanted."""

from __future__ import annotations

from typing import Any

from tokserve._errors import ModelChangedError
from tokserve._request import Request
from tokserve._rows import Rows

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

    Threads that race to be first each fetch the same answer, so there is no lock.
    """

    def __init__(self, request: Request, checksum: int) -> None:
        self._request = request
        self._checksum = checksum
        self._rows: Rows | None = None
        self._tokens: Rows | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_transport" in state:  # Results were first stored with one body, beside its transport.
            state.update(
                _request=Request(state.pop("_transport"), [state["_request"]]), _tokens=None
            )
        vars(self).update(state)

    def row(self, key: str, index: int) -> list[Any]:
        if self._rows is None:
            request = self._request.with_fields(dict.fromkeys(BINARY_FIELDS, True))
            self._rows = self._with_same_ids(request.rows())
        return self._rows.row(key, index)

    def tokens(self, index: int) -> list[str]:
        if self._tokens is None:
            request = self._request.with_fields(dict.fromkeys(BINARY_FIELDS, False))
            self._tokens = self._with_same_ids(request.rows_of_tokens())
        return self._tokens.row("tokens", index)

    def _with_same_ids(self, rows: Rows) -> Rows:
        # The model's hash covers neither the operator's settings nor the date in a template.
        if rows.checksum() != self._checksum:
            raise ModelChangedError(
                "the server's answer has changed since this text was encoded, so its words and "
                "offsets would not fit these ids; encode the text again"
            )
        return rows
