"""A change takes effect as it does in transformers, or raises."""

import copy

import pytest
from models import COMMON, TEXTS
from tokserve.transformers import from_transformers

import tokenizers
from tokenizers import AddedToken, normalizers, processors

TEXT = "Quickest  <new> dog <tool>x NewWord newword <other>"


def assert_alike(ours, theirs):
    assert len(ours) == len(theirs)
    assert ours.get_vocab() == theirs.get_vocab()
    assert repr(ours.added_tokens_decoder) == repr(theirs.added_tokens_decoder)
    got, expected = (one([TEXT, *TEXTS], return_offsets_mapping=True) for one in (ours, theirs))
    assert got.data == expected.data
    assert got.tokens() == expected.tokens()
    ids = expected.input_ids[0]
    assert ours.convert_ids_to_tokens(ids) == theirs.convert_ids_to_tokens(ids)
    for skips in (False, True):
        assert ours.decode(ids, skips) == theirs.decode(ids, skips)


@pytest.mark.parametrize("name", COMMON)
def test_added_tokens(load, name):
    ours, theirs = load(name)
    for change in [
        lambda one: one.add_tokens(["NewWord", "dog", "NewWord"]),
        lambda one: one.add_tokens(AddedToken("<new>", lstrip=True, rstrip=True)),
        lambda one: one.add_special_tokens({"additional_special_tokens": ["<tool>"]}),
        lambda one: one.add_special_tokens({"pad_token": AddedToken("<other>", normalized=True)}),
        lambda one: one.add_tokens(["<new>"], special_tokens=True),
    ]:
        assert change(ours) == change(theirs)
        assert_alike(ours, theirs)
    assert ours(TEXTS, padding=True).data == theirs(TEXTS, padding=True).data


def test_a_run_of_additions_is_compiled_once(load):
    ours, theirs = load("bert")
    before = ours.backend_tokenizer.core()
    for number in range(20):
        token = f"token{number}"
        assert ours.add_tokens(token) == theirs.add_tokens(token)
        assert ours.convert_tokens_to_ids(token) == len(ours) - 1 == len(theirs) - 1
    assert ours.backend_tokenizer._core is before
    assert_alike(ours, theirs)


def test_a_change_stays_in_its_own_tokenizer(load):
    ours, theirs = load("bert")
    for other in (copy.deepcopy(ours), from_transformers(ours), from_transformers(theirs)):
        other.add_special_tokens({"pad_token": "<new>"})
        assert other.tokenize("<new>") == ["<new>"]
    assert ours.pad_token == theirs.pad_token == "[PAD]"
    assert_alike(ours, theirs)


def replace_normalizer(backend):
    backend.normalizer = normalizers.Sequence(
        [normalizers.Replace("dog", "fox"), backend.normalizer]
    )


def replace_post_processor(backend):
    backend.post_processor = processors.TemplateProcessing("$A [MASK]", None, [("[MASK]", 4)])


@pytest.mark.parametrize(
    "change",
    [
        replace_normalizer,
        replace_post_processor,
        lambda backend: setattr(backend.normalizer, "lowercase", False),
        lambda backend: setattr(backend, "pre_tokenizer", tokenizers.pre_tokenizers.Whitespace()),
        lambda backend: setattr(backend, "decoder", tokenizers.decoders.Fuse()),
    ],
)
def test_changes_through_the_backend(load, change):
    ours, theirs = load("bert")
    before = [ours.decode(ids) for ids in ours(TEXTS).input_ids]
    change(ours.backend_tokenizer)
    change(theirs.backend_tokenizer)
    assert_alike(ours, theirs)
    assert [ours.decode(ids) for ids in ours(TEXTS).input_ids] != before


def test_a_component_that_was_kept_can_be_changed_later(load):
    ours, _ = load("bert")
    normalizer = ours.backend_tokenizer.normalizer
    assert ours.tokenize("THE") == ["the"]
    normalizer.lowercase = False
    assert ours.tokenize("THE") != ["the"]


def test_the_backend_encodes_with_its_own_settings(load):
    answers = []
    for one in load("bert"):
        backend = one.backend_tokenizer
        backend.enable_truncation(8, stride=2)
        backend.enable_padding(direction="left", pad_id=4, pad_token="[MASK]")
        rows = backend.encode_batch(TEXTS)
        answers.append([(row.tokens, row.offsets, len(row.overflowing)) for row in rows])
        answers[-1] += [backend.encode("a", "b").type_ids, backend.to_str()]
    assert answers[0] == answers[1]


def test_what_the_core_cannot_follow_is_refused(load):
    ours, theirs = load("gpt2")
    backend = ours.backend_tokenizer
    with pytest.raises(AttributeError, match=r"cannot change the backend's model\.dropout"):
        backend.model.dropout = 0.5
    with pytest.raises(AttributeError, match="cannot change the backend's model"):
        backend.model = theirs.backend_tokenizer.model
    with pytest.raises(AttributeError, match="has no train"):
        backend.train([])
    with pytest.raises(ValueError, match="normalizer that is written in Python"):
        backend.normalizer = normalizers.Normalizer.custom(object())
    assert_alike(ours, theirs)

    backend.normalizer = normalizers.Replace(tokenizers.Regex(r"a\Kb"), "")
    with pytest.raises(ValueError, match="normalizer"):
        ours("ab")
