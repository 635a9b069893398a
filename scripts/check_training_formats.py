"""Checks encode's files against the writers and readers of megatron-core and datatrove, and its
packing against TRL's.

    $(scripts/pinned-python training scripts/requirements-training.txt) \
        scripts/check_training_formats.py build/tokserve [TOKENIZER_JSON EOS_TOKEN TEXTS_JSONL]

Without the last three it makes up vocabularies on both sides of each format's limit for 16 bits.
With --write it also remakes the tests' cases from what their writers give.
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch
from datasets import Dataset, disable_progress_bars
from datatrove.data import Document
from datatrove.pipeline.tokens.tokenizer import DocumentTokenizer
from datatrove.utils.dataset import DatatroveFileDataset
from datatrove.utils.logging import logger
from megatron.core.datasets.indexed_dataset import DType, IndexedDataset, IndexedDatasetBuilder
from trl import pack_dataset

from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import WhitespaceSplit

EXPECTED = Path(__file__).resolve().parent.parent / "tests/data/expected/training_formats.jsonl"
MODEL = "tokenizer.json"  # A .ds.metadata has this name.
ENDINGS = [".bin", ".idx", ".ds", ".ds.index", ".ds.metadata"]


@dataclass
class Case:
    """Word i is "wi". tests/bulk/token_files_test.cpp makes the same texts."""

    vocabulary: int
    lengths: list[int]
    eos: str | None = None

    def texts(self) -> list[str]:
        last = self.vocabulary - 1
        return [
            " ".join(f"w{last - (7 * document + i) % self.vocabulary}" for i in range(length))
            for document, length in enumerate(self.lengths)
        ]

    def save_model(self) -> None:
        tokenizer = Tokenizer(WordLevel({f"w{i}": i for i in range(self.vocabulary)}, "w0"))
        tokenizer.pre_tokenizer = WhitespaceSplit()
        tokenizer.save(MODEL)


CASES = [
    Case(100, []),
    Case(100, [0, 0]),
    Case(100, [3, 0, 12, 1, 0]),
    *(Case(size, [3, 0, 12, 1], "w1") for size in (100, 65_499, 65_500, 65_536, 65_537)),
    # Where the count in the metadata is rounded up to another digit, or just not.
    *(Case(100, [count]) for count in (999, 1000, 9994, 9996, 99_960, 123_456, 999_600)),
]
MANY_ROWS = Case(70_000, [i % 3 for i in range(140_000)])  # The index takes several steps.


def expect(holds: bool, fault: str) -> None:
    if not holds:
        raise SystemExit(f"failed: {fault}")


def run(program: Path, command: str, *flags: str) -> str:
    arguments = [str(program), command, "--quiet", "--model", MODEL, *flags]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


def save_texts(texts: list[str]) -> None:
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def write_theirs(texts: list[str], eos: str | None) -> list[list[int]]:
    """Writes theirs.bin, theirs.ds and the rest, and returns the documents' ids."""
    writer = DocumentTokenizer(".", MODEL, eos_token=eos, shuffle_documents=False)
    writer.save_filename = "theirs"
    writer.run(Document(text, str(number)) for number, text in enumerate(texts))
    for ending in ENDINGS[2:]:
        Path(f"theirs_00000_unshuffled{ending}").replace(f"theirs{ending}")

    rows = [encoding.ids for encoding in writer.tokenizer.encode_batch(texts)]
    dtype = DType.optimal_dtype(writer.tokenizer.get_vocab_size())
    builder = IndexedDatasetBuilder("theirs.bin", dtype)
    for row in rows:
        builder.add_item(torch.tensor(row, dtype=torch.int64))
        builder.end_document()
    builder.finalize("theirs.idx")
    return rows


