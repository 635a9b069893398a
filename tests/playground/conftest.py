"""Two servers of the small tokenizers, one with a key, and pages that must behave throughout."""

import http.client
import json
import re
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from driver import Playground, chromium

from loadtest.harness.server import tokserve

TOKENIZERS = Path(__file__).parents[1] / "data" / "tokenizers"
TEMPLATE = (
    "{% for m in messages %}"
    "{% if m.role == 'tool' %}{{ raise_exception('<img src=x> takes no tools') }}{% endif %}"
    "{{ m.role }}: {{ m.content }}</s>{{ '\\r\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
# Neither is special. The template writes only the first, so only that is a control token.
TURN, PLAIN = "<|turn|>", "<plain>"
TURNS = "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
MODELS = [
    {"name": "bytes", "source": "byte_bpe", "chat_template": TEMPLATE},
    {"name": "wordpiece", "source": "wordpiece"},
    {"name": "unigram", "source": "unigram"},
    {"name": "unlimited", "source": "sentencepiece_bpe"},
    {"name": '<b>it\'s</b> "$odd"', "source": "wordpiece"},
    {
        "name": "preset",
        "source": "wordpiece",
        "defaults": {
            "max_length": 6,
            "truncation": True,
            "truncation_side": "left",
            "padding": "max_length",
            "return_overflowing_tokens": True,
            "offset_unit": "byte",
        },
    },
    {"name": "words", "source": "wordpiece", "defaults": {"is_split_into_words": True}},
    {"name": "bare", "source": "wordpiece", "defaults": {"add_special_tokens": False}},
    {"name": "turns", "source": "marked", "chat_template": TURNS},
    {
        "name": "parsing",
        "source": "marked",
        "chat_template": TURNS,
        "defaults": {"parse_control_tokens": True},
    },
]


@dataclass(frozen=True)
class Served:
    port: int
    key: str

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def tokenize(self, **body):
        """The native answer, which other tests hold to the reference."""
        headers = {"Authorization": f"Bearer {self.key}".encode()} if self.key else {}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", "/tokenize", json.dumps(body), headers)
            return json.load(connection.getresponse())

    def ids(self, **body):
        return self.tokenize(**body)["input_ids"]


def add_markers(folder):
    file = folder / "tokenizer.json"
    tokenizer = json.loads(file.read_bytes())
    added = tokenizer["added_tokens"]
    for id, content in enumerate([TURN, PLAIN], start=len(tokenizer["model"]["vocab"])):
        added.append({**added[0], "id": id, "content": content, "special": False})
    file.write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": "</s>"}))


def serve(folder, key):
    sources = shutil.copytree(TOKENIZERS, folder / "sources")
    add_markers(shutil.copytree(sources / "byte_bpe", sources / "marked"))
    models = [{**model, "source": str(sources / model["source"])} for model in MODELS]
    config = folder / "config.json"
    config.write_text(json.dumps({"models": models, **({"api_key": key} if key else {})}))
    with tokserve([], f"--config={config}", f"--cache-dir={folder}") as server:
        yield Served(server.port, key)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("open"), "")


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("locked"), "s3cret-$key")


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Makes a page for an address. The test fails if that page asks for anything outside the
    address, or logs anything but the browser's own note of the `failures` that it expects."""
    contexts, faults = [], []

    def visit(url, failures=(), before=lambda page: None, **options):
        def check_request(request):
            if not request.url.startswith(url) or "?" in request.url:
                faults.append(f"a request for {request.url}")

        def check_message(message):
            failure = re.match(r"Failed to load resource: \D*?(\d{3}|net::\w+)", message.text)
            if message.type in ("error", "warning") and not (failure and failure[1] in failures):
                faults.append(message.text)

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", lambda error: faults.append(str(error)))
        before(page)
        page.goto(url)
        return Playground(page)

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def playground(visit, served):
    playground = visit(served.url)
    playground.settle()
    return playground
