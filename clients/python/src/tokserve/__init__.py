"""A client of the tokserve server that is called like a transformers tokenizer."""

from tokserve._batch import BatchEncoding
from tokserve._encoding import CharSpan, Encoding, TokenSpan
from tokserve._errors import ModelChangedError, RequestError, TokserveError, UnavailableError
from tokserve._tokenizer import RemoteTokenizer

__all__ = [
    "BatchEncoding",
    "CharSpan",
    "Encoding",
    "ModelChangedError",
    "RemoteTokenizer",
    "RequestError",
    "TokenSpan",
    "TokserveError",
    "UnavailableError",
]
