"""pad() gives what it gives in transformers, and the data collators work with it."""

import copy
import random

import numpy as np
import pytest
from test_like_transformers import TEXTS, described

from tokserve import RemoteTokenizer

FIXED_LENGTH = {"padding": "max_length", "truncation": True, "max_length": 24}
CHOICES = {
    "padding": [False, "longest", "max_length", "do_not_pad"],
    "max_length": [4, 70],
    "pad_to_multiple_of": [8],
    "padding_side": ["left", "right"],
    "return_attention_mask": [True],
    "return_tensors": ["np"],
}


@pytest.mark.filterwarnings("ignore:`max_length` is ignored")
def test_seeded_mixes_of_options_pad_alike(both):
    remote, local = both
    batch = remote(TEXTS[::2], return_special_tokens_mask=True, return_token_type_ids=True)
    rows = [remote(text) for text in TEXTS[::2]]
    inputs = [
        batch,
        rows,
        rows[0],
        {"input_ids": batch.input_ids},
        [{**row, "label": 0.5, "text": "kept"} for row in rows],
        [{key: np.array(values) for key, values in row.items()} for row in rows],
        {"input_ids": [[], [5]]},
    ]
    before = copy.deepcopy(inputs)
    chance = random.Random(1)
    for given in inputs * 15:
        options = {key: chance.choice(v) for key, v in CHOICES.items() if chance.random() < 0.4}
        expected = local.pad(copy.deepcopy(given), **options)
        assert described(remote.pad(given, **options)) == described(expected), (given, options)
    assert repr(inputs) == repr(before)


@pytest.mark.parametrize("tensors", ["np", "pt"])
@pytest.mark.parametrize(
    "collator", ["DataCollatorWithPadding", "DataCollatorForTokenClassification"]
)
def test_the_data_collators(both, collator, tensors):
    import transformers

    if tensors == "pt":
        pytest.importorskip("torch", reason="PyTorch is not installed, so pt is not tested")

    def collated(tokenizer):
        rows = [tokenizer(text) for text in TEXTS]
        for row in rows:
            row["label"] = [1] * len(row.input_ids) if "Token" in collator else 0.5
        make = getattr(transformers, collator)
        return described(make(tokenizer, pad_to_multiple_of=8, return_tensors=tensors)(rows))

    assert collated(both[0]) == collated(both[1])


@pytest.mark.parametrize("tensors", ["np", "pt"])
@pytest.mark.parametrize(
    ("collator", "options", "make_row"),
    [
        ("LanguageModeling", {"seed": 1, "mlm_probability": 0.6}, lambda t, text: t(text)),
        ("LanguageModeling", {"seed": 1, "mlm_probability": 0.6}, lambda t, text: t.encode(text)),
        ("LanguageModeling", {"mlm": False, "pad_to_multiple_of": 8}, lambda t, text: t(text)),
        (
            "LanguageModeling",
            {"seed": 1, "whole_word_mask": True, "mask_replace_prob": 1, "random_replace_prob": 0},
            lambda t, text: t(text, **FIXED_LENGTH, return_offsets_mapping=True),
        ),
        ("PermutationLanguageModeling", {}, lambda t, text: t(text, **FIXED_LENGTH)),
        ("Seq2Seq", {}, lambda t, text: {**t(text), "labels": t.encode(text[:9])}),
        ("MultipleChoice", {}, lambda t, text: {**t([text, "b"]), "label": 1}),
    ],
)
def test_the_collators_of_other_tasks(url, auto, collator, options, make_row, tensors):
    import transformers

    if tensors == "pt" or collator == "MultipleChoice":
        torch = pytest.importorskip("torch", reason="PyTorch is not installed, so pt is not tested")
        tensors = "pt"

    def collated(tokenizer):
        random.seed(1)
        np.random.seed(1)
        if tensors == "pt":
            torch.manual_seed(1)
        make = getattr(transformers, f"DataCollatorFor{collator}")
        rows = [make_row(tokenizer, text) for text in TEXTS]
        return described(make(tokenizer, **options, return_tensors=tensors)(rows))

    assert collated(RemoteTokenizer(url, "wordpiece")) == collated(auto("wordpiece"))


def test_the_mask_of_special_tokens(both):
    ids = np.arange(len(both[1]))
    actual, expected = (one.get_special_tokens_mask(ids, None, True) for one in both)
    assert actual == expected
    assert 0 < sum(actual) < len(ids)


def test_an_empty_batch_stays_empty(remote):
    assert remote.pad(remote([])) == remote([])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.pad([{"ids": [1]}]), r"needs input_ids.*\['ids'\]"),
        (lambda t: t.pad([]), "needs input_ids"),
        (lambda t: t.pad(t("a"), padding="left"), "padding must be"),
        (lambda t: t.pad(t("a"), padding_side="up"), "padding_side must be"),
        (lambda t: t.pad(t("a"), return_tensors="tf"), "return_tensors must be"),
        (lambda t: t.pad({"input_ids": [[1], [2]], "x": [1, [2]]}, return_tensors="np"), "x does"),
        (lambda t: t.pad(t("a")).word_ids(), "from pad"),
    ],
)
def test_what_cannot_be_padded_is_named(remote, call, message):
    with pytest.raises(ValueError, match=message):
        call(remote)


def test_padding_needs_a_pad_token(url):
    with pytest.raises(ValueError, match="set pad_token"):
        RemoteTokenizer(url, "unpadded").pad({"input_ids": [[1], [1, 2]]})
