"""What the server says of a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from tokserve._transport import Transport

NO_MAX_LENGTH = int(1e30)  # As transformers spells it.

# The files of older models name no tokens, and leave them to their class in transformers. The
# first row whose tokens are all among a model's special ones stands in for that class.
CUSTOMARY_TOKENS = (
    {"unk_token": "[UNK]", "sep_token": "[SEP]", "cls_token": "[CLS]", "mask_token": "[MASK]"},
    {
        "bos_token": "<s>",
        "eos_token": "</s>",
        "unk_token": "<unk>",
        "sep_token": "</s>",
        "cls_token": "<s>",
        "mask_token": "<mask>",
    },
    {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"},
    {"eos_token": "</s>", "unk_token": "<unk>"},
    {"bos_token": "<|startoftext|>", "eos_token": "<|endoftext|>", "unk_token": "<|endoftext|>"},
    {"bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>", "unk_token": "<|endoftext|>"},
)


@dataclass(frozen=True)
class Model:
    name: str
    # Unread, but part of a pickle: `datasets` then does not reuse results of the files before.
    files_hash: str
    size: int
    max_length: int
    defaults: dict[str, Any]
    tokens_by_role: dict[str, str]
    ids_by_token: dict[str, int]
    cleans_up_spaces: bool


def fetch_model(transport: Transport, name: str | None) -> Model:
    if name is None:
        described = transport.json("/models")["models"][0]
    else:
        described = transport.json(f"/models/{quote(name)}")
    config = transport.json(f"/tokenizer_info?model={quote(described['name'])}")
    named = described["named_tokens"]
    tokens = [*described["special_tokens"], *named.values()]
    ids = {token["content"]: token["id"] for token in tokens if token["id"] is not None}
    customary = next((row for row in CUSTOMARY_TOKENS if ids.keys() >= set(row.values())), {})
    return Model(
        name=described["name"],
        files_hash=described["hash"],
        size=described["vocabulary_size"],
        max_length=described["model_max_length"] or NO_MAX_LENGTH,
        defaults=described["defaults"],
        tokens_by_role={role: token["content"] for role, token in named.items()} or customary,
        ids_by_token=ids,
        # transformers 5 ignores the setting for BPE, whose decoding it would spoil.
        cleans_up_spaces=bool(config.get("clean_up_tokenization_spaces"))
        and described["family"] != "BPE",
    )
