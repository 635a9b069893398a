"""One server for all the tests, with the small tokenizers and an API key."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from loadtest.harness.scenario import Model
from loadtest.harness.server import tokserve

TOKENIZERS = Path(__file__).parents[1] / "data" / "tokenizers"
CHAT_CONFIG = {
    "model_max_length": 512,
    "bos_token": {"content": "<s>", "special": True},
    "eos_token": "</s>",
    "chat_template": "{{ tools | tojson if tools is defined and tools }}"
    "{% for m in messages %}{{ m.role }}: "
    "{{ m.get('reasoning', '') }}{{ m.content }}{{ m.get('tool_calls', '') }}</s>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}",
}


@dataclass(frozen=True)
class Served:
    address: str
    key: str

    @property
    def url(self):
        return f"http://{self.address}"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}"}

    def tokenize(self, **body):
        """The native answer, which other tests hold to the reference."""
        return self._post("/tokenize", body)

    def rendered_length(self, api, **body):
        """Of the render route, which other tests hold to vLLM's."""
        return len(self._post(f"/v1/{api}/render", body)["token_ids"])

    def _post(self, path, body):
        answer = requests.post(self.url + path, json=body, headers=self.headers, timeout=60)
        answer.raise_for_status()
        return answer.json()


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    chat = tmp_path_factory.mktemp("chat")
    shutil.copy(TOKENIZERS / "byte_bpe" / "tokenizer.json", chat)
    (chat / "tokenizer_config.json").write_text(json.dumps(CHAT_CONFIG))
    models = [
        Model("chat", chat),
        Model("org/wordpiece", TOKENIZERS / "wordpiece"),
        Model("unpadded", TOKENIZERS / "sentencepiece_bpe"),
    ]
    key = "a-key-for-tests"
    with (
        pytest.MonkeyPatch.context() as patch,
        tokserve(models, f"--api-key={key}", f"--cache-dir={chat / 'cache'}") as server,
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        yield Served(f"127.0.0.1:{server.port}", key)
