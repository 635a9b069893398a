"""100 clients send 8 MB at once: all are served within the budget, and the memory goes back."""

import time
from argparse import Namespace

from loadtest import corpus
from loadtest.harness import MB
from loadtest.harness.load import Workload
from loadtest.harness.scenario import BERT, Scenario, Table
from loadtest.harness.server import tokserve

MOST_PEAK = 600 * MB
MOST_KEPT = 20 * MB
GRACE_SECONDS = 5


def measure(options: Namespace) -> Table:
    texts = corpus.slices("prose", 8 * MB, 4)
    requests = [{"text": text, "return_offsets_mapping": True} for text in texts]
    workload = Workload(requests, options.models, options.scratch)
    flags = ["--max-inflight-bytes=256MiB", f"--idle-release={options.quiet}"]
    with tokserve(options.models, *flags) as server:
        before = server.resident_bytes()
        load = workload.run(server, connections=options.clients, count=options.clients, retry=True)
        peak = server.peak_bytes()
        time.sleep(options.quiet + GRACE_SECONDS)
        after = server.resident_bytes()

    table = Table("Measure", "Result", "Target")
    table.row(
        "Right 200s",
        f"{load.right} in {load.seconds:.0f} s, after {load.shed} 503s and {load.errors} errors",
        options.clients,
        met=load.right == options.clients,
    )
    table.row(
        "Peak memory", f"{peak / MB:.0f} MB", f"under {MOST_PEAK // MB} MB", met=peak < MOST_PEAK
    )
    table.row(
        "Memory before, and after the quiet",
        f"{before / MB:.0f} → {after / MB:.0f} MB",
        f"within {MOST_KEPT // MB} MB",
        met=after - before <= MOST_KEPT,
    )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--clients", type=int, default=100, help="each with one request")
    scenario.add_argument("--quiet", type=float, default=30, help="the server's --idle-release")
    scenario.run(measure)
