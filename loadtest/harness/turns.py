"""Compares the rates of two servers, or of two workloads, which take turns."""

from argparse import Namespace
from dataclasses import dataclass

from loadtest import corpus
from loadtest.harness import two_cores
from loadtest.harness.load import Result, Workload
from loadtest.harness.scenario import Model, Table
from loadtest.harness.server import Server

TEXT_SIZES = {"128 B": 128, "2 KB": 2048, "64 KB": 65_536}
MOST_TEXTS = 50_000
CONNECTIONS = 32


@dataclass(frozen=True)
class Run:
    result: Result
    busy: float  # The share of its core that the server took. Well under 1, the client held it up.


def texts_of(size: str) -> list[str]:
    return corpus.slices("prose", TEXT_SIZES[size], MOST_TEXTS)


def run_turn(workload: Workload, server: Server, seconds: float) -> Run:
    _, core = two_cores()
    before = server.cpu_seconds()
    # A client on another machine would not cost the server a wake-up either.
    result = workload.run(server, core=core, connections=CONNECTIONS, seconds=seconds, spin=1)
    return Run(result, (server.cpu_seconds() - before) / result.seconds)


def take_turns(sides: list[tuple[Workload, Server]], options: Namespace) -> list[list[Run]]:
    """A virtual machine's speed drifts, so only runs that are close in time compare well."""
    for workload, server in sides:
        workload.run(server, core=two_cores()[1], connections=4, seconds=options.seconds / 10)
    seconds = options.seconds / options.rounds
    return [[run_turn(*side, seconds) for side in sides] for _ in range(options.rounds)]


def ratio_of(turns: list[Run]) -> float:
    ours, theirs = turns
    return ours.result.rate / theirs.result.rate if theirs.result.rate else 0


def table_of_turns() -> Table:
    return Table(
        *("Model", "Request", "tokserve req/s", "p50 / p99 / p99.9 ms"),
        *("Peer", "Peer req/s", "Cores busy", "Ratio", "Target", "Errors"),
    )


def add_row(
    table: Table, model: Model, label: str, peer: str, rounds: list[list[Run]], least_ratio: float
) -> None:
    ours, theirs = middle = sorted(rounds, key=ratio_of)[(len(rounds) - 1) // 2]
    ratio = ratio_of(middle)
    results = [run.result for turns in rounds for run in turns]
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
        sum(result.errors for result in results),
        met=all(result.all_right for result in results) and ratio >= least_ratio,
    )
