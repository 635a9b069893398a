"""Counts, chunks, the vocabulary and streams from a server, and the same by asyncio."""

import asyncio
import copy
import inspect
import pickle
import random

import pytest

from tokserve import AsyncRemoteTokenizer, Chunk, RemoteTokenizer, RequestError, _parts

TEXTS = ["Naïve café owners don't tokenize. 😀 They 're busy .", "", "模型 a\n\nb"]
CHATS = [[{"role": "user", "content": text}] for text in ("Hi </s>", "A longer question?")]


def test_the_vocabulary_is_as_in_transformers(both):
    remote, local = both
    assert (remote.vocab_size, len(remote)) == (local.vocab_size, len(local))
    assert remote.get_vocab() == local.get_vocab()
    assert remote.get_added_vocab() == local.get_added_vocab()
    assert remote.all_special_ids == local.all_special_ids
    for tokens in [*map(local.tokenize, TEXTS), ["not", "##in", "▁it"]]:
        assert remote.convert_tokens_to_string(tokens) == local.convert_tokens_to_string(tokens)
    tokens = local.tokenize(TEXTS[0])
    assert remote.convert_tokens_to_ids(tokens) == local.convert_tokens_to_ids(tokens)


@pytest.mark.parametrize("part_bytes", [1, _parts.PART_BYTES])
def test_counts_are_the_lengths_of_whole_texts(both, monkeypatch, part_bytes):
    remote, local = both
    monkeypatch.setattr(_parts, "PART_BYTES", part_bytes)
    assert remote.count(TEXTS) == [len(local.encode(text)) for text in TEXTS]
    assert remote.count(TEXTS[0] * 50) == len(local.encode(TEXTS[0] * 50))
    assert remote.count("a", "b c") == len(local.encode("a", "b c"))
    assert remote.count(["a", "b"], is_split_into_words=True, add_special_tokens=False) == len(
        local.encode(["a", "b"], is_split_into_words=True, add_special_tokens=False)
    )
    assert remote.count([]) == []


def test_a_chats_count_is_the_length_of_its_ids(url):
    remote = RemoteTokenizer(url, "org/byte bpe")
    rows = remote.apply_chat_template(CHATS, add_generation_prompt=True).input_ids
    assert remote.count_chat(CHATS, add_generation_prompt=True) == [len(row) for row in rows]
    assert remote.count_chat(CHATS[0], add_generation_prompt=True) == len(rows[0])


@pytest.mark.parametrize("part_bytes", [1, _parts.PART_BYTES])
def test_chunks_fit_and_join_to_their_text(both, monkeypatch, part_bytes):
    remote, local = both
    monkeypatch.setattr(_parts, "PART_BYTES", part_bytes)
    batch = remote.chunk(TEXTS, 16, return_input_ids=True)
    assert len(batch) == len(TEXTS) and len(batch[0]) > 1
    for text, chunks in zip(TEXTS, batch):
        assert "".join(text[chunk.start : chunk.end] for chunk in chunks) == text
        for chunk in chunks:
            assert chunk.input_ids == local.encode(chunk.text)
            assert chunk.count == len(chunk.input_ids) <= 16
    assert remote.chunk(TEXTS[0], 16) == [Chunk(*chunk[:4]) for chunk in batch[0]]
    assert remote.chunk("# A\n## B\nc", 16, format="markdown")[0].headings == ["A", "B"]


@pytest.mark.parametrize("skips", [False, True])
def test_a_streams_pieces_join_to_the_decoded_text(both, skips):
    remote, local = both
    chance = random.Random(0)
    for ids in (local.encode(TEXTS[0]), chance.choices(range(len(local)), k=60)):
        stream = remote.decode_stream(skips)
        pieces = [*map(stream.step, ids), stream.flush()]
        assert "".join(pieces) == local.decode(ids, skips)
        assert sum(map(bool, pieces)) > len(ids) / 4


def test_a_stream_goes_on_from_its_prompt_and_past_a_bad_id(url, auto):
    remote, local = RemoteTokenizer(url, "unpadded"), auto("unpadded")
    prompt, ids = local.encode("the"), local.encode("end 😀", add_special_tokens=False)
    stream = remote.decode_stream(prompt_ids=prompt)
    with pytest.raises(RequestError, match="input_ids"):
        stream.step(10**6)
    pieces = [*map(stream.step, ids), stream.flush()]
    assert local.decode(prompt) + "".join(pieces) == local.decode(prompt + ids)


def test_the_asyncio_twin_has_every_member_and_gives_the_same(url):
    remote, twin = RemoteTokenizer(url, "org/byte bpe"), AsyncRemoteTokenizer(url, "org/byte bpe")
    remote.padding_side = twin.padding_side = "left"
    remote.pad_token = twin.pad_token = "</s>"
    ids, tokens = remote.encode(TEXTS[0]), remote.tokenize(TEXTS[0])
    calls = {
        "__call__": ([TEXTS], {"padding": True}),
        "apply_chat_template": ([CHATS], {"padding": True}),
        "batch_decode": ([[ids, ids]], {}),
        "chunk": ([TEXTS[0], 16], {}),
        "convert_ids_to_tokens": ([ids], {}),
        "convert_tokens_to_ids": ([tokens], {}),
        "convert_tokens_to_string": ([tokens], {}),
        "count": ([TEXTS], {}),
        "count_chat": ([CHATS], {}),
        "decode": ([ids], {"skip_special_tokens": True}),
        "encode": ([TEXTS[0]], {}),
        "get_added_vocab": ([], {}),
        "get_vocab": ([], {}),
        "num_special_tokens_to_add": ([], {"pair": True}),
        "tokenize": ([TEXTS[0]], {}),
    }

    async def compare():
        for name, (args, options) in calls.items():
            expected = getattr(remote, name)(*args, **options)
            assert await getattr(twin, name)(*args, **options) == expected, name
        stream = twin.decode_stream()
        assert "".join([await stream.step(one) for one in ids]) + await stream.flush() == (
            remote.decode(ids)
        )
        with pytest.raises(RequestError, match=r"text\[0\]"):
            await twin([7])

    asyncio.run(compare())
    for name in {name for name in dir(remote) if not name.startswith("_")} - calls.keys():
        mine, theirs = getattr(twin, name), getattr(remote, name)
        assert inspect.ismethod(mine) if inspect.ismethod(theirs) else mine == theirs, name


@pytest.mark.parametrize("duplicate", [copy.copy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_of_the_twin_has_settings_of_its_own(url, duplicate):
    twin = AsyncRemoteTokenizer(url)
    other = duplicate(twin)
    other.padding_side = "left"
    assert twin.padding_side == "right"
    assert asyncio.run(other("a", padding="max_length", max_length=4)).attention_mask[0] == 0
