"""Requests a second in the dialects of vLLM and llama.cpp, beside the native route."""

from argparse import Namespace

from loadtest.harness import two_cores
from loadtest.harness.load import Request, Workload
from loadtest.harness.scenario import GPT2, Scenario, Table
from loadtest.harness.server import tokserve
from loadtest.harness.turns import TEXT_SIZES, add_row, table_of_turns, take_turns, texts_of

LEAST_RATIO = 0.9
# The key of the text, and the fields that make its answer the ids with special tokens and no more.
NATIVE = ("text", {"return_attention_mask": False, "return_token_type_ids": False})
DIALECTS = [("prompt", {}), ("content", {"add_special": True})]


def requests_in(form: tuple[str, dict[str, bool]], texts: list[str]) -> list[Request]:
    key, fields = form
    return [{key: text, **fields} for text in texts]


def measure(options: Namespace) -> Table:
    core, _ = two_cores()
    table = table_of_turns()
    for model in options.models:
        for size in TEXT_SIZES:
            texts = texts_of(size)
            native = Workload(requests_in(NATIVE, texts), [model], options.scratch)
            for dialect in DIALECTS:
                foreign = Workload(requests_in(dialect, texts), [model], options.scratch)
                with tokserve([model], core=core) as server:
                    rounds = take_turns([(foreign, server), (native, server)], options)
                add_row(table, model, f"`{dialect[0]}`, {size}", "Native", rounds, LEAST_RATIO)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2)
    scenario.add_argument("--seconds", type=float, default=4, help="for each side of a row")
    scenario.add_argument("--rounds", type=int, default=7, help="of which the median ratio counts")
    scenario.run(measure)
