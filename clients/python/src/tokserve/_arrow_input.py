"""Parquet and Arrow files, in small batches, for the bulk commands.

python/arrow_files.cpp makes the calls, and bulk/arrow/arrow_library.hpp says what they promise.
The message of any exception goes to the user, after the file's name.
"""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

BATCH_BYTES = 1 << 20
BINARY_TYPES = {
    pa.string(): pa.binary(),
    pa.large_string(): pa.large_binary(),
    pa.string_view(): pa.binary_view(),
}


def bytes_of(batch: pa.RecordBatch) -> int:
    """Without its dictionaries, which it has whole however few its rows are."""
    columns = (getattr(column, "indices", column) for column in batch.columns)
    return sum(column.get_total_buffer_size() for column in columns)


def fitting_rows(batch: pa.RecordBatch) -> int:
    """How many rows like its own come to BATCH_BYTES."""
    return max(int(BATCH_BYTES * batch.num_rows // (bytes_of(batch) + 1)), 1)


def check_offsets(array: pa.Array) -> None:
    """Checks all that pyarrow would but UTF-8, since a bad text spoils only its own row."""
    type_ = array.type
    if isinstance(type_, pa.BaseExtensionType):
        check_offsets(array.storage)
    elif pa.types.is_struct(type_):
        for index in range(type_.num_fields):
            check_offsets(array.field(index))
    elif pa.types.is_dictionary(type_):
        check_offsets(array.dictionary)
        pa.DictionaryArray.from_arrays(array.indices, pa.nulls(len(array.dictionary)))
    elif pa.types.is_fixed_size_list(type_):
        check_offsets(array.values)
    elif isinstance(array, pa.ListArray | pa.LargeListArray):
        check_offsets(array.values)
        lists = pa.large_list if pa.types.is_large_list(type_) else pa.list_
        items = [pa.Array.from_buffers(pa.null(), len(array.values), [None])]
        buffers = array.buffers()[:2]
        pa.Array.from_buffers(lists(pa.null()), len(array), buffers, children=items).validate(
            full=True
        )
    else:
        (array.view(BINARY_TYPES[type_]) if type_ in BINARY_TYPES else array).validate(full=True)


class InputFile:
    """What the two formats share. Where batches end depends only on the file."""

    kind: str
    schema: pa.Schema

    def __init__(self, path: bytes) -> None:
        self.path = os.path.abspath(path)  # pyarrow would expand a ~.
        self.columns: list[str] = []
        self._batches: Iterator[pa.RecordBatch] = iter(())
        with open(path, "rb") as file:
            self._head = file.read(32)
        if self._head.startswith(b"version https://git-lfs"):
            raise ValueError("it is only a pointer of Git LFS; fetch the file with git lfs pull")

    def column_names(self) -> list[str]:
        return list(self.schema.names)

    def select(self, columns: list[str]) -> None:
        self.columns = columns

    def start(self, begin: int, end: int) -> None:
        self._batches = self._between(begin, end)

    def next(self) -> pa.RecordBatch | None:
        with self.explaining():
            return next(self._batches, None)

    def count_rows(self, is_exact: bool) -> int:
        raise NotImplementedError

    def batches_from(self, row: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Each batch with the number of its first row, from one that is not past `row`."""
        raise NotImplementedError

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise ValueError(f"it is damaged, cut short or not {self.kind}: {error}") from error

    def _between(self, begin: int, end: int) -> Iterator[pa.RecordBatch]:
        for first, batch in self.batches_from(begin) if begin < end else ():
            last = first + batch.num_rows
            if last > begin:
                skipped = max(begin - first, 0)
                yield batch.slice(skipped, min(last, end) - first - skipped).select(self.columns)
            if last >= end:
                return


class ParquetInput(InputFile):
    kind = "Parquet"

    def __init__(self, path: bytes) -> None:
        super().__init__(path)
        with self.explaining():
            source = pa.OSFile(self.path)
            metadata = pq.read_metadata(source)
            # As nanoseconds, the year 9999 of Spark or Hive would overflow. Arrow's own fit.
            is_of_arrow = b"ARROW:schema" in (metadata.metadata or {})
            # With a buffer it reads a page at a time, and not a row group's whole column.
            self._file = pq.ParquetFile(
                source,
                metadata=metadata,
                coerce_int96_timestamp_unit="ns" if is_of_arrow else "us",
                buffer_size=256 << 10,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            self.schema = self._file.schema_arrow

    def count_rows(self, is_exact: bool) -> int:
        groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
        return sum(group.num_rows for group in groups)

    def batches_from(self, row: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        end = 0
        for index in range(self._file.num_row_groups):
            first, end = end, end + self._file.metadata.row_group(index).num_rows
            if end <= max(row, first):
                continue
            for batch in self._row_group(index):
                yield first, batch
                first += batch.num_rows
            if first != end:
                raise pa.ArrowInvalid(f"row group {index} lacks {end - first} of its rows")

    def _row_group(self, index: int) -> Iterator[pa.RecordBatch]:
        # pyarrow counts a batch in rows. The stated size hides how large repeated values are, and
        # the last batch hides what is to come, so both have a say.
        group = self._file.metadata.row_group(index)
        most = min(max(4 * BATCH_BYTES * group.num_rows // (group.total_byte_size + 1), 64), 8192)
        for batch in self._file.iter_batches(32, [index], self.columns, use_threads=False):
            self._file.reader.set_batch_size(min(fitting_rows(batch), 16 * batch.num_rows, most))
            yield batch


class IpcInput(InputFile):
    """It is mapped, since a record batch can be read only whole, and may be the whole file."""

    kind = "Arrow"

    def __init__(self, path: bytes) -> None:
        super().__init__(path)
        self._is_stream = not self._head.startswith(b"ARROW1")
        if not self._head:
            raise ValueError("it is cut short: it has no bytes")
        with open(path, "rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with self.explaining():
            self.schema = self._open(self._bytes(), []).schema

    def count_rows(self, is_exact: bool) -> int:
        rows = 0
        with self.explaining():
            for batch, share in self._stored_batches():
                rows += batch.num_rows
                if not is_exact:
                    return int(rows / share)
        return rows

    def batches_from(self, row: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        first = 0
        for batch, _ in self._stored_batches():
            if first + batch.num_rows > max(row, first):
                batch.validate()  # Nothing else keeps an offset within the file.
                for column in batch.columns:
                    check_offsets(column)
                step = fitting_rows(batch)
                for begin in range(0, batch.num_rows, step):
                    self._forget_pages()
                    yield first + begin, batch.slice(begin, step)
            first += batch.num_rows

    def _bytes(self) -> pa.BufferReader:
        return pa.BufferReader(pa.py_buffer(self._map))

    def _open(self, source: pa.BufferReader, columns: list[str]) -> pa.RecordBatchReader:
        fields = [self.schema.get_field_index(name) for name in set(columns)]
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=fields)
        opener = pa.ipc.open_stream if self._is_stream else pa.ipc.open_file
        return opener(source, options=options)

    def _stored_batches(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        """Each with the share of the file that has then been read."""
        source = self._bytes()
        reader = self._open(source, self.columns)
        if not self._is_stream:
            for index in range(reader.num_record_batches):
                self._forget_pages()
                yield reader.get_batch(index), (index + 1) / reader.num_record_batches
            return
        for batch in reader:
            self._forget_pages()
            yield batch, source.tell() / source.size()
        if source.tell() < source.size():
            raise pa.ArrowInvalid("more follows the end of its stream, as where files were joined")

    def _forget_pages(self) -> None:
        """Or they would count as ours. One that is still in use is mapped again."""
        self._map.madvise(mmap.MADV_DONTNEED)
