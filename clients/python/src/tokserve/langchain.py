"""A text splitter for LangChain."""

from __future__ import annotations

import copy
from typing import Any, Literal

try:
    from langchain_core.documents import Document
    from langchain_text_splitters import TextSplitter
except ModuleNotFoundError as error:
    raise ImportError(
        "tokserve.langchain needs LangChain; run `pip install langchain-text-splitters`"
    ) from error

from tokserve._base import BaseTokenizer, Chunk
from tokserve._splitting import check_tokenizer, count_each, heading_metadata, without_blanks

__all__ = ["TokserveTextSplitter"]


class TokserveTextSplitter(TextSplitter):  # type: ignore[misc]
    """Cuts texts into chunks of at most `chunk_size` tokens, as `Tokenizer.chunk` does.

        splitter = TokserveTextSplitter(tokenizer, chunk_size=256, format="markdown")
        chunks = splitter.split_documents(documents)

    `tokenizer` is a `Tokenizer` or a `RemoteTokenizer`. The size includes the special tokens, and
    the `prefix` that an embedding model puts before each text.
    """

    def __init__(
        self,
        tokenizer: BaseTokenizer,
        chunk_size: int,
        chunk_overlap: int = 0,
        *,
        format: Literal["text", "markdown", "code"] = "text",
        prefix: str = "",
        add_special_tokens: bool = True,
        add_start_index: bool = True,
        strip_whitespace: bool = False,
    ) -> None:
        self._tokenizer = check_tokenizer(tokenizer)
        self._format = format
        self._prefix = prefix
        self._add_special_tokens = add_special_tokens
        super().__init__(
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            length_function=self.count_tokens,
            add_start_index=add_start_index,
            strip_whitespace=strip_whitespace,
        )
        self._chunks("")  # So that a wrong option fails here, and not amid a pipeline.

    def count_tokens(self, text: str) -> int:
        """What the text counts as a chunk."""
        return self._counts([text])[0]

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in self._chunks(text)]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        # The base class searches for each chunk, and so misplaces a text that is repeated.
        documents = []
        for index, text in enumerate(texts):
            for chunk in self._chunks(text):
                metadata = copy.deepcopy(metadatas[index]) if metadatas else {}
                metadata.update(heading_metadata(chunk))
                if self._add_start_index:
                    metadata["start_index"] = chunk.start
                documents.append(Document(page_content=chunk.text, metadata=metadata))
        return documents

    def _chunks(self, text: str) -> list[Chunk]:
        chunks = without_blanks(
            self._tokenizer.chunk(
                text,
                self._chunk_size,
                overlap_tokens=self._chunk_overlap,
                format=self._format,
                prefix=self._prefix,
                add_special_tokens=self._add_special_tokens,
            )
        )
        return self._stripped(chunks) if self._strip_whitespace else chunks

    def _stripped(self, chunks: list[Chunk]) -> list[Chunk]:
        """A word may take more tokens without its space, and then a full chunk keeps it."""
        counts = self._counts([chunk.text.strip() for chunk in chunks])
        return [
            chunk._replace(text=chunk.text.strip(), start=chunk.end - len(chunk.text.lstrip()))
            if counts[index] <= self._chunk_size
            else chunk
            for index, chunk in enumerate(chunks)
        ]

    def _counts(self, texts: list[str]) -> list[int]:
        return count_each(self._tokenizer, texts, self._prefix, self._add_special_tokens)
