"""Drives tokserve-bench."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from loadtest.harness import BUILD, MB, Failure
from loadtest.harness.scenario import Model

TIME_LIMIT_SECONDS = 300


@dataclass(frozen=True)
class Measurement:
    bytes: int
    tokens: int
    seconds: float
    checksum: int
    offsets_checksum: int = 0
    peak_bytes: int = 0

    @property
    def megabytes_a_second(self) -> float:
        return self.bytes / self.seconds / MB


def bench(model: Model, corpus: Path, *flags: str) -> Measurement:
    command = [BUILD / "tokserve-bench", "--model", model.folder, "--corpus", corpus, "--json"]
    try:
        printed = subprocess.check_output([*map(str, command), *flags], timeout=TIME_LIMIT_SECONDS)
    except subprocess.SubprocessError as error:
        raise Failure(str(error)) from None
    return Measurement(**json.loads(printed))
