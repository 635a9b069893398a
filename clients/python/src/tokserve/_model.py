"""What the server says of a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from tokserve._special_tokens import tokens_by_role
from tokserve._transport import Transport

NO_MAX_LENGTH = int(1e30)  # As transformers spells it.
LONGEST_MAX_LENGTH = 1e20  # To transformers, any above this is none.


@dataclass(frozen=True)
class Model:
    name: str
    # Unread, but part of a pickle: `datasets` then does not reuse results of the files before.
    files_hash: str
    size: int
    max_length: int
    defaults: dict[str, Any]
    tokens_by_role: dict[str, str] | None
    ids_by_token: dict[str, int]
    cleans_up_spaces: bool


def fetch_model(transport: Transport, name: str | None) -> Model:
    if name is None:
        described = transport.json("/models")["models"][0]
    else:
        described = transport.json(f"/models/{quote(name)}")
    config = transport.json(f"/tokenizer_info?model={quote(described['name'])}")
    tokens = [*described["special_tokens"], *described["named_tokens"].values()]
    ids = {token["content"]: token["id"] for token in tokens if token["id"] is not None}
    return Model(
        name=described["name"],
        files_hash=described["hash"],
        size=described["vocabulary_size"],
        max_length=described["model_max_length"] or NO_MAX_LENGTH,
        defaults=described["defaults"],
        tokens_by_role=tokens_by_role(described, config),
        ids_by_token=ids,
        # transformers 5 ignores the setting for BPE, whose decoding it would spoil.
        cleans_up_spaces=bool(config.get("clean_up_tokenization_spaces"))
        and described["family"] != "BPE",
    )
