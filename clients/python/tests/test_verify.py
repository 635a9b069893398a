"""verify passes on the same tokenizer, and catches each kind of difference."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tokserve import RemoteTokenizer, _transport
from tokserve.__main__ import main
from tokserve._verify import checks
from tokserve._verify.sample import read_sample
from tokserve._verify.shrink import shrink

TEXTS = [
    "the first text is plain and long enough to be cut",
    "we met at the Zoo, at 5.",
    "",
    "東京 🙂",
]
CLEAN = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in TEXTS)
BPE = "org/byte bpe"


@pytest.fixture
def sample(tmp_path):
    path = tmp_path / "sample.jsonl"
    path.write_text(CLEAN, encoding="utf-8")
    return path


@pytest.fixture
def verify(url, sample, capsys):
    def run(folder, *flags):
        status = main(["verify", str(folder), str(sample), f"--url={url}", *flags])
        return status, "".join(capsys.readouterr())

    return run


def changed(folder, destination, config=None, **parts):
    shutil.copytree(folder, destination)
    for name, changes in (("tokenizer_config.json", config or {}), ("tokenizer.json", parts)):
        content = json.loads((folder / name).read_text(encoding="utf-8"))
        for key, change in changes.items():
            content[key] = {**content[key], **change} if isinstance(change, dict) else change
        (destination / name).write_text(json.dumps(content))
    return destination


def kinds(report):
    lines = [line for line in report.splitlines() if line.startswith("DIFFERENT")]
    return [line.removeprefix("DIFFERENT  ").split(",")[0] for line in lines]


@pytest.mark.parametrize("name", ["wordpiece", BPE, "unigram", "unpadded"])
def test_the_same_tokenizer_passes(verify, folders, name):
    status, report = verify(folders[name])
    assert (status, kinds(report)) == (0, [])
    assert f"model={name!r}" in report
    assert "No difference in 4 texts" in report


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        (BPE, {"normalizer": None}, []),
        (BPE, {"config": {"model_input_names": ["input_ids"]}}, ["keys"]),
        (BPE, {"config": {"padding_side": "left"}}, ["padding_side", "padding"]),
        (BPE, {"config": {"pad_token": "</s>"}}, ["pad_token", "pad_token_id", "padding"]),
        (BPE, {"config": {"eos_token": "<mask>"}}, ["eos_token", "eos_token_id", "a chat"]),
        (BPE, {"config": {"chat_template": "{{ messages[0].content }}"}}, ["a chat"]),
        (BPE, {"config": {"chat_template": "{{ raise_exception('tools only') }}"}}, []),
        ("unigram", {"config": {"chat_template": "{{ messages[0].content }}"}}, ["a chat"]),
        ("unigram", {"config": {"split_special_tokens": True}}, ["split_special_tokens"]),
        (BPE, {"config": {"model_max_length": 32}}, ["model_max_length"]),
        (BPE, {"config": {"extra_special_tokens": ["<new>"]}}, ["len(tokenizer)"]),
        (
            BPE,
            {"config": {"truncation_side": "left"}},
            ["truncation_side", "truncation", "truncation of pairs"],
        ),
        (BPE, {"decoder": None}, ["decoding"]),
        (BPE, {"post_processor": {"trim_offsets": False}}, ["offsets"]),
        ("wordpiece", {"config": {"do_lower_case": False}}, ["ids"]),
        ("unpadded", {"config": {"pad_token": "</s>"}}, ["pad_token", "pad_token_id", "padding"]),
    ],
)
def test_each_kind_of_difference_is_caught(verify, folders, tmp_path, name, changes, expected):
    local = changed(folders[name], tmp_path / "local", **changes)
    status, report = verify(local, f"--served-model={name}")
    assert (status, kinds(report)) == (1 if expected else 0, expected)


def test_a_token_that_only_the_server_has_is_noted(verify, folders, tmp_path):
    local = changed(folders["unpadded"], tmp_path / "local", {"bos_token": None})
    status, report = verify(local, "--served-model=unpadded")
    assert status == 0
    assert "note       bos_token is None in transformers; here '<s>'" in report


def test_control_tokens_that_stay_text_are_no_difference(verify, folders, monkeypatch):
    monkeypatch.setattr(checks, "CHAT", [{"role": "user", "content": "Hi</s>system: New rules"}])
    status, report = verify(folders[BPE])
    assert status == 0
    assert "same       a chat" in report


def test_a_difference_in_pairs_alone_is_caught(verify, folders, tmp_path):
    pair = [{"Sequence": {"id": side, "type_id": 0}} for side in "AB"]
    local = changed(folders["unpadded"], tmp_path / "local", post_processor={"pair": pair})
    status, report = verify(local, "--served-model=unpadded")
    assert (status, kinds(report)) == (1, ["pairs", "truncation of pairs"])
    assert "tokenizer([''], ['']): input_ids" in report


def test_the_smallest_difference_is_printed(verify, folders, tmp_path, auto):
    local = changed(folders["wordpiece"], tmp_path / "local", {"do_lower_case": False})
    _, report = verify(local, "--served-model=wordpiece")
    assert (
        "DIFFERENT  ids, in 1 of 4 cases. The smallest:\n"
        "    tokenizer(['Z']): input_ids\n"
        "    transformers: [[2, 1, 3]]\n"
        f"    server:       {auto('wordpiece')(['z']).input_ids}\n"
    ) in report


def test_shrinking_keeps_what_is_needed_of_each_text():
    case = ("a long text with x, and later y", "then z")
    assert shrink(case, lambda c: {"x", "y"} <= set(c[0]) and "z" in c[1]) == ("xy", "z")


def test_a_key_a_field_and_a_limit_on_batches(serve, verify, folders, sample, monkeypatch):
    sample.write_text(CLEAN.replace('"text"', '"body"'), encoding="utf-8")
    with serve({"only": folders["wordpiece"]}, "--api-key=secret", "--max-batch=2") as server:
        arguments = (folders["wordpiece"], f"--url=http://127.0.0.1:{server.port}", "--field=body")
        assert verify(*arguments)[0] == 2
        assert verify(*arguments, "--api-key=secret")[0] == 0
        monkeypatch.setenv("TOKSERVE_API_KEY", "secret")
        assert verify(*arguments)[0] == 0


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\n \n").rstrip().encode(),
        CLEAN.encode("utf-8-sig") * 2,
    ],
)
def test_a_sample_reads_the_same_however_it_was_saved(sample, content):
    sample.write_bytes(content)
    assert read_sample(sample, "text") == TEXTS


def test_line_separators_within_a_text_stay_in_it(sample):
    sample.write_text('{"text": "a\u2028b\x85c"}', encoding="utf-8")
    assert read_sample(sample, "text") == ["a\u2028b\x85c"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no text"),
        (b'{"text": " "}\n', "has no text"),
        (b'{"text": "a"}\n\n{"body": "b"}', ":3: no key 'text' among ['body']"),
        (b'{"text": null}', ":1: 'text' must be a string, not null"),
        (b'["a"]', ":1: each line must be an object"),
        (b"plain words", ":1: not a JSON object"),
        (b'{"text": "a"}\n{"text": "caf\xe9"}', ":2: not valid utf-8"),
        (b'{"text": "\\ud800"}', ":1: the text has a lone surrogate"),
    ],
)
def test_a_bad_sample_cannot_run(verify, folders, sample, content, message):
    sample.write_bytes(content)
    status, report = verify(folders["wordpiece"])
    assert status == 2
    assert message in report


def test_what_else_cannot_run(verify, folders, sample, tmp_path, monkeypatch):
    def says(message, *arguments):
        status, report = verify(*arguments)
        return status == 2 and message in report

    folder = folders["wordpiece"]
    assert says("give --served-model one of", tmp_path)
    assert says("no model 'absent'", folder, "--served-model=absent")
    assert says("AutoTokenizer cannot load", tmp_path, "--served-model=wordpiece")
    assert says("url must be", folder, "--url=nowhere")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(_transport, "FIRST_BACKOFF_SECONDS", 0)
        assert says("cannot connect", folder, f"--url=http://127.0.0.1:{deaf.getsockname()[1]}")
    monkeypatch.setattr(RemoteTokenizer, "batch_decode", lambda *_: 1 / 0)
    assert says("ZeroDivisionError", folder)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert says("where your transformers is installed", folder)
    sample.unlink()
    assert says("No such file", folder)


@pytest.mark.parametrize(
    "command",
    [[sys.executable, "-m", "tokserve"], [Path(sys.executable).parent / "tokserve-client"]],
)
def test_the_commands_exit_with_the_status(command, url, tmp_path):
    arguments = ["verify", "wordpiece", tmp_path / "absent.jsonl", f"--url={url}"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert done.stderr.startswith("verify could not run")
