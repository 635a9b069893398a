"""Tokenizes a dataset of Ray Data.

tokens = tokserve.ray.encode(dataset, "openai-community/gpt2", keep=["id"])
"""

from __future__ import annotations

import os
from typing import Any

import pyarrow as pa
import ray

from tokserve._local import Tokenizer
from tokserve._table_encoder import TableEncoder

__all__ = ["Encoder", "encode"]


class Encoder(TableEncoder):
    """A function for `Dataset.map_batches`, with `batch_format="pyarrow"`."""

    def __call__(self, batch: pa.Table) -> pa.Table:
        if not isinstance(batch, pa.Table):
            raise TypeError('pass batch_format="pyarrow" to map_batches')
        return self._encode(batch, _cpus_of_this_task())


def encode(
    dataset: ray.data.Dataset, tokenizer: Tokenizer | str | os.PathLike[str], **options: Any
) -> ray.data.Dataset:
    """A dataset of the kept columns and the tokens. The options are those of `Encoder`."""
    return dataset.map_batches(
        Encoder(tokenizer, **options), batch_format="pyarrow", batch_size=None, zero_copy_batch=True
    )


def _cpus_of_this_task() -> float:
    if not ray.is_initialized():  # Asking for the context would start Ray.
        return 1
    context = ray.get_runtime_context()
    if context.worker.mode != ray.WORKER_MODE:
        return 1
    return float(context.get_assigned_resources().get("CPU", 1))
