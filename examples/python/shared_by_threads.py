"""Threads share one tokenizer, each with its own padding, and none gets another's.

usage: python shared_by_threads.py [URL]
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from tokserve import RemoteTokenizer

TEXTS = ["A short text.", "A text that is a good deal longer than the first one is."]
LENGTHS = [8, 16, 32, 64]

tokenizer = RemoteTokenizer(sys.argv[1] if len(sys.argv) > 1 else "http://localhost:8080")


def shapes_seen(length: int) -> set[tuple[int, int]]:
    batches = (
        tokenizer(
            TEXTS, padding="max_length", truncation=True, max_length=length, return_tensors="np"
        )
        for _ in range(100)
    )
    return {batch.input_ids.shape for batch in batches}


with ThreadPoolExecutor(len(LENGTHS)) as threads:
    for index, shapes in enumerate(threads.map(shapes_seen, LENGTHS)):
        print(f"the thread that pads to {LENGTHS[index]} saw the shapes {shapes}")
