"""Models whose files change, and reloads of the server that has them."""

import shutil
import signal
import time
from collections.abc import Callable
from pathlib import Path

from loadtest.harness import Failure
from loadtest.harness.scenario import OPTIONAL_FILES, Model
from loadtest.harness.server import START_SECONDS, Server


class Copy:
    """A model in a folder of its own, and the two versions of its tokenizer.json."""

    def __init__(self, name: str, of: Model, scratch: Path, vary: Callable[[bytes], bytes]) -> None:
        self.model = Model(name, scratch / name)
        self.model.folder.mkdir()
        for file in OPTIONAL_FILES:
            if (of.folder / file).exists():
                shutil.copyfile(of.folder / file, self.model.folder / file)
        original = (of.folder / "tokenizer.json").read_bytes()
        self._versions = [original, vary(original)]
        self.write(0)

    def write(self, version: int, *, is_broken: bool = False) -> None:
        text = self._versions[version]
        (self.model.folder / "tokenizer.json").write_bytes(text[:-100] if is_broken else text)


def count_reloads(server: Server) -> tuple[int, int]:
    series = 'reloads_total{{result="{}"}}'.format
    return int(server.metric(series("ok"))), int(server.metric(series("failed")))


def reload_and_wait(server: Server) -> None:
    """Returns when the old models are freed."""
    before = count_reloads(server)
    server.process.send_signal(signal.SIGHUP)
    deadline = time.monotonic() + START_SECONDS
    while count_reloads(server) == before or server.metric("retired_models") > 0:
        if time.monotonic() > deadline:
            raise Failure("a reload did not end, or did not free the old models")
        time.sleep(0.02)
