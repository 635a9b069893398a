"""Requests a second on one core, beside the FastAPI baseline and a bare Beast server."""

from argparse import Namespace

from loadtest.harness import two_cores
from loadtest.harness.load import Workload
from loadtest.harness.scenario import BERT, GPT2, Scenario, Table
from loadtest.harness.server import bare, baseline, tokserve
from loadtest.harness.turns import TEXT_SIZES, add_row, table_of_turns, take_turns, texts_of

# The ratios to reach, by the size of a text.
AGAINST_BASELINE = {"128 B": 25, "2 KB": 75, "64 KB": 150}
AGAINST_BARE = {"128 B": 0.9}


def measure(options: Namespace) -> Table:
    core, _ = two_cores()
    table = table_of_turns()
    for model in options.models:
        for size in TEXT_SIZES:
            requests = [{"text": text} for text in texts_of(size)]
            workload = Workload(requests, [model], options.scratch)
            with tokserve([model], core=core) as ours:
                with baseline(model, core) as theirs:
                    rounds = take_turns([(workload, ours), (workload, theirs)], options)
                add_row(table, model, size, "FastAPI", rounds, AGAINST_BASELINE[size])
                if size not in AGAINST_BARE:
                    continue
                answer_bytes = workload.mean_answer_bytes()
                fixed = Workload(requests, [], options.scratch, answered_by=bare(answer_bytes))
                with bare(answer_bytes, core) as theirs:
                    rounds = take_turns([(workload, ours), (fixed, theirs)], options)
                add_row(table, model, size, "Bare Beast", rounds, AGAINST_BARE[size])
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--seconds", type=float, default=5, help="for each server and row")
    scenario.add_argument("--rounds", type=int, default=5, help="of which the median ratio counts")
    scenario.run(measure)
