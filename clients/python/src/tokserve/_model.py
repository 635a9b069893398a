"""What the server says of a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from tokserve._call import NO_MAX_LENGTH
from tokserve._errors import TokserveError
from tokserve._transport import Transport


@dataclass(frozen=True)
class Model:
    name: str
    size: int
    vocab_size: int
    max_length: int
    defaults: dict[str, Any]
    tokens_by_role: dict[str, str] | None
    ids_by_token: dict[str, int]  # Of the special tokens.
    cleans_up_spaces: bool
    extra_special_tokens: tuple[str, ...] = ()
    word_suffix: str | None = None


def fetch_model(transport: Transport, name: str | None) -> Model:
    """Also ties the transport to this version of the model."""
    if name is None:
        described = transport.json("/models")["models"][0]
    else:
        described = transport.json(f"/models/{quote(name)}")
    if "attributes" not in described:
        raise TokserveError(f"the server at {transport.url} is older than this client; upgrade it")
    transport.model_hash = described["hash"]
    attributes = described["attributes"]
    roles, extra = attributes["special_tokens_map"], attributes["extra_special_tokens"]
    tokens = [*described["special_tokens"], *(roles or {}).values(), *extra]
    return Model(
        name=described["name"],
        size=described["vocabulary_size"],
        vocab_size=attributes["vocab_size"],
        max_length=described["model_max_length"] or NO_MAX_LENGTH,
        defaults=described["defaults"],
        tokens_by_role=roles and {role: token["content"] for role, token in roles.items()},
        extra_special_tokens=tuple(token["content"] for token in extra),
        ids_by_token={token["content"]: token["id"] for token in tokens if token["id"] is not None},
        cleans_up_spaces=attributes["clean_up_tokenization_spaces"],
        word_suffix=attributes["word_suffix"],
    )
