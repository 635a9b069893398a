"""Kept-alive connections to one server."""

from __future__ import annotations

import os
import ssl
import weakref
from collections import deque
from contextlib import nullcontext, suppress
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from multiprocessing.connection import wait
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from tokserve._cancellation import current_cancellation

# More threads than this can call at once, but their connections are closed after use.
KEPT_CONNECTIONS = 256


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes


class Connections:
    """Any thread may use it, and so may a forked process. It raises what http.client does."""

    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(url)
        self._is_secure = parts.scheme == "https"
        self._address = (parts.hostname or "", parts.port or (443 if self._is_secure else 80))
        self._tls: ssl.SSLContext | None = None  # Reading the certificates takes a while.
        self._prefix = quote(parts.path, safe="/%:@!$&'()*+,;=")
        self._timeout = timeout
        # A forked child must not talk on its parent's sockets.
        self._idle_by_process: dict[int, deque[HTTPConnection]] = {}
        weakref.finalize(self, _close_all, self._idle_by_process)

    def take(self) -> HTTPConnection:
        """An open connection, for exchange()."""
        with suppress(IndexError):
            while True:
                connection = self._idle().pop()
                if not wait([connection.sock], 0):  # Else the server has hung up.
                    return connection
                connection.close()
        if self._is_secure:
            self._tls = self._tls or ssl.create_default_context()
            connection = HTTPSConnection(*self._address, timeout=self._timeout, context=self._tls)
        else:
            connection = HTTPConnection(*self._address, timeout=self._timeout)
        connection.connect()
        return connection

    def exchange(
        self, connection: HTTPConnection, path: str, body: bytes | None, headers: dict[str, str]
    ) -> Answer:
        """GETs, or POSTs `body`, and then keeps or closes the connection."""
        method = "GET" if body is None else "POST"
        cancellation = current_cancellation.get()
        try:
            with cancellation.watching(connection.sock) if cancellation else nullcontext():
                # A server may refuse a body before it has all of it, and its answer says why.
                with suppress(ConnectionError, ssl.SSLEOFError):
                    connection.request(method, self._prefix + path, body, headers)
                with connection.getresponse() as response:
                    answer = Answer(response.status, response.msg, response.read())
        except BaseException:
            connection.close()
            raise
        idle = self._idle()
        if connection.sock and len(idle) < KEPT_CONNECTIONS:
            idle.append(connection)
        else:
            connection.close()
        return answer

    def _idle(self) -> deque[HTTPConnection]:
        return self._idle_by_process.setdefault(os.getpid(), deque())


def _close_all(idle_by_process: dict[int, deque[HTTPConnection]]) -> None:
    for idle in list(idle_by_process.values()):
        for connection in list(idle):
            connection.close()
