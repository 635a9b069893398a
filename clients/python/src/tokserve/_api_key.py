"""The API key, kept out of pickles wherever whoever loads them can do without."""

from __future__ import annotations

import os
from typing import Any

KEY_VARIABLE = "TOKSERVE_API_KEY"

# By URL, the key that the server last accepted from this process.
_accepted: dict[str, str] = {}


class ApiKey:
    """A key for the server at `url`. With no `value`, the process that uses it supplies one."""

    def __init__(self, url: str, value: str | None) -> None:
        self._url = url
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker inherits the variable. Nothing but the pickle brings it any other key.
        return ApiKey, (self._url, None if self._value == _from_variable() else self._value)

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
