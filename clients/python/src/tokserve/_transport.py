"""HTTP to one server: kept-alive connections, retries, and errors as exceptions."""

from __future__ import annotations

import copy
import json
import os
import random
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import urllib3
from urllib3 import exceptions

from tokserve._api_key import KEY_VARIABLE, ApiKey, is_sendable
from tokserve._errors import ModelChangedError, RequestError, TokserveError, UnavailableError

JSON = "application/json"
MODEL_HASH = "X-Model-Hash"
# More threads than this can call at once, but their connections are closed after use.
KEPT_CONNECTIONS = 256
FIRST_BACKOFF_SECONDS = 0.1
LONGEST_BACKOFF_SECONDS = 5.0

# Drawing from the global generator would change the course of a seeded training run.
_jitter = random.SystemRandom()


def as_json(body: dict[str, Any]) -> bytes:
    try:
        text = json.dumps(
            body, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_plain
        )
        return text.encode()
    except (TypeError, ValueError) as error:
        raise RequestError(f"the arguments cannot be sent as JSON: {error}") from error


def _as_plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # The numbers and arrays of NumPy and PyTorch.
        return value.tolist()
    raise TypeError(f"one holds a value of type {type(value).__name__}")


@dataclass(frozen=True)
class _Setback:
    """A failure that another try may get past."""

    error: UnavailableError
    retry_after: float | None = None
    was_cut_off: bool = False


class Transport:
    """Any thread may use it, and so may a forked process or a pickled copy."""

    def __init__(self, url: str, api_key: str | None, timeout: float, retries: int) -> None:
        parts = urlsplit(url)
        has_extras = "@" in parts.netloc or parts.query or parts.fragment
        if parts.scheme not in ("http", "https") or not parts.hostname or has_extras:
            raise ValueError("url must be of the form http[s]://host[:port][/prefix]")
        if api_key and not is_sendable(api_key):
            raise ValueError("api_key must be printable ASCII; does it end in a newline?")
        if not timeout > 0:
            raise ValueError(f"timeout must be above 0 seconds, not {timeout}")
        if retries < 0:
            raise ValueError(f"retries must be 0 or more, not {retries}")
        self.url = url.rstrip("/")
        self._prefix = parts.path.rstrip("/")
        # Once it is set, an answer of any other model raises.
        self.model_hash: str | None = None
        self._api_key = ApiKey(self.url, api_key) if api_key else None
        self._timeout = timeout
        self._retries = retries
        self._pools_by_process: dict[int, urllib3.HTTPConnectionPool] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pools_by_process": {}}

    def without_key(self) -> Transport:
        """A copy that takes the key, if it needs one, from the process that uses it."""
        other = copy.copy(self)
        other._api_key = self._api_key and ApiKey(self.url, None)
        return other

    def json(self, path: str, body: bytes | None = None) -> Any:
        return json.loads(self.request(path, body, JSON))

    def request(self, path: str, body: bytes | None, accept: str) -> bytes:
        """GETs, or POSTs `body`. No route changes anything, so each is safe to repeat."""
        retry = 0
        while True:
            outcome = self._try(path, body, accept)
            if isinstance(outcome, _Setback) and outcome.was_cut_off:
                # The server may have closed an idle connection just as we took it up.
                outcome = self._try(path, body, accept)
            if not isinstance(outcome, _Setback):
                return outcome
            if retry >= self._retries or (outcome.retry_after or 0) > self._timeout:
                raise outcome.error
            backoff = min(FIRST_BACKOFF_SECONDS * 2 ** min(retry, 16), LONGEST_BACKOFF_SECONDS)
            # Clients that were refused together should not come back together.
            time.sleep((outcome.retry_after or backoff) * _jitter.uniform(1, 1.25))
            retry += 1

    def _pool(self) -> urllib3.HTTPConnectionPool:
        # A forked child must not talk on its parent's sockets. It does not drop the parent's pool
        # either: that takes a lock which another thread may have held at the fork.
        process = os.getpid()
        if process not in self._pools_by_process:
            pool = urllib3.connection_from_url(
                self.url, maxsize=KEPT_CONNECTIONS, timeout=self._timeout, retries=False
            )
            self._pools_by_process.setdefault(process, pool)
        return self._pools_by_process[process]

    def _try(self, path: str, body: bytes | None, accept: str) -> bytes | _Setback:
        headers = {"Accept": accept, "Content-Type": JSON}
        key = self._api_key.get() if self._api_key else None
        if key:
            headers["Authorization"] = f"Bearer {key}"
        method = "GET" if body is None else "POST"
        try:
            answer = self._pool().urlopen(
                method, self._prefix + path, body, headers, redirect=False
            )
        except exceptions.ProtocolError as error:
            lost = UnavailableError(f"the connection to {self.url} was lost: {error}")
            return _Setback(lost, was_cut_off=True)
        except exceptions.NewConnectionError as error:
            cause = error.__cause__ or error
            return _Setback(UnavailableError(f"cannot connect to {self.url}: {cause}"))
        except exceptions.TimeoutError as error:
            message = f"{self.url} did not answer within {self._timeout} seconds"
            raise UnavailableError(message) from error
        except exceptions.HTTPError as error:
            raise UnavailableError(f"cannot talk to {self.url}: {error}") from error

        # A refusal counts too: the other model may lack a token or an id that ours has.
        if self.model_hash and answer.headers.get(MODEL_HASH, self.model_hash) != self.model_hash:
            raise ModelChangedError(
                f"the model at {self.url} has changed since this tokenizer was made, and its ids "
                "may not fit the earlier ones; make a new RemoteTokenizer"
            )
        if answer.status == 200:
            content_type = answer.headers.get("Content-Type", "no content type")
            if not content_type.startswith(accept):
                message = f"{self.url}{path} answered with {content_type}, not {accept}"
                raise TokserveError(f"{message}; is that a tokserve server?", answer.status)
            if self._api_key:
                self._api_key.note_accepted()
            return answer.data
        if answer.status == 401 and self._api_key and not key:
            raise RequestError(f"the API key is not in the pickle; set {KEY_VARIABLE}", 401)
        failure = _failure(self.url + path, answer.status, answer.data, key)
        if isinstance(failure, UnavailableError):
            return _Setback(failure, _seconds(answer.headers.get("Retry-After", "")))
        raise failure


def _failure(address: str, status: int, body: bytes, key: str | None) -> TokserveError:
    try:
        error = json.loads(body)["error"]
        message, param = str(error["message"]), error["param"]
    except (ValueError, LookupError, TypeError):  # A proxy's page, most likely.
        page = body.replace(key.encode(), b"***") if key else body  # It may echo the headers.
        message, param = f"{address} answered with status {status}: {page[:200]!r}", None
    if param and str(param) not in message:
        message = f"{param}: {message}"
    if status in (502, 503, 504):  # A proxy answers 502 or 504 while a replica goes away.
        return UnavailableError(message, status, param)
    return (RequestError if 400 <= status < 500 else TokserveError)(message, status, param)


def _seconds(retry_after: str) -> float | None:
    try:
        return urllib3.Retry().parse_retry_after(retry_after)
    except (exceptions.InvalidHeader, ValueError):
        return None
