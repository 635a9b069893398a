"""Pads rows that are already encoded, which needs no server."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

MASK_FILLERS = {
    "token_type_ids": 0,
    "attention_mask": 0,
    "special_tokens_mask": 1,
    "assistant_masks": 0,
}
# As the binary answer has them.
FILLERS = {**MASK_FILLERS, "offset_mapping": 0, "word_ids": -1, "sequence_ids": -1, "labels": -100}


def as_columns(encoded: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    if not isinstance(encoded, Mapping):
        encoded = {key: [row[key] for row in encoded] for key in (encoded[0] if encoded else ())}
    if "input_ids" not in encoded:
        raise ValueError(f"pad needs input_ids, and the keys are {list(encoded)}")
    return dict(encoded)


def tensor_type(value: Any) -> str | None:
    if isinstance(value, (np.ndarray, np.generic)):
        return "np"
    return "pt" if hasattr(value, "tolist") else None


def as_plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def padded(rows: list[Any], length: int, filler: int, side: str) -> list[list[int]]:
    """A row that is longer than `length` stays whole."""
    if side == "left":
        return [[filler] * (length - len(row)) + list(row) for row in rows]
    if side == "right":
        return [list(row) + [filler] * (length - len(row)) for row in rows]
    raise ValueError(f'padding_side must be "left" or "right", not {side!r}')


def as_tensor(key: str, values: Any, return_tensors: str) -> Any:
    lengths = set()
    if isinstance(values, list):
        lengths = {len(row) for row in values if isinstance(row, (list, tuple))}
    is_empty = lengths == {0} or values == []
    try:
        if return_tensors == "pt":
            torch = importlib.import_module("torch")
            return torch.tensor(values, dtype=torch.int64 if is_empty else None)
        if len(lengths) > 1:
            return np.array([np.array(row) for row in values], dtype=object)
        return np.array(values, dtype=np.int64 if is_empty else None)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{key} does not make a tensor: {error}") from error
