"""The mask of the assistant's tokens, and the labels, in the process and from a server."""

import asyncio

import numpy as np
import pytest
from conftest import CHAT_TEMPLATE

from tokserve import AsyncRemoteTokenizer, RemoteTokenizer

MODEL = "org/byte bpe"
TAGGED = CHAT_TEMPLATE.replace(
    " {{ m.content }}{{ eos_token }}",
    "{% if m.role == 'assistant' %} {% generation %}{{ m.content }}{{ eos_token }}"
    "{% endgeneration %}{% else %} {{ m.content }}{{ eos_token }}{% endif %}",
)
CHAT = [
    {"role": "user", "content": "assistant: Hi"},
    {"role": "assistant", "content": "The dog é."},
    {"role": "user", "content": "And?"},
    {"role": "assistant", "content": ""},
]
BOTH = {"return_assistant_tokens_mask": True, "return_labels": True}


@pytest.fixture(params=["local", "remote"])
def tokenizer(request, load, url):
    return load(MODEL) if request.param == "local" else RemoteTokenizer(url, MODEL)


@pytest.mark.parametrize("options", [{}, {"add_generation_prompt": True}, {"tools": [{"a": 1}]}])
def test_the_mask_without_tags_is_that_of_transformers_with_them(tokenizer, auto, options):
    expected = auto(MODEL).apply_chat_template(
        CHAT, chat_template=TAGGED, return_assistant_tokens_mask=True, **options
    )
    got = tokenizer.apply_chat_template(CHAT, **BOTH, **options)
    assert got.input_ids == expected.input_ids
    masks = zip(got.input_ids, got.assistant_masks, expected.assistant_masks, strict=True)
    # The generation prompt has no space after the header, so the model writes that.
    assert {tokenizer.decode(one) for one, ours, theirs in masks if ours != theirs} == {" "}
    labelled = [one for one in got.labels if one != -100]
    assert tokenizer.decode(labelled) == " The dog é.</s> </s>"
    marked = np.array(got.input_ids)[np.array(got.assistant_masks) == 1]
    assert marked.tolist() == labelled


@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_has_no_label(tokenizer, side):
    got = tokenizer.apply_chat_template(
        [CHAT, CHAT[:2], CHAT[:1]],
        padding=True,
        return_tensors="np",
        tokenizer_kwargs={"padding_side": side},
        **BOTH,
    )
    assert (got.labels == np.where(got.assistant_masks, got.input_ids, -100)).all()
    assert not got.assistant_masks[got.attention_mask == 0].any()
    texts = [tokenizer.decode(row[row >= 0]) for row in got.labels]
    assert texts == [" The dog é.</s> </s>", " The dog é.</s>", ""]


def test_pad_fills_the_mask(tokenizer):
    rows = [
        tokenizer.apply_chat_template(chat, return_assistant_tokens_mask=True)
        for chat in (CHAT, CHAT[:2])
    ]
    expected = tokenizer.apply_chat_template(
        [CHAT, CHAT[:2]], padding=True, return_assistant_tokens_mask=True
    )
    assert tokenizer.pad(rows).assistant_masks == expected.assistant_masks


def test_the_asynchronous_client_has_them_too(url, load):
    async def ask():
        tokenizer = await AsyncRemoteTokenizer.connect(url, MODEL)
        return await tokenizer.apply_chat_template(CHAT, **BOTH)

    assert dict(asyncio.run(ask())) == dict(load(MODEL).apply_chat_template(CHAT, **BOTH))


@pytest.mark.parametrize("options", [{"tokenize": False}, {"return_dict": False}])
def test_they_need_a_dict_to_be_in(tokenizer, options):
    with pytest.raises(ValueError, match="return_labels needs tokenize=True and return_dict=True"):
        tokenizer.apply_chat_template(CHAT, return_labels=True, **options)
