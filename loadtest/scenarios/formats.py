"""Each file format beside the same vocabulary as a tokenizer.json, and beside its maker."""

import os
import time
import zlib
from argparse import Namespace
from pathlib import Path
from statistics import median

import numpy

from loadtest import corpus
from loadtest.formats.cases import Case, Maker, all_cases
from loadtest.harness.bench import Measurement, bench
from loadtest.harness.scenario import Model, Scenario, Table

LEAST_SHARE = 0.9


def time_maker(maker: Maker, documents: list[str]) -> Measurement:
    """Does what tokserve-bench does: a tenth to warm up, and the rest timed once."""
    for document in documents[: len(documents) // 10]:
        maker.encode(document)
    size, seconds, tokens, checksum = 0, 0.0, 0, 0
    for document in documents[len(documents) // 10 :]:
        start = time.perf_counter()
        ids = maker.encode(document)
        seconds += time.perf_counter() - start
        size += len(document.encode())
        tokens += len(ids)
        checksum = zlib.crc32((numpy.array(ids, "u4") + maker.first_id).tobytes(), checksum)
    return Measurement(size, tokens, seconds, checksum)


def add_row(table: Table, case: Case, documents: list[str], path: Path, rounds: int) -> None:
    # The two take turns, so that a slow spell of the machine falls on both.
    turns = [
        [bench(Model(case.vocabulary, file), path) for file in (case.file, case.as_json)]
        for _ in range(rounds)
    ]
    speed, json_speed = (median(turn[i].megabytes_a_second for turn in turns) for i in (0, 1))
    share = median(as_json.seconds / ours.seconds for ours, as_json in turns)
    met, beside_maker = share >= LEAST_SHARE, ["", "", "", ""]
    if case.maker:
        ours, theirs = turns[0][0], time_maker(case.maker, documents)
        ratio = speed / theirs.megabytes_a_second
        same = (ours.tokens, ours.checksum) == (theirs.tokens, theirs.checksum)
        met = met and same and ratio >= case.maker.least_ratio
        beside_maker = [
            f"{case.maker.name} {theirs.megabytes_a_second:.1f}",
            f"{ratio:.0f}×",
            f"{case.maker.least_ratio}×",
            "yes" if same else "no",
        ]
    cells = [f"{speed:.0f}", f"{json_speed:.0f}", f"{share:.0%}", *beside_maker]
    table.row(case.vocabulary, case.format, *cells, met=met)


def measure(options: Namespace) -> Table:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    documents = corpus.documents(options.corpus)[: options.documents]
    path = options.scratch / "corpus.jsonl"
    corpus.write_documents(path, documents)
    table = Table(
        *("Vocabulary", "Format", "MB/s", "As tokenizer.json", f"Share (target {LEAST_SHARE:.0%})"),
        *("Maker MB/s", "Ratio", "Target", "Same ids"),
    )
    for case in all_cases(options.encoding or [], options.scratch):
        add_row(table, case, documents, path, options.rounds)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__)
    scenario.add_argument("--corpus", choices=corpus.KINDS, default="prose", help="the text")
    scenario.add_argument("--documents", type=int, default=2000, help="use the first so many")
    scenario.add_argument("--rounds", type=int, default=5, help="the runs that make a median")
    scenario.add_argument(
        "--encoding",
        action="append",
        choices=["cl100k_base", "o200k_base", "p50k_base"],
        help="also this one, which tiktoken downloads unless its cache has it",
    )
    scenario.run(measure)
