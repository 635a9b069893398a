"""One Tokenizer among threads and processes."""

import copy
import functools
import gc
import http.server
import os
import pickle
import random
import shutil
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from test_like_transformers import TEXTS, described

from tokserve import LoadError, Tokenizer

BPE = "org/byte bpe"
LONG = " ".join(f"{TEXTS[2]} {number}" for number in range(25))  # It releases the lock.
LARGE = [f"{number} {LONG}" for number in range(300)]  # It is spread over threads.
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")


def run_script(script, *arguments, given=b""):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, timeout=60)


def mixed_call(chance):
    texts = chance.choice([chance.choice([*TEXTS, LONG]), chance.sample([*TEXTS, LONG], 2)])
    options = {
        "truncation": chance.random() < 0.9,
        "padding": chance.choice([False, True, "max_length"]),
        "max_length": chance.randrange(4, 40),
        "padding_side": chance.choice(["left", "right"]),
    }
    return texts, options


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
@pytest.mark.parametrize("name", ["wordpiece", BPE])
def test_eight_threads_make_100_000_calls_that_each_give_the_references_answer(load, auto, name):
    chance = random.Random(1)
    calls = [mixed_call(chance) for _ in range(300)]
    expected = [dict(auto(name)(texts, **options)) for texts, options in calls]
    shared = load(name)

    def count_right(seed):
        indices = random.Random(seed).choices(range(len(calls)), k=12_500)
        return sum(shared(calls[i][0], **calls[i][1]).data == expected[i] for i in indices)

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(count_right, range(8))) == 100_000


@pytest.mark.parametrize("name", ["wordpiece", BPE, "unigram"])
def test_a_spread_batch_is_that_of_one_thread(load, auto, name):
    alone, spread = load(name, threads=1), load(name, threads=4)
    options = {"padding": True, "return_offsets_mapping": True, "return_tensors": "np"}
    for texts in (LARGE, "".join(LARGE)):
        expected = alone(texts, **options)
        with ThreadPoolExecutor(3) as pool:
            for actual in pool.map(functools.partial(spread, **options), [texts] * 3):
                assert all((actual[key] == expected[key]).all() for key in expected)
    assert spread(LARGE).input_ids[-3:] == auto(name)(LARGE[-3:], verbose=False).input_ids


def share_of_other_threads(call):
    process, own = time.process_time(), time.thread_time()
    call()
    own = time.thread_time() - own
    return 1 - own / (time.process_time() - process)


@needs_two_cpus
def test_helpers_work_unless_they_are_forbidden_and_end_with_the_call(load, monkeypatch):
    def is_helped(tokenizer):
        return share_of_other_threads(lambda: tokenizer.count(LARGE * 40)) > 0.05

    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    assert not is_helped(load(BPE))
    monkeypatch.delenv("TOKENIZERS_PARALLELISM")
    assert not is_helped(load(BPE, threads=1))
    threads = len(os.listdir("/proc/self/task"))
    assert is_helped(load(BPE))
    time.sleep(0.05)  # A thread that has been joined is still listed for a moment.
    assert len(os.listdir("/proc/self/task")) <= threads


def test_other_threads_run_during_a_call_and_may_change_its_list(load):
    tokenizer = load(BPE, threads=1)
    texts = [f"{number} {LONG}" for number in range(10_000)]  # Only the list holds them.
    expected = tokenizer.count(texts)
    go = threading.Event()
    clearing = threading.Thread(target=lambda: (go.wait(), texts.clear()))
    clearing.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # So the other thread runs only if the call lets it.
    try:
        go.set()
        counts = tokenizer.count(texts)
        assert not texts
    finally:
        sys.setswitchinterval(interval)
        clearing.join()
    assert counts == expected


BUSY_THREADS = """
    import os, signal, sys, threading, time
    from tokserve import Tokenizer

    tokenizer = Tokenizer.from_pretrained(sys.argv[1], threads=2)
    text, chat = sys.argv[2], [{"role": "user", "content": sys.argv[2]}]
    calls = [
        lambda: tokenizer(text).input_ids,
        lambda: tokenizer.count([text] * 200),
        lambda: tokenizer.chunk(text, 50),
        lambda: tokenizer.apply_chat_template(chat).input_ids,
    ]
    expected = [call() for call in calls]

    def repeat(call):
        while True:
            call()

    for call in calls:
        threading.Thread(target=repeat, args=[call], daemon=True).start()
"""


def test_the_child_of_a_fork_works_although_threads_were_in_the_middle_of_calls(folders, load):
    forks = """
    for _ in range(20):
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(0 if [call() for call in calls] == expected else 1)
        print(os.waitpid(child, 0)[1], flush=True)
    """
    done = run_script(BUSY_THREADS + forks, folders[BPE], LONG)
    assert (done.returncode, done.stdout.split()) == (0, [b"0"] * 20), done.stderr


def test_the_process_exits_cleanly_while_daemon_threads_call(folders, load):
    for _ in range(3):
        done = run_script(BUSY_THREADS + "    time.sleep(0.02)", folders[BPE], LONG)
        assert (done.returncode, done.stderr) == (0, b"")


