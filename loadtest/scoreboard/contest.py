"""Decides who runs when. Every run is a fresh process."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from loadtest import corpus
from loadtest.harness import MB
from loadtest.harness.bench import bench
from loadtest.harness.scenario import Model
from loadtest.scoreboard import environment
from loadtest.scoreboard.environment import PeerFailure
from loadtest.scoreboard.inputs import Corpus, expected_of, prepare_model
from loadtest.scoreboard.peers import PEERS, REFERENCE, Peer
from loadtest.scoreboard.results import Absence, Cell, Entry, Ours, Results, Truncated
from loadtest.scoreboard.worker import TimeJob

# A peer runs again while it has this share of the bar. The first is generous, since a trial is
# too short for a cache to pay.
REACH_AFTER_TRIAL = 0.4
REACH_AFTER_RUN = 0.8
# A few wrong documents are a large share of a trial's.
LEAST_RIGHT_IN_TRIAL = 0.9
LONG_TEXT_BYTES = 10 * MB
TRUNCATED_TOKENS = 512


def within_reach(cell: Cell) -> list[str]:
    def contends(entry: Entry) -> bool:
        if entry.is_trial:
            is_fast = entry.speed >= REACH_AFTER_TRIAL * cell.bar
            return is_fast and entry.share_right >= LEAST_RIGHT_IN_TRIAL
        return entry.sets_bar and entry.speed >= REACH_AFTER_RUN * cell.bar

    return [name for name, entry in cell.peers.items() if contends(entry)]


class ModelContest:
    """The cells of one model."""

    def __init__(
        self, model: Model, corpora: list[Corpus], scratch: Path, results: Results
    ) -> None:
        self.model, self.results = model, results
        self.subject = prepare_model(model, scratch)
        self.corpora = {text.kind: text for text in corpora}
        self.expected = {text.kind: expected_of(self.subject, text) for text in corpora}
        self.cells = [Cell(model.name, kind) for kind in self.corpora]
        results.cells += self.cells

    def run(self, peers: list[Peer], rounds: int) -> None:
        for cell, entry in zip(self.cells, self._try(REFERENCE), strict=True):
            cell.reference_with_offsets = entry.speed
        for peer in peers:
            try:
                for cell, entry in zip(self.cells, self._try(peer), strict=True):
                    cell.peers[peer.name] = entry
            except PeerFailure as failure:
                self.results.absences.append(Absence(peer.name, self.model.name, str(failure)))
        for cell in self.cells:
            for _ in range(rounds):
                for name in within_reach(cell):
                    self._run_peer(cell, name)
                self._run_ours(cell.corpus, cell.ours, offsets=False)
                self._run_ours(cell.corpus, cell.ours_with_offsets, offsets=True)

    def _try(self, peer: Peer) -> list[Entry]:
        trials = [(text.trial, self.expected[kind]) for kind, text in self.corpora.items()]
        return [Entry([timing]) for timing in environment.run(TimeJob(peer, self.subject, trials))]

    def _run_peer(self, cell: Cell, name: str) -> None:
        whole = self.corpora[cell.corpus].documents, self.expected[cell.corpus]
        try:
            cell.peers[name].timings += environment.run(TimeJob(PEERS[name], self.subject, [whole]))
        except PeerFailure as failure:
            del cell.peers[name]
            self.results.absences.append(Absence(name, f"{cell.model} {cell.corpus}", str(failure)))

    def _run_ours(self, kind: str, ours: Ours, *, offsets: bool) -> None:
        run = bench(self.model, corpus.path_of(kind), *(["--offsets"] if offsets else []))
        ours.speeds.append(run.megabytes_a_second)
        ours.is_exact &= run.checksum == self.expected[kind].checksum
        if offsets:
            ours.is_exact &= run.offsets_checksum == self.expected[kind].offsets_checksum


@dataclass(frozen=True)
class LongText:
    path: Path

    @staticmethod
    def prepare(kind: str, scratch: Path) -> "LongText":
        text = "\n\n".join(corpus.documents(kind)).encode()
        long, warm_up = text[:LONG_TEXT_BYTES], text[LONG_TEXT_BYTES:][:MB]
        # tokserve-bench warms up on a tenth of the documents, so there must be ten.
        documents = [warm_up.decode(errors="ignore"), long.decode(errors="ignore"), *[""] * 8]
        corpus.write_documents(scratch / "long.jsonl", documents)
        return LongText(scratch / "long.jsonl")

    def time(self, model: Model, rounds: int) -> Truncated:
        flag = f"--max-length={TRUNCATED_TOKENS}"
        runs = [(bench(model, self.path), bench(model, self.path, flag)) for _ in range(rounds)]
        return Truncated(
            model.name,
            median(whole.seconds for whole, _ in runs),
            median(truncated.seconds for _, truncated in runs),
        )
