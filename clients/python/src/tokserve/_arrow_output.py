"""Writes Parquet and Arrow files for the bulk commands, as bytes that the caller stores.

python/arrow_files.cpp makes the calls, and bulk/arrow/arrow_library.hpp says what they promise.
"""

import json
from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

if TYPE_CHECKING:
    from tokserve._arrow_kept import KeptColumns

Parts = list[bytes | pa.Buffer]
# With small pages and slices, the writer's buffers stay in the processor's cache.
PAGE_BYTES = 256 << 10
SLICES_OF_GROUP = 32


class Collector:
    """A file that holds what it was given until that is taken."""

    closed = False

    def __init__(self) -> None:
        self._parts: Parts = []

    def write(self, data: bytes | pa.Buffer) -> None:
        self._parts.append(data)

    def take(self) -> Parts:
        parts, self._parts = self._parts, []
        return parts


def reader_of(capsule: object) -> pa.RecordBatchReader:
    stream = SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: capsule)
    return pa.RecordBatchReader.from_stream(stream)


def leaf_paths(schema: pa.Schema) -> list[str]:
    """Parquet's names for the columns of values, such as input_ids.list.element."""
    sink = pa.BufferOutputStream()
    pq.ParquetWriter(sink, schema).close()
    return [column.path for column in pq.read_metadata(pa.BufferReader(sink.getvalue())).schema]


def parquet_writer(sink: Collector, schema: pa.Schema, own: pa.Schema) -> pq.ParquetWriter:
    # A dictionary, statistics and compression would take longer than making the tokens. Packing
    # the differences between them halves the ids, and leaves next to nothing of a mask.
    lists = [field for field in own if field.type in (pa.list_(pa.int32()), pa.list_(pa.int8()))]
    tokens = leaf_paths(pa.schema(lists))
    others = [path for path in leaf_paths(schema) if path not in tokens]
    return pq.ParquetWriter(
        sink,
        schema,
        column_encoding=dict.fromkeys(tokens, "DELTA_BINARY_PACKED"),
        compression=dict.fromkeys(tokens, "none") | dict.fromkeys(others, "snappy"),
        use_dictionary=others,
        write_statistics=others,
        data_page_size=PAGE_BYTES,
    )


class Writer:
    def __init__(self, format_: str, empty_batch: object, kept: "KeptColumns | None") -> None:
        own = reader_of(empty_batch).schema
        self._kept = kept
        if kept and format_ == "parquet":
            kept.fit_parquet()
        self._schema = pa.schema([*(kept.fields if kept else []), *own])
        if kept and kept.features:
            info = json.dumps({"info": {"features": kept.features}})
            self._schema = self._schema.with_metadata({"huggingface": info})
        self._sink = Collector()
        self._grows_dictionaries = format_ == "file"
        self._earlier: dict[int, pa.Array] = {}
        if format_ == "parquet":
            self._writer = parquet_writer(self._sink, self._schema, own)
        else:
            options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=self._grows_dictionaries)
            opener = pa.ipc.new_file if format_ == "file" else pa.ipc.new_stream
            self._writer = opener(self._sink, self._schema, options=options)

    def write(self, batch: object, picked: list[tuple[int, bytes]]) -> Iterator[bytes | pa.Buffer]:
        own = reader_of(batch).read_next_batch()
        for kept in self._kept.groups(picked) if self._kept else [[]]:
            rows = len(kept[0]) if kept else len(own)
            self._write_group([*map(self._in_one_piece, range(len(kept)), kept)], own[:rows])
            own = own[rows:]
            yield from self._sink.take()

    def close(self) -> Parts:
        self._writer.close()
        return self._sink.take()

    def _write_group(self, kept: list[pa.Array], own: pa.RecordBatch) -> None:
        columns = own.columns
        if isinstance(self._writer, pq.ParquetWriter):
            step = len(own) // SLICES_OF_GROUP + 1
            slices = (own.slice(begin, step) for begin in range(0, len(own), step))
            columns = pa.Table.from_batches(slices).columns
        self._writer.write_table(pa.Table.from_arrays([*kept, *columns], schema=self._schema))

    def _in_one_piece(self, index: int, column: pa.ChunkedArray) -> pa.Array:
        if not self._grows_dictionaries:
            return pa.concat_arrays(column.unify_dictionaries().chunks)
        # An Arrow file has one dictionary for a column, which later batches can only add to.
        earlier = [self._earlier[index]] if index in self._earlier else []
        chunks = pa.chunked_array([*earlier, *column.chunks]).unify_dictionaries().chunks
        self._earlier[index] = chunks[-1][:0]
        return pa.concat_arrays(chunks[len(earlier) :])
