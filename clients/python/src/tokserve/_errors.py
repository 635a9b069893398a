"""What a call can raise."""

from __future__ import annotations


class TokserveError(Exception):
    """A call failed. `status` is the HTTP status and `param` the field at fault, if known."""

    # The message alone must do: a DataLoader rebuilds a worker's exception from its text.
    def __init__(self, message: str, status: int | None = None, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.param = param


class RequestError(TokserveError, ValueError):
    """The request was refused, and would be again. Like transformers' refusals, a ValueError."""


class UnavailableError(TokserveError):
    """The server could not be reached, was too slow, or was still overloaded at the last retry."""


class ModelChangedError(TokserveError):
    """The server now has another model under this name. A new RemoteTokenizer will use that one."""


class LoadError(TokserveError, OSError, ValueError):
    """A model's files cannot be had or used. As in transformers, it is an OSError."""
