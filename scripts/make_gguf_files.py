"""Writes tests/data/gguf/: small GGUF files, and what llama.cpp makes of texts with them.

    make_gguf_files.py LIBLLAMA

Run it with the packages of requirements-gguf.txt. LIBLLAMA is the libllama.so of build 9222.
"""

import json
import sys
import tempfile
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

from expected import DATA, Json
from expected.texts import MIXED
from gguf_files.llama_cpp import Vocabulary, open_library
from gguf_files.vocabularies import EXTRA, vocabularies, write_gguf

TARGET = DATA / "gguf"
PARTS = [
    *" " * 6,
    *"\n\r\t\x0b\x00\x02\x85\xa0\u2003\u3000\u200b\ufffd",
    *"aZé\u0301Яǅʰ中あ、。，…가ㄅก😀▁Ġ\U00020000",
    *"'\"!?.,~`^$/(|_-+",
    *"17٣½",
    *"\u1c89\U00010d40\u0897\u2427\u1b4e",  # A character of each kind that is new in Unicode 16.
    *["  ", "\n\n", "\r\n", " \n", "the", " dog", "HTTPServer", "привЕт", " unmerged", "12345"],
    *["'s", "'LL", "'Re", "'ſ", " ' ", " 've", " 't", "!\x07!", "IMGIMGABZ", "<sentinel:7>"],
]
TOKENS = [*EXTRA, "<s>", "</s>", "<unk>", "<mask>", "[MASK]", "@@q@@@z", "@", "q", *" \t\n\xa0a"]
# The names that this build knows, but for pixtral and glm4, which were changed later.
PRE_TOKENIZERS = """
    default falcon gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum
    modern-bert mpt olmo jais jina-v1-en jina-v2-code roberta-bpe trillion granite-docling starcoder
    refact codeshell exaone minerva-7b command-r smollm chameleon llama3 llama-v3 falcon3 falcon-h1
    midm-2.0 jina-v5-nano smaug-bpe jais-2 qwen2 deepseek-r1-qwen kormo f2llmv2 hunyuan solar-open
    grok-2 bailingmoe bailingmoe2 llada-moe stablelm2 megrez qwen35 seed-coder exaone-moe gpt-4o
    llama4 kanana2 minimax-m2 tekken tiny_aya youtu kimi-k2 deepseek-llm deepseek-coder deepseek-v3
    hunyuan-dense joyai-llm afmoe bloom gpt3-finnish poro-chat viking superbpe
"""
# Later builds changed what these do with combining marks, so their texts have none.
MARKS_CHANGED = {"gpt-4o", "llama4", "kanana2", "minimax-m2", "tekken", "wpm"}
# Later builds no longer clean spaces for these.
CLEANING_CHANGED = {"lfm2", "dbrx", "exaone4", "chatglm-bpe", "spaced_bpe"}


def variants() -> Iterator[tuple[str, Json]]:
    """A file, and the keys that are set in it."""

    def ggml(**keys: object) -> Json:
        return {f"tokenizer.ggml.{key}": value for key, value in keys.items()}

    for base in ("bpe", "bpe_lacking_bytes", "spaced_bpe", "spm", "wpm", "ugm"):
        yield base, {}
    for name in [*PRE_TOKENIZERS.split(), "lfm2", "dbrx", "exaone4", "chatglm-bpe"]:
        yield "bpe", ggml(pre=name)
    yield "bpe", ggml(add_bos_token=False, add_eos_token=True, fim_pre_token_id=1)
    yield "bpe", ggml(add_space_prefix=True, bos_token_id=100_000)
    yield "spaced_bpe", ggml(model="gpt2", pre="sarvam-moe")
    yield "spm", ggml(add_space_prefix=False, add_eos_token=True)
    yield "spm", {"general.name": "Phi-3 Mini"}
    yield "wpm", {"general.name": "modern-bert"} | ggml(add_bos_token=False)
    yield "ugm", ggml(add_space_prefix=False, add_bos_token=True, bos_token_id=0)
    yield "ugm", ggml(remove_extra_whitespaces=False)
    yield "ugm", ggml(remove_extra_whitespaces=False, add_space_prefix=False)


def make_texts() -> list[str]:
    random = Random(1)
    mixed = [text for text in MIXED if isinstance(text, str)]
    drawn = ["".join(random.choices(parts, k=2500)) for parts in (PARTS, TOKENS)]
    return ["", "  ", " the dog \u0292 ▁", "<s> a" + " " * 70 + "1234567890", *mixed, *drawn]


def without_marks(text: str) -> str:
    return "".join(c for c in text if not unicodedata.category(c).startswith("M"))


def checksum(answer: str) -> int:
    return zlib.crc32(answer.encode())


def answers(vocabulary: Vocabulary, text: str) -> list[int]:
    """The ids with special tokens and without, and the former decoded both ways."""
    rows = [vocabulary.encode(text, special, special) for special in (True, False)]
    texts = [vocabulary.decode(rows[0], skip) for skip in (False, True)]
    return [checksum(answer) for answer in [*(" ".join(map(str, row)) for row in rows), *texts]]


def main() -> None:
    library = open_library(Path(sys.argv[1]))
    marked = make_texts()
    texts = {"with marks": marked, "without marks": [without_marks(text) for text in marked]}
    files = vocabularies(marked)
    TARGET.mkdir(exist_ok=True)
    for name, metadata in files.items():
        write_gguf(TARGET / f"{name}.gguf", metadata)
    lines = [texts]
    with tempfile.TemporaryDirectory() as folder:
        for base, keys in variants():
            write_gguf(path := Path(folder, "variant.gguf"), files[base] | keys)
            vocabulary = Vocabulary(library, path)
            name = keys.get("tokenizer.ggml.pre", base)
            kind = "without marks" if name in MARKS_CHANGED else "with marks"
            count = len(files[base]["tokenizer.ggml.tokens"])
            line: Json = {
                "file": base,
                "keys": keys
                | ({"tokenizer.ggml.clean_spaces": True} if name in CLEANING_CHANGED else {}),
                "texts": kind,
                "answers": [answers(vocabulary, text) for text in texts[kind]],
                "all_decoded": checksum(vocabulary.decode(list(range(count)), False)),
            }
            lines.append(line)
    with (TARGET / "expected.jsonl").open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


if __name__ == "__main__":
    main()
