"""Requests a second on one core, beside the FastAPI baseline, which must answer the same."""

from argparse import Namespace

from loadtest import corpus
from loadtest.harness import two_cores
from loadtest.harness.load import Result, Workload
from loadtest.harness.scenario import BERT, GPT2, Scenario, Table
from loadtest.harness.server import Server, baseline, tokserve

# A label, the size of a text, and the ratio to reach.
TARGETS = [("128 B", 128, 10), ("2 KB", 2048, 20), ("64 KB", 65_536, 30)]
CONNECTIONS = 32
MOST_TEXTS = 50_000


def warm_and_run(workload: Workload, server: Server, core: int, seconds: float) -> Result:
    workload.run(server, core=core, connections=4, seconds=seconds / 10)
    return workload.run(server, core=core, connections=CONNECTIONS, seconds=seconds)


def measure(options: Namespace) -> Table:
    server_core, client_core = two_cores()
    table = Table(
        *("Model", "Text", "tokserve req/s", "p50 / p99 / p99.9 ms"),
        *("Baseline req/s", "Ratio", "Target", "Errors"),
    )
    for model in options.models:
        for label, size, least_ratio in TARGETS:
            requests = [{"text": text} for text in corpus.slices("prose", size, MOST_TEXTS)]
            workload = Workload(requests, [model], options.scratch)
            with tokserve([model], core=server_core) as server:
                ours = warm_and_run(workload, server, client_core, options.seconds)
            with baseline(model, server_core) as server:
                theirs = warm_and_run(workload, server, client_core, options.seconds)
            ratio = ours.rate / theirs.rate if theirs.rate else 0
            table.row(
                model.name,
                label,
                f"{ours.rate:,.0f}",
                ours.latencies,
                f"{theirs.rate:,.0f}",
                f"{ratio:.1f}×",
                f"{least_ratio}×",
                ours.errors + theirs.errors,
                met=ours.all_right and theirs.all_right and ratio >= least_ratio,
            )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--seconds", type=float, default=10, help="for each server and row")
    scenario.run(measure)
