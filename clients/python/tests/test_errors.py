"""What cannot be done raises, and says why."""

import pickle

import pytest

from tokserve import RemoteTokenizer, RequestError

CHAT = [{"role": "user", "content": "Hi"}]


def test_a_refusal_has_the_servers_message_status_and_param(remote):
    with pytest.raises(ValueError) as caught:
        remote(["a", 7])
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert type(error) is RequestError
        assert str(error) == "text[1] must be a string, not 7"
        assert (error.status, error.param) == (400, "text[1]")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t("a", text_target="b"), TypeError, "text_target"),
        (lambda t: t.encode("a", max_lenght=3), TypeError, "max_lenght"),
        (lambda t: t.decode([5], spaces_between_special_tokens=False), TypeError, "spaces_between"),
        (lambda t: t("a", return_tensors="tf"), ValueError, "return_tensors.*'tf'"),
        (lambda t: t(["a", "a b"], return_tensors="pt"), ValueError, "3 to 4 tokens.*padding=True"),
        (lambda t: t(None), ValueError, "text must be.*NoneType"),
        (lambda t: t([b"a"]), RequestError, "bytes"),
        (lambda t: t([float("nan")]), RequestError, "JSON"),
        (lambda t: t("\ud800"), RequestError, "surrogates"),
        (lambda t: t("a", padding="left"), RequestError, "padding must be"),
        (lambda t: t.decode([-100]), RequestError, "input_ids"),
        (lambda t: t.get_special_tokens_mask([5]), ValueError, "already_has_special_tokens"),
        (lambda t: t.apply_chat_template(CHAT), RequestError, "template"),
        (lambda t: t.apply_chat_template(CHAT, chat_template="x"), ValueError, "chat_template is"),
        (lambda t: setattr(t, "pad_token", "no such token"), ValueError, "pad_token"),
        (lambda t: setattr(t, "pad_token", ""), ValueError, "pad_token"),
        (lambda t: setattr(t, "pad_token", None), ValueError, "pad_token"),
        (lambda t: setattr(t, "pad_token_id", 500), ValueError, "set pad_token"),
        (lambda t: setattr(t, "eos_token", "[SEP]"), AttributeError, "eos_token"),
        (lambda t: setattr(t, "add_eos_token", True), AttributeError, "add_eos_token"),
    ],
)
def test_what_is_not_supported_is_named(remote, call, error, message):
    with pytest.raises(error, match=message):
        call(remote)


@pytest.mark.parametrize(
    ("suffix", "options", "message"),
    [
        ("?model=a", {}, "url must be"),
        ("", {"api_key": "secret\n"}, "api_key must be"),
        ("", {"timeout": 0}, "timeout must be"),
        ("", {"retries": -1}, "retries must be"),
        ("", {"model": "absent"}, "no model has that name; this server has: wordpiece"),
    ],
)
def test_bad_settings_are_refused_at_once(url, suffix, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        RemoteTokenizer(url + suffix, **options)
    assert "secret" not in str(caught.value)


def test_a_url_needs_its_scheme(url):
    with pytest.raises(ValueError, match="url must be"):
        RemoteTokenizer(url.removeprefix("http://"))


def test_the_key_and_the_limit_on_bodies(serve, folders):
    flags = ["--api-key=secret", "--max-body-bytes=4096"]
    with serve({"wordpiece": folders["wordpiece"]}, *flags) as server:
        url = f"http://127.0.0.1:{server.port}"
        with pytest.raises(RequestError) as unknown:
            RemoteTokenizer(url, api_key="wrong")
        remote = RemoteTokenizer(url, api_key="secret")
        with pytest.raises(RequestError) as too_long:
            remote("a " * 4_000_000)
        assert remote("a").tokens() == ["[CLS]", "a", "[SEP]"]
    assert (unknown.value.status, too_long.value.status) == (401, 413)
    assert "secret" not in repr(remote)
