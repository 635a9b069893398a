"""Which token has which role, such as `eos_token`.

The server knows them from the files, or from the class that those name. Some folders say neither.
"""

from __future__ import annotations

import re
from typing import Any

# The whole sets of special tokens of the common classes, but for padding.
WORDPIECE_SETS = (
    {"unk_token": "[UNK]", "sep_token": "[SEP]", "cls_token": "[CLS]", "mask_token": "[MASK]"},
)
OTHER_SETS = (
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
ROLES = tuple(f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask"))
SENTINEL = re.compile(r"<extra_id_\d+>")
WITHOUT_ROLE = re.compile(r"\[PAD\]|<pad>|<extra_id_\d+>|</?s>NOTUSED")
# These have no tokens of their own. The server also gives the first if the config names no class.
PLAIN_CLASSES = ("PreTrainedTokenizerFast", "TokenizersBackend")
# Their files name every token but the mask, which the class has had since transformers 5.
GEMMA_CLASSES = ("GemmaTokenizer", "GemmaTokenizerFast")


def tokens_by_role(described: dict[str, Any], config: dict[str, Any]) -> dict[str, str] | None:
    """From a model's entry in /models and its /tokenizer_info. None if the roles cannot be told."""
    named = {role: token["content"] for role, token in described["named_tokens"].items()}
    names_roles = bool(named.keys() - {"pad_token"})
    if names_roles and config["tokenizer_class"] in PLAIN_CLASSES:
        return named
    if names_roles and config["tokenizer_class"] in GEMMA_CLASSES and "mask_token" not in config:
        return {"mask_token": "<mask>", **named}

    special = {token["content"] for token in described["special_tokens"]}
    unexplained = {token for token in special if not WITHOUT_ROLE.fullmatch(token)}
    unexplained.discard(named.get("pad_token"))
    # The server gives a null eos_token for one that the config only leaves out.
    disowned = {role for role, token in config.items() if token is None} - {"eos_token"}
    for customary in WORDPIECE_SETS if described["family"] == "WordPiece" else OTHER_SETS:
        # A part of the set will not do: XLNet has all of RoBERTa's tokens, in other roles.
        is_whole_set = unexplained <= set(customary.values()) <= special
        if is_whole_set and all(named.get(role, one) == one for role, one in customary.items()):
            return {role: one for role, one in customary.items() if role not in disowned} | named
    return named if names_roles or not unexplained else None


def extra_special_tokens(described: dict[str, Any], config: dict[str, Any]) -> list[str]:
    """What `all_special_tokens` has besides the usual roles.

    That is what the config names, and not each token that tokenizer.json calls special.
    """
    special = [token["content"] for token in described["special_tokens"]]
    if tokens_by_role(described, config) is None:
        return special
    named = [value for key, value in config.items() if key.endswith("_token") and key not in ROLES]
    for key in (
        "model_specific_special_tokens",
        "extra_special_tokens",
        "additional_special_tokens",
    ):
        listed = config.get(key) or []
        named += listed.values() if isinstance(listed, dict) else listed
    if config["tokenizer_class"] not in PLAIN_CLASSES or not described["named_tokens"]:
        named += filter(SENTINEL.fullmatch, special)  # T5's class adds them.
    return [token for token in named if token and isinstance(token, str)]
