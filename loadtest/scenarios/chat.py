"""One long conversation with tools, beside apply_chat_template(tokenize=True) in process."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import fmean, median
from typing import Any

from transformers import AutoTokenizer

from loadtest import corpus
from loadtest.harness import on_core, two_cores
from loadtest.harness.load import Workload
from loadtest.harness.scenario import QWEN3, Scenario, Table
from loadtest.harness.server import Server, ask, tokserve

Json = dict[str, Any]

TARGET = 30
TURNS = 50
TOOLS = 8
TEXT_BYTES = 2200
# No two share a text, so a request meets as many new words as it would in service.
CONVERSATIONS = 100


def tool(number: int, text: str) -> Json:
    properties = {
        "query": {"type": "string", "description": text[200:300]},
        "limit": {"type": "integer", "description": text[300:400], "default": 10},
        "order": {"type": "string", "enum": ["newest", "best"]},
    }
    parameters = {"type": "object", "properties": properties, "required": ["query"]}
    function = {"name": f"search_{number}", "description": text[:200], "parameters": parameters}
    return {"type": "function", "function": function}


def turn(number: int, text: str) -> Json:
    """A system message, and then over and over: a question, a call, its result and an answer."""
    if number == 0:
        return {"role": "system", "content": text}
    role = ["assistant", "user", "assistant", "tool"][number % 4]
    if number % 4 != 2:
        return {"role": role, "content": text}
    function = {"name": "search_0", "arguments": {"query": text[:200], "limit": number}}
    calls = [{"type": "function", "function": function}]
    return {"role": role, "content": text[200:600], "tool_calls": calls}


def conversations() -> Iterator[Json]:
    size = TURNS + TOOLS
    texts = corpus.slices("prose", TEXT_BYTES, CONVERSATIONS * size)
    for start in range(0, len(texts) - size + 1, size):
        yield {
            "conversation": [turn(n, texts[start + n]) for n in range(TURNS)],
            "tools": [tool(n, texts[start + TURNS + n]) for n in range(TOOLS)],
            "add_generation_prompt": True,
        }


def served_ids(server: Server, request: Json) -> Any:
    with server.connect() as connection:
        _, answer = ask(connection, json.dumps(request).encode())
    return json.loads(answer).get("input_ids")


def in_process(tokenizer: Any, requests: list[Json]) -> tuple[float, list[list[int]]]:
    """The median time in milliseconds, on the server's core, and the ids."""
    times, ids = [], []
    with on_core(two_cores()[0]):
        for request in requests:
            start = time.perf_counter()
            answer = tokenizer.apply_chat_template(**request, tokenize=True)
            times.append(time.perf_counter() - start)
            ids.append(answer["input_ids"])
    return median(times) * 1000, ids


def measure(options: Namespace) -> Table:
    core, client_core = two_cores()
    requests = list(conversations())
    size = fmean(len(json.dumps(request, ensure_ascii=False).encode()) for request in requests)
    table = Table(
        *("Model", "Request", "Tokens", "tokserve p50 / p99 / p99.9 ms"),
        *("transformers p50 ms", "Ratio", "Target", "Errors"),
    )
    for model in options.models:
        tokenizer = AutoTokenizer.from_pretrained(model.folder)
        workload = Workload(requests, [model], options.scratch)
        with tokserve([model], core=core) as server:
            # This also warms both sides up.
            _, ids = in_process(tokenizer, requests)
            wrong = sum(served_ids(server, r) != i for r, i in zip(requests, ids, strict=True))
            # A virtual machine's speed drifts, so the two take turns.
            rounds = [
                (
                    workload.run(server, core=client_core, connections=1, seconds=1, spin=1),
                    in_process(tokenizer, requests[n :: options.rounds])[0],
                )
                for n in range(options.rounds)
            ]
        rounds.sort(key=lambda pair: pair[1] / pair[0].p50_ms)
        ours, theirs = rounds[(len(rounds) - 1) // 2]
        ratio = theirs / ours.p50_ms
        table.row(
            model.name,
            f"{TURNS} turns, {size / 1000:.0f} KB",
            f"{fmean(map(len, ids)):,.0f}",
            ours.latencies,
            f"{theirs:.1f}",
            f"{ratio:.1f}×",
            f"{TARGET}×",
            wrong + sum(result.errors for result, _ in rounds),
            met=not wrong and all(result.all_right for result, _ in rounds) and ratio >= TARGET,
        )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, QWEN3)
    scenario.add_argument("--rounds", type=int, default=5, help="of which the median ratio counts")
    scenario.run(measure)
