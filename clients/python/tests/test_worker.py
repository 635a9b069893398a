"""What the adapters for Ray and Spark do in a worker. tests/clusters starts the real engines."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from test_arrow import BPE, ROWS, TOOL, TURNS, chat
from test_local_formats import DATA, SAMPLES
from test_local_sharing import needs_two_cpus, run_script, web_server

from tokserve import RequestError, Tokenizer
from tokserve._table_encoder import TableEncoder

TABLE = pa.table({"id": pa.array(range(len(ROWS)), pa.uint16()), "text": ROWS})
PRELUDE = """
import gc, os, pickle, random, sys, threading, time
import pyarrow as pa
stored = sys.stdin.buffer.read()
TABLE = pa.table({"text": ["the dog"]})
def many_words():
    digits = random.Random(1).randbytes(400_000).translate(bytes(97 + i % 26 for i in range(256)))
    words = [digits[i : i + 5].decode() for i in range(0, len(digits), 5)]
    return pa.table({"text": [" ".join(words[i : i + 100]) for i in range(0, len(words), 100)]})
def wait_for_idle():
    for thread in threading.enumerate():
        if thread.name == "tokserve-idle":
            thread.join()
"""


def in_a_worker(script, stored):
    lines = [line.removeprefix(" " * 8) for line in script.splitlines()]
    done = run_script(PRELUDE + "\n".join(lines), given=pickle.dumps(stored))
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def test_rows_do_not_depend_on_the_batches(load):
    options = {"max_length": 8, "truncation": True, "return_overflowing_tokens": True}
    encoder = TableEncoder(load(BPE), keep="id", **options)
    whole = encoder._encode(TABLE, 1)
    parts = [encoder._encode(TABLE.slice(begin, 3), 1) for begin in range(0, len(ROWS) + 3, 3)]
    assert pa.concat_tables(parts) == whole
    assert whole.schema.field(0) == TABLE.schema.field("id")
    expected = load(BPE)(ROWS, **options)
    expected["id"] = expected.pop("overflow_to_sample_mapping")
    assert whole.to_pydict() == dict(expected)


def test_windows_repeat_a_kept_column_of_views(load):
    encoder = TableEncoder(load(BPE), keep="text", max_length=4, return_overflowing_tokens=True)
    views = pa.table({"text": pa.array(ROWS, pa.string_view())})
    kept = encoder._encode(views, 1)["text"]
    assert kept.type == pa.string_view()
    assert kept.to_pylist() == encoder._encode(TABLE, 1)["text"].to_pylist() != ROWS


def test_a_conversation_gets_labels_and_its_usual_columns_unless_told_otherwise(load):
    tokenizer = load(BPE, chat_template="{{ tools | tojson }}" + TURNS)
    table = pa.table({"messages": [chat(1)], "tools": [[TOOL]], "intro": ["Be brief."]})

    def encode(**options):
        return TableEncoder(tokenizer, conversation="messages", **options)._encode(table, 1)

    given = {"conversation": table["messages"], "return_labels": True}
    assert encode() == tokenizer.encode_arrow(**given, tools=table["tools"]) != encode(tools=None)
    assert encode(tools=None, system="intro") == tokenizer.encode_arrow(
        **given, system=table["intro"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"padding": True}, "depends on how the engine cuts"),
        ({"padding": "longest"}, "depends on how the engine cuts"),
        ({"keep": ["input_ids"]}, "cannot be kept"),
        ({"truncation": "shortest"}, "truncation"),
        ({"idle_seconds": -1}, "idle_seconds"),
    ],
)
def test_bad_options_are_refused_before_any_task(load, options, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder(load(BPE), **options)


def test_a_missing_column_is_named(load):
    with pytest.raises(RequestError, match=r"no column 'body', only \['id', 'text'\]"):
        TableEncoder(load(BPE), text="body")._encode(TABLE, 1)


@pytest.mark.usefixtures("load")
def test_a_model_of_any_format_travels_with_its_task(tmp_path):
    data = Path(shutil.copytree(DATA, tmp_path / "data"))
    sources = [(data / file, settings) for file, settings, _ in SAMPLES]
    for name, files in {"Bert": ["vocab.txt"], "GPT2": ["vocab.json", "merges.txt"]}.items():
        (data / name).mkdir()
        for file in files:
            shutil.copy(data / "vocabulary_files" / file, data / name)
        config = json.dumps({"tokenizer_class": f"{name}Tokenizer"})
        (data / name / "tokenizer_config.json").write_text(config)
        sources.append((data / name, {}))
    tokenizers = [Tokenizer.from_pretrained(source, **settings) for source, settings in sources]
    encoders = [TableEncoder(tokenizer) for tokenizer in tokenizers]
    shutil.rmtree(data)
    script = "print([one._encode(TABLE, 1)[0][0].as_py() for one in pickle.loads(stored)])"
    assert in_a_worker(script, encoders) == str([one.encode("the dog") for one in tokenizers])


def test_a_worker_asks_no_server_and_gets_no_secret(folders, load, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server(folders[BPE]) as host:
        tokenizer = Tokenizer.from_pretrained(f"http://user:sesame@{host}/?signature=sesame")
    encoder = TableEncoder(tokenizer)
    expected = str(tokenizer.encode("the dog"))
    assert b"sesame" not in pickle.dumps(encoder)
    monkeypatch.setenv("TOKSERVE_CACHE_DIR", os.devnull)
    script = "print(pickle.loads(stored)._encode(TABLE, 1)[0][0].as_py())"
    assert in_a_worker(script, encoder) == expected


@pytest.mark.parametrize(
    "use", ["pickle.loads(stored)._encode(TABLE, cpus)", "pickle.loads(stored).encode('a')"]
)
def test_a_worker_loads_a_model_once(load, use):
    script = f"""
        from tokserve import _recipe
        loads, real = [], _recipe._load_engine
        _recipe._load_engine = lambda *given: loads.append(1) or real(*given)
        for cpus in (1, 1, 2, 1):
            {use}
            wait_for_idle()
            gc.collect()
        print(len(loads))
    """
    stored = TableEncoder(load(BPE), idle_seconds=0) if "_encode" in use else load(BPE)
    assert in_a_worker(script, stored) == "1"


@needs_two_cpus
@pytest.mark.parametrize(("cpus", "has_helpers"), [(0.5, False), (1, False), (2, True)])
def test_a_task_uses_only_its_share_of_the_cpus(load, cpus, has_helpers):
    script = f"""
        encoder, table = pickle.loads(stored), pa.concat_tables([many_words()] * 4)
        encoder._encode(TABLE, {cpus})
        own, whole = time.thread_time(), time.process_time()
        encoder._encode(table, {cpus})
        own, whole = time.thread_time() - own, time.process_time() - whole
        print(whole - own > whole / 20)
    """
    assert in_a_worker(script, TableEncoder(load(BPE))) == str(has_helpers)


def test_an_idle_worker_gives_its_caches_back_and_keeps_no_thread(load):
    script = """
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
        from tokserve._worker import THIS_WORKER
        encoder, table = pickle.loads(stored), many_words()
        encoder._encode(table, 1)
        wait_for_idle()
        for _ in range(2):
            before = resident()
            with THIS_WORKER.lend(encoder._model, 1, 0):  # It is not idle while a call lasts.
                encoder._encode(table, 1)
                wait_for_idle()
                grown = resident() - before
            wait_for_idle()
            assert grown > 2**21 and resident() - before < grown / 4, (grown, resident() - before)
        print(threading.active_count())
    """
    assert in_a_worker(script, TableEncoder(load(BPE), idle_seconds=0)) == "1"


def test_the_watch_holds_up_no_exit_and_starts_anew_after_a_fork(load):
    script = """
        from tokserve._worker import THIS_WORKER
        patient, hasty = pickle.loads(stored)
        expected = patient._encode(TABLE, 1)
        with THIS_WORKER._lock:
            child = os.fork()
        if child == 0:
            is_same = hasty._encode(TABLE, 1) == expected
            wait_for_idle()
            os._exit(0 if is_same and not THIS_WORKER._tokenizers else 1)
        print(os.waitpid(child, 0)[1], threading.active_count())
    """
    encoders = [TableEncoder(load(BPE), idle_seconds=seconds) for seconds in (3600, 0)]
    assert in_a_worker(script, encoders) == "0 2"
