import asyncio
import pickle

import pytest
from conftest import API_KEY
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser.loading import load_parser
from llama_index.core.schema import Document, MetadataMode
from tokserve import ModelChangedError, Tokenizer
from tokserve.llama_index import TokserveNodeParser


def ingest(*parsers, documents, **options):
    return IngestionPipeline(transformations=list(parsers)).run(documents=documents, **options)


def places(nodes):
    return [(node.start_char_idx, node.end_char_idx) for node in nodes]


def test_indexes_are_right_where_the_text_repeats(tokenizer, repeated):
    document = Document(text=repeated)
    nodes = ingest(TokserveNodeParser(tokenizer, 60, 25), documents=[document])
    chunks = tokenizer.chunk(repeated, 60, overlap_tokens=25)
    assert places(nodes) == [(chunk.start, chunk.end) for chunk in chunks]
    assert [node.text for node in nodes] == [chunk.text for chunk in chunks]
    assert {node.ref_doc_id for node in nodes} == {document.id_}
    assert nodes[1].prev_node.node_id == nodes[0].node_id


def test_after_another_parser_indexes_count_in_the_document(tokenizer, manual):
    document = Document(text=manual)
    parsers = TokserveNodeParser(tokenizer, 150), TokserveNodeParser(tokenizer, 40)
    nodes = ingest(*parsers, documents=[document])
    assert {node.ref_doc_id for node in nodes} == {document.id_}
    assert [start for start, _ in places(nodes)] == [0] + [end for _, end in places(nodes)[:-1]]
    assert [manual[start:end] for start, end in places(nodes)] == [node.text for node in nodes]


@pytest.mark.parametrize("template", ["{metadata_str}\n\n{content}", "{content}\n({metadata_str})"])
@pytest.mark.parametrize("shows_path", [False, True])
def test_what_a_model_is_shown_fits(tokenizer, manual, template, shows_path):
    document = Document(
        text=manual * 15,
        metadata={"title": "A {manual}", "hidden": "x" * 999},
        excluded_embed_metadata_keys=["hidden"],
        excluded_llm_metadata_keys=["hidden"],
        text_template=template,
    )
    parser = TokserveNodeParser(
        tokenizer, 90, format="markdown", prefix="passage: ", show_heading_path=shows_path
    )
    nodes = ingest(parser, documents=[document])
    shown = [node.get_content(MetadataMode.EMBED) for node in nodes]
    assert 70 < max(tokenizer.count("passage: " + text) for text in set(shown)) <= 90
    assert all("A {manual}" in text for text in shown)
    assert ("heading_path: Index" in shown[-1]) == shows_path
    assert nodes[-1].metadata == {**document.metadata, "heading_path": "Index"}
    assert document.excluded_embed_metadata_keys == ["hidden"]


def test_metadata_that_leaves_no_room_is_named(tokenizer):
    document = Document(id_="report", text="Some text.", metadata={"title": "long " * 99})
    with pytest.raises(ValueError, match="report beside its metadata"):
        ingest(TokserveNodeParser(tokenizer, 50), documents=[document])
    [node] = ingest(TokserveNodeParser(tokenizer, 50, include_metadata=False), documents=[document])
    assert node.metadata == {}


def test_it_is_stored_and_restored_without_the_key(tokenizer, manual):
    parser = TokserveNodeParser(tokenizer, 60, 10, format="markdown")
    copies = [
        TokserveNodeParser.from_json(parser.to_json()),
        load_parser(parser.to_dict()),
        pickle.loads(pickle.dumps(parser)),
    ]
    for copy in copies:
        assert copy.to_dict() == parser.to_dict()
        assert copy.split_text(manual) == parser.split_text(manual)
    assert API_KEY not in parser.to_json()

    stored = parser.to_dict()
    stored["tokenizer"].get("recipe", stored["tokenizer"])["sha256"] = "sha256:" + "0" * 64
    with pytest.raises((ModelChangedError, ValueError), match=r"another version|is pinned"):
        TokserveNodeParser.from_dict(stored)


def test_a_model_from_memory_is_stored_with_its_files(folder, manual):
    tokenizer = Tokenizer.from_files({"tokenizer.json": (folder / "tokenizer.json").read_bytes()})
    parser = TokserveNodeParser(tokenizer, 60)
    stored, texts = parser.to_json(), parser.split_text(manual)
    del tokenizer, parser
    assert TokserveNodeParser.from_json(stored).split_text(manual) == texts


def test_workers_and_coroutines_give_the_same_nodes(tokenizer, manual, repeated):
    parser = TokserveNodeParser(tokenizer, 60)
    documents = [Document(text=manual), Document(text=repeated)]
    expected = places(ingest(parser, documents=documents))
    assert places(ingest(parser, documents=documents, num_workers=2)) == expected
    assert places(asyncio.run(parser.acall(documents))) == expected


def test_an_unknown_argument_is_refused(tokenizer):
    with pytest.raises(TypeError, match="overlap_tokens"):
        TokserveNodeParser(tokenizer, 60, overlap_tokens=5)
