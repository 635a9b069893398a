"""Writes tests/data/vocabulary_files/: AutoTokenizer's answers without a tokenizer.json.

The vocabularies are those of the test tokenizers. Each line of cases.jsonl has the config files of
a folder, and the answers to REQUEST and to decoding its ids.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expected import DATA, Json
from transformers import AutoTokenizer

OUT = DATA / "vocabulary_files"
REQUEST: Json = {
    "text": " The Café's 東京 [MASK] <mask> <s><|endoftext|>",
    "text_pair": "NEW new [cls] <X> a<x> <img> <MASK>.",
    "return_offsets_mapping": True,
}
CLASSES = ["Bert", "ConvBert", "Electra", "LayoutLM", "MobileBert", "SqueezeBert", "DistilBert"]
CLASSES += ["MPNet", "GPT2", "Roberta", "Bart", "LED", "Longformer"]
TYPES = ["bert", "convbert", "distilbert", "electra", "ernie", "layoutlm", "megatron-bert"]
TYPES += ["mobilebert", "squeezebert", "mpnet", "gpt2", "gpt_neo", "gptj", "opt", "bart"]
TYPES += ["data2vec-text", "led", "longformer", "roberta"]


def token(content: str, **flags: bool) -> Json:
    return {"content": content, **flags}


def typed(content: str, **flags: bool) -> Json:
    return {"__type": "AddedToken", **token(content, **flags)}


# By name: a model type, and the files tokenizer_config, special_tokens_map and added_tokens.
VARIANTS: dict[str, tuple[str, Json, Json, Json]] = {
    "cased": ("bert", {"do_lower_case": False, "max_len": 77, "init_inputs": []}, {}, {}),
    "accents kept": ("bert", {"strip_accents": False, "tokenize_chinese_chars": False}, {}, {}),
    "accents stripped": ("mpnet", {"strip_accents": True, "do_lower_case": False}, {}, {}),
    "class over type": ("roberta", {"tokenizer_class": "BertTokenizerFast"}, {}, {}),
    "map over config": ("bert", {"cls_token": "<x>", "sep_token": "<X>"}, {"cls_token": "a"}, {}),
    "added tokens": ("bert", {}, {}, {"<X>": 901, "New": 900, "the": 3000}),
    "added special": ("bert", {"additional_special_tokens": ["<X>"]}, {}, {"<X>": 900}),
    "added in the map": ("bert", {}, {"additional_special_tokens": ["<X>", "<img>"]}, {"<X>": 900}),
    "added default": ("bert", {}, {}, {"[CLS]": 2}),
    "object in the map": ("roberta", {}, {"mask_token": token("<mask>", lstrip=True)}, {}),
    "object in the config": ("bert", {"cls_token": typed("[CLS]", normalized=True)}, {}, {}),
    "object and added": ("bert", {"mask_token": typed("<X>")}, {}, {"<X>": 900}),
    "one token twice": ("roberta", {"cls_token": typed("<s>", lstrip=True)}, {}, {}),
    "token table": (
        "bert",
        {"added_tokens_decoder": {"1000": token("<x>", single_word=True), "999": token("NEW")}},
        {"cls_token": "ignored"},
        {"<img>": 900},
    ),
    "named in the table": ("bert", {"added_tokens_decoder": {"2": token("[CLS]")}}, {}, {}),
    "an equal token again": (
        "mpnet",
        {"a_token": typed("<mask>", lstrip=True, normalized=True)},
        {},
        {},
    ),
    "own roles": (
        "gpt2",
        {"z_token": "<x>", "y_token": typed("<X>"), "extra_special_tokens": {"i_token": "<img>"}},
        {},
        {},
    ),
    "prefix space": ("gpt2", {"add_prefix_space": True, "pad_token": "<pad>"}, {}, {}),
    "first token": ("opt", {"add_bos_token": True, "bos_token": "</s>"}, {}, {}),
    "both ends": ("gpt2", {"add_bos_token": True, "add_eos_token": True}, {}, {}),
    "no first token": ("gpt2", {"add_bos_token": True, "bos_token": None}, {}, {}),
    "prefix space trimmed": ("roberta", {"add_prefix_space": True}, {}, {}),
    "offsets untrimmed": ("bart", {"trim_offsets": False, "model_max_length": 99}, {}, {}),
}


def write_vocabularies() -> None:
    def model_of(name: str) -> Any:
        return json.loads((DATA / "tokenizers" / name / "tokenizer.json").read_bytes())["model"]

    pieces, pairs = model_of("wordpiece")["vocab"], model_of("byte_bpe")
    # As in real files: a repeat, a blank line, and white space at the end of a line.
    lines = [*sorted(pieces, key=pieces.get), "the", "\u2028", "new\u00a0"]
    merges = ["#version: 0.2", *map(" ".join, pairs["merges"])]
    for name, text in [
        ("vocab.txt", "\n".join(lines)),
        ("vocab.json", json.dumps(pairs["vocab"], ensure_ascii=False, separators=(",", ":"))),
        ("merges.txt", "\n".join(merges)),
    ]:
        (OUT / name).write_text(text + "\n", encoding="utf-8")


def cases() -> Iterator[tuple[str, Json]]:
    for name in CLASSES:
        yield name, {"tokenizer_config.json": {"tokenizer_class": name + "Tokenizer"}}
    for name in TYPES:
        yield name, {"config.json": {"model_type": name}}
    in_model_config = {"model_type": "gpt2", "tokenizer_class": "BertTokenizer"}
    yield "class in config.json", {"config.json": in_model_config}
    for name, (model_type, *contents) in VARIANTS.items():
        names = ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
        files = {file: content for file, content in zip(names, contents, strict=True) if content}
        yield name, {"config.json": {"model_type": model_type}, **files}


def answers(folder: Path) -> Json:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoded = dict(tokenizer(**REQUEST))
    decode = tokenizer.backend_tokenizer.decode
    return {
        "encoded": encoded,
        "decoded": decode(encoded["input_ids"], skip_special_tokens=True),
        "vocabulary_size": len(tokenizer),
        "model_max_length": length if (length := tokenizer.model_max_length) < 1e20 else None,
        "pad_token": tokenizer.pad_token,
    }


def main() -> None:
    OUT.mkdir(exist_ok=True)
    write_vocabularies()
    lines: list[Json] = [{"request": REQUEST}]
    for name, files in cases():
        texts = {file: json.dumps(content) for file, content in files.items()}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(OUT, Path(scratch) / "model"))
            for file, text in texts.items():
                (folder / file).write_text(text, encoding="utf-8")
            lines.append({"name": name, "files": texts, **answers(folder)})
    text = "".join(json.dumps(x, ensure_ascii=False, separators=(",", ":")) + "\n" for x in lines)
    (OUT / "cases.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
