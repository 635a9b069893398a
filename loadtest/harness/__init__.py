"""What the scenarios share: their command line, servers, load and tables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BUILD = Path(os.environ.get("TOKSERVE_BUILD") or Path(__file__).parents[2] / "build")
MB = 1_000_000


class Failure(Exception):
    """A scenario cannot go on. The message is for the person who ran it."""


def two_cores() -> tuple[int, int]:
    """A core for the server and one for its clients."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Failure("this scenario needs two cores")
    # Neighbouring numbers may be two threads of one core, and so may be the first and the middle.
    return cores[0], cores[-1]


@contextmanager
def on_core(core: int) -> Iterator[None]:
    """Keeps this process, and those that it starts, on one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def pinned(command: list[str], core: int | tuple[int, ...] | None) -> list[str]:
    if core is None:
        return command
    cores = core if isinstance(core, tuple) else (core,)
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]
