"""Many clients mix truncation and padding on few instances, and no answer is wrong or lost."""

from argparse import Namespace
from itertools import product

from loadtest.harness.load import Workload
from loadtest.harness.mixed_requests import mixed_requests
from loadtest.harness.scenario import BERT, GPT2, Scenario, Table
from loadtest.harness.server import tokserve

# More threads than the smaller pools have instances, whatever the machine.
THREADS = ["--workers=4", "--io-threads=2"]


def measure(options: Namespace) -> Table:
    requests = mixed_requests(options.models, min(options.requests, 5000))
    workload = Workload(requests, options.models, options.scratch)
    table = Table("Pool", "Inline", "Right", "Errors", "Shed", "Req/s", "p50 / p99 / p99.9 ms")
    for pool_size, inline in product([1, 2, 8], [True, False]):
        flags = [*THREADS, f"--pool-size={pool_size}", *([] if inline else ["--inline-bytes=0"])]
        with tokserve(options.models, *flags) as server:
            result = workload.run(server, connections=options.clients, count=options.requests)
        table.row(
            pool_size,
            "on" if inline else "off",
            f"{result.right:,}",
            result.errors,
            result.shed,
            f"{result.rate:,.0f}",
            result.latencies,
            met=result.right == options.requests,
        )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--requests", type=int, default=200_000, help="for each row")
    scenario.add_argument("--clients", type=int, default=64, help="connections")
    scenario.run(measure)
