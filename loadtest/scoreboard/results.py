"""What the scoreboard measured, and the figures that follow from it. Speeds are in MB/s."""

from dataclasses import dataclass, field
from statistics import geometric_mean, median

from loadtest.harness import MB
from loadtest.scoreboard.worker import Timing

LEAST_SHARE_RIGHT = 0.99
RATIO_CAP = 5


@dataclass
class Entry:
    """A peer in a cell. Its first timing is the trial, and any others are of all documents."""

    timings: list[Timing]

    @property
    def is_trial(self) -> bool:
        return len(self.timings) == 1

    @property
    def speed(self) -> float:
        return median(run.bytes / run.seconds / MB for run in self.timings[1:] or self.timings)

    @property
    def is_exact(self) -> bool:
        return self.timings[-1].wrong + self.timings[-1].ties == 0

    @property
    def share_right(self) -> float:
        """Of the documents, counting Unigram ties as right."""
        return 1 - self.timings[-1].wrong / self.timings[-1].documents

    @property
    def sets_bar(self) -> bool:
        return self.share_right >= LEAST_SHARE_RIGHT


@dataclass
class Ours:
    """tokserve in a cell."""

    speeds: list[float] = field(default_factory=list)
    is_exact: bool = True

    @property
    def speed(self) -> float:
        return median(self.speeds)


@dataclass
class Cell:
    model: str
    corpus: str
    peers: dict[str, Entry] = field(default_factory=dict)
    ours: Ours = field(default_factory=Ours)
    reference_with_offsets: float = 0
    ours_with_offsets: Ours = field(default_factory=Ours)

    @property
    def best_peer(self) -> str | None:
        """The fastest of those that are right enough to set the bar."""
        speeds = {name: entry.speed for name, entry in self.peers.items() if entry.sets_bar}
        return max(speeds, key=speeds.__getitem__, default=None)

    @property
    def bar(self) -> float:
        return self.peers[self.best_peer].speed if self.best_peer else 0

    @property
    def ratio(self) -> float:
        return self.ours.speed / self.bar

    @property
    def offsets_ratio(self) -> float:
        return self.ours_with_offsets.speed / self.reference_with_offsets


@dataclass(frozen=True)
class Truncated:
    """The engine's time for one long text."""

    model: str
    whole_seconds: float
    truncated_seconds: float

    @property
    def ratio(self) -> float:
        return self.whole_seconds / self.truncated_seconds


@dataclass(frozen=True)
class Absence:
    peer: str
    where: str
    reason: str


@dataclass
class Results:
    processor: str
    versions: dict[str, str]
    cells: list[Cell] = field(default_factory=list)
    truncated: list[Truncated] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)

    @property
    def contested(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.best_peer]

    @property
    def capped_mean(self) -> float:
        return geometric_mean(min(cell.ratio, RATIO_CAP) for cell in self.contested)
