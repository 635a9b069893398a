"""Decides who runs when. Every run is a fresh process."""

from dataclasses import dataclass
from pathlib import Path

from loadtest import corpus
from loadtest.harness import MB
from loadtest.harness.bench import bench
from loadtest.harness.scenario import Model
from loadtest.scoreboard import environment
from loadtest.scoreboard.environment import PeerFailure
from loadtest.scoreboard.inputs import Corpus, expected_of, prepare_model
from loadtest.scoreboard.peers import PEERS, REFERENCE, Peer
from loadtest.scoreboard.results import Absence, Cell, Entry, Results, Truncated
from loadtest.scoreboard.worker import TimeJob

# A peer runs again while it has this share of the bar. The first is generous, since a trial is
# too short for a cache to pay.
REACH_AFTER_TRIAL = 0.4
REACH_AFTER_RUN = 0.8
# A few wrong documents are a large share of a trial's.
LEAST_RIGHT_IN_TRIAL = 0.8
LONG_TEXT_BYTES = 10 * MB
TRUNCATED_TOKENS = 512


def finalists(cell: Cell) -> list[str]:
    """The peers whose trials earn them a run on all documents."""
    least = REACH_AFTER_TRIAL * cell.bar
    return [
        name
        for name, entry in cell.peers.items()
        if entry.is_trial and entry.speed >= least and entry.share_right >= LEAST_RIGHT_IN_TRIAL
    ]


def within_reach(cell: Cell) -> list[str]:
    """The peers that may yet set the bar."""
    return [
        name
        for name, entry in cell.peers.items()
        if entry.sets_bar and entry.speed >= REACH_AFTER_RUN * cell.bar
    ]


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
            # The bar falls if the peer that set it in the trials proves wrong.
            while names := finalists(cell):
                self._run_peers(cell, names)
            checksums = {self._run_ours(cell)}
            for _ in range(rounds - 1):
                self._run_peers(cell, within_reach(cell))
                checksums.add(self._run_ours(cell))
            self._check_ours(cell, checksums)

    def _try(self, peer: Peer) -> list[Entry]:
        trials = [(text.trial, self.expected[kind]) for kind, text in self.corpora.items()]
        return [Entry([timing]) for timing in environment.run(TimeJob(peer, self.subject, trials))]

    def _run_peers(self, cell: Cell, names: list[str]) -> None:
        whole = self.corpora[cell.corpus].documents, self.expected[cell.corpus]
        for name in names:
            try:
                job = TimeJob(PEERS[name], self.subject, [whole])
                cell.peers[name].timings += environment.run(job)
            except PeerFailure as failure:
                del cell.peers[name]
                where = f"{cell.model} {cell.corpus}"
                self.results.absences.append(Absence(name, where, str(failure)))

    def _run_ours(self, cell: Cell) -> int:
        run = bench(self.model, corpus.path_of(cell.corpus))
        cell.ours.speeds.append(run.megabytes_a_second)
        return run.checksum

    def _check_ours(self, cell: Cell, checksums: set[int]) -> None:
        """With offsets it must agree with the reference, and on all documents with the ids."""
        expected = self.expected[cell.corpus]
        checked = bench(self.model, self.corpora[cell.corpus].checked, "--offsets")
        whole = bench(self.model, corpus.path_of(cell.corpus), "--offsets")
        cell.ours_with_offsets.speeds.append(whole.megabytes_a_second)
        has_right_ids = checked.checksum == expected.checksum
        cell.ours.is_exact = has_right_ids and checksums == {whole.checksum}
        cell.ours_with_offsets.is_exact = (
            has_right_ids and checked.offsets_checksum == expected.offsets_checksum
        )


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

    def time(self, model: Model) -> Truncated:
        truncated = bench(model, self.path, f"--max-length={TRUNCATED_TOKENS}")
        return Truncated(model.name, bench(model, self.path).seconds, truncated.seconds)