def check_readers(rows: list[list[int]]) -> None:
    ids = [token for row in rows for token in row]
    if len(ids) < 4:  # Neither reader opens a file without ids, whoever wrote it.
        return
    megatron = IndexedDataset("ours")
    expect([megatron[i].tolist() for i in range(len(megatron))] == rows, "megatron-core's rows")

    id_bytes = int(Path("ours.ds.metadata").read_text().splitlines()[0].split("|")[1])
    window = min(len(ids) // 2, 4096)
    datatrove = DatatroveFileDataset("ours.ds", window - 1, token_size=id_bytes)
    read = [token for i in range(len(datatrove)) for token in datatrove[i]["input_ids"].tolist()]
    expect(read == ids[: len(ids) // window * window], "datatrove's windows")


def check_formats(program: Path, texts: list[str], eos: str | None) -> dict[str, str]:
    save_texts(texts)
    rows = write_theirs(texts, eos)
    # With an end token, datatrove adds no other special token.
    flags = ["--eos-token", eos, "--no-add-special-tokens"] if eos else []
    for name in ("megatron", "datatrove"):
        run(program, "encode", "--format", name, "--output", "ours", *flags, "in.jsonl")
    theirs = {ending: Path(f"theirs{ending}").read_bytes() for ending in ENDINGS}
    for ending, content in theirs.items():
        expect(Path(f"ours{ending}").read_bytes() == content, f"the bytes of the {ending}")
    check_readers(rows)

    Path("rows.jsonl").write_text("".join(json.dumps({"input_ids": row}) + "\n" for row in rows))
    decoded = run(program, "decode", "rows.jsonl")
    for name in ("theirs.bin", "theirs.ds"):
        expect(run(program, "decode", name) == decoded, f"decoding {name}")
    for ending in ENDINGS:
        Path(f"ours{ending}").unlink()
    return {ending: hashlib.sha256(content).hexdigest() for ending, content in theirs.items()}


def check_packing(program: Path) -> None:
    """TRL packs 1,000 documents at a time, so only that many must give the same rows."""
    chance = random.Random(1)
    case = Case(1000, [int(chance.expovariate(1 / 60)) for _ in range(1000)])
    case.save_model()
    save_texts(case.texts())
    lines = run(program, "encode", "in.jsonl").splitlines()
    documents = Dataset.from_dict({"input_ids": [json.loads(line)["input_ids"] for line in lines]})
    for strategy, flags in {
        "wrapped": ["wrapped"],
        "bfd_split": ["best-fit"],
        "bfd": ["best-fit", "--truncation"],
    }.items():
        lines = run(program, "encode", "--max-length", "128", "--pack", *flags, "in.jsonl").split()
        theirs = pack_dataset(documents, 128, strategy).to_dict()
        ours = {key: [json.loads(line)[key] for line in lines] for key in theirs}
        expect(ours == theirs, f"the rows of {strategy}")
        print(f"--pack {' '.join(flags)}: the {len(lines)} rows of TRL's {strategy}")


def check_made_up(program: Path, writes: bool) -> None:
    lines = []
    for case in [*CASES, MANY_ROWS]:
        case.save_model()
        hashes = check_formats(program, case.texts(), case.eos)
        print(f"{case.vocabulary} words, {len(case.lengths)} documents: the same bytes")
        if case is not MANY_ROWS:
            lines.append(json.dumps({**vars(case), "sha256": hashes}) + "\n")
    if writes:
        EXPECTED.write_text("".join(lines))
    check_packing(program)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("tokenizer", type=Path, nargs="?")
    parser.add_argument("eos", nargs="?")
    parser.add_argument("texts", type=Path, nargs="?")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    if arguments.tokenizer and not arguments.texts:
        parser.error("a tokenizer needs its end token and texts")
    logger.remove()
    disable_progress_bars()

    program = arguments.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.tokenizer:
            os.chdir(folder)
            check_made_up(program, arguments.write)
            return
        Path(folder, MODEL).write_bytes(arguments.tokenizer.read_bytes())
        with arguments.texts.open() as file:
            texts = [json.loads(line)["text"] for line in file]
        os.chdir(folder)
        for eos in (None, arguments.eos):
            check_formats(program, texts, eos)
            print(f"{len(texts)} documents, end token {eos}: the same bytes")


if __name__ == "__main__":
    main()
