"""The Python package on one core, beside AutoTokenizer and the fastest Python tokenizers."""

import os
import subprocess
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import islice
from statistics import median
from typing import Any

from transformers import AutoTokenizer

from loadtest import corpus
from loadtest.harness import on_core, two_cores
from loadtest.harness.scenario import BERT, GPT2, QWEN3, Model, Scenario, Table
from loadtest.scenarios import chat
from loadtest.scoreboard import environment
from loadtest.scoreboard.calls import OURS, CallsJob, Outcome, Work, time_calls
from loadtest.scoreboard.inputs import prepare_model
from loadtest.scoreboard.peers import PEERS, REFERENCE, Peer

SENTENCE, BATCH, CHAT = "a 60-byte sentence", "64 texts of 2 KB", "a chat of 100 KB"
TARGETS = {SENTENCE: 10, BATCH: 60, CHAT: 40}
THREADS_TARGET = 1.7
IMPORT_TARGET_MS = 50
# AutoTokenizer gets this share of the inputs, which takes it longer than all take the others.
SLOW_SHARE = 0.1


def split(inputs: list[Any]) -> Work:
    return Work(inputs[: len(inputs) // 4], inputs[len(inputs) // 4 :])


def sentences(count: int) -> list[str]:
    """Runs of whole words, of 60 bytes on average. Cut words would be ones that no text has."""
    words = (word for text in corpus.documents("prose") for word in text.split())
    made: list[str] = []
    line: list[str] = []
    size = 0
    for word in words:
        line.append(word)
        size += len(word.encode()) + (len(line) > 1)
        if size >= 60 * (len(made) + 1):
            made.append(" ".join(line))
            line.clear()
            if len(made) == count:
                break
    return made


def prepare_work() -> dict[str, Work]:
    texts = corpus.slices("prose", 2048, 100 * 64)
    return {
        SENTENCE: split(sentences(100_000)),
        BATCH: split([texts[start : start + 64] for start in range(0, len(texts) - 63, 64)]),
        CHAT: split(list(islice(chat.conversations(), 100))),
    }


def calls_of(tokenizer: Any) -> dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]]:
    """For each job, the call, and the rows of ids in its result."""
    padded = partial(tokenizer, padding=True, return_tensors="np")
    return {
        SENTENCE: (tokenizer, lambda result: [result["input_ids"]]),
        BATCH: (padded, lambda result: result["input_ids"].tolist()),
        CHAT: (
            lambda request: tokenizer.apply_chat_template(**request, return_dict=True),
            lambda result: [result["input_ids"]],
        ),
    }


def compare_with_auto(model: Model, work: dict[str, Work], rounds: int, table: Table) -> None:
    auto = AutoTokenizer.from_pretrained(model.folder, model_max_length=10**9)
    auto.pad_token = pad_token = auto.pad_token or auto.eos_token
    classes = {
        "Tokenizer": import_module("tokserve").Tokenizer,
        "tokserve.transformers": import_module("tokserve.transformers").AutoTokenizer,
    }
    jobs = [job for job in work if job != CHAT or auto.chat_template]
    checked = {job: len(work[job].first(SLOW_SHARE).timed) for job in jobs}
    expected = {
        job: time_calls(*calls_of(auto)[job], work[job].first(SLOW_SHARE), min(checked[job], 3))
        for job in jobs
    }
    for name, our_class in classes.items():
        for job in jobs:
            outcomes = []
            for _ in range(rounds):  # A new one each time, whose cache has not seen the texts.
                ours = our_class.from_pretrained(
                    model.folder, pad_token=pad_token, model_max_length=10**9
                )
                outcomes.append(time_calls(*calls_of(ours)[job], work[job], min(checked[job], 3)))
            # The targets are for Tokenizer. The other class has only to be the faster.
            target = TARGETS[job] if name == "Tokenizer" else 1
            add_row(
                table, model, f"{name}: {job}", outcomes, "AutoTokenizer", [expected[job]], target
            )


def add_row(
    table: Table,
    model: Model,
    job: str,
    ours: list[Outcome],
    other: str,
    theirs: list[Outcome],
    target: float,
) -> None:
    our_time, their_time = (median(one.microseconds for one in all_) for all_ in (ours, theirs))
    is_same = ours[0].checksum == theirs[0].checksum
    ratio = their_time / our_time
    cells = f"{our_time:,.2f}", other, f"{their_time:,.2f}", f"{ratio:.2f}×", f"{target}×"
    table.row(
        model.name,
        job + ("" if is_same else ", with other ids"),
        *cells,
        met=is_same and ratio >= target,
    )


