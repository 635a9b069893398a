"""Requests to one server: the key, retries, and errors as exceptions."""

from __future__ import annotations

import email.utils
import json
import random
import socket
import ssl
import time
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from tokserve._api_key import KEY_VARIABLE, ApiKey, is_sendable
from tokserve._cancellation import current_cancellation
from tokserve._connections import Answer, Connections
from tokserve._errors import ModelChangedError, RequestError, TokserveError, UnavailableError

JSON = "application/json"
MODEL_HASH = "X-Model-Hash"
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
        # Once it is set, an answer of any other model raises.
        self.model_hash: str | None = None
        self._api_key = ApiKey(self.url, api_key) if api_key else None
        self._timeout = timeout
        self._retries = retries
        self._connections = Connections(self.url, timeout)
        self._kept_answers: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"model_hash": self.model_hash, "_api_key": self._api_key}
        return Transport, (self.url, None, self._timeout, self._retries), state

    def kept_json(self, path: str) -> Any:
        """GETs only once what cannot change while the model's hash stays. Do not change it."""
        if path not in self._kept_answers:
            self._kept_answers[path] = self.json(path)
        return self._kept_answers[path]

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
            cancellation = current_cancellation.get()
            sleep = cancellation.sleep if cancellation else time.sleep
            # Clients that were refused together should not come back together.
            sleep((outcome.retry_after or backoff) * _jitter.uniform(1, 1.25))
            retry += 1

    def _exchange(
        self, path: str, body: bytes | None, headers: dict[str, str]
    ) -> Answer | _Setback:
        connection = None
        try:
            connection = self._connections.take()
            return self._connections.exchange(connection, path, body, headers)
        except socket.timeout as error:
            message = f"{self.url} did not answer within {self._timeout} seconds"
            raise UnavailableError(message) from error
        except (OSError, HTTPException) as error:
            if connection:
                lost = UnavailableError(f"the connection to {self.url} was lost: {error!r}")
                return _Setback(lost, was_cut_off=True)
            if isinstance(error, ssl.SSLError):
                raise UnavailableError(f"cannot talk to {self.url}: {error}") from error
            return _Setback(UnavailableError(f"cannot connect to {self.url}: {error}"))

    def _try(self, path: str, body: bytes | None, accept: str) -> bytes | _Setback:
        headers = {"Accept": accept, "Content-Type": JSON, "User-Agent": "tokserve"}
        key = self._api_key.get() if self._api_key else None
        if key:
            headers["Authorization"] = f"Bearer {key}"
        answer = self._exchange(path, body, headers)
        if isinstance(answer, _Setback):
            return answer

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
            return answer.body
        if answer.status == 401 and self._api_key and not key:
            raise RequestError(f"the API key is not in the pickle; set {KEY_VARIABLE}", 401)
        failure = _failure(self.url + path, answer.status, answer.body, key)
        if isinstance(failure, UnavailableError):
            return _Setback(failure, _seconds(answer.headers.get("Retry-After", "")))
        raise failure


def _failure(address: str, status: int, body: bytes, key: str | None) -> TokserveError:
    try:
        error = json.loads(body)["error"]
        message, param = str(error["message"]), error["param"]
        message = message.replace(key, "***") if key else message
    except (ValueError, LookupError, TypeError):  # A proxy's page, most likely.
        page = body.replace(key.encode(), b"***") if key else body  # It may echo the headers.
        message, param = f"{address} answered with status {status}: {page[:200]!r}", None
    if param and str(param) not in message:
        message = f"{param}: {message}"
    if status in (502, 503, 504):  # A proxy answers 502 or 504 while a replica goes away.
        return UnavailableError(message, status, param)
    return (RequestError if 400 <= status < 500 else TokserveError)(message, status, param)


def _seconds(retry_after: str) -> float | None:
    """The header has a number of seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    try:
        return date and max(email.utils.mktime_tz(date) - time.time(), 0)
    except (OverflowError, ValueError):
        return None
