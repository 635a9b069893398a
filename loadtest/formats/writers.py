"""Writes a vocabulary as a tokenizer.json, a rank file or a GGUF."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

Ranks = dict[bytes, int]
Vocabulary = dict[str, int]

UNPRINTABLE = [byte for byte in range(256) if byte <= 0x20 or 0x7F <= byte <= 0xA0 or byte == 0xAD]
BYTE_LEVEL = {byte: 0x100 + index for index, byte in enumerate(UNPRINTABLE)}
GGUF_TYPES = {int: (5, "<i"), float: (6, "<f")}
GGUF_STRING, GGUF_ARRAY = 8, 9


def ranks_of_byte_level(vocabulary: Vocabulary) -> Ranks:
    to_latin1 = {letter: byte for byte, letter in BYTE_LEVEL.items()}
    return {token.translate(to_latin1).encode("latin-1"): id for token, id in vocabulary.items()}


def merges_of(vocabulary: Vocabulary, in_order: list[str]) -> list[tuple[str, str]]:
    """Every way to join two tokens to one of those in order, as transformers converts."""
    merges = []
    for token in in_order:
        cuts = [(token[:cut], token[cut:]) for cut in range(1, len(token))]
        pairs = [pair for pair in cuts if pair[0] in vocabulary and pair[1] in vocabulary]
        merges += sorted(pairs, key=lambda pair: (vocabulary[pair[0]], vocabulary[pair[1]]))
    return merges


def write_json(path: Path, model: dict[str, Any], **stages: Any) -> Path:
    path.write_text(json.dumps({"version": "1.0", "model": {"type": "BPE"} | model} | stages))
    return path


def write_ranks_as_json(path: Path, ranks: Ranks, pattern: str, first_id: int = 0) -> Path:
    vocabulary = {
        token.decode("latin-1").translate(BYTE_LEVEL): first_id + rank
        for token, rank in sorted(ranks.items(), key=lambda item: item[1])
    }
    merges = merges_of(vocabulary, list(vocabulary))
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
    return write_json(
        path,
        {"vocab": vocabulary, "merges": merges, "ignore_merges": True},
        pre_tokenizer={"type": "Sequence", "pretokenizers": [split, byte_level]},
    )


def write_pieces_as_json(path: Path, pieces: list[str], scores: list[float]) -> Path:
    """A SentencePiece BPE that falls back to bytes, spelled as Llama 2's tokenizer.json is."""
    vocabulary = {piece: id for id, piece in enumerate(pieces)}
    merges = merges_of(vocabulary, sorted(pieces, key=lambda piece: -scores[vocabulary[piece]]))
    normalizers = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    return write_json(
        path,
        {"vocab": vocabulary, "merges": merges, "unk_token": pieces[0], "byte_fallback": True},
        normalizer={"type": "Sequence", "normalizers": normalizers},
    )


def write_rank_file(path: Path, ranks: Ranks) -> Path:
    ordered = sorted(ranks, key=ranks.__getitem__)
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(t), ranks[t]) for t in ordered))
    return path


def gguf_value(value: Any) -> tuple[int, bytes]:
    if isinstance(value, str):
        return GGUF_STRING, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        items = [gguf_value(item) for item in value]
        head = struct.pack("<IQ", items[0][0], len(items))
        return GGUF_ARRAY, head + b"".join(content for _, content in items)
    kind, layout = GGUF_TYPES[type(value)]
    return kind, struct.pack(layout, value)


def write_gguf(path: Path, architecture: str, **tokenizer: Any) -> Path:
    entries = {f"tokenizer.ggml.{key}": value for key, value in tokenizer.items()}
    entries["general.architecture"] = architecture
    parts = [b"GGUF", struct.pack("<IQQ", 3, 0, len(entries))]
    for key, value in entries.items():
        kind, content = gguf_value(value)
        parts += [gguf_value(key)[1], struct.pack("<I", kind), content]
    path.write_bytes(b"".join(parts))
    return path
