"""Runs llama.cpp's vocabulary tests against tokserve.

    check_gguf_vocabularies.py FOLDER [--program build/tokserve]

FOLDER is llama.cpp's models/: each NAME.gguf with texts in NAME.gguf.inp and their ids in
NAME.gguf.out. A file without those is only loaded. It fails if a test does, or if there is none.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

SEPARATOR = "\n__ggml_vocab_test__\n"


class RefusedError(Exception):
    pass


def read_cases(vocabulary: Path) -> list[tuple[str, list[int]]]:
    inputs, outputs = (Path(f"{vocabulary}.{ending}") for ending in ("inp", "out"))
    if not inputs.exists():
        return []
    texts = inputs.read_bytes().decode().removesuffix(SEPARATOR).split(SEPARATOR)
    rows = [list(map(int, line.split())) for line in outputs.read_text().splitlines()]
    return list(zip(texts, rows, strict=True))


def encode(program: str, vocabulary: Path, texts: list[str]) -> list[list[int]]:
    """As llama.cpp's test does it: no special token is added, or looked for."""
    flags = ["--no-add-special-tokens", "--split-special-tokens", "--compiled-cache=off", "--quiet"]
    done = subprocess.run(
        [program, "encode", "--model", vocabulary, "--input-format=jsonl", *flags],
        input="".join(json.dumps({"text": text}) + "\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode != 0:
        raise RefusedError(done.stderr.strip())
    return [json.loads(line)["input_ids"] for line in done.stdout.splitlines()]


def count_failures(program: str, vocabulary: Path, cases: list[tuple[str, list[int]]]) -> int:
    try:
        rows = encode(program, vocabulary, [text for text, _ in cases] or ["a"])
    except RefusedError as error:
        print(f"{vocabulary.name}: refused: {error}")
        return len(cases)
    if not cases:
        print(f"{vocabulary.name}: loads, and has no tests")
        return 0
    wrong = [(*case, row) for case, row in zip(cases, rows, strict=True) if row != case[1]]
    print(f"{vocabulary.name}: {len(cases) - len(wrong)} of {len(cases)} pass")
    for text, expected, row in wrong:
        print(f"  {text!r}\n    expected {expected}\n    got      {row}")
    return len(wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs llama.cpp's vocabulary tests.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", default="build/tokserve")
    arguments = parser.parse_args()
    cases = {path: read_cases(path) for path in sorted(arguments.folder.glob("*.gguf"))}
    if not any(cases.values()):
        sys.exit(f"{arguments.folder} has no .gguf with an .inp beside it")
    failures = sum(count_failures(arguments.program, *item) for item in cases.items())
    if failures:
        sys.exit(f"{failures} tests fail")


if __name__ == "__main__":
    main()
