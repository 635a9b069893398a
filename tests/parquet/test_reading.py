"""Parquet and Arrow give what the same records give as JSON Lines."""

import datetime
import gzip
import json
import shlex
import uuid
from decimal import Decimal
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command import refusal, rows, run, save, texts

TEXTS = texts(300)
COLUMNS = {"id": range(300), "text": TEXTS}
TEMPLATE = (
    "{{ tools | tojson if tools else '' }}{% for m in messages %}[CLS]{{ m.role }} {{ m.content }}"
    "{% if m.tool_calls is defined %}{{ m.tool_calls | tojson }}{% endif %}[SEP]{% endfor %}"
    "{% if add_generation_prompt %}[CLS]assistant {% endif %}"
)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return rows(f"encode --keep id {save(str(tmp_path_factory.mktemp('a') / 'a.jsonl'), COLUMNS)}")


def test_every_way_to_save_texts_reads_alike(expected):
    types = [pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()]
    arrays = [*(pa.array(TEXTS, one) for one in types), pa.array(TEXTS).dictionary_encode()]
    names = [
        save(f"{i}.{ending}", COLUMNS | {"text": array})
        for i, array in enumerate(arrays)
        for ending in ("parquet", "arrow", "arrows")
    ]
    for i, options in enumerate(
        [
            *({"compression": one} for one in ("none", "gzip", "brotli", "lz4", "zstd")),
            {"row_group_size": 7, "version": "1.0", "store_schema": False, "flavor": "spark"},
            {"data_page_version": "2.0", "data_page_size": 64, "write_batch_size": 5},
            {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}},
            {"write_page_index": True, "write_page_checksum": True},
        ]
    ):
        names.append(save(f"options-{i}.parquet", COLUMNS, **options))
    names += [
        save(f"{one}.feather", COLUMNS, compression=one, batch_rows=9) for one in ("lz4", "zstd")
    ]
    names.append(save("spelled.PQ.parquet", {"other": TEXTS, " Text": TEXTS, "ID": range(300)}))
    names.append(str(Path(save("x.parquet", COLUMNS)).rename("~ no ending é")))
    names.append(str(Path(save("x.parquet", COLUMNS, compression="gzip")).rename("in.parquet.gz")))
    Path("out.parquet.gz").write_bytes(gzip.compress(Path(names[0]).read_bytes()))
    names += ["out.parquet.gz", save("empty.parquet", pa.table(COLUMNS)[:0])]
    assert rows(f"encode --keep id {shlex.join(names)}") == expected * (len(names) - 1)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrows"])
def test_a_pipe_is_told_by_its_content(name, expected):
    assert rows("encode --keep id", input=Path(save(name, COLUMNS)).read_bytes()) == expected


def test_shards_join_to_the_whole(expected):
    save("in/a.parquet", COLUMNS)
    save("in/b.parquet", COLUMNS, row_group_size=40)
    save("in/c.arrows", COLUMNS, batch_rows=70, compression="zstd")
    save("in/d.arrow", COLUMNS, batch_rows=70, compression="zstd")
    shards = [rows(f"encode --keep id --shard {i}/7 in") for i in range(7)]
    assert [row for shard in shards for row in shard] == expected * 4
    assert all(shards)


def test_a_timestamp_of_spark_or_hive_may_be_of_any_year():
    table = pa.table({"text": ["a"], "until": [datetime.datetime.max]})
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    with pq.ParquetWriter("a.parquet", table.schema, **options) as writer:
        writer.write_table(table)
    assert rows("encode --keep until a.parquet")[0]["until"] == "9999-12-31T23:59:59.999999"


def test_pairs_and_words():
    pairs = {"a": ["the fox", "a dog", "b"], "b": ["jumps", None, ""]}
    words = {"text": pa.array([["the", "fox"], [], ["a b"]], pa.large_list(pa.string()))}
    for flags, columns in [
        ("--field a --pair-field b --padding longest", pairs),
        ("--is-split-into-words --return-word-ids", words),
    ]:
        got = rows(f"encode {flags} {save('a.parquet', columns)} {save('a.jsonl', columns)}")
        assert got[:3] == got[3:] != []


def test_conversations_as_structs_or_as_json():
    call = {"type": "function", "function": {"name": "add", "arguments": {"a": 1}}}
    chats = [
        [{"role": "user", "content": "the fox"}, {"role": "assistant", "content": "the fox"}],
        [
            {"role": "user", "content": "1"},
            {"role": "assistant", "content": "2", "tool_calls": [call]},
        ],
    ]
    tools = [None, [{"type": "function", "function": {"name": "add"}}]]
    records = [{"messages": chat, "tools": one} for chat, one in zip(chats, tools, strict=True)]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
    save("structs.parquet", {"messages": chats, "tools": tools})
    save("json.arrow", {"messages": map(json.dumps, chats), "tools": map(json.dumps, tools)})
    save("no-tools.parquet", {"messages": chats[:1]})
    flags = f"--conversation-field messages --chat-template {shlex.quote(TEMPLATE)}"
    got = rows(f"encode {flags} a.jsonl structs.parquet json.arrow no-tools.parquet")
    assert got == [*got[:2] * 3, got[0]]
    assert -100 in got[0]["labels"]


