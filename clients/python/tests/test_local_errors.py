"""Bad input to Tokenizer is a ValueError or a TypeError that names the cause."""

import subprocess
import sys

import numpy as np
import pytest

from tokserve import LoadError, RequestError, Tokenizer

CHAT = [{"role": "user", "content": "Hi"}]
LOOP = {"role": "user"}
LOOP["content"] = [LOOP]


def chat_of(content):
    return [*CHAT, {"role": "user", "content": content}]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t(None), ValueError, "text must be a str, a list or a tuple, not NoneType"),
        (lambda t: t(b"a"), ValueError, "text must be.*bytes"),
        (lambda t: t(["a", 7]), ValueError, r"text\[1\] must be a string, not 7"),
        (lambda t: t(["a", float("nan")]), ValueError, r"text\[1\] must be a string, not nan"),
        (lambda t: t("a", 7), ValueError, "text_pair must be a string"),
        (lambda t: t(["a"], "b"), ValueError, "text_pair must be a list"),
        (lambda t: t(["a"], ["b", "c"]), ValueError, "as many rows as text: 1, not 2"),
        (lambda t: t([["a", "b", "c"]]), ValueError, "exactly two.*is_split_into_words"),
        (lambda t: t("a", is_split_into_words=True), ValueError, "a list of words"),
        (lambda t: t([["a", None]], is_split_into_words=True), ValueError, r"text\[0\]\[1\]"),
        (lambda t: t("ab\ud800"), ValueError, r"text has the lone surrogate U\+D800 at index 2"),
        (lambda t: t(["a"], ["🙂" * 40 + "\udfff"]), ValueError, r"text_pair\[0\].*DFFF.*index 40"),
        (lambda t: t("\ud83d\ude42" + "a" * 9999), ValueError, "surrogate"),
        (lambda t: t.encode("\ud800"), ValueError, "surrogate"),
        (lambda t: t.count("\ud800"), ValueError, "surrogate"),
        (lambda t: t.chunk(["a", "\ud800"], 9), ValueError, r"text\[1\].*surrogate"),
        (lambda t: t.chunk("a", 9, prefix="\ud800"), ValueError, "prefix.*surrogate"),
        (lambda t: t("a", pad_token="\ud800"), ValueError, "pad_token.*surrogate"),
        (lambda t: t.convert_tokens_to_ids("\ud800"), ValueError, "surrogate"),
        (lambda t: t.convert_tokens_to_string(["a", 1]), ValueError, r"tokens\[1\]"),
        (lambda t: t("a", text_target="b"), TypeError, "text_target"),
        (lambda t: t.encode("a", max_lenght=3), TypeError, "max_lenght"),
        (lambda t: t.count("a", max_length=3), TypeError, "max_length"),
        (lambda t: t("a", max_length=[3]), ValueError, "max_length must be a whole.*list"),
        (lambda t: t("a", max_length=-1), ValueError, "max_length must be.*-1"),
        (lambda t: (t("a", max_length=8), t("a", max_length=8.0)), ValueError, "max_length.*8.0"),
        (lambda t: t("a", padding="left"), ValueError, "padding must be"),
        (lambda t: t("a", padding="max_length", max_length=2**62), ValueError, "tokens"),
        (lambda t: t("a", return_tensors="tf"), ValueError, "return_tensors.*'tf'"),
        (lambda t: t(["a", "a b"], return_tensors="pt"), ValueError, "3 to 4 tokens.*padding=True"),
        (lambda t: t.chunk("a", 9, format="md"), ValueError, "format must be"),
        (lambda t: t.chunk("a", "9"), ValueError, "max_tokens must be"),
        (lambda t: t.chunk([("a", "b")], 9), ValueError, r"text\[0\] must be a string"),
        (lambda t: t.decode([5, -100]), ValueError, r"input_ids\[1\] must be an id.*-100"),
        (lambda t: t.decode([[5], [2**32 + 5]]), ValueError, r"input_ids\[1\]\[0\]"),
        (lambda t: t.decode(np.array([5.0])), ValueError, "must be an id.*5.0"),
        (lambda t: t.decode("5"), ValueError, "input_ids must be a list of ids, not str"),
        (lambda t: t.decode_stream().step(10**7), ValueError, "must be an id"),
        (lambda t: t.decode_stream().step([[5]]), ValueError, "not a batch"),
        (lambda t: t.apply_chat_template("Hi"), ValueError, "conversation must be a list"),
        (lambda t: t.apply_chat_template([]), ValueError, "at least one message"),
        (lambda t: t.apply_chat_template(["Hi"]), ValueError, r"conversation\[0\] must be a dict"),
        (lambda t: t.apply_chat_template([CHAT, []]), ValueError, r"conversation\[1\] must hold"),
        (lambda t: t.apply_chat_template(chat_of(b"")), ValueError, r"\[1\].content must.*bytes"),
        (lambda t: t.apply_chat_template(chat_of("\udc00")), ValueError, r"content.*surrogate"),
        (lambda t: t.apply_chat_template(chat_of({1: 2})), ValueError, "a key of conversation"),
        (lambda t: t.apply_chat_template([LOOP]), ValueError, "holds itself"),
        (lambda t: t.apply_chat_template(CHAT, tools=[len]), ValueError, r"tools\[0\]"),
        (lambda t: t.apply_chat_template(CHAT, messages=[]), ValueError, "cannot set messages"),
        (lambda t: t.apply_chat_template(CHAT, chat_template="x"), ValueError, "chat_template is"),
        (lambda t: setattr(t, "pad_token", "a"), AttributeError, r"replace\(pad_token="),
        (lambda t: setattr(t, "padding_side", "left"), AttributeError, "immutable"),
        (lambda t: t.replace(pad_token="no such token"), ValueError, "pad_token must be"),
        (lambda t: t.replace(padding_side="up"), ValueError, "padding_side must be"),
        (lambda t: t.replace(model_max_length="9"), ValueError, "model_max_length must be"),
        (lambda t: t.replace(eos_token="a"), TypeError, "eos_token"),
    ],
)
def test_the_cause_is_named_and_the_tokenizer_goes_on(load, auto, call, error, message):
    tokenizer = load("org/byte bpe")
    with pytest.raises(error, match=message):
        call(tokenizer)
    assert tokenizer("Hello") == auto("org/byte bpe")("Hello")


