"""Tokenizers that are called like those of transformers, in this process or on a server."""

import importlib
from typing import TYPE_CHECKING, Any

from tokserve._base import Chunk
from tokserve._batch import BatchEncoding
from tokserve._decoding import DecodeStream
from tokserve._encoding import CharSpan, Encoding, TokenSpan
from tokserve._errors import (
    LoadError,
    ModelChangedError,
    RequestError,
    TokserveError,
    UnavailableError,
)

if TYPE_CHECKING:
    from tokserve._async import AsyncRemoteTokenizer as AsyncRemoteTokenizer
    from tokserve._local import Tokenizer as Tokenizer
    from tokserve._tokenizer import RemoteTokenizer as RemoteTokenizer

# Each loads what the others do not need: the engine, HTTP and TLS, or asyncio.
_MODULES = {
    "AsyncRemoteTokenizer": "_async",
    "RemoteTokenizer": "_tokenizer",
    "Tokenizer": "_local",
}

# Without Tokenizer, so that `import *` works where only the client is installed.
__all__ = [
    "AsyncRemoteTokenizer",
    "BatchEncoding",
    "CharSpan",
    "Chunk",
    "DecodeStream",
    "Encoding",
    "LoadError",
    "ModelChangedError",
    "RemoteTokenizer",
    "RequestError",
    "TokenSpan",
    "TokserveError",
    "UnavailableError",
]

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'tokserve' has no attribute {name!r}")
        value = globals()[name] = getattr(
            importlib.import_module(f"tokserve.{_MODULES[name]}"), name
        )
        return value
