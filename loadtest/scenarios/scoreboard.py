"""The engine beside the fastest other tokenizers, on one core and the same documents."""

import json
import os
import platform
import re
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from loadtest import corpus
from loadtest.harness.scenario import BERT, GPT2, T5, XLMR, Scenario, Table
from loadtest.scoreboard import chart, environment
from loadtest.scoreboard.contest import LongText, ModelContest
from loadtest.scoreboard.inputs import prepare_corpus
from loadtest.scoreboard.peers import PEERS, REFERENCE, Peer
from loadtest.scoreboard.report import print_report
from loadtest.scoreboard.results import Absence, Results


def processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else platform.machine()


def installed(peers: list[Peer], results: Results) -> list[Peer]:
    ready = []
    for peer in peers:
        try:
            environment.install(peer)
            ready.append(peer)
        except environment.PeerFailure as failure:
            results.absences.append(Absence(peer.name, "would not install", str(failure)))
    return ready


def measure(options: Namespace) -> Table:
    peers = [PEERS[name] for name in options.peer or PEERS]
    results = Results(processor(), {peer.name: peer.requirements[0] for peer in peers})
    environment.install(REFERENCE)
    peers = installed(peers, results)
    kinds = options.corpus or corpus.KINDS
    corpora = [prepare_corpus(kind, options.check_every, options.scratch) for kind in kinds]
    long_text = LongText.prepare("prose", options.scratch)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for model in options.models:
        print(f"measuring {model.name}", file=sys.stderr)
        ModelContest(model, corpora, options.scratch, results).run(peers, options.rounds)
        results.truncated.append(long_text.time(model))
    if options.json:
        options.json.write_text(json.dumps(asdict(results), indent=1) + "\n")
    if options.chart:
        options.chart.write_text(chart.draw(results), encoding="utf-8")
    return print_report(results)


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2, BERT, T5, XLMR)
    scenario.add_argument("--corpus", action="append", choices=corpus.KINDS, help="only these")
    scenario.add_argument("--peer", action="append", choices=PEERS, help="only these")
    scenario.add_argument("--rounds", type=int, default=3, help="the runs that make a median")
    scenario.add_argument(
        "--check-every", type=int, default=8, metavar="N", help="check each Nth document's ids"
    )
    scenario.add_argument("--json", type=Path, help="write every run to this file")
    scenario.add_argument("--chart", type=Path, help="write an SVG chart to this file")
    scenario.run(measure)