def test_a_refusal_is_the_clients_error(load):
    with pytest.raises(RequestError) as caught:
        load("wordpiece")(["a", 7])
    assert (caught.value.param, caught.value.status) == ("text[1]", None)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda path: Tokenizer(path), TypeError, "from_pretrained"),
        (lambda path: Tokenizer.from_pretrained(None), TypeError, "NoneType"),
        (lambda path: Tokenizer.from_pretrained(""), ValueError, "source is empty"),
        (lambda path: Tokenizer.from_pretrained(f"{path}\0x"), ValueError, "null"),
        (lambda path: Tokenizer.from_pretrained(path / "absent"), LoadError, "absent"),
        (lambda path: Tokenizer.from_pretrained(path, sha256="0" * 64), LoadError, "pinned"),
        (lambda path: Tokenizer.from_pretrained(path, chat_template="/absent"), OSError, "absent"),
        (lambda path: Tokenizer.from_pretrained(path, threads=0), ValueError, "threads"),
        (lambda path: Tokenizer.from_pretrained("x://y", revision="z"), ValueError, "revision"),
        (lambda path: Tokenizer.from_files({"tokenizer.json": b"{"}), ValueError, "tokenizer.json"),
        (lambda path: Tokenizer.from_files({"tokenizer.json": "{}"}), ValueError, "bytes"),
        (lambda path: Tokenizer.from_files({}), LoadError, "tokenizer.json"),
    ],
)
def test_what_cannot_be_loaded_says_why(folders, load, call, error, message):
    with pytest.raises(error, match=message):
        call(folders["wordpiece"])


def printed_by(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr


def test_without_the_engine_the_import_says_what_to_install():
    code = "import sys; sys.modules['tokserve._native'] = None; from tokserve import Tokenizer"
    assert "ImportError: tokserve.Tokenizer needs the engine" in printed_by(code)


def test_the_import_loads_no_client_and_no_transformers():
    code = "import sys; from tokserve import Tokenizer; print(*sys.modules)"
    loaded = set(printed_by(code).split())
    assert "tokserve._native" in loaded
    assert not loaded & {"asyncio", "http.client", "ssl", "torch", "transformers"}
