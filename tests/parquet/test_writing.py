"""A Parquet or Arrow output holds what JSON Lines would, in types that last."""

import datetime
import json
import uuid
from decimal import Decimal
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command import load, refusal, rows, run, save, texts, written

TEXTS = texts(200)
COLUMNS = {"id": range(200), "text": TEXTS}
OUTPUTS = ["out.parquet", "out.arrow", "out.arrows"]
WINDOWS = "--truncation --max-length 12 --stride 2 --return-overflowing-tokens"
# Few texts then fill several row groups.
WIDE = "--padding max_length --max-length 4096 --truncation"


def typed_columns(count):
    numbers = range(count)
    return {
        "at": pa.array(numbers, pa.timestamp("ns", "Europe/Paris")),
        "day": [datetime.date(2020, 1, 1 + i % 28) if i % 5 else None for i in numbers],
        "price": pa.array([Decimal(i) / 4 for i in numbers], pa.decimal128(12, 2)),
        "meta": [{"tags": ["a"] * (i % 3), "rank": i} for i in numbers],
        "pairs": pa.array(
            [[("k", i)] for i in numbers],
            pa.map_(pa.string(), pa.int16()),
        ),
        "kind": pa.array([f"kind {i // 7}" for i in numbers]).dictionary_encode(),
        "view": pa.array(
            [f"a text that is longer than a view: {i}" for i in numbers], pa.string_view()
        ),
        "hash": [bytes([255, i % 256]) for i in numbers],
        "uuid": pa.array([uuid.UUID(int=i).bytes for i in numbers], pa.uuid()),
        "json": pa.array([f'{{"n": {i}}}' for i in numbers], pa.json_()),
        "vector": pa.ExtensionArray.from_storage(
            pa.fixed_shape_tensor(pa.int32(), [2]),
            pa.array([[i, 1] for i in numbers], pa.list_(pa.int32(), 2)),
        ),
        "nothing": pa.nulls(count),
    }


def keep(names):
    return " ".join(f"--keep {name}" for name in names)


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_columns_are_those_of_json_lines(name):
    asked = "tokens offsets-mapping word-ids sequence-ids special-tokens-mask length truncated"
    flags = " ".join(f"--return-{one}" for one in asked.split())
    line = f"encode --keep id --truncation --max-length 20 {flags} {save('a.parquet', COLUMNS)}"
    table = written(line, name)
    expected = rows(line)
    for row in expected:
        row["length"] = len(row["input_ids"])
    assert table.to_pylist() == expected
    assert table.schema.field("input_ids").type == pa.list_(pa.int32())


@pytest.mark.parametrize(
    ("source", "name"), list(zip(["a.arrows", "a.parquet", "a.arrow"], OUTPUTS, strict=True))
)
def test_kept_columns_follow_their_records_unchanged(source, name):
    kept = typed_columns(200)
    save(source, kept | {"text": [None if i % 9 == 4 else one for i, one in enumerate(TEXTS)]})
    table = written(f"encode {keep(kept)} {WINDOWS} --on-error skip {source} {source}", name)
    good = [
        row for row in load(source).drop_columns("at").to_pylist() if row.pop("text") is not None
    ] * 2
    samples = table["overflow_to_sample_mapping"].to_pylist()
    assert len(samples) > len(good) == len(set(samples))
    assert table.select(list(good[0])).to_pylist() == [good[i] for i in samples]
    assert table["at"].cast(pa.int64()).to_pylist() == [good[i]["meta"]["rank"] for i in samples]
    assert table.schema.types[: len(kept)] == pa.table(kept).schema.types


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_bytes_depend_on_neither_workers_nor_blocks(name):
    kinds = {f"in/{i}.parquet": [f"{i} {row // 50}" for row in range(200)] for i in range(3)}
    for path, values in kinds.items():
        save(path, COLUMNS | {"kind": pa.array(values).dictionary_encode()}, row_group_size=64)
    line = f"encode --keep kind --keep id {WIDE} in"
    table = written(f"{line} --workers 1 --no-resume", name)
    assert table["kind"].to_pylist() == [one for values in kinds.values() for one in values]
    assert table["id"].num_chunks > 1
    assert run(f"{line} --workers 3 --block-bytes 300 --output 2{name}")
    assert Path(f"2{name}").read_bytes() == Path(name).read_bytes()


