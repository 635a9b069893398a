"""Trains the small tokenizers of tests/data/tokenizers/ and demo/ on training_text.txt.

Training is not repeatable, so run make_expected.py and make_vocabulary_files.py after it.
"""

import json
import struct
from pathlib import Path
from typing import Any

from expected import DATA, ROOT, Json

from tokenizers import (
    AddedToken,
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

TEXT = (ROOT / "scripts" / "training_text.txt").read_text(encoding="utf-8")
LINES = TEXT.splitlines(keepends=True)
# A few of each kind of rule in a real map: deleting, respelling, expanding and composing.
CHARSMAP = {
    **dict.fromkeys("\x01\x02\x03\x07\x7f", ""),
    **dict.fromkeys("\t\n\r\xa0\u200b\u3000\ufeff▁", " "),
    "ﬁ": "fi",
    "…": "...",
    "½": "1⁄2",
    "Ａ": "A",
    "º": "o",
    "e\u0301": "é",
    "ｶﾞ": "ガ",
}


def compile_charsmap(rules: dict[str, str]) -> bytes:
    """A double array in which each node's children have a block of 256 units to themselves."""
    units = [0] * 256
    replacements = bytearray()

    def place(node: int, keys: dict[bytes, str]) -> None:
        block = len(units)
        units.extend([0] * 256)
        units[node] |= (node ^ block) << 10
        if b"" in keys:
            units[node] |= 1 << 8
            units[block] = 1 << 31 | len(replacements)
            replacements.extend(keys[b""].encode() + b"\0")
        for byte in sorted({key[0] for key in keys if key}):
            units[block ^ byte] = byte
            place(
                block ^ byte, {key[1:]: to for key, to in keys.items() if key[:1] == bytes([byte])}
            )

    place(0, {key.encode(): to for key, to in rules.items()})
    return struct.pack(f"<I{len(units)}I", 4 * len(units), *units) + replacements


def template(tokenizer: Any, single: str, pair: str) -> Any:
    names = {piece.split(":")[0] for piece in pair.split() if not piece.startswith("$")}
    special = [(name, tokenizer.token_to_id(name)) for name in sorted(names)]
    return processors.TemplateProcessing(single, pair, special)


def wordpiece() -> Any:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    # Each letter and digit inside a word too, so that no English word is unknown.
    inner = [f"a{character}" for character in "abcdefghijklmnopqrstuvwxyz0123456789"]
    trainer = trainers.WordPieceTrainer(vocab_size=900, special_tokens=special)
    tokenizer.train_from_iterator(LINES + inner, trainer)
    tokenizer.post_processor = template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1")
    return tokenizer


def byte_bpe() -> Any:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    special = ["<s>", "<pad>", "</s>", AddedToken("<mask>", lstrip=True, normalized=True)]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=700, special_tokens=special, initial_alphabet=alphabet)
    tokenizer.train_from_iterator(LINES, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), True, False)
    return tokenizer


def sentencepiece_bpe() -> Any:
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.decoder = decoders.Sequence(
        [
            decoders.Replace("▁", " "),
            decoders.ByteFallback(),
            decoders.Fuse(),
            decoders.Strip(" ", 1, 0),
        ]
    )
    special = ["<unk>", "<s>", AddedToken("</s>", rstrip=True, normalized=False)]
    trainer = trainers.BpeTrainer(vocab_size=600, special_tokens=special, max_token_length=8)
    tokenizer.train_from_iterator(TEXT.splitlines(), trainer)
    file = json.loads(tokenizer.to_str())
    vocabulary = file["model"]["vocab"]
    for byte in range(256):
        if byte != ord("\t"):  # Published vocabularies have such gaps.
            vocabulary[f"<0x{byte:02X}>"] = len(vocabulary)
    tokenizer = Tokenizer.from_str(json.dumps(file))
    tokenizer.post_processor = template(tokenizer, "<s> $A", "<s> $A <s>:1 $B:1")
    return tokenizer


def unigram() -> Any:
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Precompiled(compile_charsmap(CHARSMAP))
    stages = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(stages)
    tokenizer.decoder = decoders.Metaspace()
    special = ["<pad>", "</s>", "<unk>"]
    trainer = trainers.UnigramTrainer(vocab_size=500, special_tokens=special, unk_token="<unk>")
    tokenizer.train_from_iterator(LINES, trainer)
    tokenizer.post_processor = template(tokenizer, "$A </s>", "$A </s> $B </s>")
    return tokenizer


def save(tokenizer: Any, config: Json, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(tokenizer.to_str() + "\n", encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps(config) + "\n", encoding="utf-8")


def main() -> None:
    data = DATA / "tokenizers"
    save(wordpiece(), {"model_max_length": 512}, data / "wordpiece")
    save(byte_bpe(), {"model_max_length": 512}, data / "byte_bpe")
    save(sentencepiece_bpe(), {"tokenizer_class": "LlamaTokenizer"}, data / "sentencepiece_bpe")
    save(unigram(), {"model_max_length": 512}, data / "unigram")
    save(wordpiece(), {"model_max_length": 512}, ROOT / "demo")


if __name__ == "__main__":
    main()