def test_kept_values_become_json():
    moment = datetime.datetime(2024, 2, 29, 12, 30, 5, 250000)
    cases = [
        (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
        (pa.array([float("nan")]), None),
        (pa.array([-float("inf")]), -float("inf")),
        (pa.array([None], pa.int8()), None),
        (pa.array([moment], pa.timestamp("ms")), "2024-02-29T12:30:05.250"),
        (pa.array([moment], pa.timestamp("us", "Asia/Tokyo")), "2024-02-29T12:30:05.250000Z"),
        (pa.array([moment.date()]), "2024-02-29"),
        (pa.array([datetime.date.min]), "0001-01-01"),
        (pa.array([moment.replace(999, day=28)]), "0999-02-28T12:30:05.250000"),
        (pa.array([moment.time()], pa.time32("ms")), "12:30:05.250"),
        (pa.array([-1500], pa.duration("ms")), "-PT1.500S"),
        (pa.array([Decimal("-0.050")], pa.decimal128(10, 3)), "-0.050"),
        (pa.array([Decimal("9" * 50)], pa.decimal256(60, 0)), "9" * 50),
        (pa.array([Decimal("-25600")], pa.decimal32(5, -2)), "-25600"),
        (
            pa.array([uuid.UUID(int=0xABC << 100).bytes], pa.uuid()),
            str(uuid.UUID(int=0xABC << 100)),
        ),
        (pa.array([b"abc"], pa.binary(3)), "abc"),
        (pa.array(['"\n']).dictionary_encode(), '"\n'),
        (pa.array([{"a": [1.5, None], "b": None}]), {"a": [1.5, None], "b": None}),
        (pa.array([[("k", True)]], pa.map_(pa.string(), pa.bool_())), {"k": True}),
    ]
    kept = {f"c{i}": array for i, (array, _) in enumerate(cases)}
    flags = " ".join(f"--keep {name}" for name in kept)
    (got,) = rows(f"encode {flags} {save('a.arrow', kept | {'text': ['a']})}")
    assert [got[name] for name in kept] == [value for _, value in cases]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrows"])
def test_a_bad_record_is_named_by_its_row(name):
    values = [b"a"] * 100
    values[41], values[77], values[90] = None, b"\xff", b"b" * 2000
    columns = {"id": range(100), "text": pa.array(values).view(pa.string())}
    save(name, columns, **{"row_group_size" if name == "a.parquet" else "batch_rows": 30})
    message = refusal(f"encode --output out.parquet {name}")
    assert message == f"tokserve: {name}: row 42: text must be a string, not null\n"

    done = run(f"encode --keep id --on-error skip --max-record-bytes 1KiB --shard 1/2 {name}")
    assert f"skipped {name}: row 78: text is not valid UTF-8" in done.stderr
    assert f"skipped {name}: row 91: the record is larger than" in done.stderr
    ids = [json.loads(line)["id"] for line in done.stdout.splitlines()]
    assert ids == [i for i in range(ids[0], 100) if i not in (77, 90)]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.arrows"])
def test_a_file_that_is_cut_short_stops_the_run(name):
    whole = Path(save(name, COLUMNS)).read_bytes()
    Path(name).write_bytes(whole[: len(whole) // 2])
    assert f"{name}: it is damaged, cut short" in refusal(
        f"encode --on-error skip --output o.npy {name}"
    )


def test_other_faults_of_a_file():
    stream = Path(save("a.arrows", {"text": ["abc", "defg", "h"]})).read_bytes()
    offsets = pa.array([0, 3, 7, 8], pa.int32()).buffers()[1].to_pybytes()
    checked = Path(
        save("a.parquet", COLUMNS, write_page_checksum=True, compression="none")
    ).read_bytes()
    for name, content, cause in [
        ("a.arrows", stream + stream, "more follows the end of its stream"),
        ("a.arrows", stream.replace(offsets, offsets.replace(b"\3\0\0\0", b"\3\0\0\1")), "damaged"),
        ("a.arrow", b"", "it has no bytes"),
        ("a.parquet", checked.replace(b"quick", b"quack", 1), "checksum"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ]:
        Path(name).write_bytes(content)
        assert cause in refusal(f"encode --output out.jsonl {name}")
    assert 'no column "text"; it has "body"' in refusal(
        f"encode {save('b.parquet', {'body': [1]})}"
    )


@pytest.mark.parametrize(
    "kept",
    [
        pa.array([["a"] * 3, ["b"] * 4, ["c"]]),
        pa.DictionaryArray.from_arrays(pa.array([0, 3, 7], pa.int32()), list("abcdefgh")),
    ],
)
def test_an_offset_of_a_kept_column_that_points_outside(kept):
    whole = Path(save("a.arrows", {"text": ["", "", ""], "kept": kept})).read_bytes()
    Path("a.arrows").write_bytes(whole.replace(b"\3\0\0\0\7\0\0\0", b"\3\0\0\1\7\0\0\0"))
    assert "a.arrows: " in refusal("encode --keep kept --output out.parquet a.arrows")


def test_a_folder_that_datasets_saved(expected):
    train = datasets.Dataset.from_dict({"id": list(range(300)), "text": TEXTS})
    datasets.DatasetDict(train=train).save_to_disk("saved", num_shards={"train": 3})
    datasets.DatasetDict(train=train).save_to_disk("saved", num_shards={"train": 2})
    datasets.load_from_disk("saved").map(lambda row: {"text": "changed"})
    done = run("encode --keep id saved")
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected
    assert "passed over 4 files that a data set does not count as its own" in done.stderr


def test_a_folder_as_the_hub_or_spark_has_it(expected):
    save("repo/data/train-00000-of-00001.parquet", COLUMNS)
    save("repo/_temporary/0/part-0.parquet", COLUMNS)
    for name in ("README.md", "dataset_infos.json", ".gitattributes", "data/_SUCCESS"):
        Path("repo", name).write_text("{}")
    assert rows("encode --keep id repo") == expected
    Path(save("x.parquet", COLUMNS)).rename("repo/data/000000_0")
    assert rows("encode --keep id --input-format parquet repo") == expected * 2
