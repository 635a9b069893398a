"""What a worker of a cluster keeps between tasks, and gives back when none has come for a while."""

from __future__ import annotations

import os
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tokserve._local import Tokenizer
from tokserve._recipe import Loaded, Recipe, engine_of, files_of
from tokserve._settings import FixedSettings


class PortableModel(NamedTuple):
    """A tokenizer with its files, so that a worker needs no folder, network or credentials."""

    recipe: Recipe
    settings: FixedSettings
    packed_files: tuple[tuple[str, bytes], ...]

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> PortableModel:
        files = sorted(files_of(tokenizer._loaded).items())
        packed = tuple((name, zlib.compress(content, 1)) for name, content in files)
        recipe = tokenizer._loaded.recipe._replace(source="", cache_dir="")
        return cls(recipe, tokenizer._settings, packed)

    def files(self) -> dict[str, bytes]:
        return {name: zlib.decompress(content) for name, content in self.packed_files}


class Worker:
    """Its one thread runs only from a call until the memory has been given back."""

    def __init__(self) -> None:
        self._tokenizers: dict[tuple[Recipe, FixedSettings], Tokenizer] = {}
        self._forget_threads()
        os.register_at_fork(after_in_child=self._forget_threads)

    def _forget_threads(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._idle_at = 0.0
        self._is_watched = False

    @contextmanager
    def lend(self, model: PortableModel, cpus: float, idle_seconds: float) -> Iterator[Tokenizer]:
        """The model's tokenizer, which uses no more threads than the task has CPUs."""
        share = max(1, int(cpus))
        recipe = model.recipe._replace(threads=min(share, model.recipe.threads or share))
        with self._lock:
            key = (recipe, model.settings)
            if key not in self._tokenizers:
                loaded = Loaded(engine_of(recipe, model.files), recipe)
                self._tokenizers[key] = Tokenizer._of(loaded, model.settings)
            tokenizer = self._tokenizers[key]
            self._calls += 1
        try:
            yield tokenizer
        finally:
            self._end_call(idle_seconds)

    def _end_call(self, idle_seconds: float) -> None:
        with self._lock:
            self._calls -= 1
            self._idle_at = time.monotonic() + idle_seconds
            if not self._is_watched:
                threading.Thread(target=self._watch, name="tokserve-idle", daemon=True).start()
                self._is_watched = True

    def _watch(self) -> None:
        while True:
            with self._lock:
                left = self._idle_at - time.monotonic()
                if left <= 0:
                    self._is_watched = False  # A call that is under way starts another watch.
                    while self._tokenizers and not self._calls:
                        self._tokenizers.popitem()[1].release_memory()
                    return
            time.sleep(min(left, 1))  # A later call may have an earlier deadline.


THIS_WORKER = Worker()
