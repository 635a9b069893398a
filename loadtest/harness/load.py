"""Drives tokserve-load."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from loadtest.harness import BUILD, Failure, pinned
from loadtest.harness.scenario import Model
from loadtest.harness.server import Server, tokserve

# A body for /tokenize, or a line as tokserve-load takes it.
Request = dict[str, Any] | str


@dataclass(frozen=True)
class Result:
    """What tokserve-load prints; loadtest/README.md explains it."""

    seconds: float
    rate: float
    p50_ms: float
    p99_ms: float
    p999_ms: float
    right: int
    shed: int
    unsent: int
    errors: int
    wrong: int
    cut_short: int
    lost: int
    unread: int
    refused: int

    @property
    def all_right(self) -> bool:
        return self.right > 0 and self.errors == 0 and self.shed == 0

    @property
    def latencies(self) -> str:
        return f"{self.p50_ms:.2f} / {self.p99_ms:.2f} / {self.p999_ms:.2f}"


@dataclass(frozen=True)
class Generator:
    process: subprocess.Popen[bytes]

    def is_running(self) -> bool:
        return self.process.poll() is None

    def wait(self, most_seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(most_seconds)

    def result(self) -> Result:
        printed, _ = self.process.communicate()
        if not printed:
            raise Failure(f"the load generator exited with code {self.process.returncode}")
        return Result(**json.loads(printed))


def read_answers(path: Path) -> Iterator[tuple[int, bytes]]:
    """The statuses and bodies that the generator has saved. No body may have a line break."""
    with path.open("rb") as file:
        for line in file:
            status, _, body = line.split(b" ", 2)
            yield int(status), body[:-1]


class Workload:
    """Requests, with the answers that they got one at a time.

    Those come from a server of their own, so that the one under test has not seen the texts.
    Unless `with_refusals`, they must all be 200s: a run of 400s would be fast and mean nothing.
    """

    def __init__(
        self,
        requests: Iterable[Request],
        models: list[Model],
        scratch: Path,
        *,
        with_refusals: bool = False,
        answered_by: AbstractContextManager[Server] | None = None,
    ) -> None:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        self._answers = folder / "answers"
        self._command = [str(BUILD / "tokserve-load"), f"--requests={folder / 'requests'}"]
        lines = [r if isinstance(r, str) else json.dumps(r, ensure_ascii=False) for r in requests]
        (folder / "requests").write_text("\n".join(lines), encoding="utf-8")
        with answered_by or tokserve(models) as server:
            command = [*self._command, f"--port={server.port}", f"--save-answers={self._answers}"]
            if subprocess.run(command).returncode:
                raise Failure("could not learn the right answers")
        refusals = list(self._refusals())
        if len(refusals) > (len(lines) / 2 if with_refusals else 0):
            raise Failure(f"{len(refusals)} of {len(lines)} requests are refused: {refusals[0]}")

    def answers(self) -> Iterator[tuple[int, bytes]]:
        return read_answers(self._answers)

    def record(self, server: Server, path: Path, *, core: int, **flags: float) -> Result:
        """Sends each request once to a server of another kind, and saves what that answers."""
        with self._generator(server, f"--save-answers={path}", core, flags | {"once": 1}) as run:
            return run.result()

    def mean_answer_bytes(self) -> int:
        with self._answers.open("rb") as file:
            return round(fmean(int(line.split()[1]) for line in file))

    def _refusals(self) -> Iterator[str]:
        with self._answers.open("rb") as file:
            yield from (line.decode() for line in file if line.startswith(b"4"))

    def started(
        self, server: Server, *, core: int | None = None, **flags: float
    ) -> AbstractContextManager[Generator]:
        """Runs the generator in the background. `flags` are its own, such as seconds=5."""
        return self._generator(server, f"--answers={self._answers}", core, flags)

    @contextmanager
    def _generator(
        self, server: Server, answers_flag: str, core: int | None, flags: dict[str, float]
    ) -> Iterator[Generator]:
        command = [*self._command, f"--port={server.port}", answers_flag]
        command += [f"--{name}={value}" for name, value in flags.items()]
        with subprocess.Popen(pinned(command, core), stdout=subprocess.PIPE) as process:
            try:
                yield Generator(process)
            finally:
                process.kill()

    def run(self, server: Server, *, core: int | None = None, **flags: float) -> Result:
        with self.started(server, core=core, **flags) as generator:
            return generator.result()
