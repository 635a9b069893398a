"""A call gives what it does in the installed transformers."""

import copy
import pickle

import numpy as np
import pytest
import transformers
from models import COMMON, TEXTS, random_call

import tokenizers

MEMBERS = "ids type_ids tokens word_ids sequence_ids offsets special_tokens_mask attention_mask"


def members(encoding):
    return [getattr(encoding, name) for name in [*MEMBERS.split(), "n_sequences"]]


@pytest.mark.parametrize("name", COMMON)
def test_it_is_an_instance_of_their_class(load, name):
    ours, theirs = load(name)
    assert isinstance(ours, type(theirs))
    assert isinstance(ours("a"), transformers.BatchEncoding)
    assert not isinstance(ours.backend_tokenizer, tokenizers.Tokenizer)
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("name", COMMON)
def test_mixed_options_give_their_keys_in_their_order(load, name):
    ours, theirs = load(name)
    for seed in range(200):
        arguments, options = random_call(seed)
        got, expected = ours(*arguments, **options), theirs(*arguments, **options)
        assert list(got.items()) == list(expected.items()), (arguments, options)


@pytest.mark.parametrize("name", COMMON)
def test_alignment_is_theirs(load, name):
    ours, theirs = load(name)
    for seed in range(60):
        arguments, options = random_call(seed)
        got, expected = ours(*arguments, **options), theirs(*arguments, **options)
        for method in ("tokens", "word_ids", "sequence_ids"):
            assert getattr(got, method)(-1) == getattr(expected, method)(-1), (arguments, options)
        assert list(map(members, got.encodings)) == list(map(members, expected.encodings))
        assert got.n_sequences == expected.n_sequences
        for place in range(12):
            for method in ("char_to_token", "char_to_word", "token_to_chars", "word_to_tokens"):
                assert getattr(got, method)(0, place) == getattr(expected, method)(0, place)


@pytest.mark.parametrize("name", COMMON)
def test_windows_are_theirs(load, name):
    ours, theirs = load(name)
    options = {"truncation": True, "max_length": 12, "stride": 3, "padding": True}
    wanted = {"return_overflowing_tokens": True, "return_offsets_mapping": True}
    got, expected = (
        one(TEXTS, return_token_type_ids=False, **options, **wanted) for one in (ours, theirs)
    )
    assert got.data == expected.data
    assert [one.word_ids for one in got.encodings] == [one.word_ids for one in expected.encodings]

    got, expected = (one(TEXTS[6], **options)[0].overflowing for one in (ours, theirs))
    assert [window.ids for window in got] == [window.ids for window in expected] != []


@pytest.mark.parametrize("name", ["bert", "roberta", "t5"])
def test_every_shape_of_input(load, name):
    ours, theirs = load(name)
    words = ["The", "quickest", "fox"]
    split = {"is_split_into_words": True}
    for arguments, options in [
        ([""], {}),
        (["a", ""], {}),
        ([["a", "b"], ["", "c"]], {}),
        ([[("a dog", "b"), ("c", "d")]], {}),
        ([[["a dog", "b"]]], {}),
        ([("a", "b")], {}),
        ([words], split),
        ([words, words], split),
        ([[words, words[:2]]], split),
        ([[words], [words[:2]]], split),
    ]:
        got, expected = ours(*arguments, **options), theirs(*arguments, **options)
        assert got.data == expected.data, arguments
        assert list(map(members, got.encodings)) == list(map(members, expected.encodings))


@pytest.mark.parametrize("name", ["bert", "gpt2", "xlnet"])
@pytest.mark.parametrize("text", [TEXTS[0], TEXTS])
def test_arrays_have_their_shapes_and_types(load, name, text):
    options = {"padding": True, "return_length": True, "return_offsets_mapping": True}
    got, expected = (
        one(text, return_tensors="np", return_token_type_ids=True, **options) for one in load(name)
    )
    assert list(got) == list(expected)
    for key in expected:
        np.testing.assert_array_equal(got[key], expected[key], strict=True)


@pytest.mark.parametrize("name", COMMON)
def test_tokens_and_decoding_are_theirs(load, name):
    ours, theirs = load(name)
    assert (len(ours), ours.vocab_size) == (len(theirs), theirs.vocab_size)
    assert ours.get_vocab() == theirs.get_vocab()
    assert ours.all_special_ids == theirs.all_special_ids
    assert ours.num_special_tokens_to_add(True) == theirs.num_special_tokens_to_add(True)
    for text in TEXTS:
        ids, tokens = theirs.encode(text), theirs.tokenize(text)
        assert (ours.encode(text), ours.tokenize(text)) == (ids, tokens)
        assert ours.convert_ids_to_tokens(ids) == theirs.convert_ids_to_tokens(ids)
        assert ours.convert_tokens_to_ids(tokens) == theirs.convert_tokens_to_ids(tokens)
        assert ours.convert_tokens_to_string(tokens) == theirs.convert_tokens_to_string(tokens)
        for skips in (False, True):
            assert ours.decode(ids, skips) == theirs.decode(ids, skips)
            assert ours.batch_decode(np.array([ids]), skips) == theirs.batch_decode([ids], skips)


def test_an_id_past_the_vocabulary_adds_nothing_and_a_negative_one_raises(load):
    ours, theirs = load("gpt2")
    assert ours.decode([300, 70_000, 301]) == theirs.decode([300, 301])
    assert ours.convert_ids_to_tokens(70_000) is None
    with pytest.raises(OverflowError, match="-100"):
        ours.decode([300, -100])


def test_a_result_outlives_changes_to_its_texts_and_its_tokenizer(load):
    ours, theirs = load("bert")
    texts = ["quickest dog"]
    got, expected = ours(texts), theirs(texts)
    texts[0] = "other"
    ours.add_tokens(["quickest"])
    for one in (copy.copy(got), got, pickle.loads(pickle.dumps(got)), copy.deepcopy(got)):
        assert one.tokens() == expected.tokens()
    assert not type(got)(dict(got)).is_fast


def test_a_pad_token_that_was_never_added_pads_with_the_unknown_id(load):
    ours, theirs = load("bert")
    ours.pad_token = theirs.pad_token = "<absent>"
    assert ours(TEXTS, padding=True).data == theirs(TEXTS, padding=True).data


def test_a_text_past_the_models_length_is_warned_of(load):
    ours, _ = load("bert")
    ours(TEXTS[0])
    assert not ours.deprecation_warnings
    ours(["a", "dog " * 100])
    assert ours.deprecation_warnings


@pytest.mark.parametrize("text", [5, [5], ["a", None], [["a", "b", "c"]], "\ud800", None])
def test_bad_input_is_refused_with_their_type_of_error(load, text):
    ours, theirs = load("bert")
    with pytest.raises((TypeError, ValueError)) as expected:
        theirs(text)
    with pytest.raises(expected.type):
        ours(text)
