"""A column of Arrow to a column of ids: encode_arrow beside the way through Python's lists."""

import os
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import pyarrow as pa
from transformers import AutoTokenizer

from loadtest import corpus
from loadtest.harness.scenario import GPT2, QWEN3, Scenario, Table
from loadtest.scoreboard import environment

TARGET = 20
IDS = pa.list_(pa.int32())


def through_lists(auto: Any, name: str, column: pa.Array) -> pa.Array:
    if name == "text":
        return pa.array(auto(column.to_pylist(), return_attention_mask=False).input_ids, IDS)
    return pa.array(auto.apply_chat_template(column.to_pylist(), return_dict=False), IDS)


def directly(ours: Any, name: str, column: pa.Array) -> pa.ChunkedArray:
    return ours.encode_arrow(**{name: column}, return_attention_mask=False)["input_ids"]


def timed(encode: Callable[[pa.Array], Any], column: pa.Array) -> tuple[float, Any]:
    """The first quarter warms it up, and the rest is timed."""
    encode(column[: len(column) // 4])
    start = time.perf_counter()
    ids = encode(column[len(column) // 4 :])
    return time.perf_counter() - start, pa.chunked_array(ids)


def measure(options: Namespace) -> Table:
    if not options.installed:
        subprocess.run([environment.ROOT / "scripts" / "install-wheel", sys.executable], check=True)
    os.environ["TOKSERVE_CACHE_DIR"] = str(options.scratch / "cache")
    texts = corpus.slices("prose", 1024, options.texts)
    chats = [
        [{"role": "user", "content": asked}, {"role": "assistant", "content": answer.strip()}]
        for asked, answer in zip(texts[::2], texts[1::2], strict=False)
    ]
    table = Table("Model", "Column", "ms", "AutoTokenizer, ms", "Ratio", "Same ids")
    for model in options.models:
        auto = AutoTokenizer.from_pretrained(model.folder, model_max_length=10**9)
        columns = {"text": texts, "conversation": chats} if auto.chat_template else {"text": texts}
        for name, column in zip(columns, map(pa.array, columns.values()), strict=True):
            ours = import_module("tokserve").Tokenizer.from_pretrained(model.folder)
            seconds, ids = timed(partial(directly, ours, name), column)
            theirs, expected = timed(partial(through_lists, auto, name), column)
            ratio, is_same = theirs / seconds, ids.equals(expected)
            cells = f"{seconds * 1e3:.1f}", f"{theirs * 1e3:.0f}", f"{ratio:.1f}×", is_same
            table.row(model.name, name, *cells, met=is_same and ratio >= TARGET)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2, QWEN3)
    scenario.add_argument("--texts", type=int, default=16_000, help="the most, of 1 KB each")
    scenario.add_argument(
        "--installed", action="store_true", help="time the package that is installed"
    )
    scenario.run(measure)
