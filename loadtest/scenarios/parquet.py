"""tokserve encode from Parquet to packed tokens: against datatrove, and by size."""

import subprocess
from argparse import Namespace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from loadtest import corpus
from loadtest.harness import MB
from loadtest.harness.scenario import GPT2, Model, Scenario, Table
from loadtest.scenarios.bulk import MOST_GROWTH, TEXT_BYTES, Usage, run

ROOT = Path(__file__).parents[2]
LEAST_SPEEDUP = 30
LAUNCH = "import _tokserve_launcher; _tokserve_launcher.main()"  # As the wheel's command does.


def python_with_both() -> str:
    script, pins = ROOT / "scripts/pinned-python", ROOT / "loadtest/requirements-datatrove.txt"
    python = subprocess.check_output([script, "datatrove", pins], text=True).strip()
    subprocess.run([ROOT / "scripts/install-wheel", python], check=True)
    return python


def write_texts(path: Path, texts: pa.Array, megabytes: int, group_rows: int | None = None) -> Path:
    """The corpus is smaller than these files, so its texts go round."""
    count = megabytes * MB // TEXT_BYTES
    column = pa.chunked_array(islice(cycle([texts]), count // len(texts) + 1))[:count]
    table = pa.table({"id": pa.array(np.arange(count)).cast(pa.string()), "text": column})
    path.parent.mkdir(exist_ok=True)
    pq.write_table(table, path, row_group_size=group_rows or count, use_dictionary=False)
    return path


def pack(model: Model, source: Path, target: Path, options: Namespace) -> Usage:
    target.unlink(missing_ok=True)
    command = [options.python, "-c", LAUNCH, "encode", f"--model={model.folder}", "--workers=2"]
    command += ["--no-add-special-tokens", f"--eos-token={options.end_token}"]
    return run([*command, "--pack=wrapped", "--max-length=2048", f"--output={target}", str(source)])


def ids_in(path: Path, token_type: np.dtype) -> npt.NDArray[np.integer]:
    if path.suffix == ".ds":
        return np.fromfile(path, token_type)
    chunks = pq.read_table(path, columns=["input_ids"])["input_ids"].chunks
    return np.concatenate([chunk.flatten().to_numpy() for chunk in chunks])


def compare_with_datatrove(model: Model, source: Path, options: Namespace, table: Table) -> None:
    folder = options.scratch / model.name
    script = [
        options.python,
        "-m",
        "loadtest.datatrove_baseline",
        str(model.folder / "tokenizer.json"),
    ]
    slow = run([*script, options.end_token, str(source), str(folder)]).seconds
    files = sorted(folder.glob("*.ds"))
    token_bytes = Path(f"{files[0]}.metadata").read_text().splitlines()[0].rpartition("|")[2]
    token_type = np.dtype(f"<u{token_bytes}")
    theirs = np.concatenate([ids_in(path, token_type) for path in files])
    for target in (options.scratch / "ours.ds", options.scratch / "ours.parquet"):
        fast = median(pack(model, source, target, options).seconds for _ in range(options.rounds))
        is_same = np.array_equal(ids_in(target, token_type), theirs)
        table.row(
            model.name,
            f"{options.megabytes:,} MB: datatrove, tokserve to {target.suffix}",
            f"{slow:.1f} s, {fast:.2f} s" + ("" if is_same else ", and the ids DIFFER"),
            f"{slow / fast:.0f}×",
            f"at least {LEAST_SPEEDUP}×",
            met=is_same and slow / fast >= LEAST_SPEEDUP,
        )


def compare_sizes(model: Model, files: list[Path], options: Namespace, table: Table) -> None:
    target = options.scratch / "ours.parquet"
    low, high = (
        median(pack(model, path, target, options).peak_bytes for _ in range(options.rounds))
        for path in files
    )
    table.row(
        model.name,
        f"Peak memory, one row group: {options.small:,} MB, {10 * options.small:,} MB",
        f"{low / MB:.0f} MB, {high / MB:.0f} MB",
        f"{high / low:.2f}×",
        f"at most {MOST_GROWTH}×",
        met=high / low <= MOST_GROWTH,
    )


def measure(options: Namespace) -> Table:
    options.python = options.python or python_with_both()
    count = min(options.megabytes * MB // TEXT_BYTES, 10_000)
    texts = pa.array(corpus.slices("prose", TEXT_BYTES, count))
    source = options.scratch / "corpus"
    for task in range(2):
        write_texts(source / f"{task}.parquet", texts, options.megabytes // 2, group_rows=1000)
    sizes = (options.small, 10 * options.small)
    files = [write_texts(options.scratch / f"{size}.parquet", texts, size) for size in sizes]
    table = Table("Model", "Compared", "Figures", "Ratio", "Target")
    for model in options.models:
        compare_with_datatrove(model, source, options, table)
        compare_sizes(model, files, options, table)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2)
    scenario.add_argument("--megabytes", type=int, default=600, help="of text, for datatrove")
    scenario.add_argument("--small", type=int, default=100, help="megabytes, for memory")
    scenario.add_argument("--end-token", default="<|endoftext|>", help="of the models")
    scenario.add_argument("--rounds", type=int, default=3, help="of tokserve; the median counts")
    scenario.add_argument("--python", help="one that has datatrove and the wheel already")
    scenario.run(measure)
