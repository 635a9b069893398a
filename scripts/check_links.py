"""Fails if a relative link, image or anchor in the project's Markdown leads nowhere.

Only files that Git tracks count, since a reader's clone has no others. Nothing is fetched.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parent.parent
MARKDOWN = MarkdownIt("commonmark").enable("table")
HTML_LINK = re.compile(r"""\b(?:href|src|srcset)=["']([^"']+)""")


@dataclass(frozen=True)
class Link:
    line: int  # Where its paragraph or row starts.
    target: str


def links_in(tokens: list[Token], line: int = 1) -> Iterator[Link]:
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        targets = [str(token.attrs[name]) for name in ("href", "src") if name in token.attrs]
        if token.type in ("html_block", "html_inline"):
            targets += HTML_LINK.findall(token.content)
        yield from (Link(line, target) for target in targets)
        yield from links_in(token.children or [], line)


def anchors_in(tokens: list[Token]) -> Iterator[str]:
    """Those that GitHub gives to the headings."""
    seen: Counter[str] = Counter()
    for opening, inline in pairwise(tokens):
        if opening.type != "heading_open":
            continue
        parts = (p.content for p in inline.children or [] if p.type in ("text", "code_inline"))
        anchor = re.sub(r"[^\w\- ]", "", "".join(parts).lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def faults(files: list[Path]) -> Iterator[str]:
    present = {path for file in files for path in (file, *file.parents)}
    pages = {
        file: MARKDOWN.parse((ROOT / file).read_text(encoding="utf-8-sig"))
        for file in files
        if file.suffix == ".md"
    }
    for page, tokens in pages.items():
        for link in links_in(tokens):
            url = urlsplit(link.target)
            if url.scheme or url.netloc:
                continue
            path = Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page
            anchor = unquote(url.fragment)
            if path not in present:
                yield f"{page}:{link.line}: {link.target}: Git tracks no such file"
            elif anchor and path in pages and anchor not in anchors_in(pages[path]):
                yield f"{page}:{link.line}: {link.target}: {path} has no such heading"


def main() -> None:
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    found = list(faults([Path(name) for name in listed.split("\0") if name]))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
