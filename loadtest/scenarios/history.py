"""64 clients resend growing conversations during reloads, with the history cache on, tiny and off.

Every answer must be the one that a server without the cache gave to that request alone.
"""

import json
from argparse import Namespace
from collections.abc import Iterator
from random import Random
from typing import Any

from loadtest.harness.load import Request, Workload
from loadtest.harness.mixed_requests import WORDS, special_token
from loadtest.harness.reloads import Copy, count_reloads, reload_and_wait
from loadtest.harness.scenario import GPT2, T5, Model, Scenario, Table
from loadtest.harness.server import Server, tokserve

Json = dict[str, Any]

CLIENTS = 64
TURNS = 10
# The size of the cache, and the counters that must rise. No others may.
CACHES = {"128MiB": {"hits"}, "256KiB": {"hits", "evictions"}, "0": set[str]()}
# With `name`, the marker after a message is the template's own. So a prompt's text does not tell
# who wrote it.
TEMPLATE = """{% for m in messages %}MARKER{{ m.role }}
{{ m.content }}{{ 'MARKER' if m.name }}
{% endfor %}"""
OPTIONS: list[Json] = [
    *[{}] * 4,
    {"parse_control_tokens": True},
    {"return_offsets_mapping": True},
    {"max_length": 3000, "truncation_side": "left"},
    {"max_length": 3000, "truncation_side": "right"},
]


def prepare(copy: Copy) -> None:
    folder = copy.model.folder
    (folder / "chat_template.jinja").write_text(
        TEMPLATE.replace("MARKER", special_token(copy.model))
    )
    config = folder / "tokenizer_config.json"
    given = json.loads(config.read_bytes()) if config.exists() else {}
    config.write_text(json.dumps(given | {"model_max_length": 1_000_000}))


def conversation(random: Random, model: Model) -> Iterator[Request]:
    """Its requests. Besides the new turn, one may have an edit or lose its oldest message."""
    marker = special_token(model)

    def message(role: str) -> Json:
        words = random.choices([*WORDS, marker], k=random.choice([10, 100, 600]))
        return {"role": role, "content": " ".join(words), "name": "marked"}

    messages = [message(role) for role in ["user", "assistant"] * 6]
    for _ in range(TURNS):
        place = random.randrange(len(messages))
        if (change := random.random()) < 0.15:
            messages[place] = message("user")
        elif change < 0.3:
            messages = messages[1:]
        elif change < 0.7 and "name" in messages[place]:
            old = messages[place]
            messages[place] = {"role": old["role"], "content": old["content"] + marker}
        messages = [*messages, message("assistant"), message("user")]
        body = {"model": model.name, "cache_salt": random.choice([None, None, None, "a", "b"])}
        if random.random() < 0.3:
            yield f"/v1/chat/completions/render {json.dumps(body | {'messages': messages})}"
        else:
            yield json.dumps(body | {"conversation": messages} | random.choice(OPTIONS))


def reload_all(server: Server, copies: list[Copy]) -> None:
    for copy in copies:
        copy.write((count_reloads(server)[0] + 1) % 2)
    reload_and_wait(server)


def measure(options: Namespace) -> Table:
    random = Random(options.seed)
    # A line break more makes it a new load, with the same answers.
    copies = [Copy(m.name, m, options.scratch, lambda file: file + b"\n") for m in options.models]
    for copy in copies:
        prepare(copy)
    models, flag = [copy.model for copy in copies], f"--cache-dir={options.scratch / 'cache'}"
    requests = [r for model in models * 2 for r in conversation(random, model)]
    without_cache = tokserve(models, flag, "--history-cache-bytes=0")
    workload = Workload(requests, models, options.scratch, answered_by=without_cache)

    table = Table("Cache", "Right answers", "Wrong or lost", "Reloads", "Hits", "Evictions")
    for size, rising in CACHES.items():
        for copy in copies:
            copy.write(0)
        with tokserve(models, flag, f"--history-cache-bytes={size}") as server:
            with workload.started(server, connections=CLIENTS, count=options.requests) as clients:
                while clients.is_running():
                    reload_all(server, copies)
                    clients.wait(options.pause)
                result = clients.result()
            reloads, failed_reloads = count_reloads(server)
            counts = {n: server.metric(f"history_cache_{n}_total") for n in ("hits", "evictions")}
        is_tried = reloads > 0 and {name for name, count in counts.items() if count} == rising
        table.row(
            *(size, f"{result.right:,}", result.errors + result.shed, reloads),
            *(f"{count:,.0f}" for count in counts.values()),
            met=result.all_right and not failed_reloads and is_tried,
        )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2, T5)
    scenario.add_argument("--requests", type=int, default=20_000, help="for each size of the cache")
    scenario.add_argument("--pause", type=float, default=0.2, help="seconds between reloads")
    scenario.add_argument("--seed", type=int, default=0)
    scenario.run(measure)
