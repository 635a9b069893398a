"""The worst inputs take time and memory in step with their size, and ids at most 16 times it."""

from argparse import Namespace
from itertools import product
from pathlib import Path
from random import Random

from loadtest.corpus import write_documents
from loadtest.harness import MB
from loadtest.harness.bench import bench
from loadtest.harness.mixed_requests import special_token
from loadtest.harness.scenario import BERT, GPT2, T5, Model, Scenario, Table

MOST_RATIO = 20
MOST_BYTES_PER_BYTE = 16  # For ids alone. Offsets and word ids are that much for each token.
# Memory is handed out in pages of up to 2 MiB, so a smaller peak is no base for a ratio.
LEAST_PEAK = 2 * MB


def patterns(model: Model) -> dict[str, str]:
    return {
        "one letter": "a",
        "spaces": " ",
        "newlines": "\n",
        "digits": "3141592653",
        "DNA": "".join(Random(1).choices("ACGT", k=50_000)),
        "CJK": "".join(chr(0x4E00 + step * 7919 % 5000) for step in range(5000)),
        "combining marks": "\u0301\u0316",  # Of classes 230 and 220, which have to be reordered.
        "special tokens": special_token(model),
    }


def cost(model: Model, path: Path, flags: list[str], runs: int) -> tuple[float, int]:
    """The least seconds and peak bytes of several runs, since noise only ever adds."""
    results = [bench(model, path, "--memory", *flags) for _ in range(runs)]
    return min(run.seconds for run in results), min(run.peak_bytes for run in results)


def measure(options: Namespace) -> Table:
    small, large = options.scratch / "small.jsonl", options.scratch / "large.jsonl"
    table = Table("Model", "Input", "Offsets", "ms", "Ratio", "Peak MB", "Ratio", "Of its size")
    for model in options.models:
        for (name, pattern), offsets in product(patterns(model).items(), [False, True]):
            text = pattern * max(1, int(options.megabytes * MB) // len(pattern.encode()))
            write_documents(small, [text])
            write_documents(large, [text * 10])
            flags = ["--offsets"] if offsets else []
            small_seconds, small_peak = cost(model, small, flags, options.runs)
            large_seconds, large_peak = cost(model, large, flags, options.runs)
            time_ratio = large_seconds / small_seconds
            peak_ratio = large_peak / max(small_peak, LEAST_PEAK)
            per_byte = large_peak / (10 * len(text.encode()))
            table.row(
                model.name,
                name,
                "yes" if offsets else "no",
                f"{small_seconds * 1e3:.1f} → {large_seconds * 1e3:.1f}",
                f"{time_ratio:.1f}×",
                f"{small_peak / MB:.0f} → {large_peak / MB:.0f}",
                f"{peak_ratio:.1f}×",
                f"{per_byte:.1f}×",
                met=max(time_ratio, peak_ratio) <= MOST_RATIO
                and (offsets or per_byte <= MOST_BYTES_PER_BYTE),
            )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2, T5)
    scenario.add_argument("--megabytes", type=float, default=1, help="of the smaller text")
    scenario.add_argument("--runs", type=int, default=2, help="of which the best counts")
    scenario.run(measure)
