"""Times a peer as a Python program would call it: on short texts and small batches of str."""

import pickle
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from loadtest.scoreboard.peers import Call, Peer, rows_by_lengths
from loadtest.scoreboard.worker import as_words


@dataclass(frozen=True)
class Work:
    """The inputs of calls. Each is timed once, since a repeat would only measure a cache."""

    warm_up: list[Any]
    timed: list[Any]

    def first(self, share: float) -> "Work":
        def start(inputs: list[Any]) -> list[Any]:
            return inputs[: max(1, int(share * len(inputs)))]

        return Work(start(self.warm_up), start(self.timed))

    def fresh(self) -> "Work":
        """With new strings, in which no earlier call has left its UTF-8."""
        copy: Work = pickle.loads(pickle.dumps(self))
        return copy


@dataclass(frozen=True)
class Outcome:
    microseconds: float  # Of the processor, for a call.
    checksum: int  # Of the ids of the first calls.


def time_calls(
    call: Callable[[Any], Any], rows: Callable[[Any], Iterable[Any]], work: Work, checked: int
) -> Outcome:
    work = work.fresh()
    for one in work.warm_up:
        call(one)
    start = time.process_time()
    for one in work.timed:
        call(one)
    seconds = time.process_time() - start
    checksum = 0
    for one in work.timed[:checked]:
        for row in rows(call(one)):
            checksum = zlib.crc32(as_words(row), checksum)
    return Outcome(seconds / len(work.timed) * 1e6, checksum)


def load_ours(file: Path) -> Call:
    tokenizer = import_module("tokserve").Tokenizer.from_pretrained(file)
    return Call(
        lambda texts: tokenizer.encode_flat(texts, False),
        rows_by_lengths,
        lambda text: tokenizer.encode(text, add_special_tokens=False),
    )


OURS = Peer("tokserve", (), load_ours)


@dataclass(frozen=True)
class CallsJob:
    """Ids alone, in a list or an array: of one text at a time, and then of batches."""

    peer: Peer
    file: Path
    sentences: Work
    batches: Work

    def run(self) -> Sequence[Outcome]:
        call = self.peer.load(self.file)
        if call.encode_one is None:
            raise ValueError("its call for one text is not known")
        return [
            time_calls(call.encode_one, lambda ids: [ids], self.sentences, checked=1000),
            time_calls(call.encode, call.rows, self.batches, checked=2),
        ]
