"""The three render routes on one core, beside `vllm-rs render`, on an agent's requests.

Each round starts both servers anew, warms them up, and then times one pass over the requests.
"""

import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from loadtest.harness import MB, two_cores
from loadtest.harness.agents import ROUTES, Agents, History, render_request
from loadtest.harness.load import Result, Workload, read_answers
from loadtest.harness.scenario import QWEN3, Model, Scenario, Table
from loadtest.harness.server import Server, tokserve
from loadtest.harness.vllm import installed_program, vllm_render, with_long_context

CONNECTIONS = 16
# More than the connections, so that an agent's turn is answered before its next is sent.
AGENTS = 32

Histories = tuple[list[History], list[History]]  # To warm up with, and to time.


def short_ones(agents: Agents, scale: float) -> Histories:
    """They go round, so both servers know their words. They are too short for the history cache."""
    histories = [agents.short_history(2000) for _ in range(max(round(1000 * scale), 1))]
    return histories, histories * 8


def short_unseen_ones(agents: Agents, scale: float) -> Histories:
    histories = [agents.short_history(2000) for _ in range(round(8000 * scale))]
    return histories[: len(histories) // 5], histories[len(histories) // 5 :]


def resent_ones(agents: Agents, scale: float) -> Histories:
    """The agents take turns, and each request has one step more than its agent's last."""
    turns = max(round(20 * scale), 1)
    wholes = [agents.long_history(175_000, turns) for _ in range(AGENTS)]
    histories = [h.first(len(h.steps) - left) for left in range(turns, -1, -1) for h in wholes]
    return histories[:AGENTS], histories[AGENTS:]


def unseen_ones(agents: Agents, scale: float) -> Histories:
    """They take nearly all the code corpus. The caches do most of their growing in the warm-up."""
    histories = [agents.long_history(200_000) for _ in range(max(round(228 * scale), 3))]
    return histories[: len(histories) // 3], histories[len(histories) // 3 :]


# With the least ratio of rates.
KINDS: dict[str, tuple[Callable[[Agents, float], Histories], int]] = {
    "short": (short_ones, 6),
    "resent": (resent_ones, 6),
    "unseen": (unseen_ones, 3),
    "short-unseen": (short_unseen_ones, 3),
}


@dataclass(frozen=True)
class Side:
    result: Result
    busy: float  # The share of its core that the server took.
    peak_bytes: int


Round = tuple[Side, Side]  # Ours first.


def ids_in(answer: bytes) -> bytes:
    return answer.partition(b'"token_ids":[')[2].partition(b"]")[0]


def measure_side(
    started: AbstractContextManager[Server],
    send: Callable[[Workload, Server], Result],
    warm_up: Workload,
    timed: Workload,
) -> Side:
    with started as server:
        server.forget_peak()  # That of loading.
        send(warm_up, server)
        before = server.cpu_seconds()
        result = send(timed, server)
        return Side(result, (server.cpu_seconds() - before) / result.seconds, server.peak_bytes())


def run_rounds(
    model: Model, warm_up: list[str], timed: list[str], options: Namespace
) -> tuple[list[Round], int]:
    """The rounds, and how many answers were wrong or had other ids than the peer's."""
    core, client_core = two_cores()
    folder = Path(tempfile.mkdtemp(dir=options.scratch))
    cache, recorded = f"--cache-dir={options.scratch / 'cache'}", folder / "recorded"
    first, second = (
        Workload(
            lines, [model], folder, answered_by=tokserve([model], cache, "--history-cache-bytes=0")
        )
        for lines in (warm_up, timed)
    )

    def to_us(workload: Workload, server: Server) -> Result:
        return workload.run(server, core=client_core, connections=CONNECTIONS, spin=1, once=1)

    def to_them(workload: Workload, server: Server) -> Result:
        return workload.record(server, recorded, core=client_core, connections=CONNECTIONS, spin=1)

    rounds, errors = [], 0
    for _ in range(options.rounds):
        ours = measure_side(tokserve([model], cache, core=core), to_us, first, second)
        theirs = measure_side(vllm_render(options.vllm_rs, model, core), to_them, first, second)
        rounds.append((ours, theirs))
        errors += 2 * len(timed) - ours.result.right - theirs.result.right
        if theirs.result.all_right:
            pairs = zip(second.answers(), read_answers(recorded), strict=True)
            errors += sum(not ids_in(a) or ids_in(a) != ids_in(b) for (_, a), (_, b) in pairs)
    shutil.rmtree(folder)
    return rounds, errors


def add_row(table: Table, labels: list[str], rounds: list[Round], errors: int, target: int) -> None:
    def compare(figure: Callable[[Side], float], form: str) -> tuple[float, str]:
        """The median ratio of the rounds, and a cell with the median of each side too."""
        ours, theirs = (median(map(figure, sides)) for sides in zip(*rounds, strict=True))
        ratio = median(figure(a) / figure(b) if figure(b) else 0 for a, b in rounds)
        return ratio, f"{ours:{form}} / {theirs:{form}} = {ratio:.2f}×"

    rate, rates = compare(lambda side: side.result.rate, ",.0f")
    p99, p99s = compare(lambda side: side.result.p99_ms, ".1f")
    peak, peaks = compare(lambda side: side.peak_bytes / MB, ".0f")
    busy = " / ".join(f"{median(s.busy for s in sides):.0%}" for sides in zip(*rounds, strict=True))
    met = errors == 0 and rate >= target and p99 <= 1 and peak <= 1
    table.row(*labels, rates, f"{target}×", p99s, peaks, busy, errors, met=met)


def measure(options: Namespace) -> Table:
    options.vllm_rs = options.vllm_rs or installed_program()
    agents = Agents()
    table = Table(
        *("Model", "Route", "Requests", "tokserve / vllm-rs req/s", "Target"),
        *("p99 ms", "Peak MB", "Cores busy", "Errors"),
    )
    for model in [with_long_context(given, options.scratch) for given in options.models]:
        for kind in options.kind or KINDS:
            make, target = KINDS[kind]
            agents.start_over()
            histories = make(agents, options.scale)
            for route in options.route or ROUTES:
                warm_up, timed = (
                    [render_request(route, model.name, h) for h in part] for part in histories
                )
                size = fmean(len(line.encode()) for line in timed)
                labels = [model.name, route, f"{len(timed):,} {kind}, {size / 1000:.3g} KB"]
                add_row(table, labels, *run_rounds(model, warm_up, timed, options), target)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, QWEN3)
    scenario.add_argument("--vllm-rs", type=Path, help="the program, in place of a download")
    scenario.add_argument("--route", action="append", choices=ROUTES, help="only this one")
    scenario.add_argument("--kind", action="append", choices=KINDS, help="only these requests")
    scenario.add_argument("--rounds", type=int, default=3, help="of which the median ratio counts")
    scenario.add_argument("--scale", type=float, default=1, help="of the number of requests")
    scenario.run(measure)
