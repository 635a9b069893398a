"""The server's answer, as the lists or tensors that transformers would give."""

from __future__ import annotations

import importlib
import itertools
import zlib
from typing import Any

import numpy as np

Columns = dict[str, Any]  # A NumPy array for each key.

PER_ROW_KEYS = ("length", "overflow_to_sample_mapping")


class Rows:
    """The answer to a call. Under a per-token key, the rows lie one after another."""

    def __init__(self, tensors: Columns) -> None:
        self._tensors = tensors
        self._lengths: list[int] = self._tensors["length"].tolist()
        self._starts = [0, *itertools.accumulate(self._lengths)]

    def __len__(self) -> int:
        return len(self._lengths)

    def checksum(self) -> int:
        return zlib.crc32(self._tensors["input_ids"].tobytes())

    def row(self, key: str, index: int) -> list[Any]:
        values = self._tensors[key][self._starts[index] : self._starts[index + 1]]
        if key == "offset_mapping":
            return list(zip(*values.T.tolist()))
        if key in ("word_ids", "sequence_ids"):
            return [None if value < 0 else value for value in values.tolist()]
        return list(values.tolist())

    def as_lists(self, key: str) -> list[Any]:
        if key in PER_ROW_KEYS:
            return list(self._tensors[key].tolist())
        return [self.row(key, index) for index in range(len(self))]

    def as_numpy(self, key: str) -> Any:
        values = self._tensors[key].astype(np.int64)  # A copy, so the caller may write to it.
        if key in PER_ROW_KEYS:
            return values
        if self._is_ragged():
            rows = np.empty(len(self), dtype=object)
            for index, row in enumerate(np.split(values, self._starts[1:-1])):
                rows[index] = row
            return rows
        return values.reshape(len(self), max(self._lengths, default=0), *values.shape[1:])

    def as_torch(self, key: str) -> Any:
        if self._is_ragged():
            raise ValueError(
                f"rows of {min(self._lengths)} to {max(self._lengths)} tokens do not make a "
                "tensor; pass padding=True, and truncation=True if you pad to max_length"
            )
        return importlib.import_module("torch").from_numpy(self.as_numpy(key))

    def _is_ragged(self) -> bool:
        return len(set(self._lengths)) > 1
