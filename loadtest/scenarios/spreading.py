"""One large request at a time, with the server on two cores and on one."""

import os
from argparse import Namespace
from statistics import median

from loadtest import corpus
from loadtest.harness import MB, two_cores
from loadtest.harness.load import Request, Result, Workload
from loadtest.harness.scenario import BERT, GPT2, Model, Scenario, Table
from loadtest.harness.server import tokserve

LEAST_RATIO = 1.6

Round = tuple[Result, Result]  # On one core, and on two.


def run_rounds(
    workload: Workload, model: Model, options: Namespace
) -> tuple[list[Round], list[Round]]:
    """Rounds whose answers are compared, and rounds whose answers are skimmed."""
    cores = two_cores()
    # Without a third core the client floats, and takes time only from the server that has both.
    # Skimming keeps that short.
    core = max(os.sched_getaffinity(0) - set(cores), default=None)
    with tokserve([model], core=cores[0]) as one, tokserve([model], core=cores) as two:

        def take_turns(skim: int) -> Round:
            flags = {"connections": 1, "count": options.count, "skim": skim}
            return workload.run(one, core=core, **flags), workload.run(two, core=core, **flags)

        take_turns(skim=0)  # To warm up.
        rounds = [take_turns(skim) for skim in (0, 1) * options.rounds]
    return rounds[0::2], rounds[1::2]


def ratio_of(rounds: list[Round]) -> float:
    return median(one.p50_ms / two.p50_ms if two.p50_ms else 0 for one, two in rounds)


def measure(options: Namespace) -> Table:
    requests: dict[str, Request] = {
        "10,000 texts of 2 KB": {"text": corpus.slices("prose", 2048, 10_000)},
        "One text of 20 MB": {"text": corpus.slices("prose", 20 * MB, 1)[0]},
    }
    table = Table(
        *("Model", "Request", "One core, ms", "Two cores, ms", "Ratio", "Target"),
        *("Ratio if the client reads all", "Errors"),
    )
    for model in options.models:
        for label, request in requests.items():
            workload = Workload([request], [model], options.scratch)
            compared, skimmed = run_rounds(workload, model, options)
            runs = [run for pair in compared + skimmed for run in pair]
            table.row(
                model.name,
                label,
                f"{median(one.p50_ms for one, _ in skimmed):.0f}",
                f"{median(two.p50_ms for _, two in skimmed):.0f}",
                f"{ratio_of(skimmed):.2f}×",
                f"{LEAST_RATIO}×",
                f"{ratio_of(compared):.2f}×",
                sum(run.errors for run in runs),
                met=all(run.all_right for run in runs) and ratio_of(skimmed) >= LEAST_RATIO,
            )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--rounds", type=int, default=5, help="in which the servers take turns")
    scenario.add_argument("--count", type=int, default=3, help="requests in a turn")
    scenario.run(measure)
