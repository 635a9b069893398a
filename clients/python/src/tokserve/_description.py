"""A tokenizer as plain JSON, for a framework that stores or hashes its components."""

from __future__ import annotations

import base64
import json
from typing import Any

from tokserve._api_key import ApiKey
from tokserve._base import BaseTokenizer
from tokserve._errors import ModelChangedError
from tokserve._tokenizer import RemoteTokenizer


def describe(tokenizer: BaseTokenizer) -> dict[str, Any]:
    """It names the model by its hash, and holds no API key."""
    if isinstance(tokenizer, RemoteTokenizer):
        transport = tokenizer._transport
        return {
            "url": transport.url,
            "model": tokenizer._model.name,
            "sha256": transport.model_hash,
            "needs_api_key": transport._api_key is not None,
            "timeout": transport._timeout,
            "retries": transport._retries,
            "split_special_tokens": tokenizer.split_special_tokens,
        }
    reduced: Any = tokenizer.__reduce__()
    _, state, files = reduced[1]
    encoded = {name: base64.b64encode(content).decode() for name, content in files}
    return {**json.loads(state), "files": encoded}


def restore(description: dict[str, Any]) -> BaseTokenizer:
    """The very same model, or an error."""
    if "url" in description:
        return _restore_remote(description)
    from tokserve._local import Tokenizer, _unpickle  # The client alone has no engine.

    files = tuple((name, base64.b64decode(text)) for name, text in description["files"].items())
    return _unpickle(Tokenizer, json.dumps(description), files)


def _restore_remote(description: dict[str, Any]) -> RemoteTokenizer:
    url = description["url"]
    tokenizer = RemoteTokenizer(
        url,
        description["model"],
        api_key=ApiKey(url, None).get() if description["needs_api_key"] else None,
        timeout=description["timeout"],
        retries=description["retries"],
    )
    if tokenizer._transport.model_hash != description["sha256"]:
        raise ModelChangedError(
            f"the server at {url} has another version of {description['model']} than the one that "
            "was stored"
        )
    tokenizer.split_special_tokens = description["split_special_tokens"]
    return tokenizer
