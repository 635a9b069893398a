"""A batch that is over a limit goes in parts, and gives what one request would."""

import random

import numpy as np
import pytest
from test_like_transformers import CHOICES, TEXTS, described

from tokserve import RemoteTokenizer, RequestError

MODELS = ["wordpiece", "org/byte bpe", "unigram"]
WORDS = " ".join(TEXTS).split()
WINDOWS = {"return_overflowing_tokens": [True], "stride": [1], "pad_token": ["a"]}


@pytest.fixture(
    scope="module", params=["--max-batch=3", "--max-body-bytes=1200", "--max-output-tokens=200"]
)
def limited(request, serve, folders):
    with serve(folders, request.param) as server:
        yield f"http://127.0.0.1:{server.port}"


def seeded_batch(chance):
    def column():
        return [chance.choices(WORDS, k=chance.randrange(8)) for _ in range(30)]

    shape = chance.choice(["texts", "words", "two lists", "pairs"])
    if shape == "words":
        return [column()], {"is_split_into_words": True}
    texts, pairs = ([" ".join(row) for row in column()] for _ in range(2))
    pairs = [pair[:3] for pair in pairs]
    return {"texts": [texts], "two lists": [texts, pairs], "pairs": [[*zip(texts, pairs)]]}[
        shape
    ], {}


def everything(encoded):
    rows = [(row.tokens, row.word_ids, row.sequence_ids, row.offsets) for row in encoded.encodings]
    return described(encoded), rows


@pytest.mark.parametrize("name", MODELS)
def test_seeded_batches_are_the_same_in_parts(url, limited, name):
    whole, in_parts = RemoteTokenizer(url, name), RemoteTokenizer(limited, name)
    chance = random.Random(name)
    choices = {**CHOICES, **WINDOWS, "max_length": [16, 32]}
    for _ in range(12):
        texts, options = seeded_batch(chance)
        options |= {key: chance.choice(v) for key, v in choices.items() if chance.random() < 0.4}
        options["padding"] = chance.choice([True, True, "longest", False])
        assert everything(in_parts(*texts, **options)) == everything(whole(*texts, **options))


def test_decoding_in_parts(url, limited):
    whole, in_parts = RemoteTokenizer(url), RemoteTokenizer(limited)
    ids = whole(TEXTS * 10, padding=True, return_tensors="np").input_ids
    for given in (ids, ids.tolist(), [[], *ids.tolist()]):
        assert in_parts.batch_decode(given, True) == whole.batch_decode(given, True)


@pytest.mark.parametrize(
    ("call", "param"),
    [
        (lambda t: t([TEXTS[2]] * 40 + [7]), "text[40]"),
        (lambda t: t([TEXTS[2]] * 41, ["a"] * 40 + [7]), "text_pair[40]"),
        (lambda t: t([WORDS] * 40 + [["a", 7]], is_split_into_words=True), "text[40][1]"),
        (lambda t: t.batch_decode([[5] * 30] * 40 + [[5, -1]]), "input_ids[40]"),
    ],
)
def test_an_error_names_the_row_of_the_whole_batch(limited, call, param):
    with pytest.raises(RequestError) as caught:
        call(RemoteTokenizer(limited))
    assert caught.value.param == param
    assert str(caught.value).startswith(param)


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t(["a"] * 8, ["b"] * 9),
        lambda t: t([["a"]] * 4 + ["b"] * 4, is_split_into_words=True),
        lambda t: t.batch_decode([[5]] * 4 + [5] * 4),
    ],
)
def test_a_malformed_batch_does_not_pass_in_parts(limited, call):
    with pytest.raises(RequestError):
        call(RemoteTokenizer(limited))


def test_a_single_text_over_a_limit_is_refused(serve, folders):
    with serve({"wordpiece": folders["wordpiece"]}, "--max-body-bytes=1200") as server:
        remote = RemoteTokenizer(f"http://127.0.0.1:{server.port}")
        with pytest.raises(RequestError, match="--max-body-bytes"):
            remote(["a", "b " * 1000, "c"])


def test_the_usual_batch_of_a_data_set_under_the_default_limits(remote, auto):
    texts = [f"{number} " + "word " * (number % 9) + " " * 36_000 for number in range(1000)]
    actual = remote(texts, padding=True, return_tensors="np")
    expected = auto("wordpiece")([text.rstrip() for text in texts], padding=True)
    np.testing.assert_equal(dict(actual), dict(expected))
