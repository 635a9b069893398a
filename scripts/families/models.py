"""Makes a model of each family from a tokenizer that is like the family's."""

import json
from pathlib import Path

from expected import Json

HARMONY_TOKENS = [f"<|{name}|>" for name in ("start", "end", "message", "channel", "call")]
DEEPSEEK_SPECIALS = ["<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"]
# Those of V3.2 and later. They are not special.
DEEPSEEK_TOKENS = [
    *["<｜User｜>", "<｜Assistant｜>", "<｜System｜>", "<think>", "</think>", "｜DSML｜"],
    *[f"<｜{end}{name}｜>" for name in ("ref", "box", "point", "polygon") for end in ("", "/")],
    "<｜deepseek_image｜>",
]
MISTRAL_TOKENS = [
    *["<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"],
    *["[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "<pad>", "[PREFIX]", "[SUFFIX]"],
    *["[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]", "[ARGS]", "[CALL_ID]"],
    *["[THINK]", "[/THINK]", "[MODEL_SETTINGS]", "[/MODEL_SETTINGS]"],
]
MISTRAL_VERSIONS = ["v3", "v7", "v11", "v13", "v15"]

# What texts may spell for each model type. vLLM lets them make tokens for V3.2, and we do not.
MARKERS = {
    "gpt_oss": HARMONY_TOKENS[:2],
    "deepseek_v32": [],
    "deepseek_v4": ["<｜User｜>", "</think>", "<｜ref｜>"],
    "deepseek_v41": ["<｜System｜>", "｜DSML｜", "<｜box｜>"],
}
MISTRAL_MARKERS = ["[INST]", "</s>"]


def add_tokens(tokenizer: Json, contents: list[str], special: bool) -> None:
    added = tokenizer["added_tokens"]
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    for content in contents:
        if all(token["content"] != content for token in added):
            last = max(len(tokenizer["model"]["vocab"]) - 1, *(token["id"] for token in added))
            added.append({"id": last + 1, "content": content, "special": special, **flags})


def write_model(folder: Path, tokenizer: Json, model_type: str) -> Path:
    config = {"model_type": model_type, "max_position_embeddings": 262144, "vocab_size": 262400}
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text("{}")
    (folder / "config.json").write_text(json.dumps(config | {"num_attention_heads": 16}))
    return folder


def as_version(tekken: Json, version: str) -> Json:
    """The same ranks, in a file of that version."""
    config = tekken["config"] | {"version": version}
    more = max(0, len(MISTRAL_TOKENS) - config["default_num_special_tokens"])
    config["default_num_special_tokens"] += more
    config["default_vocab_size"] += more
    specials = [
        {"rank": rank, "token_str": text, "is_control": True}
        for rank, text in enumerate(MISTRAL_TOKENS)
    ]
    file = {"config": config, "vocab": tekken["vocab"], "special_tokens": specials}
    if version != "v15":
        return file
    effort = {"type": "enum", "accepts_none": True, "default": "none", "values": ["none", "high"]}
    schema = {"type": "json_schema", "accepts_none": False, "default": None}
    return file | {"model_settings_builder": {"reasoning_effort": effort, "json_schema": schema}}


def write_tekken(folder: Path, tekken: Json) -> Path:
    folder.mkdir()
    (folder / "tekken.json").write_text(json.dumps(tekken))
    return folder / "tekken.json"