def compare_with_peers(
    model: Model, work: dict[str, Work], options: Namespace, table: Table
) -> None:
    """A peer that refuses the model, or gives other ids than tokserve, is left out."""
    file = prepare_model(model, options.scratch).file

    def job_of(peer: Peer) -> CallsJob:
        return CallsJob(peer, file, work[SENTENCE], work[BATCH])

    ours = [environment.run(job_of(OURS), sys.path) for _ in range(options.rounds)]
    theirs = {}
    for name in options.peer or PEERS:
        peer = PEERS[name]
        if peer.requirements == REFERENCE.requirements:
            continue  # It is what AutoTokenizer runs.
        try:
            environment.install(peer)
            theirs[name] = [environment.run(job_of(peer)) for _ in range(options.rounds)]
        except environment.PeerFailure as failure:
            print(f"{name} is left out for {model.name}: {failure}", file=sys.stderr)

    for index, job in enumerate([SENTENCE, BATCH]):
        right = {
            name: [one[index] for one in runs]
            for name, runs in theirs.items()
            if runs[0][index].checksum == ours[0][index].checksum
        }
        times = {name: median(one.microseconds for one in runs) for name, runs in right.items()}
        print(f"{model.name}, {job}:", *(f"{k} {v:.2f}" for k, v in times.items()), file=sys.stderr)
        if right:
            best = min(times, key=times.__getitem__)
            add_row(
                table, model, f"ids of {job}", [one[index] for one in ours], best, right[best], 1
            )


def microseconds_in_threads(call: Callable[[Any], Any], inputs: list[Any], count: int) -> float:
    def work(share: list[Any]) -> None:
        for one in share:
            call(one)

    threads = [threading.Thread(target=work, args=[inputs[i::count]]) for i in range(count)]
    start = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return (time.perf_counter() - start) / len(inputs) * 1e6


def compare_threads(model: Model, batches: Work, rounds: int, table: Table) -> None:
    tokenizer = import_module("tokserve").Tokenizer.from_pretrained(model.folder, threads=1)
    tokenizer = tokenizer.replace(pad_token=tokenizer.pad_token or tokenizer.eos_token)
    texts = [text for batch in batches.timed for text in batch]
    jobs = {
        "a text of 2 KB": (tokenizer, texts),
        BATCH: (calls_of(tokenizer)[BATCH][0], batches.timed),
    }
    for job, (call, inputs) in jobs.items():
        microseconds_in_threads(call, inputs * 2, 2)  # Both sides meet only words that they know.
        turns = [
            [microseconds_in_threads(call, inputs * 2, count) for count in (1, 2)]
            for _ in range(2 * rounds + 1)
        ]
        one, two = map(median, zip(*turns, strict=True))
        cells = (
            f"{two:,.2f}",
            "one thread",
            f"{one:,.2f}",
            f"{one / two:.2f}×",
            f"{THREADS_TARGET}×",
        )
        table.row(model.name, f"two threads: {job}", *cells, met=one / two >= THREADS_TARGET)


def time_import(table: Table) -> None:
    code = (
        "import time, numpy; start = time.perf_counter(); from tokserve import Tokenizer;"
        "print(time.perf_counter() - start)"
    )
    ms = 1000 * median(
        float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5)
    )
    target = f"{IMPORT_TARGET_MS * 1000:,} µs"
    table.row(
        "",
        "import, after NumPy",
        f"{1000 * ms:,.0f}",
        "",
        "",
        "",
        target,
        met=ms < IMPORT_TARGET_MS,
    )


def measure(options: Namespace) -> Table:
    if not options.installed:
        subprocess.run([environment.ROOT / "scripts" / "install-wheel", sys.executable], check=True)
    os.environ["TOKSERVE_CACHE_DIR"] = str(options.scratch / "cache")
    parts = options.part or ["auto", "peers", "threads", "import"]
    work = prepare_work()
    table = Table("Model", "Job", "µs a call", "Beside", "µs a call", "Ratio", "Target")
    for model in options.models:
        with on_core(two_cores()[0]):
            if "auto" in parts:
                compare_with_auto(model, work, options.rounds, table)
            if "peers" in parts:
                compare_with_peers(model, work, options, table)
        if "threads" in parts:
            compare_threads(model, work[BATCH], options.rounds, table)
    if "import" in parts:
        time_import(table)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2, BERT, QWEN3)
    scenario.add_argument(
        "--part", action="append", choices=["auto", "peers", "threads", "import"], help="only these"
    )
    scenario.add_argument("--peer", action="append", choices=PEERS, help="only these")
    scenario.add_argument("--rounds", type=int, default=3, help="the runs that make a median")
    scenario.add_argument(
        "--installed",
        action="store_true",
        help="time the package that is installed, and build none",
    )
    scenario.run(measure)
