"""Finds out what each tokenizer class of the installed transformers does with a tokenizer.json.

Standard input names classes to try besides those that the package exports.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import transformers
from expected import Json
from transformers.models.auto import tokenization_auto as auto

from configs import read_base, reply, write_folder
from configs.folders import ROLES, added_token

IS_4 = transformers.__version__.startswith("4.")
GENERIC = "PreTrainedTokenizer"
# The config's key, and the test tokenizer, part and field that it may set.
SWITCHES = [
    ("do_lower_case", "wordpiece", "normalizer", "lowercase"),
    ("strip_accents", "wordpiece", "normalizer", "strip_accents"),
    ("tokenize_chinese_chars", "wordpiece", "normalizer", "handle_chinese_chars"),
    ("add_prefix_space", "byte_bpe", "pre_tokenizer", "add_prefix_space"),
    ("add_prefix_space", "byte_bpe", "post_processor", "add_prefix_space"),
    ("trim_offsets", "byte_bpe", "post_processor", "trim_offsets"),
]


def load(name: str, base: str, patch: Json, config: Json) -> Any:
    """Gives None where the class refuses the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        files = {"tokenizer_config.json": {"tokenizer_class": name + "Fast", **config}}
        write_folder(folder, base, patch, files)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        except Exception:
            return None
    return tokenizer if tokenizer.is_fast else None


def use_of(name: str, key: str, base: str, part: str, field: str) -> str:
    """A value of SwitchUse in tokenizers/formats/tokenizer_class.hpp."""
    component = read_base(base)[part]

    def result(in_file: bool, config: Json) -> bool | None:
        tokenizer = load(name, base, {part: component | {field: in_file}}, config)
        made = json.loads(tokenizer.backend_tokenizer.to_str())[part] if tokenizer else None
        made = made and made.get("pretokenizers", [made])[-1]
        return bool(made[field]) if made and made["type"] == component["type"] else None

    by_default = [result(value, {}) for value in (False, True)]
    if None in by_default:
        return "kOther"
    against_file = [result(value, {key: not value}) for value in (False, True)]
    if by_default == against_file == [False, True]:
        return "kIgnores"
    if against_file == [True, False] and by_default[0] == by_default[1]:
        return "kOn" if by_default[0] else "kOff"
    return "kOther"


def has_flag(tokenizer: Any, content: str, flag: str) -> bool:
    added = tokenizer.added_tokens_decoder.values() if tokenizer else []
    return any(token.content == content and getattr(token, flag) for token in added)


def listed_tokens(tokenizer: Any) -> list[str]:
    """Its special tokens without a role, but for T5's, whose number a config sets."""
    listed = "additional_special_tokens" if IS_4 else "extra_special_tokens"
    tokens = map(str, getattr(tokenizer, listed) if tokenizer else [])
    return [token for token in tokens if not token.startswith("<extra_id_")]


def traits_of(name: str) -> Json | None:
    like_clip = {
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Whitespace"}]},
        "model": read_base("byte_bpe")["model"] | {"end_of_word_suffix": "</w>"},
    }
    pieces = read_base("unigram")["model"]
    like_albert = {"model": pieces | {"vocab": [*pieces["vocab"], ["[CLS]", 0.0], ["[SEP]", 0.0]]}}
    bases = [("unigram", like_albert), ("byte_bpe", {}), ("wordpiece", {}), ("byte_bpe", like_clip)]
    base, patch = next((pair for pair in bases if load(name, *pair, {})), ("", {}))
    if not base:
        return None
    plain = load(name, base, patch, {})
    file = read_base(base)
    unlisted = added_token("<own>", id=len((file | patch)["model"]["vocab"]))
    with_table = load(
        name,
        base,
        {**patch, "added_tokens": [*file["added_tokens"], unlisted]},
        {"added_tokens_decoder": {}, "mask_token": "<new>"},
    )
    with_bos = [
        load(name, base, patch, {"add_bos_token": value, "bos_token": "<new>"})
        for value in (False, True)
    ]
    listed = {"additional_special_tokens": ["<own>"]}
    with_list = load(name, base, {**patch, "added_tokens": [unlisted]}, listed)
    flagged = {"__type": "AddedToken", "content": "<new>", "rstrip": True}
    with_flag = load(name, base, patch, {"pad_token": flagged})
    own_bos = load(name, base, patch, {"bos_token": "<new>"})
    around = own_bos.backend_tokenizer.encode("").tokens if own_bos else None
    own_list, beside_given = listed_tokens(plain), listed_tokens(with_list)
    flags = {
        "kPadsLeft": plain.padding_side == "left",
        "kReturnsTypeIds": "token_type_ids" in plain.model_input_names,
        "kReturnsMask": "attention_mask" in plain.model_input_names,
        "kRebuilds": "<own>" not in with_table.get_vocab(),
        "kStripsBeforeMask": has_flag(with_table, "<new>", "lstrip"),
        "kAddsExtraIds": "<extra_id_0>" in plain.get_vocab(),
        "kFollowsAddBos": len({len(t.backend_tokenizer.encode("")) for t in with_bos if t}) > 1,
        "kPutsNoTokens": around == [],
        "kPutsBosFirst": around == ["<new>"],
        "kResetsListed": not IS_4 and has_flag(with_list, "<own>", "special"),
        "kResetsNamed": not has_flag(with_flag, "<new>", "rstrip"),
        "kListsOwnFirst": bool(own_list) and beside_given == [*own_list, "<own>"],
        "kListsOwnLast": bool(own_list) and beside_given == ["<own>", *own_list],
    }
    return {
        "tokens": [plain.special_tokens_map.get(role, "") for role in ROLES],
        "listed": own_list,
        "named": [] if IS_4 else [v for k, v in plain.special_tokens_map.items() if k not in ROLES],
        "switches": [use_of(name, *switch) for switch in SWITCHES],
        "flags": [flag for flag, is_set in flags.items() if is_set],
    }


def class_of_type(entry: Any) -> str:
    name: str = (entry[1] if IS_4 else entry) or ""
    return GENERIC if name.endswith("Backend") else name.removesuffix("Fast")


def is_python_only(name: str) -> bool:
    if IS_4:
        return not hasattr(transformers, name + "Fast")
    return not issubclass(getattr(transformers, name), transformers.TokenizersBackend)


def main() -> None:
    exported = [name.removesuffix("Fast") for name in dir(transformers)]
    names = sorted({GENERIC, *(name for name in exported if name.endswith("Tokenizer"))})
    names.remove("AutoTokenizer")
    python_only = [name for name in names if name != GENERIC and is_python_only(name)]
    types = {kind: class_of_type(entry) for kind, entry in auto.TOKENIZER_MAPPING_NAMES.items()}
    tried = {*names, *json.load(sys.stdin)} - set(python_only)
    classes = {name: traits_of(name) for name in sorted(tried)}
    reply(
        {
            "classes": {name: traits for name, traits in classes.items() if traits},
            "python_only": python_only,
            "types": types,
            "overruling": sorted(getattr(auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", [])),
        }
    )


if __name__ == "__main__":
    main()
