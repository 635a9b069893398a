"""The result of a call. Words, tokens and offsets are found when they are first wanted."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import tokenizers
from transformers import BatchEncoding

from tokserve import _native
from tokserve.transformers._core import Engine, Options, named

# The members of a pickled Encoding, by the core's names for them.
ENCODING_MEMBERS = {
    "input_ids": "ids",
    "token_type_ids": "type_ids",
    "tokens": "tokens",
    "word_ids": "words",
    "offset_mapping": "offsets",
    "special_tokens_mask": "special_tokens_mask",
    "attention_mask": "attention_mask",
}


class Call(NamedTuple):
    """All that it takes to encode the same again. None of it can change."""

    engine: Engine
    options: Options
    text: Any
    text_pair: Any
    pad_type_id: int

    def column(self, name: str) -> list[Any]:
        encoder = self.engine.encoders[self.options, False]
        return encoder.columns(self.text, self.text_pair, [name])[name]

    def type_ids(self) -> list[list[int]]:
        """The core pads these with 0, and XLNet with 3."""
        return _with_pad_type(
            self.column("token_type_ids"), self.column("attention_mask"), self.pad_type_id
        )

    def encodings(self) -> list[tokenizers.Encoding]:
        """One for each row. That of a text's first window has the others as `overflowing`."""
        options = named(self.options)
        has_windows = options.get("return_overflowing_tokens", False)
        try:
            columns = self._all_columns(options | {"return_overflowing_tokens": True})
        except ValueError:  # The call left no room for windows, and asked for none.
            columns = self._all_columns(options)
        samples = columns.get("overflow_to_sample_mapping") or range(len(columns["input_ids"]))
        encodings: list[tokenizers.Encoding] = []
        for sample, rows in groupby(range(len(samples)), samples.__getitem__):
            is_pair = self._is_pair(sample, options.get("is_split_into_words", False))
            first, *windows = (_encoding_state(columns, row, is_pair) for row in rows)
            first["overflowing"] = windows
            encodings += map(_encoding, [first, *windows] if has_windows else [first])
        return encodings

    def _all_columns(self, options: dict[str, Any]) -> dict[str, list[Any]]:
        names = [*ENCODING_MEMBERS, "sequence_ids"]
        if options.get("return_overflowing_tokens"):
            names.append("overflow_to_sample_mapping")
        columns = self.engine.model.encoder(options).columns(self.text, self.text_pair, names)
        if self.pad_type_id:
            columns["token_type_ids"] = _with_pad_type(
                columns["token_type_ids"], columns["attention_mask"], self.pad_type_id
            )
        return columns

    def _is_pair(self, index: int, is_split_into_words: bool) -> bool:
        if self.text_pair:
            return True
        if isinstance(self.text, _native.Prompts):
            return False
        # A batch of pairs nests two deep around its texts, and a list of words is one text.
        sample = self.text[index] if isinstance(self.text, tuple) and self.text else ""
        if is_split_into_words:
            sample = sample[0] if sample else ""
        return isinstance(sample, tuple)


class Encoded(BatchEncoding):  # type: ignore[misc]
    """A BatchEncoding that repeats its call for what is not among its keys."""

    _call: Call | None = None  # As when a library makes another of this type from a dict.

    @classmethod
    def of(cls, data: dict[str, Any], call: Call) -> Encoded:
        encoded: Encoded = object.__new__(cls)
        encoded.data = data
        encoded._call = call
        return encoded

    def __getattr__(self, name: str) -> Any:
        if name == "_encodings":
            self._encodings = self._call.encodings() if self._call else None
            return self._encodings
        if name == "_n_sequences":
            return self._encodings[0].n_sequences if self._encodings else None
        return super().__getattr__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchEncoding, (self.data, self._encodings)

    @property
    def is_fast(self) -> bool:
        return self._call is not None or self._encodings is not None

    # These three are asked of whole data sets, and need no Encoding.
    def tokens(self, batch_index: int = 0) -> Any:
        return self._row("tokens", batch_index)

    def word_ids(self, batch_index: int = 0) -> Any:
        return self._row("word_ids", batch_index)

    def sequence_ids(self, batch_index: int = 0) -> Any:
        return self._row("sequence_ids", batch_index)

    def _row(self, name: str, index: int) -> Any:
        if self._call is None or "_encodings" in vars(self):
            return getattr(super(), name)(index)
        columns = self.__dict__.setdefault("_columns", {})
        if name not in columns:
            columns[name] = self._call.column(name)
        return list(columns[name][index])


def _with_pad_type(
    type_ids: Sequence[Sequence[int]], masks: Sequence[Sequence[int]], pad_type_id: int
) -> list[list[int]]:
    return [
        [type_id if is_token else pad_type_id for type_id, is_token in zip(*rows, strict=True)]
        for rows in zip(type_ids, masks, strict=True)
    ]


def _encoding_state(columns: dict[str, list[Any]], row: int, is_pair: bool) -> dict[str, Any]:
    state = {member: columns[name][row] for name, member in ENCODING_MEMBERS.items()}
    sequence_ids = columns["sequence_ids"][row]
    ranges = {}
    for sequence in (0, 1) if is_pair else (0,):
        count = sequence_ids.count(sequence)
        start = sequence_ids.index(sequence) if count else 0
        ranges[sequence] = {"start": start, "end": start + count}
    return state | {"overflowing": [], "sequence_ranges": ranges}


def _encoding(state: dict[str, Any]) -> tokenizers.Encoding:
    # Unpickling is the only way to fill one.
    encoding = tokenizers.Encoding()
    encoding.__setstate__(json.dumps(state).encode())
    return encoding
