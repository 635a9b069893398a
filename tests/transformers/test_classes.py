"""What a model's own class does still holds."""

import json
import pickle

import pytest
import transformers
from models import DATA, LANGUAGES, TEXTS
from tokserve.transformers import AutoTokenizer, from_transformers

import tokenizers


@pytest.mark.parametrize(
    ("name", "languages"), [("nllb", LANGUAGES), ("mbart", ["en_XX", "fr_XX", "de_DE"])]
)
def test_languages_and_targets(load, name, languages):
    ours, theirs = load(name, src_lang=languages[0], tgt_lang=languages[1])
    answers = set()
    for language in languages:
        got = ours(TEXTS, text_target=TEXTS[::-1], padding=True)
        assert got.data == theirs(TEXTS, text_target=TEXTS[::-1], padding=True).data
        assert ours(text_target="a dog").tokens() == theirs(text_target="a dog").tokens()
        assert ours.encode("a dog") == theirs.encode("a dog")
        ours.src_lang = theirs.src_lang = language
        answers.add(tuple(ours.encode("a dog")))
    assert len(answers) == len(languages)


def test_add_bos_token_and_add_eos_token(load):
    ours, theirs = load("llama")
    for bos, eos in [(False, True), (True, True), (False, False)]:
        for one in (ours, theirs):
            one.add_bos_token, one.add_eos_token = bos, eos
        assert ours("a", "b").data == theirs("a", "b").data
        assert (ours.encode("a")[0] == ours.bos_token_id) == bos


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gpt2", {"add_prefix_space": True}),
        ("bert", {"do_lower_case": False}),
        ("bert", {"padding_side": "left", "truncation_side": "left", "model_max_length": 8}),
        ("bert", {"split_special_tokens": True}),
    ],
)
def test_arguments_of_from_pretrained(load, name, arguments):
    options = {"padding": True, "truncation": True}
    got, expected = (one(TEXTS, **options).data for one in load(name, **arguments))
    assert got == expected != load(name)[0](TEXTS, **options).data


def test_infilling(load):
    ours, theirs = load("code_llama")
    for text in ["def f(<FILL_ME>): pass", "plain", "a <FILL_ME> b"]:
        assert ours(text).data == theirs(text).data


def test_a_class_that_calls_the_backend_itself(load):
    words, boxes = ["quickest", "dog"], [[1, 2, 3, 4], [5, 6, 7, 8]]
    options = {"padding": "max_length", "truncation": True, "max_length": 16}
    got, expected = (
        [one(words, boxes=boxes, word_labels=[1, 2], **options), one("who", words, boxes=boxes)]
        for one in load("layoutlm")
    )
    assert [one.data for one in got] == [one.data for one in expected]


def test_clip_decodes_the_ends_of_words():
    vocabulary = ["<|startoftext|>", "<|endoftext|>", "a", "b", "a</w>", "b</w>"]
    ids = {token: id_ for id_, token in enumerate(vocabulary)}
    if transformers.__version__.startswith("4."):
        backend = tokenizers.Tokenizer(tokenizers.models.BPE(ids, [], end_of_word_suffix="</w>"))
        steps = [tokenizers.pre_tokenizers.Whitespace(), tokenizers.pre_tokenizers.ByteLevel(False)]
        backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(steps)
        backend.decoder = tokenizers.decoders.ByteLevel()
        theirs = transformers.CLIPTokenizerFast(tokenizer_object=backend)
    else:
        theirs = transformers.CLIPTokenizer(vocab=ids, merges=[])
    ours = from_transformers(theirs)
    assert ours.encode("ab ba") == theirs.encode("ab ba")
    assert ours.decode(ours.encode("ab ba"), skip_special_tokens=True) == "ab ba"


def test_unigram_scores_keep_their_last_bit():
    # Finds a score that a reader of tokenizer.json takes for its neighbour, which ends the tie.
    score = -11.548295974731445
    for _ in range(200):
        score *= 1.0001
        pieces = [("<unk>", 0.0), ("a", score), ("aa", 2 * score)]
        backend = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 0))
        theirs = transformers.PreTrainedTokenizerFast(tokenizer_object=backend)
        theirs._tokenizer = backend
        reread = tokenizers.Tokenizer.from_str(backend.to_str())
        if reread.encode("aa").ids != backend.encode("aa").ids:
            ours = from_transformers(theirs)
            assert ours.encode("aa") == backend.encode("aa").ids
            assert ours.backend_tokenizer.to_str() == backend.to_str()
            return
    pytest.fail("no score was read back as another")


def test_a_new_tokenizer_of_the_class_is_on_the_core_too(load, folders):
    ours, theirs = load("bert")
    assert type(type(ours).from_pretrained(folders["bert"])) is type(ours)
    trained = ours.train_new_from_iterator(TEXTS, 200, show_progress=False)
    assert type(trained) is type(ours)
    assert trained.decode(trained.encode("the lazy dog")) == "[CLS] the lazy dog [SEP]"
    assert len(trained) < len(theirs)


def test_a_slow_tokenizer_is_refused(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    with pytest.raises(ValueError, match="ByT5Tokenizer, which is not a fast tokenizer"):
        AutoTokenizer.from_pretrained(tmp_path)


def test_dropout_is_refused():
    pipeline = json.loads((DATA / "tokenizers/byte_bpe/tokenizer.json").read_text())
    pipeline["model"]["dropout"] = 0.1
    backend = tokenizers.Tokenizer.from_str(json.dumps(pipeline))
    with pytest.raises(ValueError, match="dropout"):
        from_transformers(transformers.PreTrainedTokenizerFast(tokenizer_object=backend))


class Shouting(transformers.PreTrainedTokenizerFast):
    def _encode_plus(self, text, *args, **kwargs):
        return super()._encode_plus(text.upper(), *args, **kwargs)


def test_a_class_from_elsewhere_keeps_its_own_code(folders):
    theirs = Shouting.from_pretrained(folders["classless"], chat_template="{{ messages[0].text }}")
    ours = pickle.loads(pickle.dumps(from_transformers(theirs)))
    assert ours("dog").data == theirs("dog").data
    assert ours.decode(ours.encode("dog"), skip_special_tokens=True) == "DOG"

    # The core encodes a prompt without showing it to that code.
    with pytest.raises(ValueError, match="Shouting has code of its own"):
        ours.apply_chat_template([{"text": "dog"}])
    ids = ours.apply_chat_template([{"text": "dog"}], parse_control_tokens=True, return_dict=False)
    assert ours.decode(ids) == "DOG"
