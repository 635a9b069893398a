"""Time and memory from start to the first answer, beside the reference's loading."""

import json
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from loadtest.harness import BUILD, MB, Failure
from loadtest.harness.scenario import BERT, GPT2, Model, Scenario, Table
from loadtest.harness.server import START_SECONDS, Server, free_port, stop

TEXT = "The first answer, 世界."
# Of the reference's time.
MOST_FIRST_RATIO, MOST_CACHED_RATIO = 0.5, 0.1
# The interpreter's start and the import are left out of the time.
REFERENCE = """
import json, sys, time, tokenizers
began = time.perf_counter()
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1])
tokenizer.no_padding()
ids = tokenizer.encode(sys.argv[2]).ids
seconds = time.perf_counter() - began
status = open("/proc/self/status").read().split()
print(json.dumps([seconds, int(status[status.index("VmHWM:") + 1]) * 1024, ids]))
"""


@dataclass(frozen=True)
class Start:
    seconds: float
    peak_bytes: int
    ids: list[int]


def start_reference(model: Model) -> Start:
    command = [sys.executable, "-c", REFERENCE, str(model.folder / "tokenizer.json"), TEXT]
    return Start(*json.loads(subprocess.check_output(command)))


def try_tokenize(server: Server) -> list[int] | None:
    with server.http(timeout=5) as connection:
        try:
            connection.request("POST", "/tokenize", json.dumps({"text": TEXT}))
            response = connection.getresponse()
        except OSError:
            return None
        return json.load(response)["input_ids"] if response.status == 200 else None


def start_tokserve(model: Model, cache: Path) -> Start:
    port = free_port()
    command = [str(BUILD / "tokserve"), "serve", f"--model={model.folder}", f"--port={port}"]
    began = time.perf_counter()
    process = subprocess.Popen([*command, f"--cache-dir={cache}", "--log-level=error"])
    server = Server(process, port)
    try:
        while (ids := try_tokenize(server)) is None:
            if process.poll() is not None or time.perf_counter() - began > START_SECONDS:
                raise Failure("the server did not answer")
            time.sleep(0.0005)
        return Start(time.perf_counter() - began, server.peak_bytes(), ids)
    finally:
        stop(process)


def typical(starts: tuple[Start, ...]) -> Start:
    seconds = statistics.median(start.seconds for start in starts)
    return Start(seconds, max(start.peak_bytes for start in starts), starts[0].ids)


def measure(options: Namespace) -> Table:
    table = Table("Model", "Load", "ms", "Reference ms", "Ratio", "Peak MB", "Reference peak MB")
    for model in options.models:
        rounds = []
        for index in range(options.rounds):
            cache = options.scratch / f"{model.name}-{index}"
            rounds.append(
                (start_reference(model), start_tokserve(model, cache), start_tokserve(model, cache))
            )
        reference, first, cached = map(typical, zip(*rounds, strict=True))
        loads = [("first", first, MOST_FIRST_RATIO), ("cached", cached, MOST_CACHED_RATIO)]
        for label, ours, most in loads:
            if ours.ids != reference.ids:
                raise Failure(f"{model.name} gave other ids than the reference")
            ratio = ours.seconds / reference.seconds
            table.row(
                model.name,
                label,
                f"{ours.seconds * 1000:.0f}",
                f"{reference.seconds * 1000:.0f}",
                f"{ratio:.3f}",
                f"{ours.peak_bytes / MB:.0f}",
                f"{reference.peak_bytes / MB:.0f}",
                met=ratio <= most and ours.peak_bytes < reference.peak_bytes,
            )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--rounds", type=int, default=9, help="starts to take the median of")
    scenario.run(measure)
