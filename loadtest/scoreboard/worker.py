"""The process in which a peer runs. It reads a pickled job, and writes its pickled outcome."""

import ctypes
import os
import pickle
import sys
import time
import zlib
from array import array
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from loadtest.scoreboard.peers import Call, Peer

# The best of 1, 16, 128 and all: fewer pay for calls, and more for the output's fresh pages.
BATCH_SIZE = 128
# Scores that were summed as 32-bit floats can make a tie of paths that are this far apart.
TIE_TOLERANCE = 1e-4


@dataclass
class Expected:
    """What the reference makes of the checked documents."""

    checksums: list[int] = field(default_factory=list)  # Of each document's ids.
    scores: list[float] = field(default_factory=list)  # Of each document's path, for Unigram.
    checksum: int = 0  # These two as tokserve-bench prints them.
    offsets_checksum: int = 0


@dataclass
class Timing:
    bytes: int = 0
    seconds: float = 0
    documents: int = 0  # Those that were checked.
    ties: int = 0  # Documents with other ids than the reference's, but the same Unigram score.
    wrong: int = 0  # Documents with other ids, ties aside.


@dataclass(frozen=True)
class Documents:
    """The first `count` of a pickled list of UTF-8 texts, of which `warm_up` are not timed."""

    path: Path
    warm_up: int
    count: int
    check_every: int  # The first timed document is checked, and then each so-many-th.

    def read(self) -> tuple[list[bytes], list[bytes]]:
        texts = pickle.loads(self.path.read_bytes())
        return texts[: self.warm_up], texts[self.warm_up : self.count]


@dataclass(frozen=True)
class Subject:
    file: Path  # A tokenizer.json that stores no truncation or padding.
    scores: "array[float]"  # By id, for Unigram; otherwise empty.

    def score_of(self, ids: "array[int]") -> float:
        return sum(self.scores[token] for token in ids if token < len(self.scores))


def in_best_form(peer: Peer, texts: list[bytes]) -> list[Any]:
    if peer.takes_bytes:
        return texts
    strings = [text.decode() for text in texts]
    # A str keeps its UTF-8 once it has been asked for it, so the peer's call converts nothing.
    for string in strings:
        ctypes.pythonapi.PyUnicode_AsUTF8(ctypes.py_object(string))
    return strings


def batches(peer: Peer, texts: list[bytes]) -> list[list[Any]]:
    inputs = in_best_form(peer, texts)
    return [inputs[first : first + BATCH_SIZE] for first in range(0, len(inputs), BATCH_SIZE)]


def as_words(row: Any) -> "array[int]":
    return array("I", row if isinstance(row, list) else row.tobytes())


@dataclass(frozen=True)
class RecordJob:
    """Has the reference encode the checked documents."""

    peer: Peer
    subject: Subject
    documents: Documents

    def run(self) -> Expected:
        call, expected = self.peer.load(self.subject.file), Expected()
        for batch in batches(self.peer, self.documents.read()[1][:: self.documents.check_every]):
            for encoding in call.encode(batch):
                ids = as_words(encoding.ids)
                offsets = array("I", chain.from_iterable(encoding.offsets))
                expected.checksums.append(zlib.crc32(ids))
                expected.scores.append(self.subject.score_of(ids) if self.subject.scores else 0)
                expected.checksum = zlib.crc32(ids, expected.checksum)
                expected.offsets_checksum = zlib.crc32(offsets, expected.offsets_checksum)
        return expected


@dataclass(frozen=True)
class TimeJob:
    """Loads a peer once, and times it on each corpus in turn."""

    peer: Peer
    subject: Subject
    corpora: list[tuple[Documents, Expected]]

    def run(self) -> list[Timing]:
        call = self.peer.load(self.subject.file)
        return [self._time(call, *corpus) for corpus in self.corpora]

    def _time(self, call: Call, documents: Documents, expected: Expected) -> Timing:
        warm_up, timed = documents.read()
        timing, inputs = Timing(bytes=sum(map(len, timed))), batches(self.peer, timed)
        for batch in batches(self.peer, warm_up):
            call.encode(batch)
        rows = 0
        for batch in inputs:
            # On one core this is never more than the time that passed, so no other process can
            # make a peer look slow.
            start = time.process_time()
            result = call.encode(batch)
            timing.seconds += time.process_time() - start
            for row in call.rows(result):
                if rows % documents.check_every == 0:
                    self._check(as_words(row), expected, timing)
                rows += 1
            del result
        if rows != len(timed):
            raise ValueError(f"it gave {rows} rows for {len(timed)} documents")
        return timing

    def _check(self, ids: "array[int]", expected: Expected, timing: Timing) -> None:
        index = timing.documents
        timing.documents += 1
        if zlib.crc32(ids) == expected.checksums[index]:
            return
        score = expected.scores[index]
        if self.subject.scores and abs(self.subject.score_of(ids) - score) < TIE_TOLERANCE:
            timing.ties += 1
        else:
            timing.wrong += 1


def main() -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as outcome:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Some peers print.
        try:
            pickle.dump(pickle.load(sys.stdin.buffer).run(), outcome)
        except Exception as error:
            sys.exit(" ".join(str(error).split()) or type(error).__name__)
