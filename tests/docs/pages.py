"""The pages of the manual, and the fenced blocks on them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    file_name: str  # The word after the language, which a rendered page does not show.
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks_of(page):
    blocks = []
    for token in MarkdownIt("commonmark").parse(PAGES[page].read_text(encoding="utf-8")):
        if token.type in ("fence", "code_block"):
            language, _, file_name = token.info.partition(" ")
            blocks.append(Block(page, token.map[0] + 1, language, file_name, token.content))
    return blocks


def exchanges_in(transcript):
    """Each command of a console block, with its output. An open quote continues a command."""
    before, *parts = re.split(r"^\$ ", transcript, flags=re.MULTILINE)
    assert parts and not before, "a console block starts with a command"
    for part in parts:
        command = re.match(r"(?:'[^']*'|\\\n|[^'\n])*\n", part).group()
        yield command, part.removeprefix(command)


def matches(shown, printed):
    """Whether a page shows what was printed. `…` stands for a number or an id that varies."""
    pattern = r"[\w.,]+".join(map(re.escape, shown.rstrip("\n").split("…")))
    return re.fullmatch(pattern, printed.rstrip("\n")) is not None
