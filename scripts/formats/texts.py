"""The texts of a comparison. `scale` is the share of each kind that is taken."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import TypeVar

from expected.texts import AWKWARD

T = TypeVar("T")

# The short awkward texts, taken apart so that their pieces meet in new ways.
PIECES = sorted(
    {
        piece
        for text in AWKWARD.values()
        if isinstance(text, str) and len(text) < 60
        for piece in re.findall(r"'?[A-Za-z]+|[0-9]+|.", text, re.DOTALL)
    }
)
COMMON_PIECES = [" ", " ", "  ", "\n", "\r\n", "\t", "/", "."]


def sample(items: Sequence[T], random: Random, scale: float) -> list[T]:
    """A list of up to 100 is taken whole."""
    return random.sample(items, min(len(items), max(100, round(len(items) * scale))))


def of_file(path: Path, random: Random, scale: float) -> list[str]:
    """A line has its "text" at the top or in a "request". It may be {"repeat": [text, times]}."""
    texts = []
    for line in sample(path.read_bytes().splitlines(), random, scale):
        record = json.loads(line)
        text = record.get("request", record)["text"]
        if isinstance(text, dict):
            text = text["repeat"][0] * text["repeat"][1]
        texts += [text] if isinstance(text, str) else [t for t in text if isinstance(t, str)]
    return texts


def awkward(special_tokens: Sequence[str], random: Random, scale: float) -> list[str]:
    groups = [PIECES] * 10 + [COMMON_PIECES] * 5 + [special_tokens[:12] or PIECES]
    return [
        "".join(random.choice(random.choice(groups)) for _ in range(random.randint(0, most)))
        for most in random.choices([4, 12, 80], k=max(200, round(20_000 * scale)))
    ]


def code_points(random: Random, scale: float) -> list[str]:
    """Every code point of the planes that are in use, beside each class of character."""
    points = [*range(0xD800), *range(0xE000, 0x33500), *range(0xE0000, 0xE0200), 0x10FFFF]
    blocks = [points[at : at + 128] for at in range(0, len(points), 128)]
    return [
        "".join(f"a{c}A{c}1 {c}.{c}\u0323 '{c}\n" for c in map(chr, block))
        for block in sample(blocks, random, scale)
    ]


def very_long(random: Random) -> list[str]:
    """Past the sizes at which Meta's and Qwen's code cuts a text."""
    lines = ["".join(random.choices(PIECES + COMMON_PIECES * 9, k=30)) for _ in range(50)]
    run = "".join(random.choices(["the", "é", "e\u0301", "世界", "12", "!"], k=70_000))
    return ["".join(random.choices(lines, k=9_000)), f"a {run}\n" + " \x1c\t" * 9_000 + "b"]
