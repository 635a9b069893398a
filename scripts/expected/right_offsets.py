"""A twin of a tokenizer that gives the same ids, with offsets that point at each token's text.

The reference loses count of the characters that a Precompiled normalizer deletes at the start, and
of those that BPE drops. In the twin, stages that do keep count remove them beforehand.
"""

import json
from typing import Any

from expected import Json
from tokenizers import Tokenizer, pre_tokenizers

DELETED_START = r"\A[\x01\x02\x03\x07\x7f]+"  # By the map of train_tokenizers.py.


def with_start_deleted_first(normalizer: Json | None) -> Json | None:
    if normalizer and "normalizers" in normalizer:
        steps = [with_start_deleted_first(step) for step in normalizer["normalizers"]]
        return normalizer | {"normalizers": steps}
    if normalizer and "precompiled_charsmap" in normalizer:
        delete = {"type": "Replace", "pattern": {"Regex": DELETED_START}, "content": ""}
        return {"type": "Sequence", "normalizers": [delete, normalizer]}
    return normalizer


class DropFirst:
    """A pre-tokenizer that removes the characters which BPE would drop."""

    def __init__(self, model: Json) -> None:
        self.model = model

    def is_known(self, character: str) -> bool:
        vocab = self.model["vocab"]
        in_bytes = all(f"<0x{byte:02X}>" in vocab for byte in character.encode())
        return character in vocab or (self.model["byte_fallback"] and in_bytes)

    def pre_tokenize(self, pieces: Any) -> None:
        pieces.normalize(lambda piece: piece.filter(self.is_known))


def twin_of(tokenizer: Any) -> Any:
    file = json.loads(tokenizer.to_str())
    file["normalizer"] = with_start_deleted_first(file["normalizer"])
    twin, model = Tokenizer.from_str(json.dumps(file)), file["model"]
    if model["type"] == "BPE" and model["unk_token"] is None:
        stages = [tokenizer.pre_tokenizer, pre_tokenizers.PreTokenizer.custom(DropFirst(model))]
        twin.pre_tokenizer = pre_tokenizers.Sequence(
            [stage for stage in stages if stage is not None]
        )
    return twin
