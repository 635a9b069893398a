"""50 reloads under load, some with a broken file: no failure, no mixed answer and no growth.

Each model is served twice. One copy alternates between two versions whose ids differ, and every
answer must be wholly that of one. The other is rebuilt from a file that means the same, which lets
the load generator check its answers at full speed.
"""

import json
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import cycle
from threading import Event

from loadtest.harness import MB, Failure
from loadtest.harness.load import Result, Workload
from loadtest.harness.mixed_requests import WORDS, mixed_requests
from loadtest.harness.reloads import Copy, count_reloads, reload_and_wait
from loadtest.harness.scenario import BERT, GPT2, Scenario, Table
from loadtest.harness.server import Server, ask, tokserve

BROKEN_EVERY = 5
MOST_GROWTH = 5 * MB
# Texts that run on an I/O thread, on one worker, and on several.
REPEATS = [1, 600, 2000]
Answer = tuple[int, bytes]


def with_other_ids(original: bytes) -> bytes:
    """Each ordinary token takes the id of the next."""
    file = json.loads(original)
    vocabulary = file["model"]["vocab"]
    fixed = {token["content"] for token in file.get("added_tokens", [])}
    if isinstance(vocabulary, dict):
        keys = [token for token in vocabulary if token not in fixed]
    else:
        keys = [place for place, (token, _) in enumerate(vocabulary) if token not in fixed]
    values = [vocabulary[key] for key in keys]
    for key, value in zip(keys, values[1:] + values[:1], strict=True):
        vocabulary[key] = value
    return json.dumps(file).encode()


def learn_answers(copies: list[Copy], flags: list[str]) -> dict[bytes, list[Answer]]:
    """For each body, the answers of the two versions."""
    answers: dict[bytes, list[Answer]] = {
        json.dumps({"model": copy.model.name, "text": " ".join(WORDS * repeats)}).encode(): []
        for repeats in REPEATS
        for copy in copies
    }
    for version in (1, 0):
        for copy in copies:
            copy.write(version)
        with tokserve([copy.model for copy in copies], *flags) as server, server.connect() as link:
            for body, known in answers.items():
                known.insert(0, ask(link, body))
    if any(one == other or {one[0], other[0]} != {200} for one, other in answers.values()):
        raise Failure("the two versions cannot be told apart")
    return answers


def ask_until(over: Event, server: Server, answers: dict[bytes, list[Answer]]) -> Counter[str]:
    seen: Counter[str] = Counter()
    with server.connect() as link:
        for body, known in cycle(answers.items()):
            if over.is_set():
                break
            answer = ask(link, body)
            kind = "mixed" if answer[0] == 200 else "failed"
            seen[f"version {known.index(answer)}" if answer in known else kind] += 1
    return seen


def generate_until(over: Event, server: Server, workload: Workload) -> list[Result]:
    results = []
    while not over.is_set():
        results.append(workload.run(server, connections=16, seconds=1))
    return results


@dataclass
class Trial:
    """Reloads of one server, and what its clients saw."""

    server: Server
    copies: list[Copy]
    answers: dict[bytes, list[Answer]]
    workload: Workload
    version: int = 0
    stale: int = 0
    succeeded: int = 0  # These two count the reloads under load, as the server does.
    refused: int = 0
    seen: Counter[str] = field(default_factory=Counter)
    loads: list[Result] = field(default_factory=list)

    def reload(self, *, is_broken: bool = False) -> None:
        for copy in self.copies:
            copy.write(1 - self.version, is_broken=is_broken)
        self.version = self.version if is_broken else 1 - self.version
        reload_and_wait(self.server)
        with self.server.connect() as link:
            short_ones = list(self.answers.items())[: len(self.answers) // len(REPEATS)]
            self.stale += any(ask(link, body) != known[self.version] for body, known in short_ones)

    def reload_under_load(self, numbers: range) -> None:
        over = Event()
        succeeded_before, refused_before = count_reloads(self.server)
        with ThreadPoolExecutor() as threads:
            askers = [threads.submit(ask_until, over, self.server, self.answers) for _ in range(2)]
            generator = threads.submit(generate_until, over, self.server, self.workload)
            try:
                for number in numbers:
                    self.reload(is_broken=(number + 1) % BROKEN_EVERY == 0)
            finally:
                over.set()
            for asker in askers:
                self.seen += asker.result()
            self.loads += generator.result()
        succeeded, refused = count_reloads(self.server)
        self.succeeded += succeeded - succeeded_before
        self.refused += refused - refused_before

    def memory_at_rest(self) -> int:
        """Under load it swings with the requests. Two more reloads leave none of their buffers."""
        self.reload()
        self.reload()
        return self.server.resident_bytes()


def measure(options: Namespace) -> Table:
    scratch, flags = options.scratch, [f"--cache-dir={options.scratch / 'cache'}"]
    changing = [Copy(f"{m.name}-changing", m, scratch, with_other_ids) for m in options.models]
    steady = [Copy(f"{m.name}-steady", m, scratch, lambda x: x + b"\n") for m in options.models]
    answers = learn_answers(changing, flags)
    models = [copy.model for copy in steady]
    requests = mixed_requests(models, 500)
    workload = Workload(requests, models, scratch, answered_by=tokserve(models, *flags))

    first = options.reloads // 5
    with tokserve([copy.model for copy in changing + steady], *flags) as server:
        trial = Trial(server, changing + steady, answers, workload)
        trial.reload_under_load(range(first))
        early = trial.memory_at_rest()
        trial.reload_under_load(range(first, options.reloads))
        late = trial.memory_at_rest()
    seen, loads, stale = trial.seen, trial.loads, trial.stale

    table = Table("Measure", "Result", "Target")
    broken = options.reloads // BROKEN_EVERY
    table.row(
        "Reloads under load that succeeded / failed",
        f"{trial.succeeded} / {trial.refused}",
        f"{options.reloads - broken} / {broken}",
        met=(trial.succeeded, trial.refused) == (options.reloads - broken, broken),
    )
    table.row("Reloads after which the wrong version answered", stale, 0, met=stale == 0)
    right = sum(load.right for load in loads)
    failed = seen["failed"] + sum(load.errors + load.shed for load in loads)
    table.row(f"Failed requests, beside {right:,} right", failed, 0, met=right > 0 and failed == 0)
    table.row(
        "Answers of one version / the other / neither",
        f"{seen['version 0']:,} / {seen['version 1']:,} / {seen['mixed']}",
        "some / some / 0",
        met=seen["version 0"] > 0 and seen["version 1"] > 0 and seen["mixed"] == 0,
    )
    table.row(
        f"Memory at rest after {first} reloads, and after all",
        f"{early / MB:.1f} → {late / MB:.1f} MB",
        f"within {MOST_GROWTH // MB} MB",
        met=late - early <= MOST_GROWTH,
    )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--reloads", type=int, default=50, help="every fifth is broken")
    scenario.run(measure)
