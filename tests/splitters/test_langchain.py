import pickle
import subprocess
import sys

import pytest
from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter
from tokserve.langchain import TokserveTextSplitter


def test_the_package_alone_imports_neither_framework():
    code = "import sys, tokserve; tokserve.RemoteTokenizer; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "langchain" not in modules
    assert "llama_index" not in modules


def test_it_gives_the_tokenizers_chunks(tokenizer, manual):
    splitter = TokserveTextSplitter(tokenizer, 60, 20, prefix="passage: ")
    chunks = tokenizer.chunk(manual, 60, overlap_tokens=20, prefix="passage: ")
    assert isinstance(splitter, TextSplitter)
    assert splitter.split_text(manual) == [chunk.text for chunk in chunks]
    assert [splitter.count_tokens(chunk.text) for chunk in chunks] == [c.count for c in chunks]
    assert pickle.loads(pickle.dumps(splitter)).split_text(manual) == splitter.split_text(manual)


def test_start_index_is_right_where_the_text_repeats(tokenizer, repeated):
    documents = TokserveTextSplitter(tokenizer, 60, 25).create_documents([repeated])
    chunks = tokenizer.chunk(repeated, 60, overlap_tokens=25)
    assert [one.metadata for one in documents] == [{"start_index": c.start} for c in chunks]
    assert len({one.page_content for one in documents}) < len(documents)


def test_documents_keep_their_own_metadata_and_get_a_heading_path(tokenizer, manual):
    source = Document(manual, metadata={"tags": ["a"]})
    splitter = TokserveTextSplitter(tokenizer, 80, format="markdown", add_start_index=False)
    documents = splitter.transform_documents([source, Document(" \n")])
    assert "".join(one.page_content for one in documents) == manual
    assert list(dict.fromkeys(one.metadata.pop("heading_path") for one in documents)) == [
        "Guide",
        "Guide > How to put it in its place",
        "Index",
    ]
    documents[0].metadata["tags"].append("b")
    assert source.metadata == documents[1].metadata == {"tags": ["a"]}


@pytest.mark.parametrize("size", [7, 12, 30])
def test_stripped_chunks_still_fit_and_are_where_they_say(tokenizer, size):
    text = "  the other one and the next.\n\n" * 100
    splitter = TokserveTextSplitter(tokenizer, size, strip_whitespace=True)
    documents = splitter.create_documents([text])
    assert any(one.page_content == one.page_content.strip() for one in documents)
    for one in documents[:20]:
        assert text.startswith(one.page_content, one.metadata["start_index"])
        assert tokenizer.count(one.page_content) <= size


def test_wrong_arguments_fail_at_once(tokenizer):
    with pytest.raises(TypeError, match=r"tokserve\.Tokenizer"):
        TokserveTextSplitter("gpt2", 10)
    with pytest.raises(ValueError, match="format"):
        TokserveTextSplitter(tokenizer, 10, format="html")
