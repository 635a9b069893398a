"""The result of a call."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Mapping
from typing import Any

from tokserve._encoding import CharSpan, Encoding, TokenSpan
from tokserve._lookups import LocalLookups, Origin


class BatchEncoding(UserDict[str, Any]):
    """Reads like `transformers.BatchEncoding`: by key, by attribute, or by row for an `Encoding`.

    A lookup takes a row and an index, or for the first row the index alone. A call makes only the
    keys that it returns, so the first lookup has the engine encode all the rows again.
    """

    is_fast = True
    _origin: Origin  # A call in this process sets only this and `data`.

    def __init__(
        self, data: Mapping[str, Any] | None = None, encoding: list[Encoding] | None = None
    ) -> None:
        super().__init__(data)
        self.encodings = encoding or []

    def __getitem__(self, item: str | int | slice) -> Any:
        return self.data[item] if isinstance(item, str) else self.encodings[item]

    def __getattr__(self, name: str) -> Any:
        if name == "encodings" and "_origin" in self.__dict__:
            self.encodings = LocalLookups(self._origin).encodings()
            return self.encodings
        try:
            return self.__dict__["data"][name]  # While it is unpickled, there is no `data` yet.
        except KeyError:
            raise AttributeError(f"the result has no attribute or key {name!r}") from None

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "encodings": self.encodings}
        state.pop("_origin", None)
        return state

    def to(self, device: Any, *, non_blocking: bool = False) -> BatchEncoding:
        """Moves the PyTorch tensors, in place."""
        for key, value in self.data.items():
            if hasattr(value, "to"):
                self.data[key] = value.to(device=device, non_blocking=non_blocking)
        return self

    def tokens(self, batch_index: int = 0) -> list[str]:
        return self._row(batch_index).tokens

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        return self._row(batch_index).word_ids

    def sequence_ids(self, batch_index: int = 0) -> list[int | None]:
        return self._row(batch_index).sequence_ids

    def token_to_sequence(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> int | None:
        row, token = self._locate(batch_or_token_index, token_index)
        return row.token_to_sequence(token)

    def token_to_word(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> int | None:
        row, token = self._locate(batch_or_token_index, token_index)
        return row.token_to_word(token)

    def token_to_chars(
        self, batch_or_token_index: int, token_index: int | None = None
    ) -> CharSpan | None:
        row, token = self._locate(batch_or_token_index, token_index)
        return row.token_to_chars(token)

    def word_to_tokens(
        self, batch_or_word_index: int, word_index: int | None = None, sequence_index: int = 0
    ) -> TokenSpan | None:
        row, word = self._locate(batch_or_word_index, word_index)
        return row.word_to_tokens(word, sequence_index)

    def word_to_chars(
        self, batch_or_word_index: int, word_index: int | None = None, sequence_index: int = 0
    ) -> CharSpan | None:
        row, word = self._locate(batch_or_word_index, word_index)
        return row.word_to_chars(word, sequence_index)

    def char_to_token(
        self, batch_or_char_index: int, char_index: int | None = None, sequence_index: int = 0
    ) -> int | None:
        row, char = self._locate(batch_or_char_index, char_index)
        return row.char_to_token(char, sequence_index)

    def char_to_word(
        self, batch_or_char_index: int, char_index: int | None = None, sequence_index: int = 0
    ) -> int | None:
        row, char = self._locate(batch_or_char_index, char_index)
        return row.char_to_word(char, sequence_index)

    def _locate(self, first: int, second: int | None) -> tuple[Encoding, int]:
        return (self._row(0), first) if second is None else (self._row(first), second)

    def _row(self, index: int) -> Encoding:
        if not self.encodings:
            raise ValueError("there is nothing to look up in an empty batch, or in one from pad()")
        return self.encodings[index]
