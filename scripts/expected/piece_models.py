"""Small SentencePiece models, trained in many settings and then, for some, edited by hand."""

import io
import os
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

LINES = (Path(__file__).parents[1] / "training_text.txt").read_text(encoding="utf-8").splitlines()
LINES += ["------- ........ 0000000 eeeee", "if x:        return    y"] * 3
NORMAL, CONTROL, UNUSED = 1, 3, 5

# NFKC takes 240 kB. These few rules have each kind of its keys and replacements.
RULES = {"\t": " ", "\n": " ", "\r": " ", "\xa0": " ", "\u3000": " ", "▁": " ", "\x02": ""}
RULES |= {"e\u0301": "é", "ｶ": "カ", "ｶﾞ": "ガ", "ﬁ": "fi", "…": "...", "º": " o", "½": "1 2 "}
RULES |= {"\u1112\u1161": "하", "\u1112\u1161\u11ab": "한", "T": "t", "𝐀": "A", "\u200d": ""}
ODD_RULES = {"\n": "  ", "--": "a  b", "''": "", "do": "▁", "dog": " ", "x": "x ", "\x02": ""}
SYMBOLS = ["<mask>", "THE", "ﬁn", "''", "'", "do", "\n\n"]
BLANK_SYMBOLS = ["▁▁", "▁▁▁▁", "a▁b", "a  b", "\n", "<mask>"]

RAW = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
LIKE_LLAMA = RAW | {"byte_fallback": True, "allow_whitespace_only_pieces": True}
SETTINGS: dict[str, dict[str, Any]] = {
    "mapped": {
        "rules": RULES,
        "user_defined_symbols": ["<x>"],
        "control_symbols": ["<c>", "[CLS]", "[SEP]"],
    },
    "bytes": LIKE_LLAMA | {"split_digits": True},
    "symbols": {"rules": RULES, "user_defined_symbols": SYMBOLS, "byte_fallback": True},
    "blank_symbols": RAW | {"user_defined_symbols": BLANK_SYMBOLS, "add_dummy_prefix": False},
    "odd_rules": {"rules": ODD_RULES, "user_defined_symbols": ["a  b"], "unk_surface": "?"},
    "suffix": {"rules": RULES, "treat_whitespace_as_suffix": True, "pad_id": 3},
    "phrases": {"normalization_rule_name": "identity", "split_by_whitespace": False},
    "denormalized": RAW | {"denormalization": {"the": "THE", "é": ""}, "bos_id": -1},
}


def write_rules(name: str, rules: dict[str, str]) -> str:
    def codes(text: str) -> str:
        return " ".join(f"{ord(character):X}" for character in text)

    Path(name).write_text("".join(f"{codes(k)}\t{codes(v)}\n" for k, v in rules.items()))
    return name


def train(model_type: str, **settings: Any) -> bytes:
    model = io.BytesIO()
    # The model records the paths of its rules.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), open(os.devnull, "w") as log:
        if rules := settings.pop("rules", None):
            settings["normalization_rule_tsv"] = write_rules("rules.tsv", rules)
        if rules := settings.pop("denormalization", None):
            settings["denormalization_rule_tsv"] = write_rules("back.tsv", rules)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(LINES),
            model_writer=model,
            model_type=model_type,
            vocab_size=660 if settings.get("byte_fallback") else 400,
            hard_vocab_limit=False,
            num_threads=1,
            logstream=log,
            **settings,
        )
    return model.getvalue()


def tie_scores(model: Any) -> None:
    """Many pieces share a score, so that their order or the rounding of sums decides."""
    chance = random.Random(1)
    is_bpe = model.trainer_spec.model_type == 2
    scores = [-3.3, -6.6, -6.601, -9.9, -9.903] + ([0.0, -0.0] if is_bpe else [])
    for piece in model.pieces:
        if piece.type == NORMAL:
            piece.score = chance.choice(scores)


def tie_spaces(model: Any) -> None:
    """As in Llama's and Mistral's models, the runs of spaces merge last, and in no order."""
    for piece in model.pieces:
        if piece.piece.startswith("▁▁"):
            piece.piece = "☃" + piece.piece
    for size in (2, 4, 8, 3, 5, 6):
        model.pieces.add(piece="▁" * size, score=-1e9)


def leave_gaps(model: Any) -> None:
    """Some pieces become unused or control pieces, characters among them."""
    for n, piece in enumerate(model.pieces):
        if piece.type == NORMAL and piece.piece != "▁" and n % 4 == 0:
            piece.type = UNUSED if n % 12 else CONTROL
        if piece.piece in ("h", "o"):
            piece.type = CONTROL if piece.piece == "h" else UNUSED


def keep_spaces(model: Any) -> None:
    model.normalizer_spec.escape_whitespaces = False
    for piece in model.pieces:
        piece.piece = piece.piece.replace("▁", " ")


def lose_marker(model: Any) -> None:
    next(piece for piece in model.pieces if piece.piece == "▁").type = UNUSED


EDITS: dict[str, tuple[str, Callable[[Any], None]]] = {
    "ties": ("mapped", tie_scores),
    "bytes_ties": ("bytes", tie_scores),
    "runs": ("bytes", tie_spaces),
    "gaps": ("mapped", leave_gaps),
    "spaces": ("mapped", keep_spaces),
    "no_marker": ("bytes", lose_marker),
}


def models() -> Iterator[tuple[str, bytes]]:
    for model_type in ("unigram", "bpe"):
        trained = {name: train(model_type, **settings) for name, settings in SETTINGS.items()}
        for name, (base, edit) in EDITS.items():
            model = sentencepiece_model_pb2.ModelProto.FromString(trained[base])
            edit(model)
            trained[name] = model.SerializeToString()
        yield from ((f"{model_type}_{name}", content) for name, content in trained.items())
    yield "unigram_nfkc", train("unigram")
