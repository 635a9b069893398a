"""What the splitters for LangChain and LlamaIndex share."""

from __future__ import annotations

from collections.abc import Sequence

from tokserve._base import BaseTokenizer, Chunk

HEADING_PATH = "heading_path"  # The key in a chunk's metadata.
COUNTED_AT_ONCE = 128  # A server limits its batches, and a book has thousands of chunks.


def check_tokenizer(tokenizer: object) -> BaseTokenizer:
    if not isinstance(tokenizer, BaseTokenizer):
        raise TypeError(
            "tokenizer must be a tokserve.Tokenizer or a tokserve.RemoteTokenizer, not "
            + type(tokenizer).__name__
        )
    return tokenizer


def without_blanks(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Whitespace alone is of no use to retrieval, and some embedding services refuse it."""
    return [chunk for chunk in chunks if not chunk.text.isspace() and chunk.text]


def count_each(
    tokenizer: BaseTokenizer, texts: Sequence[str], prefix: str, add_special_tokens: bool
) -> list[int]:
    """What each text counts as a chunk."""
    counts: list[int] = []
    for start in range(0, len(texts), COUNTED_AT_ONCE):
        batch = [prefix + text for text in texts[start : start + COUNTED_AT_ONCE]]
        counts += tokenizer.count(batch, add_special_tokens=add_special_tokens)
    return counts


def heading_metadata(chunk: Chunk) -> dict[str, str]:
    """The path is one string, since many vector stores take no list."""
    return {} if chunk.headings is None else {HEADING_PATH: " > ".join(chunk.headings)}
