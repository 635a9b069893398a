"""The API key, which reaches a program's workers but no pickle that could be stored."""

from __future__ import annotations

import multiprocessing.reduction
import os
import sys
from typing import Any

KEY_VARIABLE = "TOKSERVE_API_KEY"

# By URL, the key that the server last accepted from this process, or from the one that forked it.
_accepted: dict[str, str] = {}


class ApiKey:
    """A key for the server at `url`. With no `value`, the process that uses it supplies one."""

    def __init__(self, url: str, value: str | None) -> None:
        self._url = url
        self._value = value
        # These pickle only into the pipes to their own workers. `datasets` uses the second.
        for reduction in (multiprocessing.reduction, sys.modules.get("multiprocess.reduction")):
            if reduction:
                reduction.ForkingPickler.register(ApiKey, ApiKey._reduce_for_worker)

    def __reduce__(self) -> tuple[Any, ...]:
        return ApiKey, (self._url, None)

    def _reduce_for_worker(self) -> tuple[Any, ...]:
        return ApiKey, (self._url, self._value)

    def __deepcopy__(self, memo: Any) -> ApiKey:
        return self

    def get(self) -> str | None:
        return self._value or _accepted.get(self._url) or _from_variable()

    def note_accepted(self) -> None:
        if self._value:
            _accepted[self._url] = self._value


def _from_variable() -> str | None:
    value = os.environ.get(KEY_VARIABLE, "").strip()
    return value if value and is_sendable(value) else None


def is_sendable(key: str) -> bool:
    return key.isascii() and key.isprintable()
