"""A tokenizer stands for one model, whatever the server reloads."""

import pickle
import shutil
import signal
import time

import pytest

from tokserve import ModelChangedError, RemoteTokenizer

CHAT = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def changing(serve, folders, tmp_path):
    """The URL of a server, and a function that has it reload with the files of a model."""
    folder = shutil.copytree(folders["wordpiece"], tmp_path / "model")
    with serve({"changing": folder}) as server:

        def reload_as(name):
            shutil.copytree(folders[name], folder, dirs_exist_ok=True)
            server.process.send_signal(signal.SIGHUP)
            deadline = time.monotonic() + 60
            while server.metric('reloads_total{result="ok"}') == 0:
                assert time.monotonic() < deadline
                time.sleep(0.02)

        yield f"http://127.0.0.1:{server.port}", reload_as


def test_every_request_raises_once_the_model_is_another(changing, auto):
    url, reload_as = changing
    remote = RemoteTokenizer(url)
    pickled, before = pickle.dumps(remote), remote(["Hello world", "Hi"])
    reload_as("org/byte bpe")
    for call in (
        lambda: remote("Hello"),
        lambda: remote(["Hello world", "Hi"], padding=True),  # The new model lacks [PAD].
        lambda: remote.decode([5]),
        lambda: remote.decode_stream().step(5),
        lambda: remote.count("Hello"),
        lambda: remote.chunk("Hello", 16),
        lambda: remote.convert_tokens_to_string(["a"]),
        remote.get_vocab,
        lambda: remote.convert_ids_to_tokens([5]),
        lambda: remote.convert_tokens_to_ids("##a"),
        lambda: remote.apply_chat_template(CHAT),
        lambda: remote.apply_chat_template(CHAT, tokenize=False),
        lambda: pickle.loads(pickled)("Hello"),
        before.word_ids,
        before.tokens,
    ):
        with pytest.raises(ModelChangedError, match="make a new RemoteTokenizer"):
            call()
    assert remote.pad(before) == auto("wordpiece")(["Hello world", "Hi"], padding=True)
    assert RemoteTokenizer(url)("Hello") == auto("org/byte bpe")("Hello")


def test_a_reload_of_the_same_files_changes_nothing(changing):
    url, reload_as = changing
    remote = RemoteTokenizer(url)
    before = remote("a")
    reload_as("wordpiece")
    assert remote("a") == before
    assert before.tokens() == ["[CLS]", "a", "[SEP]"]
