"""A node parser for LlamaIndex."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any

try:
    from llama_index.core.node_parser import MetadataAwareTextSplitter
    from llama_index.core.node_parser.loading import all_node_parsers
    from llama_index.core.node_parser.node_utils import build_nodes_from_splits, default_id_func
    from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
    from llama_index.core.utils import get_tqdm_iterable
    from pydantic import Field, field_serializer, field_validator
except ModuleNotFoundError as error:
    raise ImportError(
        "tokserve.llama_index needs LlamaIndex; run `pip install llama-index-core`"
    ) from error

from tokserve._base import BaseTokenizer, Chunk
from tokserve._description import describe, restore
from tokserve._errors import RequestError
from tokserve._splitting import (
    HEADING_PATH,
    check_tokenizer,
    count_each,
    heading_metadata,
    without_blanks,
)

__all__ = ["TokserveNodeParser"]

# How a model is shown a node: its text, and the metadata that is not hidden from that model.
SHOWN_MODES = (MetadataMode.EMBED, MetadataMode.LLM)


class TokserveNodeParser(MetadataAwareTextSplitter):  # type: ignore[misc]
    """Cuts documents into nodes of at most `chunk_size` tokens, as `Tokenizer.chunk` does.

        parser = TokserveNodeParser(tokenizer, chunk_size=256, format="markdown")
        nodes = IngestionPipeline(transformations=[parser]).run(documents=documents)

    `tokenizer` is a `Tokenizer` or a `RemoteTokenizer`. The size includes the metadata that a model
    is shown with the text, the special tokens, and the `prefix` of an embedding model.
    """

    tokenizer: Any = Field(description="The tokenizer of the embedding model.")
    chunk_size: int = Field(gt=0, description="The most tokens of a node.")
    chunk_overlap: int = Field(default=0, ge=0, description="The most that neighbours share.")
    format: str = Field(default="text", description="text, markdown or code.")
    prefix: str = Field(default="", description="What the embedding model puts before a text.")
    add_special_tokens: bool = Field(default=True, description="Whether they count.")
    show_heading_path: bool = Field(default=False, description="Whether models are shown it.")

    def __init__(
        self, tokenizer: BaseTokenizer, chunk_size: int, chunk_overlap: int = 0, **fields: Any
    ) -> None:
        if unknown := fields.keys() - type(self).model_fields.keys():  # pydantic would drop them.
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        super().__init__(
            tokenizer=tokenizer, chunk_size=chunk_size, chunk_overlap=chunk_overlap, **fields
        )
        self.split_text("")  # So that a wrong option fails here, and not amid a pipeline.

    @classmethod
    def class_name(cls) -> str:
        return "TokserveNodeParser"

    @field_validator("tokenizer", mode="before")  # type: ignore[untyped-decorator]
    @classmethod
    def _read_tokenizer(cls, given: Any) -> BaseTokenizer:
        return restore(given) if isinstance(given, dict) else check_tokenizer(given)

    @field_serializer("tokenizer")  # type: ignore[untyped-decorator]
    def _write_tokenizer(self, tokenizer: BaseTokenizer) -> dict[str, Any]:
        return describe(tokenizer)

    @field_validator("id_func", mode="before")  # type: ignore[untyped-decorator]
    @classmethod
    def _read_id_func(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if given["id_func_name"] != default_id_func.__name__:
            raise ValueError("only the name of an id_func is stored; pass it to from_dict again")
        return default_id_func

    def split_text(self, text: str) -> list[str]:
        return [chunk.text for chunk in self._chunks(text, self.chunk_size)]

    def split_text_metadata_aware(self, text: str, metadata_str: str) -> list[str]:
        before = f"{metadata_str}\n\n" if metadata_str else ""
        return [chunk.text for chunk in self._chunks(text, self.chunk_size, before)]

    def _chunks(self, text: str, max_tokens: int, metadata: str = "") -> list[Chunk]:
        chunks = self.tokenizer.chunk(
            text,
            max_tokens,
            overlap_tokens=self.chunk_overlap,
            format=self.format,
            prefix=self.prefix + metadata,
            add_special_tokens=self.add_special_tokens,
        )
        return without_blanks(chunks)

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        parents = get_tqdm_iterable(nodes, show_progress, "Parsing nodes")
        return [node for parent in parents for node in self._fitting_nodes(parent)]

    async def _aparse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        return await asyncio.to_thread(self._parse_nodes, nodes, show_progress)

    def _fitting_nodes(self, parent: BaseNode) -> list[TextNode]:
        """Headings, and a template's text after the content, are known only once it is cut."""
        text = parent.get_content(metadata_mode=MetadataMode.NONE)
        metadata, max_tokens = self._shown_before_text(parent), self.chunk_size
        while True:
            try:
                chunks = self._chunks(text, max(max_tokens, 1), metadata)
            except RequestError as error:
                is_narrowed = metadata or max_tokens < self.chunk_size
                if not is_narrowed or error.param not in ("max_tokens", "overlap_tokens"):
                    raise
                raise ValueError(
                    f"chunk_size ({self.chunk_size}) leaves too little room for the text of "
                    f"{parent.node_id} beside its metadata; raise it, or exclude some metadata"
                ) from error
            nodes = self._nodes_of(chunks, parent)
            excess = self._most_tokens(nodes) - self.chunk_size
            if excess <= 0:
                return nodes
            if max_tokens <= 1:
                raise ValueError(f"the metadata of {parent.node_id} alone passes chunk_size")
            max_tokens -= excess

    def _shown_before_text(self, parent: BaseNode) -> str:
        if not self.include_metadata:
            return ""
        shown = [parent.get_metadata_str(mode=mode).strip() for mode in SHOWN_MODES]
        if not any(shown):
            return ""
        before = parent.text_template.partition("{content}")[0]
        return str(before.format(metadata_str=max(shown, key=len)))

    def _nodes_of(self, chunks: list[Chunk], parent: BaseNode) -> list[TextNode]:
        texts = [chunk.text for chunk in chunks]
        nodes: list[TextNode] = build_nodes_from_splits(texts, parent, id_func=self.id_func)
        # The node of an earlier parser hands its source on, and that is where indexes count.
        base = (parent.source_node and getattr(parent, "start_char_idx", None)) or 0
        for index, node in enumerate(nodes):
            chunk = chunks[index]
            node.start_char_idx, node.end_char_idx = base + chunk.start, base + chunk.end
            if not self.include_metadata:
                continue
            node.metadata = {**parent.metadata, **heading_metadata(chunk)}
            if heading_metadata(chunk) and not self.show_heading_path:
                node.excluded_embed_metadata_keys.append(HEADING_PATH)
                node.excluded_llm_metadata_keys.append(HEADING_PATH)
        return nodes

    def _most_tokens(self, nodes: list[TextNode]) -> int:
        shown = {node.get_content(mode) for node in nodes for mode in SHOWN_MODES}
        texts = list(shown - {node.text for node in nodes})  # A bare text has been counted.
        counts = count_each(self.tokenizer, texts, self.prefix, self.add_special_tokens)
        return max(counts, default=0)

    def _postprocess_parsed_nodes(
        self, nodes: list[TextNode], parent_doc_map: dict[str, Document]
    ) -> list[TextNode]:
        # The base class searches for each node, and so misplaces a text that is repeated.
        places = [(node.start_char_idx, node.end_char_idx) for node in nodes]
        super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for index, node in enumerate(nodes):
            node.start_char_idx, node.end_char_idx = places[index]
        return nodes


all_node_parsers[TokserveNodeParser.class_name()] = TokserveNodeParser  # For load_parser().
