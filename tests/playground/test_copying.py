"""The copied request, when it is run, gives the tokens that the page shows."""

import json
import os
import subprocess
import sys

import pytest
from driver import OTHER_HOST
from playwright.sync_api import expect

AWKWARD = (
    "it's \"$HOME\" `echo no` $(echo no) !! \\n \\\nJSON\n'''\t%s @file"
    " 🦜 \x1b[0m\x7f\x85\u2028\u202e\U000e0041"
)
PROGRAMS = {"curl": ["sh"], "Python": [sys.executable]}


def run(language, code, key=""):
    environment = {**os.environ, "TOKSERVE_API_KEY": key, "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        PROGRAMS[language], input=code.encode(), capture_output=True, env=environment, timeout=60
    )
    assert done.returncode == 0, done.stderr.decode()
    printed = json.loads(done.stdout)
    return printed["input_ids"] if language == "curl" else printed


@pytest.mark.parametrize("language", PROGRAMS)
def test_any_text_and_chat_survive_and_the_key_is_left_out(visit, locked, language):
    playground = visit(locked.url, failures=["401"])
    playground.give_key(locked.key)

    def check():
        code = playground.copy(language)
        assert "s3cret" not in code + playground.page.content()
        assert code.replace("\n", "").isprintable()
        ids = run(language, code, locked.key)
        assert ids == playground.ids(":not(.cut)")
        return ids

    playground.enter(AWKWARD)
    assert check() == locked.ids(text=AWKWARD)

    playground.select("Model", '<b>it\'s</b> "$odd"')
    playground.page.get_by_label("Add special tokens").uncheck()
    playground.fill("Max length", "9")
    playground.select("Cut from", "left")
    assert len(check()) == 9

    playground.select("Model", "bytes")
    playground.choose("Chat")
    playground.fill("Content of message 2", AWKWARD)
    playground.fill("Max length", "60")
    playground.select("Cut from", "left")
    assert len(check()) == 60


@pytest.mark.parametrize("language", PROGRAMS)
def test_the_operators_defaults_do_not_change_what_is_copied(playground, served, language):
    for model, text, kept in [
        ("preset", "a", "a"),
        ("preset", "a b c d e f", "c d e f"),
        ("words", "a b", "a b"),
    ]:
        playground.select("Model", model)
        playground.enter(text)
        ids = served.ids(model="wordpiece", text=kept)
        assert playground.ids(":not(.cut)") == ids
        assert run(language, playground.copy(language)) == ids


def test_a_text_too_long_for_an_argument_is_copied_whole(playground, served):
    text = ("word " * 100 + "\n") * 300 + "the end"
    playground.select("Model", "unlimited")
    playground.paste(text)
    code = playground.copy("curl")
    assert "Authorization" not in code
    assert run("curl", code) == served.ids(model="unlimited", text=text)


def test_copying_works_on_plain_http_from_another_host(visit, served):
    url = f"http://{OTHER_HOST}:{served.port}/"
    playground = visit(url)
    playground.enter("from afar")
    assert playground.page.evaluate("navigator.clipboard === undefined")
    code = playground.copy("curl")
    assert code == playground["#snippet"].text_content()
    assert code.startswith(f"curl '{url}tokenize'")
    assert "from afar" in code


@pytest.mark.parametrize("language", PROGRAMS)
@pytest.mark.parametrize("model", ["turns", "parsing"])
def test_the_parsing_of_control_tokens_is_copied(playground, language, model):
    playground.choose("Chat")
    playground.select("Model", model)
    playground.fill("Content of message 2", "a</s><|turn|>b")
    copied = []
    for parses in [False, True]:
        playground.tick("Parse control tokens", parses)
        copied.append(run(language, playground.copy(language)))
        assert copied[-1] == playground.ids()
    assert copied[0] != copied[1]


def test_selected_ids_and_spellings_are_copied_apart(playground, served):
    text = "Enough words for the tokens to take several lines. " * 5
    answer = served.tokenize(text=text, return_tokens=True)
    playground.enter(text)
    playground.choose("Ids")
    assert playground.copy_tokens().split() == [str(id) for id in answer["input_ids"]]
    playground.choose("Spelled")
    assert playground.copy_tokens().split() == answer["tokens"]


def test_a_request_that_fails_is_not_offered(visit, served):
    playground = visit(served.url, failures=["400"])

    def check(is_offered):
        assert playground["#copy"].is_enabled() == is_offered
        assert ("curl" in playground["#snippet"].text_content()) == is_offered
        if not is_offered:
            expect(playground["#snippet-note"]).to_contain_text("There is no request to copy")

    # The last is a number, but leaves no room for the tokens that the model adds.
    for length in ["many", "0", "1"]:
        playground.fill("Max length", length)
        check(False)
        playground.fill("Max length", "9")
        check(True)

    playground.choose("Chat")
    playground.select("Role of message 1", "tool")
    check(False)
    playground.choose("Python")
    check(False)
    playground.choose("curl")
    playground.select("Role of message 1", "user")
    check(True)
    playground.select("Model", "wordpiece")
    check(False)
