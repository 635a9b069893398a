"""A pool of 64 instances, all of them used, takes hardly more memory than a pool of one."""

from argparse import Namespace

from loadtest.harness import MB, Failure
from loadtest.harness.load import Workload
from loadtest.harness.mixed_requests import mixed_requests
from loadtest.harness.scenario import GPT2, Model, Scenario, Table
from loadtest.harness.server import tokserve

MOST_EXTRA_BYTES = 5 * MB


def resident_after(workload: Workload, model: Model, pool_size: int) -> int:
    # Instances are lent in turn, so one client reaches them all. Having one client and one thread
    # of each kind keeps buffers and word caches the same in both runs.
    with tokserve([model], f"--pool-size={pool_size}", "--workers=1", "--io-threads=1") as server:
        if not workload.run(server, connections=1, count=5000).all_right:
            raise Failure(f"a pool of {pool_size} gave wrong answers")
        return server.resident_bytes()


def measure(options: Namespace) -> Table:
    table = Table("Model", "Pool of 1, MB", "Pool of 64, MB", "Extra MB", "At most")
    for model in options.models:
        workload = Workload(mixed_requests([model], 5000), [model], options.scratch)
        one, many = (resident_after(workload, model, size) for size in (1, 64))
        sizes = (f"{size / MB:.1f}" for size in (one, many, many - one, MOST_EXTRA_BYTES))
        table.row(model.name, *sizes, met=many - one <= MOST_EXTRA_BYTES)
    return table


if __name__ == "__main__":
    Scenario(__doc__, GPT2).run(measure)
