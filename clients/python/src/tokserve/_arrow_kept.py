"""The kept columns of Parquet and Arrow inputs, for an output that keeps their types.

The workers never see them. They tell which row of which input each row of the output came from,
and those rows are picked here.
"""

import bisect
import json
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tokserve._arrow_input import InputFile, bytes_of

GROUP_BYTES = 8 << 20
# pyarrow cannot pick rows from these.
TYPES_OF_VIEWS = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}


def without_views(type_: pa.DataType) -> pa.DataType:
    fields = [type_.field(i) for i in range(type_.num_fields)]
    fields = [field.with_type(without_views(field.type)) for field in fields]
    if pa.types.is_struct(type_):
        return pa.struct(fields)
    if pa.types.is_map(type_):
        return pa.map_(*fields[0].type, type_.keys_sorted)
    if pa.types.is_fixed_size_list(type_):
        return pa.list_(fields[0], type_.list_size)
    if pa.types.is_large_list(type_):
        return pa.large_list(fields[0])
    if pa.types.is_list(type_):
        return pa.list_(fields[0])
    if pa.types.is_dictionary(type_):
        return pa.dictionary(type_.index_type, without_views(type_.value_type), type_.ordered)
    return TYPES_OF_VIEWS.get(str(type_), type_)


def common_field(one: pa.Field, other: pa.Field) -> pa.Field:
    """As for int32 and int64, or for strings and a column that holds only nulls."""
    fields = [one, other]
    if one.type != other.type:
        types = [without_views(field.type) for field in fields]
        if not all(pa.types.is_dictionary(type_) or pa.types.is_null(type_) for type_ in types):
            types = [
                type_.value_type if pa.types.is_dictionary(type_) else type_ for type_ in types
            ]
        fields = list(map(pa.Field.with_type, fields, types))
    schemas = [pa.schema([field]) for field in fields]
    return pa.unify_schemas(schemas, promote_options="permissive").field(0)


def features_of(file: InputFile, names: list[str]) -> dict[str, object]:
    """What `datasets` knows of the columns beyond their types, such as the names of classes."""
    try:
        features = json.loads(file.schema.metadata[b"huggingface"])["info"]["features"]
        return {name: features[column] for name, column in zip(names, file.columns, strict=True)}
    except (KeyError, TypeError, ValueError):
        return {}


@dataclass(frozen=True)
class Source:
    name: str
    opener: type[InputFile]
    path: bytes
    columns: list[str]


class KeptColumns:
    def __init__(self, names: list[str]) -> None:
        self.fields: list[pa.Field] = []
        self.features: dict[str, object] = {}
        self._names = names
        self._sources: list[Source] = []
        self._reading = -1  # The source that `_batches` are of.
        self._batches: Iterator[tuple[int, pa.RecordBatch]] = iter(())
        self._first = self._end = 0  # The rows of `_batch`.
        self._batch: pa.RecordBatch = None

    def add(self, name: str, file: InputFile) -> None:
        fields = [
            file.schema.field(column).with_name(kept)
            for kept, column in zip(self._names, file.columns, strict=True)
        ]
        features = features_of(file, self._names)
        if not self._sources:
            self.fields, self.features = fields, features
        self.fields = list(map(self._joined, self.fields, fields))
        self.features = {key: one for key, one in features.items() if self.features.get(key) == one}
        self._sources.append(Source(name, type(file), file.path, file.columns))

    def fit_parquet(self) -> None:
        """pyarrow writes a view to Parquet only as a column of its own."""
        self.fields = [
            field
            if str(field.type) in TYPES_OF_VIEWS
            else field.with_type(without_views(field.type))
            for field in self.fields
        ]

    def groups(self, picked: list[tuple[int, bytes]]) -> Iterator[list[pa.ChunkedArray]]:
        """The columns of those rows, in as few parts as keep each one small."""
        parts: list[pa.RecordBatch] = []
        size = 0
        # The categories of two files may be too many for indices of one or two bytes.
        types = [field.type for field in self.fields if pa.types.is_dictionary(field.type)]
        keeps_files_apart = any(type_.index_type.bit_width < 32 for type_ in types)
        for source, rows in picked:
            if parts and keeps_files_apart:
                yield self._columns_of(parts)
                parts, size = [], 0
            for part in self._parts(source, rows):
                parts.append(part)
                size += bytes_of(part)
                if size >= GROUP_BYTES:
                    yield self._columns_of(parts)
                    parts, size = [], 0
        if parts:
            yield self._columns_of(parts)

    def _joined(self, earlier: pa.Field, field: pa.Field) -> pa.Field:
        try:
            return common_field(earlier, field)
        except pa.ArrowException:
            raise ValueError(
                f'its column "{field.name}" is of the type {field.type}, but of {earlier.type} in '
                f"the files before it, from {self._sources[0].name} on; a kept column needs one"
            ) from None

    def _columns_of(self, parts: list[pa.RecordBatch]) -> list[pa.ChunkedArray]:
        return list(pa.Table.from_batches(parts).cast(pa.schema(self.fields)).columns)

    def _parts(self, index: int, picked: bytes) -> Iterator[pa.RecordBatch]:
        source = self._sources[index]
        rows = memoryview(picked).cast("q")
        row_array = pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(picked)])
        done = 0
        try:
            while done < len(rows):
                self._go_to(index, rows[done])
                # A row is repeated for each of its windows, and may be a large one.
                most = min(done + self._batch.num_rows, len(rows))
                end = bisect.bisect_left(rows, self._end, done, most)
                first = pa.scalar(self._first, pa.int64())
                yield self._batch.take(pc.subtract(row_array[done:end], first))
                done = end
        except (ValueError, OSError, pa.ArrowException) as error:
            raise ValueError(f"{source.name}: {error}") from error

    def _go_to(self, index: int, row: int) -> None:
        if index != self._reading:
            self._reading, self._end = index, 0
            self._batches = self._read(self._sources[index], row)
        while self._end <= row:
            self._first, self._batch = next(self._batches)
            self._end = self._first + self._batch.num_rows

    def _read(self, source: Source, row: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        schema = pa.schema(field.with_type(without_views(field.type)) for field in self.fields)
        file = source.opener(source.path)
        file.select(list(dict.fromkeys(source.columns)))
        for first, batch in file.batches_from(row):
            columns = [batch.column(name) for name in source.columns]
            columns = [column.cast(without_views(column.type)) for column in columns]
            yield first, pa.RecordBatch.from_arrays(columns, schema=schema)
        raise ValueError("it has lost rows since it was read")
