"""One small tokenizer, in process and on a server that wants a key and takes small batches."""

import shutil
from pathlib import Path

import pytest
from tokserve import RemoteTokenizer, Tokenizer

from loadtest.harness.scenario import Model
from loadtest.harness.server import tokserve

BYTE_BPE = Path(__file__).parents[1] / "data" / "tokenizers" / "byte_bpe"
API_KEY = "a-key-for-these-tests"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("model")
    shutil.copy(BYTE_BPE / "tokenizer.json", made)
    return made


@pytest.fixture(scope="session")
def url(folder, tmp_path_factory):
    flags = [f"--cache-dir={tmp_path_factory.mktemp('cache')}", "--max-batch=128"]
    with tokserve([Model("small", folder)], *flags, f"--api-key={API_KEY}") as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.fixture(params=["local", "remote"])
def tokenizer(request, folder, tmp_path_factory):
    if request.param == "remote":
        return RemoteTokenizer(request.getfixturevalue("url"), api_key=API_KEY)
    return Tokenizer.from_pretrained(folder, cache_dir=tmp_path_factory.getbasetemp() / "local")


@pytest.fixture
def repeated():
    """A search for any chunk of it finds an earlier place. Its offsets differ in every unit."""
    return "Thé 😀 same one. " * 200


@pytest.fixture
def manual():
    body = "The fox is in the box. " * 12
    return f"# Guide\n\n{body}\n\n## How to put it in its place\n\n{body}\n\n# Index\n\n{body}\n"
