import os

os.environ.update(HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")

import pytest
import transformers
from models import MODELS, write_folder
from tokserve.transformers import AutoTokenizer


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    return {name: write_folder(name, tmp_path_factory.mktemp(name)) for name in MODELS}


@pytest.fixture(scope="session")
def load(folders):
    """Gives our tokenizer of a model, and theirs."""

    def load(name, **arguments):
        classes = (AutoTokenizer, transformers.AutoTokenizer)
        return [one.from_pretrained(folders[name], **arguments) for one in classes]

    return load
