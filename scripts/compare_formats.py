"""Compares tokserve's ids and decoded text with those of each file's maker.

    python=$(scripts/pinned-python formats scripts/requirements-formats.txt)
    $python scripts/compare_formats.py cl100k_base=cl100k_base.tiktoken tekken=tekken.json

The texts are awkward ones, very long ones, every code point, every special token, and those of
--texts. It exits with 0 only if every answer is the maker's.
"""

import argparse
import http.client
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from expected import ROOT, Json
from formats import texts
from formats.makers import MAKERS, Encode, Maker
from serving import post, serving

BATCH_CHARACTERS = 500_000
SHOWN = 3


def batches(items: list[Any]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item) + 100
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Comparison:
    def __init__(self, name: str, maker: Maker, connection: http.client.HTTPConnection) -> None:
        self.name, self.maker, self.connection = name, maker, connection
        self.compared = self.failed = 0

    def encode(self, kind: str, some: list[str], encode: Encode, options: Json) -> None:
        for batch in batches(some):
            wanted = [encode(text) for text in batch]
            rows = self._ask("/tokenize", {"text": batch, **options}, "input_ids")
            for text, want, got in zip(batch, wanted, rows, strict=True):
                self._check(f"{kind} {json.dumps(text[:60])}", want, got)
            self.decode(kind, wanted)

    def decode(self, kind: str, rows: list[list[int]]) -> None:
        decoded = self._ask("/detokenize", {"input_ids": rows}, "text")
        for ids, got in zip(rows, decoded, strict=True):
            self._check(f"{kind}, decoding {ids[:12]}", self.maker.decode(ids), got)

    def _ask(self, route: str, body: Json, key: str) -> Any:
        answer = post(self.connection, route, body)
        if key not in answer:
            sys.exit(f"{self.name}: {answer}")
        return answer[key]

    def _check(self, what: str, want: Any, got: Any) -> None:
        self.compared += 1
        if want == got:
            return
        self.failed += 1
        if self.failed <= SHOWN:
            pairs = enumerate(zip(want, got, strict=False))
            at = next((n for n, (a, b) in pairs if a != b), min(len(want), len(got)))
            near = slice(max(0, at - 3), at + 6)
            print(f"FAIL {self.name} {what} at {at}: want {want[near]!r}, got {got[near]!r}")


def compare(comparison: Comparison, files: list[Path], random: Random, scale: float) -> None:
    maker = comparison.maker
    special = [f"a {token}\n {token}\u0338" for token in maker.special_tokens]
    awkward = texts.awkward(maker.special_tokens, random, scale) + special
    kinds = {
        "awkward": awkward,
        "very long": texts.very_long(random),
        "code points": texts.code_points(random, scale),
        **{path.name: texts.of_file(path, random, scale) for path in files},
    }
    for kind, some in kinds.items():
        comparison.encode(kind, some, maker.encode, {})
    for splits, encode in [(True, maker.encode_splitting), (False, maker.encode_parsing)]:
        if encode is not None:
            comparison.encode("special tokens", awkward, encode, {"split_special_tokens": splits})
    ids = texts.sample(maker.ids, random, scale)
    comparison.decode("any ids", [ids[at : at + 8] for at in range(0, len(ids), 8)])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", metavar="MAKER=PATH", help=", ".join(MAKERS))
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tokserve")
    parser.add_argument(
        "--texts", type=Path, action="append", default=[], help="a JSON Lines file; repeat it"
    )
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the texts to take")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    failed = 0
    for name, _, path in (file.partition("=") for file in args.files):
        if name not in MAKERS or not path:
            parser.error(f"{name}: give MAKER=PATH, with one of {', '.join(MAKERS)}")
        maker = MAKERS[name](Path(path))
        with serving(args.program, [f"--model={name}={path}", *maker.flags]) as connection:
            comparison = Comparison(name, maker, connection)
            compare(comparison, args.texts, Random(f"{args.seed} {name}"), args.scale)
        right = comparison.compared - comparison.failed
        print(f"{name} ({Path(path).name}): {right} of {comparison.compared} right", flush=True)
        failed += comparison.failed
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
