"""What the server says of a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from tokserve._errors import RequestError
from tokserve._special_tokens import extra_special_tokens, tokens_by_role
from tokserve._transport import Transport, as_json

NO_MAX_LENGTH = int(1e30)  # As transformers spells it.
LONGEST_MAX_LENGTH = 1e20  # To transformers, any above this is none.
CLIP_CLASSES = ("CLIPTokenizer", "CLIPTokenizerFast")
# It overrides each default of the operator's that could change the row.
ONE_PAD_TOKEN = {
    "padding": "max_length",
    "max_length": 1,
    "pad_to_multiple_of": 1,
    "truncation": False,
    "add_special_tokens": False,
    "is_split_into_words": False,
    "return_overflowing_tokens": False,
}


@dataclass(frozen=True)
class Model:
    name: str
    size: int
    max_length: int
    defaults: dict[str, Any]
    tokens_by_role: dict[str, str] | None
    ids_by_token: dict[str, int]
    cleans_up_spaces: bool
    extra_special_tokens: tuple[str, ...] = ()
    word_suffix: str | None = None  # What its class takes out of decoded text.


def fetch_model(transport: Transport, name: str | None) -> Model:
    """Also ties the transport to this version of the model."""
    if name is None:
        described = transport.json("/models")["models"][0]
    else:
        described = transport.json(f"/models/{quote(name)}")
    transport.model_hash = described["hash"]
    config = transport.json(f"/tokenizer_info?model={quote(described['name'])}")
    tokens = [*described["special_tokens"], *described["named_tokens"].values()]
    ids = {token["content"]: token["id"] for token in tokens if token["id"] is not None}
    roles, extra = tokens_by_role(described, config), extra_special_tokens(described, config)
    for token in [*(roles or {}).values(), *extra]:  # The file may have one as an ordinary token.
        if (
            token not in ids
            and (found := ask_for_id(transport, described["name"], token)) is not None
        ):
            ids[token] = found
    return Model(
        name=described["name"],
        size=described["vocabulary_size"],
        max_length=described["model_max_length"] or NO_MAX_LENGTH,
        defaults=described["defaults"],
        tokens_by_role=roles,
        extra_special_tokens=tuple(extra),
        ids_by_token=ids,
        # transformers 5 ignores the setting for BPE, whose decoding it would spoil.
        cleans_up_spaces=bool(config.get("clean_up_tokenization_spaces"))
        and described["family"] != "BPE",
        word_suffix="</w>" if config["tokenizer_class"] in CLIP_CLASSES else None,
    )


def ask_for_id(transport: Transport, model: str, token: str) -> int | None:
    """No route looks a token up, but padding an empty text with it shows its id."""
    body = {"model": model, "text": "", "pad_token": token, **ONE_PAD_TOKEN}
    try:
        return int(transport.json("/tokenize", as_json(body))["input_ids"][0])
    except RequestError as error:
        if error.param != "pad_token":
            raise
        return None
