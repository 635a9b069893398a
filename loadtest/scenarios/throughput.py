"""Requests a second on one core, beside the FastAPI baseline and a bare Beast server."""

from argparse import Namespace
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
            with tokserve([model], core=core) as ours:
                with baseline(model, core) as theirs:
                    rounds = take_turns([(workload, ours), (workload, theirs)], options)
                add_row(table, model, label, "FastAPI", rounds, against_baseline)
                if not against_bare:
                    continue
                answer_bytes = workload.mean_answer_bytes()
                fixed = Workload(requests, [], options.scratch, answered_by=bare(answer_bytes))
                with bare(answer_bytes, core) as theirs:
                    rounds = take_turns([(workload, ours), (fixed, theirs)], options)
                add_row(table, model, label, "Bare Beast", rounds, against_bare)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--seconds", type=float, default=5, help="for each server and row")
    scenario.add_argument("--rounds", type=int, default=5, help="of which the median ratio counts")
    scenario.run(measure)