def test_large_kept_values_make_smaller_row_groups():
    blobs = [bytes([i]) * 300_000 for i in range(100)]
    table = written(f"encode --keep blob {save('a.parquet', {'text': TEXTS[:100], 'blob': blobs})}")
    assert table["blob"].to_pylist() == blobs
    assert table["input_ids"].to_pylist() == [row["input_ids"] for row in rows("encode a.parquet")]
    assert pq.read_metadata("out.parquet").num_row_groups > 1


def test_memory_does_not_grow_with_the_kept_values_of_short_rows():
    # A child's ru_maxrss starts at its parent's, but VmHWM is its own.
    report = (
        "import os; end = os._exit; os._exit = lambda code: "
        "(os.write(1, open('/proc/self/status', 'rb').read()), end(code)); "
    )
    blobs = pa.array([bytes(100_000)] * 100)
    peaks = []
    for times in (3, 30):
        columns = {"text": ["a"] * 100 * times, "blob": pa.chunked_array([blobs] * times)}
        save("a.parquet", columns)
        status = run(
            "encode --keep blob --output /dev/null --format arrow a.parquet", before=report
        )
        peaks.append(int(status.stdout.split(b"VmHWM:")[1].split()[0]))
    assert peaks[1] < 1.5 * peaks[0]


def test_types_that_differ_between_files():
    save("a.parquet", {"text": ["a"], "n": pa.array([1], pa.int32()), "s": pa.nulls(1)})
    save("b.arrow", {"s": pa.array(["x"], pa.string_view()), "n": [2**40], "text": ["b"]})
    table = written("encode --keep n --keep s a.parquet b.arrow").select(["n", "s"])
    assert table.to_pydict() == {"n": [1, 2**40], "s": [None, "x"]}
    save("c.parquet", {"text": ["c"], "n": ["3"]})
    message = refusal("encode --keep n --output o.parquet a.parquet c.parquet")
    assert 'c.parquet: its column "n" is of the type string, but of int32' in message
    assert 'c.parquet: it has no column "s"' in refusal(
        "encode --keep s --output o.arrow a.parquet c.parquet"
    )
    save("d.parquet", {"text": ["a"], "length": [1]})
    assert "would clash" in refusal("encode --keep length --return-length --output o.pq d.parquet")


def test_views_as_polars_saves_them():
    views = pa.array(TEXTS, pa.string_view())
    kinds = pa.DictionaryArray.from_arrays(pa.array(range(200), pa.uint32()), views)
    save(
        "a.arrow",
        {"text": views, "kind": kinds, "meta": pa.StructArray.from_arrays([views], ["a"])},
    )
    for name in OUTPUTS:
        table = written("encode --keep kind --keep meta a.arrow", name)
        assert table.select([0, 1]).to_pylist() == [
            {"kind": one, "meta": {"a": one}} for one in TEXTS
        ]
    save("b.parquet", {"text": ["a"], "kind": ["b"]})
    assert written("encode --keep kind a.arrow b.parquet")["kind"].to_pylist() == [*TEXTS, "b"]


def test_the_categories_of_several_files_need_not_fit_one_index():
    values = [f"kind {i}" for i in range(200)]
    for name, some in (("a.parquet", values[:100]), ("b.parquet", values[100:])):
        kinds = pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), some)
        save(name, {"kind": kinds, "text": some})
    assert written("encode --keep kind a.parquet b.parquet")["kind"].to_pylist() == values