INTERRUPTED = """
    import os, signal, sys, threading
    from tokserve import Tokenizer

    template = "{% for i in range(20000) %}{% endfor %}{{ messages[0].role }}"
    tokenizer = Tokenizer.from_pretrained(sys.argv[1], chat_template=template, threads=2)
    blank = "a" + " " * 10_000_000  # It takes time, and makes hardly any tokens.
    chat = [{"role": "user", "content": "Hi"}]
    before = tokenizer.encode("Hello")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        eval(sys.argv[2])
    except KeyboardInterrupt:
        print("stopped", tokenizer.encode("Hello") == before)
"""


# Each would take far longer than run_script waits.
@pytest.mark.parametrize(
    "call",
    [
        "tokenizer([blank] * 100_000)",
        "tokenizer([blank] * 100_000, truncation=True, max_length=9)",
        "tokenizer.chunk([blank] * 100_000, 9)",
        "tokenizer.apply_chat_template([chat] * 1_000_000)",
    ],
)
def test_ctrl_c_stops_a_long_batch(folders, load, call):
    done = run_script(INTERRUPTED, folders["wordpiece"], call)
    assert done.stdout == b"stopped True\n", done.stderr


@contextmanager
def web_server(folder, before_answer=lambda: None):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            before_answer()
            super().do_GET()

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.handle_error = lambda *_: None  # The client may have gone.
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_ctrl_c_stops_a_download(folders, load, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    over = threading.Event()
    with web_server(folders[BPE], over.wait) as host:
        call = f"Tokenizer.from_pretrained('http://{host}/')"
        try:
            done = run_script(INTERRUPTED, folders["wordpiece"], call)
        finally:
            over.set()
    assert done.stdout == b"stopped True\n", done.stderr


UNPICKLE = """
    import pickle, sys
    stored = sys.stdin.buffer.read()
    tokenizer = pickle.loads(stored)
    print(pickle.dumps(tokenizer) == stored, tokenizer("Hello", padding="max_length").input_ids)
"""


def test_a_pickle_is_small_and_the_same_after_use_and_in_another_process(
    folders, load, monkeypatch
):
    monkeypatch.chdir(folders[BPE].parent)
    tokenizer = Tokenizer.from_pretrained(folders[BPE].name, padding_side="left")
    stored = pickle.dumps(tokenizer)
    tokenizer(TEXTS, padding=True, truncation=True).word_ids()
    assert pickle.dumps(tokenizer) == stored == pickle.dumps(load(BPE).replace(padding_side="left"))
    assert stored != pickle.dumps(load(BPE))
    assert len(stored) < 1000
    assert copy.deepcopy(tokenizer) is tokenizer

    monkeypatch.chdir("/")
    ids = tokenizer("Hello", padding="max_length").input_ids
    assert run_script(UNPICKLE, given=stored).stdout.decode() == f"True {ids}\n"


@pytest.mark.parametrize("changed", ["tokenizer.json", "special_tokens_map.json"])
def test_a_pickle_never_becomes_another_model(folders, load, tmp_path, changed):
    shutil.copy(folders[BPE] / "tokenizer.json", tmp_path)
    stored = pickle.dumps(Tokenizer.from_pretrained(tmp_path))
    gc.collect()
    other = (folders["unigram"] / "tokenizer.json").read_text()
    (tmp_path / changed).write_text(other if changed == "tokenizer.json" else '{"pad_token": "a"}')
    with pytest.raises(LoadError, match="sha256"):
        pickle.loads(stored)


def test_a_pickle_of_files_in_memory_holds_them(folders):
    files = {path.name: path.read_bytes() for path in folders[BPE].iterdir()}
    tokenizer = Tokenizer.from_files(files)
    ids = tokenizer("Hello", padding="max_length").input_ids
    assert run_script(UNPICKLE, given=pickle.dumps(tokenizer)).stdout.decode() == f"True {ids}\n"


def test_an_addresss_secrets_are_in_no_pickle(folders, load, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server(folders[BPE]) as host:
        tokenizer = Tokenizer.from_pretrained(f"http://user:sesame@{host}/?signature=sesame")
    assert tokenizer.sha256 == load(BPE).sha256
    assert b"sesame" not in pickle.dumps(tokenizer) + repr(tokenizer).encode()


def test_a_pickled_result_has_its_lookups_without_the_model(load, auto):
    results = [one(TEXTS, padding=True, return_tensors="np") for one in (load(BPE), auto(BPE))]
    script = """
        import pickle, sys
        sys.modules["tokserve._native"] = None
        result = pickle.load(sys.stdin.buffer)
        print(ascii([result.tokens(2), result.word_ids(2), result[2].offsets]))
    """
    expected = [results[1].tokens(2), results[1].word_ids(2), results[1][2].offsets]
    assert run_script(script, given=pickle.dumps(results[0])).stdout.decode() == f"{expected!a}\n"
    assert described(pickle.loads(pickle.dumps(results[0]))) == described(results[1])
