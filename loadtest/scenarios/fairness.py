"""Small requests stay quick beside two clients that send 8 MB texts without pause."""

import time
from argparse import Namespace

from loadtest import corpus
from loadtest.harness import MB
from loadtest.harness.load import Workload
from loadtest.harness.scenario import BERT, Scenario, Table
from loadtest.harness.server import tokserve

MOST_P99_MS = 20
HEAD_START_SECONDS = 1


def measure(options: Namespace) -> Table:
    table = Table("Model", "8 MB req/s", "128 B p50 / p99 / p99.9 ms", "p99 under", "Errors")
    for model in options.models:
        large_requests = [{"text": text} for text in corpus.slices("prose", 8 * MB, 4)]
        small_requests = [{"text": text} for text in corpus.slices("prose", 128, 10_000)]
        large = Workload(large_requests, [model], options.scratch)
        small = Workload(small_requests, [model], options.scratch)
        longer = options.seconds + 2 * HEAD_START_SECONDS
        with (
            tokserve([model]) as server,
            large.started(server, connections=2, seconds=longer) as generator,
        ):
            time.sleep(HEAD_START_SECONDS)
            quick = small.run(server, rate=1000, seconds=options.seconds)
            heavy = generator.result()
        table.row(
            model.name,
            f"{heavy.rate:.1f}",
            quick.latencies,
            MOST_P99_MS,
            quick.errors + heavy.errors,
            met=quick.all_right and heavy.all_right and quick.p99_ms < MOST_P99_MS,
        )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--seconds", type=float, default=20, help="for each model")
    scenario.run(measure)