def test_json_values_get_the_types_of_the_whole_input():
    early = {
        "n": 1,
        "x": 1,
        "big": 0,
        "late": None,
        "meta": {"a": []},
        "mixed": 1,
        "long": 2**60,
        "empty": {},
    }
    late = {
        "n": -2,
        "x": 0.5,
        "big": 2**64 - 1,
        "late": True,
        "meta": {"b": "é\n", "a": [2]},
        "mixed": "1",
        "long": 0.5,
        "empty": None,
    }
    records = [early] * 500 + [late]
    Path("a.jsonl").write_text("".join(json.dumps(one | {"text": "a"}) + "\n" for one in records))
    line = f"encode {keep(early)} --block-bytes 1KiB"
    done = run(f"{line} --output out.parquet", input=Path("a.jsonl").read_bytes())
    table = load("out.parquet")
    meta = pa.struct({"a": pa.list_(pa.int64()), "b": pa.string()})
    assert table.schema.types[:5] == [pa.int64(), pa.float64(), pa.uint64(), pa.bool_(), meta]
    first, *_, last = table.select(list(early)).to_pylist()
    assert first == early | {
        "meta": {"a": [], "b": None},
        "mixed": "1",
        "long": str(2**60),
        "empty": "{}",
    }
    assert last == late | {"mixed": '"1"', "long": "0.5"}
    assert 'no one type fits the values of "mixed"' in done.stderr
    assert written(f"{line} --shard 0/2 a.jsonl").schema == table.schema


def test_cells_stay_strings_and_mixed_inputs_go_through_json():
    Path("a.csv").write_text("id,text\n007,a\n,b\n")
    assert written("encode --keep id a.csv")["id"].to_pylist() == ["007", ""]
    both = f"{save('a.parquet', COLUMNS)} {save('b.jsonl', COLUMNS)}"
    assert written(f"encode --keep id {both}")["id"].to_pylist() == [*range(200)] * 2


@pytest.mark.parametrize("source", ["a.parquet", "a.jsonl"])
def test_counts_chunks_and_decoded_texts_are_tables_too(source):
    save(source, COLUMNS)
    for line in ("encode --format counts", "chunk --max-tokens 9 --return-input-ids"):
        line += f" --keep id {source}"
        assert written(line).to_pylist() == rows(line)
    run(f"encode --keep id --output ids.parquet {source}")
    run(f"encode --keep id --output ids.jsonl {source}")
    expected = rows("decode --keep id ids.jsonl")
    assert rows("decode --keep id ids.parquet") == expected
    assert written("decode --keep id ids.parquet", "out.arrow").to_pylist() == expected


@pytest.mark.parametrize("strategy", ["wrapped", "best-fit"])
def test_packed_rows(strategy):
    save("a.arrow", COLUMNS)
    line = f"encode --pack {strategy} --max-length 128 --return-position-ids a.arrow"
    table = written(line)
    assert table.column_names == ["input_ids", "position_ids", "seq_lengths"]
    assert table.to_pylist() == rows(line)


def test_an_empty_output_has_the_columns():
    save("a.parquet", pa.table(COLUMNS)[:0])
    table = written("encode --keep id a.parquet")
    assert (table.num_rows, table.column_names[:2]) == (0, ["id", "input_ids"])


def test_datasets_loads_it_with_the_names_of_classes():
    features = datasets.Features(
        text=datasets.Value("string"), label=datasets.ClassLabel(names=["no", "yes"])
    )
    source = datasets.Dataset.from_dict({"text": TEXTS, "label": [0, 1] * 100}, features)
    source.save_to_disk("saved")
    expected = rows("encode --keep label saved")
    for builder in ("parquet", "arrow"):
        run(f"encode --keep label --output out.{builder} saved")
        loaded = datasets.load_dataset(builder, data_files=f"out.{builder}", cache_dir="cache")[
            "train"
        ]
        assert loaded.to_list() == expected
        assert loaded.features["label"] == features["label"]
    run("encode --keep label --format arrow-stream --output stream.arrow saved")
    assert datasets.Dataset.from_file("stream.arrow").to_list() == expected
