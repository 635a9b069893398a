"""Lets one thread end the requests that another is making."""

from __future__ import annotations

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar


class Cancelled(BaseException):
    """Unwinds a call whose result nobody awaits."""


class Cancellation:
    """Of one call, which may make many requests, one at a time."""

    def __init__(self) -> None:
        self._is_wanted = threading.Event()
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    def cancel(self) -> None:
        with self._lock:
            self._is_wanted.set()
            if self._socket:
                with suppress(OSError):  # It may have closed by itself.
                    # SSLSocket's own drops TLS first, and a send just then would be in the clear.
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def sleep(self, seconds: float) -> None:
        if self._is_wanted.wait(seconds):
            raise Cancelled

    @contextmanager
    def watching(self, connection: socket.socket) -> Iterator[None]:
        """Meanwhile, cancel() wakes whoever waits on the connection."""
        with self._lock:
            self.sleep(0)
            self._socket = connection
        try:
            yield
        finally:
            with self._lock:
                self._socket = None
            self.sleep(0)


# Set only while a thread works for an asyncio task.
current_cancellation: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)
