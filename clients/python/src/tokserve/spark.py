"""Tokenizes a DataFrame of Spark.

tokens = tokserve.spark.encode(frame, "openai-community/gpt2", keep=["id"])
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from tokserve._local import Tokenizer
from tokserve._table_encoder import TableEncoder

__all__ = ["Encoder", "encode"]


class Encoder(TableEncoder):
    """A function for `DataFrame.mapInArrow`."""

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        for batch in batches:
            table = pa.Table.from_batches([batch])
            yield from self._encode(table, task.cpus() if task else 1).to_batches()

    def schema(self, frame: DataFrame) -> StructType:
        """Of what it makes of that frame's rows."""
        self._used_columns(frame.columns)
        kept = [frame.schema[name] for name in self._keep]
        return StructType([*kept, *from_arrow_schema(self._made_schema)])


def encode(
    frame: DataFrame, tokenizer: Tokenizer | str | os.PathLike[str], **options: Any
) -> DataFrame:
    """A frame of the kept columns and the tokens. The options are those of `Encoder`."""
    encoder = Encoder(tokenizer, **options)
    names = encoder._used_columns(frame.columns)
    # Spark would send every column, and mapInArrow fails on a name with a dot in it.
    used = frame.select(*("`" + name.replace("`", "``") + "`" for name in names))
    numbered = used.toDF(*(f"column{index}" for index in range(len(names))))
    return numbered.mapInArrow(
        lambda batches: encoder(batch.rename_columns(names) for batch in batches),
        encoder.schema(frame),
    )
