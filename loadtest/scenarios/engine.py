"""Ids only, on one core: the engine beside the tokenizers library."""

import os
import time
import zlib
from argparse import Namespace
from array import array

from loadtest import corpus
from loadtest.baseline import plain_tokenizer
from loadtest.harness.bench import Measurement, bench
from loadtest.harness.scenario import BERT, GPT2, T5, Model, Scenario, Table

LEAST_RATIO = 30
# Its results for a whole corpus would take gigabytes.
BATCH_SIZE = 16


def time_library(model: Model, documents: list[str]) -> Measurement:
    """Does what tokserve-bench does: a tenth to warm up, and the rest timed once."""
    tokenizer = plain_tokenizer(model.folder)
    warm_up, timed = documents[: len(documents) // 10], documents[len(documents) // 10 :]
    size = sum(len(document.encode()) for document in timed)
    tokenizer.encode_batch_fast(warm_up, add_special_tokens=False)
    seconds, tokens, checksum = 0.0, 0, 0
    for first in range(0, len(timed), BATCH_SIZE):
        batch = timed[first : first + BATCH_SIZE]
        start = time.perf_counter()
        encodings = tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        seconds += time.perf_counter() - start
        for encoding in encodings:
            tokens += len(encoding)
            checksum = zlib.crc32(array("I", encoding.ids), checksum)
    return Measurement(size, tokens, seconds, checksum)


def measure(options: Namespace) -> Table:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    documents = corpus.documents(options.corpus)[: options.documents]
    path = options.scratch / "corpus.jsonl"
    corpus.write_documents(path, documents)
    table = Table("Model", "tokserve MB/s", "tokenizers MB/s", "Ratio", "Target", "Same ids")
    for model in options.models:
        ours = sorted((bench(model, path) for _ in range(3)), key=lambda run: run.seconds)[1]
        theirs = time_library(model, documents)
        ratio = theirs.seconds / ours.seconds
        same = (ours.tokens, ours.checksum) == (theirs.tokens, theirs.checksum)
        table.row(
            model.name,
            f"{ours.megabytes_a_second:.0f}",
            f"{theirs.megabytes_a_second:.1f}",
            f"{ratio:.0f}×",
            f"{LEAST_RATIO}×",
            "yes" if same else "no",
            met=same and ratio >= LEAST_RATIO,
        )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2, T5)
    scenario.add_argument("--corpus", choices=corpus.KINDS, default="prose", help="the text")
    scenario.add_argument("--documents", type=int, help="use only the first so many")
    scenario.run(measure)
