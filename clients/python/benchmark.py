"""Times 64 x 512 ids into NumPy, by the JSON answer and by the binary one.

usage: python benchmark.py [URL]

The server's first model must have a pad token. Each figure is the median of a whole call.
"""

from __future__ import annotations

import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from tokserve import RemoteTokenizer
from tokserve._transport import Transport, as_json

ROWS, COLUMNS, ROUNDS = 64, 512, 200
WORDS = "the quick brown fox jumps over a lazy dog while seven tokenizers count its steps"
OPTIONS: dict[str, Any] = {"padding": "max_length", "truncation": True, "max_length": COLUMNS}


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def main(url: str = "http://localhost:8080") -> None:
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS.split(), k=COLUMNS)) for _ in range(ROWS)]
    tokenizer = RemoteTokenizer(url)
    transport = Transport(url, api_key=None, timeout=60, retries=0)

    def by_json() -> dict[str, Any]:
        answer = transport.json("/tokenize", as_json({"text": texts, **OPTIONS}))
        return {key: np.array(rows, dtype=np.int64) for key, rows in answer.items()}

    def by_binary() -> dict[str, Any]:
        return dict(tokenizer(texts, return_tensors="np", **OPTIONS))

    np.testing.assert_equal(by_binary(), by_json())
    ways = {
        "JSON to NumPy": by_json,
        "binary to NumPy": by_binary,
        "binary to lists": lambda: tokenizer(texts, **OPTIONS),
    }
    # They take turns, so that a busy moment slows all of them.
    rounds = [[milliseconds(call) for call in ways.values()] for _ in range(ROUNDS)]
    print(f"{ROWS} x {COLUMNS} of {', '.join(by_binary())}, from {tokenizer}")
    for name, times in zip(ways, zip(*rounds)):
        print(f"{name:16} {statistics.median(times):6.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
