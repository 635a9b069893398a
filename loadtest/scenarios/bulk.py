"""tokserve encode from JSON Lines to .npy: against transformers, by workers, and by size."""

import os
import subprocess
import sys
from argparse import Namespace
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import orjson

from loadtest import corpus
from loadtest.harness import BUILD, MB, Failure, pinned, two_cores
from loadtest.harness.scenario import BERT, Model, Scenario, Table

TEXT_BYTES = 3000
LENGTH = 512
LEAST_SPEEDUP = 30
LEAST_SCALING = 1.6
MOST_GROWTH = 1.2

# A child starts with its parent's peak memory as its own, so a small process stands in between.
PEAK_OF_CHILD = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


def run(command: list[str], cores: int = 2) -> Usage:
    """Times a whole process."""
    os.sync()  # So that it does not wait for what others have written.
    done = subprocess.run(
        [sys.executable, "-S", "-c", PEAK_OF_CHILD, *pinned(command, two_cores()[:cores])],
        env=os.environ | {"TOKENIZERS_PARALLELISM": "true"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Failure(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, peak_bytes = done.stdout.split()
    return Usage(float(seconds), int(peak_bytes))


def encode(model: Model, source: Path, target: Path, workers: int, cores: int = 2) -> Usage:
    target.unlink(missing_ok=True)
    command = [str(BUILD / "tokserve"), "encode", f"--model={model.folder}", f"--output={target}"]
    command += ["--truncation", "--padding=max_length", f"--max-length={LENGTH}"]
    return run([*command, f"--workers={workers}", str(source)], cores)


def write_texts(path: Path, texts: list[str], count: int) -> Path:
    """The corpora are smaller than these files, so the texts go round."""
    lines = [orjson.dumps({"text": text}) + b"\n" for text in texts]
    with path.open("wb") as file:
        file.writelines(islice(cycle(lines), count))
    return path


def compare_with_script(model: Model, source: Path, options: Namespace, table: Table) -> None:
    ours, theirs = options.scratch / "ours.npy", options.scratch / "theirs.npy"
    script = [sys.executable, "-m", "loadtest.bulk_baseline"]
    slow = run([*script, str(model.folder), str(source), str(theirs), str(LENGTH)]).seconds
    fast = median(encode(model, source, ours, 2).seconds for _ in range(options.rounds))
    is_same = np.array_equal(np.load(ours), np.load(theirs))
    table.row(
        model.name,
        f"{options.texts:,} texts: transformers, tokserve",
        f"{slow:.1f} s, {fast:.2f} s" + ("" if is_same else ", and the ids DIFFER"),
        f"{slow / fast:.0f}×",
        f"at least {LEAST_SPEEDUP}×",
        met=is_same and slow / fast >= LEAST_SPEEDUP,
    )


def compare_sizes(model: Model, small: Path, large: Path, options: Namespace, table: Table) -> None:
    target = options.scratch / "ours.npy"
    rounds = [
        [
            encode(model, large, target, workers, cores)
            for workers, cores in ((1, 2), (1, 1), (2, 2))
        ]
        for _ in range(options.rounds)
    ]
    one, alone, two = (
        median(usage.seconds for usage in runs) for runs in zip(*rounds, strict=True)
    )
    # On two cores, one worker has the second for its reading and writing.
    for label, seconds in (("1 worker", one), ("1 worker on 1 core", alone)):
        table.row(
            model.name,
            f"{large.stat().st_size / MB:,.0f} MB: {label}, 2 workers",
            f"{seconds:.2f} s, {two:.2f} s",
            f"{seconds / two:.2f}×",
            f"at least {LEAST_SCALING}×",
            met=seconds / two >= LEAST_SCALING,
        )
    low = median(encode(model, small, target, 2).peak_bytes for _ in range(options.rounds))
    high = median(usage.peak_bytes for *_, usage in rounds)
    table.row(
        model.name,
        f"Peak memory: {small.stat().st_size / MB:,.0f} MB, {large.stat().st_size / MB:,.0f} MB",
        f"{low / MB:.0f} MB, {high / MB:.0f} MB",
        f"{high / low:.2f}×",
        f"at most {MOST_GROWTH}×",
        met=high / low <= MOST_GROWTH,
    )


def measure(options: Namespace) -> Table:
    texts = corpus.slices("prose", TEXT_BYTES, options.texts)
    count = options.megabytes * MB // TEXT_BYTES
    source = write_texts(options.scratch / "texts.jsonl", texts, options.texts)
    small = write_texts(options.scratch / "small.jsonl", texts, count // 10)
    large = write_texts(options.scratch / "large.jsonl", texts, count)
    table = Table("Model", "Compared", "Figures", "Ratio", "Target")
    for model in options.models:
        compare_with_script(model, source, options, table)
        compare_sizes(model, small, large, options, table)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--texts", type=int, default=37_000, help="of 3 KB, for the script")
    scenario.add_argument("--megabytes", type=int, default=1000, help="of text in the large file")
    scenario.add_argument("--rounds", type=int, default=3, help="of tokserve; the median counts")
    scenario.run(measure)
