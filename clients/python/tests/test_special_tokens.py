"""Tokens that a model's files leave to its class are right, or else reading them raises."""

import json

import pytest

from tokserve import RemoteTokenizer

ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "cls", "mask")]
BERT = "[PAD] [UNK] [CLS] [SEP] [MASK]"
ROBERTA = "<s> <pad> </s> <unk> <mask>"
END = "<|endoftext|>"
# By served name: the class, the family, the special tokens, and the config.
KNOWN = {
    "bert": ("Bert", "WordPiece", BERT, {}),
    "bert naming one": ("Bert", "WordPiece", BERT, {"unk_token": "[UNK]"}),
    "roberta": ("Roberta", "BPE", ROBERTA, {}),
    "roberta naming one": ("Roberta", "BPE", ROBERTA, {"mask_token": "<mask>"}),
    "gpt2": ("GPT2", "BPE", END, {}),
    "gpt2 with padding": ("GPT2", "BPE", END, {"pad_token": END}),
    "gpt2 without bos": ("GPT2", "BPE", END, {"bos_token": None, "eos_token": END}),
    "t5": ("T5", "Unigram", "<pad> </s> <unk> <extra_id_0>", {}),
    "gemma": (
        "Gemma",
        "BPE",
        "<pad> <eos> <bos> <unk> <mask> <start_of_turn>",
        {"bos_token": "<bos>", "eos_token": "<eos>", "unk_token": "<unk>"},
    ),
    "plain": ("Plain", "BPE", END, {"eos_token": END}),
    "listing some": (
        "Plain",
        "BPE",
        f"{END} <listed> <image> <reserved>",
        {"eos_token": END, "additional_special_tokens": ["<listed>"], "image_token": "<image>"},
    ),
    "naming its own": (
        "Plain",
        "BPE",
        f"{END} <image> <reserved>",
        {"eos_token": END, "extra_special_tokens": {"image_token": "<image>"}},
    ),
    "bare": ("Plain", "BPE", "", {}),
    "xlnet": ("XLNet", "Unigram", f"{ROBERTA} <cls> <sep>", {"additional_special_tokens": []}),
    "xlnet with its own list": ("XLNet", "Unigram", f"{ROBERTA} <cls> <sep> <eop> <eod>", {}),
    "saved by version 5": (
        "Plain",
        "BPE",
        f"{END} <listed> <reserved>",
        {"eos_token": END, "extra_special_tokens": ["<listed>"]},
    ),
    "mpnet": ("MPNet", "WordPiece", f"{ROBERTA} [UNK]", {}),
    "deberta": ("Deberta", "BPE", BERT, {}),
    "albert": ("Albert", "Unigram", "<pad> <unk> [CLS] [SEP] [MASK]", {}),
}
# The same tokens, in folders whose class says nothing of them.
UNKNOWN = {f"plain {name}": ("Plain", *KNOWN[name][1:]) for name in ("xlnet", "mpnet", "albert")}

# Those whose special tokens are a common class's whole set are known all the same.
CUSTOMARY = {
    f"plain {name}": ("Plain", *KNOWN[name][1:])
    for name in ("bert", "roberta", "gpt2", "gpt2 with padding")
}


def save(folder, model_class, family, special, config):
    from tokenizers import Tokenizer, models

    vocabulary = {token: index for index, token in enumerate([*special.split(), "a"])}
    tokenizer = Tokenizer(
        {
            "WordPiece": lambda: models.WordPiece(vocabulary, unk_token="[UNK]"),
            "BPE": lambda: models.BPE(vocabulary, []),
            "Unigram": lambda: models.Unigram([(token, -1.0) for token in vocabulary], 0),
        }[family]()
    )
    tokenizer.add_special_tokens(special.split())
    tokenizer.save(str(folder / "tokenizer.json"))
    name = "PreTrainedTokenizerFast" if model_class == "Plain" else f"{model_class}Tokenizer"
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": name, **config}))
    return folder


@pytest.fixture(scope="module")
def served(serve, tmp_path_factory):
    models = KNOWN | UNKNOWN | CUSTOMARY
    folders = {name: save(tmp_path_factory.mktemp("model"), *models[name]) for name in models}
    with serve(folders) as server:
        yield lambda name: (RemoteTokenizer(f"http://127.0.0.1:{server.port}", name), folders[name])


@pytest.mark.parametrize("name", KNOWN)
def test_the_tokens_of_a_common_class_are_as_in_transformers(served, name):
    from transformers import AutoTokenizer

    remote, folder = served(name)
    local = AutoTokenizer.from_pretrained(folder)
    for attribute in (*ROLES, *(f"{role}_id" for role in ROLES)):
        assert getattr(remote, attribute) == getattr(local, attribute), attribute
    assert sorted(remote.all_special_ids) == sorted(local.all_special_ids)


@pytest.mark.parametrize("name", CUSTOMARY)
def test_a_common_set_of_tokens_needs_no_class(served, name):
    plain, with_class = served(name)[0], served(name.removeprefix("plain "))[0]
    assert plain.special_tokens_map == with_class.special_tokens_map != {}


@pytest.mark.parametrize("name", UNKNOWN)
def test_other_tokens_are_not_guessed(served, name):
    remote, _ = served(name)
    for attribute in ("cls_token", "bos_token_id"):
        with pytest.raises(AttributeError, match="name its special tokens"):
            getattr(remote, attribute)
    assert remote("a", add_special_tokens=False).tokens() == ["a"]


def test_tokens_that_only_the_map_lists_are_special(serve, tmp_path):
    from transformers import AutoTokenizer

    save(tmp_path, "Plain", "BPE", f"{END} <listed> <reserved>", {"eos_token": END})
    listed = {"additional_special_tokens": ["<listed>", "a"]}
    (tmp_path / "special_tokens_map.json").write_text(json.dumps(listed))
    with serve({"mapped": tmp_path}) as server:
        remote = RemoteTokenizer(f"http://127.0.0.1:{server.port}")
    expected = AutoTokenizer.from_pretrained(tmp_path).all_special_ids
    assert remote.all_special_ids == expected == [0, 1, 3]


def test_clips_class_takes_the_word_suffix_out_of_decoded_text(serve, tmp_path):
    from transformers import CLIPTokenizer

    tokens = ["<|startoftext|>", END, "a", "a</w>", "b</w>"]
    local = CLIPTokenizer(vocab={token: index for index, token in enumerate(tokens)}, merges=[])
    local.save_pretrained(tmp_path)
    with serve({"clip": tmp_path}) as server:
        remote = RemoteTokenizer(f"http://127.0.0.1:{server.port}")
        ids = local(["ab a", "b"]).input_ids
        for skips in (False, True):
            assert remote.batch_decode(ids, skips) == local.batch_decode(ids, skips)
        assert remote.decode(ids[0], skip_special_tokens=True) == "ab a"
