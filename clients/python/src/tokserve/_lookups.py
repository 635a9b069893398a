"""Tokens, words and offsets of a call in this process, made when they are first wanted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tokserve._encoding import Encoding

if TYPE_CHECKING:
    from tokserve._native import Encoder

KEYS = (
    "input_ids",
    "token_type_ids",
    "attention_mask",
    "special_tokens_mask",
    "offset_mapping",
    "tokens",
    "word_ids",
    "sequence_ids",
)


# What makes a result again: the encoder, the text and its pair. Nothing can change them.
Origin = tuple["Encoder", Any, Any]


class LocalLookups:
    """Encodes a call's texts again for each key, so that calls which need only ids stay fast.

    Threads that race to be first each make the same rows, so there is no lock.
    """

    def __init__(self, origin: Origin) -> None:
        self._origin: Origin | None = origin
        self._columns: dict[str, list[Any]] = {}

    def __getstate__(self) -> dict[str, Any]:
        # A result is data, so it opens where the model is not to be had.
        self._make(KEYS)
        return {"_origin": None, "_columns": {key: self._columns[key] for key in KEYS}}

    def encodings(self) -> list[Encoding]:
        self._make(("word_ids",))  # Any key tells how many rows there are, and most want this one.
        return [Encoding(self, index) for index in range(len(self._columns["word_ids"]))]

    def row(self, key: str, index: int) -> list[Any]:
        self._make((key,))
        return list(self._columns[key][index])

    def tokens(self, index: int) -> list[str]:
        return self.row("tokens", index)

    def _make(self, keys: tuple[str, ...]) -> None:
        missing = [key for key in keys if key not in self._columns]
        if missing and self._origin is not None:
            encoder, text, text_pair = self._origin
            self._columns.update(encoder.columns(text, text_pair, missing))
