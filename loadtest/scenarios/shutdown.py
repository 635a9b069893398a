"""SIGTERM under load: every request that the server began to read gets its whole answer."""

import json
import time
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass

from loadtest.harness.load import Result, Workload
from loadtest.harness.mixed_requests import mixed_requests
from loadtest.harness.scenario import BERT, Model, Scenario, Table
from loadtest.harness.server import STOP_SECONDS, ask, post_header, read_answer, tokserve

BODY = json.dumps({"text": "This request is on its way when the signal comes."}).encode()
REQUEST = post_header(len(BODY)) + BODY
# Where a slow client's request is when the signal comes: in its header, and in its body.
CUTS = [20, len(REQUEST) - 20]


@dataclass(frozen=True)
class Round:
    load: Result
    slow_ones_answered: int
    seconds_to_exit: float


def terminate_under_load(workload: Workload, models: list[Model], after: float) -> Round:
    """Leaving the `with` block fails the scenario unless the exit code is 0."""
    with (
        tokserve(models) as server,
        server.connect() as in_header,
        server.connect() as in_body,
        workload.started(server, connections=64, seconds=after + STOP_SECONDS) as generator,
    ):
        expected = ask(in_body, BODY)
        slow_ones = list(zip([in_header, in_body], CUTS, strict=True))
        for connection, cut in slow_ones:
            connection.sendall(REQUEST[:cut])
        time.sleep(after)

        signalled = time.monotonic()
        server.process.terminate()
        time.sleep(0.1)
        answered = 0
        for connection, cut in slow_ones:
            with connection, suppress(OSError):
                connection.sendall(REQUEST[cut:])
                answered += expected[0] == 200 and read_answer(connection) == expected
        load = generator.result()
        server.process.wait(STOP_SECONDS)
        return Round(load, answered, time.monotonic() - signalled)


def measure(options: Namespace) -> Table:
    workload = Workload(mixed_requests(options.models, 2000), options.models, options.scratch)
    # The signal falls on another part of the workload each time.
    delays = [0.5 + 0.013 * number for number in range(options.rounds)]
    rounds = [terminate_under_load(workload, options.models, delay) for delay in delays]
    loads = [each.load for each in rounds]

    table = Table("Measure", "Result", "Target")
    fewest = min(load.right for load in loads)
    table.row("Right answers in the quietest round", f"{fewest:,}", "some", met=fewest > 0)
    for label, count in [
        ("Answers cut short", sum(load.cut_short for load in loads)),
        ("Wrong answers", sum(load.wrong for load in loads)),
        ("Requests read and not answered", sum(load.lost for load in loads)),
    ]:
        table.row(label, count, 0, met=count == 0)
    answered, begun = sum(each.slow_ones_answered for each in rounds), len(CUTS) * len(rounds)
    table.row("Half-sent requests answered", answered, begun, met=answered == begun)
    slowest = max(each.seconds_to_exit for each in rounds)
    table.row("Slowest exit with code 0", f"{slowest:.2f} s", "under 5 s", met=slowest < 5)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--rounds", type=int, default=20, help="each with a new server")
    scenario.run(measure)
