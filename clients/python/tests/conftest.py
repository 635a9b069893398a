"""One server with the small tokenizers, and the AutoTokenizer of each to compare it with."""

import functools
import json
import os
import shutil
from pathlib import Path

import pytest

from loadtest.harness.scenario import Model
from loadtest.harness.server import tokserve
from tokserve import RemoteTokenizer, Tokenizer

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ.pop("TOKSERVE_API_KEY", None)

TOKENIZERS = Path(__file__).parents[3] / "tests" / "data" / "tokenizers"
CHAT_TEMPLATE = (
    "{{ bos_token }}{% for tool in tools or [] %}{{ tool | tojson }}{% endfor %}"
    "{% for document in documents or [] %}{{ document.text }}{% endfor %}"
    "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant{{ mood }}:{% endif %}"
)
# By served name: the tokenizer, and its config.
MODELS = {
    "wordpiece": ("wordpiece", {"tokenizer_class": "BertTokenizer", "model_max_length": 512}),
    "org/byte bpe": (
        "byte_bpe",
        {
            "bos_token": "<s>",
            "eos_token": "</s>",
            "pad_token": "<pad>",
            "model_max_length": 64,
            "chat_template": CHAT_TEMPLATE,
            "clean_up_tokenization_spaces": True,
        },
    ),
    "unigram": (
        "unigram",
        {
            "eos_token": "</s>",
            "pad_token": "<pad>",
            "padding_side": "left",
            "truncation_side": "left",
            "model_max_length": 64,
            "clean_up_tokenization_spaces": True,
        },
    ),
    "unpadded": ("sentencepiece_bpe", {"bos_token": "<s>", "eos_token": "</s>"}),
}


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    made = {}
    for name, (tokenizer, config) in MODELS.items():
        made[name] = tmp_path_factory.mktemp(tokenizer)
        shutil.copy(TOKENIZERS / tokenizer / "tokenizer.json", made[name])
        config = {"tokenizer_class": "PreTrainedTokenizerFast", **config}
        (made[name] / "tokenizer_config.json").write_text(json.dumps(config))
    return made


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Makes a context manager that serves {name: folder}."""
    cache = f"--cache-dir={tmp_path_factory.mktemp('cache')}"
    return lambda models, *flags: tokserve([Model(*one) for one in models.items()], cache, *flags)


@pytest.fixture(scope="session")
def url(serve, folders):
    with serve(folders) as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.fixture(scope="session")
def auto(folders):
    """The AutoTokenizer of a model, which tests must not change."""
    from transformers import AutoTokenizer

    return functools.cache(lambda name: AutoTokenizer.from_pretrained(folders[name]))


@pytest.fixture
def load(folders, tmp_path_factory, monkeypatch):
    """Makes the Tokenizer of a model. Any that a test makes has a cache folder of the session's."""
    monkeypatch.setenv("TOKSERVE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "local-cache"))
    return lambda name, **options: Tokenizer.from_pretrained(folders[name], **options)


@pytest.fixture(params=["wordpiece", "org/byte bpe", "unigram"])
def both(request, url, auto):
    return RemoteTokenizer(url, request.param), auto(request.param)


@pytest.fixture
def remote(url):
    return RemoteTokenizer(url)
