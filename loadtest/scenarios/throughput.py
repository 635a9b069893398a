"""Requests a second on one core, beside the FastAPI baseline and a bare Beast server."""

from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import dataclass

from loadtest import corpus
from loadtest.harness import two_cores
from loadtest.harness.load import Request, Result, Workload
from loadtest.harness.scenario import BERT, GPT2, Model, Scenario, Table
from loadtest.harness.server import Server, bare, baseline, tokserve

# A label, the size of a text, and the ratios to reach against the baseline and the bare server.
TARGETS = [("128 B", 128, 15, 0.7), ("2 KB", 2048, 50, None), ("64 KB", 65_536, 100, None)]
CONNECTIONS = 32
MOST_TEXTS = 50_000


@dataclass(frozen=True)
class Run:
    result: Result
    busy: float  # The share of its core that the server took. Well under 1, the client held it up.


def warm_and_run(
    workload: Workload, started: AbstractContextManager[Server], seconds: float
) -> Run:
    _, core = two_cores()
    with started as server:
        workload.run(server, core=core, connections=4, seconds=seconds / 10)
        before = server.cpu_seconds()
        # A client on another machine would not cost the server a wake-up either.
        result = workload.run(server, core=core, connections=CONNECTIONS, seconds=seconds, spin=1)
        return Run(result, (server.cpu_seconds() - before) / result.seconds)


def run_bare(requests: list[Request], answer_bytes: int, options: Namespace) -> Run:
    workload = Workload(requests, [], options.scratch, answered_by=bare(answer_bytes))
    return warm_and_run(workload, bare(answer_bytes, two_cores()[0]), options.seconds)


def add_row(
    table: Table, model: Model, label: str, ours: Run, peer: str, theirs: Run, least_ratio: float
) -> None:
    ratio = ours.result.rate / theirs.result.rate if theirs.result.rate else 0
    table.row(
        model.name,
        label,
        f"{ours.result.rate:,.0f}",
        ours.result.latencies,
        peer,
        f"{theirs.result.rate:,.0f}",
        f"{ours.busy:.0%} / {theirs.busy:.0%}",
        f"{ratio:.2f}×",
        f"{least_ratio}×",
        ours.result.errors + theirs.result.errors,
        met=ours.result.all_right and theirs.result.all_right and ratio >= least_ratio,
    )


def measure(options: Namespace) -> Table:
    core, _ = two_cores()
    table = Table(
        *("Model", "Text", "tokserve req/s", "p50 / p99 / p99.9 ms"),
        *("Peer", "Peer req/s", "Cores busy", "Ratio", "Target", "Errors"),
    )
    for model in options.models:
        for label, size, against_baseline, against_bare in TARGETS:
            requests: list[Request] = [
                {"text": t} for t in corpus.slices("prose", size, MOST_TEXTS)
            ]
            workload = Workload(requests, [model], options.scratch)
            ours = warm_and_run(workload, tokserve([model], core=core), options.seconds)
            theirs = warm_and_run(workload, baseline(model, core), options.seconds)
            add_row(table, model, label, ours, "FastAPI", theirs, against_baseline)
            if against_bare:
                theirs = run_bare(requests, workload.mean_answer_bytes(), options)
                add_row(table, model, label, ours, "Bare Beast", theirs, against_bare)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--seconds", type=float, default=10, help="for each server and row")
    scenario.run(measure)
