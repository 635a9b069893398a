"""Folders that hold a SentencePiece model, and config files that name a class of transformers."""

from collections.abc import Iterator

from expected import Json

LANGUAGES = {"additional_special_tokens": ["eng_Latn", "fra_Latn"]}
TABLE = {
    "0": {"content": "<unk>", "special": True},
    "9001": {"content": "<img>", "rstrip": True, "special": True},
    "9000": {"content": "NEW", "normalized": True},
}

# By class: its model, and the settings that it heeds.
CLASSES: dict[str, tuple[str, list[Json]]] = {
    "Llama": (
        "bpe_bytes",
        [
            {"add_bos_token": True, "legacy": True, "add_prefix_space": None},
            {"add_eos_token": True, "add_prefix_space": False, "legacy": None},
        ],
    ),
    "Gemma": ("bpe_symbols", [{"add_bos_token": True, "bos_token": "<s>"}]),
    "T5": ("unigram_mapped", [{"extra_ids": 3}, {"extra_ids": 0, "eos_token": "<c>"}]),
    "XLMRoberta": ("unigram_nfkc", [{"add_prefix_space": False}, {"add_prefix_space": None}]),
    "Camembert": ("unigram_mapped", [{"add_prefix_space": False}]),
    "Albert": (
        "unigram_mapped",
        [{"do_lower_case": False, "keep_accents": True}, {"add_bos_token": True}],
    ),
    "DebertaV2": (
        "unigram_mapped",
        [{"do_lower_case": True, "split_by_punct": True}, {"add_prefix_space": False}],
    ),
    "XLNet": ("unigram_mapped", [{"do_lower_case": True, "keep_accents": True}]),
    "MBart": ("unigram_mapped", [{"src_lang": "de_DE"}]),
    "MBart50": ("unigram_mapped", [{"src_lang": "sl_SI"}]),
    "Nllb": ("bpe_mapped", [{"src_lang": "fra_Latn", "legacy_behaviour": True}]),
    "PreTrained": ("bpe_bytes", [{"add_bos_token": True}]),
}
MODEL_TYPES = {"t5": "unigram_mapped", "mt5": "unigram_mapped", "xlm-roberta": "unigram_symbols"}
MODEL_TYPES |= {"gemma2": "bpe_bytes", "llama": "bpe_mapped", "albert": "bpe_mapped"}
MODEL_TYPES |= {"longt5": "unigram_symbols"}

Folder = tuple[str, str, Json]  # A name, the model, and the config files.


def folders() -> Iterator[Folder]:
    for name, (model, variants) in CLASSES.items():
        config: Json = {"tokenizer_class": name + "TokenizerFast"}
        config |= LANGUAGES if name == "Nllb" else {}
        listed = {"additional_special_tokens": ["<img>", "eng_Latn"], "mask_token": "<mask>"}
        for n, settings in enumerate([{}, *variants, listed, {"added_tokens_decoder": TABLE}]):
            yield f"{name} {n}", model, {"tokenizer_config.json": config | settings}
        older = {
            "special_tokens_map.json": {
                "mask_token": {"content": "<mask>", "lstrip": True},
                "additional_special_tokens": ["<img>"],
            },
            "added_tokens.json": {"NEW": 9000},
        }
        yield f"{name} with older files", model, {"tokenizer_config.json": config, **older}
    for model_type, model in MODEL_TYPES.items():
        yield model_type, model, {"config.json": {"model_type": model_type}}
    for model_type in ("llama", "mistral"):
        renamed = TABLE | {"1": {"content": "<img2>", "special": True}}
        config = {"tokenizer_class": "LlamaTokenizer", "added_tokens_decoder": renamed}
        files = {"config.json": {"model_type": model_type}, "tokenizer_config.json": config}
        yield f"Llama's class for {model_type}", "bpe_bytes", files
