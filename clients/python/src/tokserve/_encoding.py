"""One row of a result, and the ways between its tokens, words and characters."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol


class Lookups(Protocol):
    """The keys of a call that it need not have returned."""

    def row(self, key: str, index: int) -> list[Any]: ...
    def tokens(self, index: int) -> list[str]: ...


class CharSpan(NamedTuple):
    start: int
    end: int


class TokenSpan(NamedTuple):
    start: int
    end: int


class Encoding:
    """Reads like `tokenizers.Encoding`. A lookup gives None where it finds nothing."""

    def __init__(self, alignment: Lookups, index: int) -> None:
        self._alignment = alignment
        self._index = index
        self._columns: dict[str, list[Any]] = {}

    def __len__(self) -> int:
        return len(self._column("input_ids"))

    @property
    def ids(self) -> list[int]:
        return list(self._column("input_ids"))

    @property
    def type_ids(self) -> list[int]:
        return list(self._column("token_type_ids"))

    @property
    def attention_mask(self) -> list[int]:
        return list(self._column("attention_mask"))

    @property
    def special_tokens_mask(self) -> list[int]:
        return list(self._column("special_tokens_mask"))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return list(self._column("offset_mapping"))

    @property
    def word_ids(self) -> list[int | None]:
        return list(self._column("word_ids"))

    @property
    def sequence_ids(self) -> list[int | None]:
        return list(self._column("sequence_ids"))

    @property
    def tokens(self) -> list[str]:
        return self._alignment.tokens(self._index)

    def token_to_sequence(self, token_index: int) -> int | None:
        return self._at("sequence_ids", token_index)

    def token_to_word(self, token_index: int) -> int | None:
        return self._at("word_ids", token_index)

    def token_to_chars(self, token_index: int) -> CharSpan | None:
        if self.token_to_sequence(token_index) is None:
            return None
        return CharSpan(*self._column("offset_mapping")[token_index])

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> TokenSpan | None:
        places = zip(self._column("sequence_ids"), self._column("word_ids"))
        found = [i for i, place in enumerate(places) if place == (sequence_index, word_index)]
        return TokenSpan(found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> CharSpan | None:
        tokens = self.word_to_tokens(word_index, sequence_index)
        if tokens is None:
            return None
        offsets = self._column("offset_mapping")
        return CharSpan(offsets[tokens.start][0], offsets[tokens.end - 1][1])

    def char_to_token(self, char_pos: int, sequence_index: int = 0) -> int | None:
        places = zip(self._column("sequence_ids"), self._column("offset_mapping"))
        for token_index, (sequence, (start, end)) in enumerate(places):
            if sequence == sequence_index and start <= char_pos < end:
                return token_index
        return None

    def char_to_word(self, char_pos: int, sequence_index: int = 0) -> int | None:
        token_index = self.char_to_token(char_pos, sequence_index)
        return None if token_index is None else self.token_to_word(token_index)

    def _column(self, key: str) -> list[Any]:
        if key not in self._columns:
            self._columns[key] = self._alignment.row(key, self._index)
        return self._columns[key]

    def _at(self, key: str, token_index: int) -> int | None:
        column: list[int | None] = self._column(key)
        return column[token_index] if token_index < len(column) else None
