"""One server for all the tests, with the small tokenizers and an API key."""

import shutil
from pathlib import Path

import pytest
from served import KEY, MODELS, Served

from loadtest.harness.scenario import Model
from loadtest.harness.server import tokserve

TOKENIZERS = Path(__file__).parents[1] / "data" / "tokenizers"


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    models = []
    for name, (family, template) in MODELS.items():
        folder = tmp_path_factory.mktemp(family)
        shutil.copytree(TOKENIZERS / family, folder, dirs_exist_ok=True)
        if template:
            (folder / "chat_template.jinja").write_text(template)
        models.append(Model(name, folder))
    # The low limit on output keeps the answer to a huge max_length short.
    flags = [f"--api-key={KEY}", "--compiled-cache=off", "--max-output-tokens=20000"]
    with tokserve(models, *flags) as server:
        yield Served(server.port)
