"""One tokenizer in many threads, processes and files."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import transformers
from datasets.fingerprint import Hasher
from models import COMMON, LANGUAGES, TEXTS, random_call

THREADS = 8


@pytest.fixture
def eager_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    yield
    sys.setswitchinterval(usual)


def in_threads(work):
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, range(THREADS)))


def test_threads_with_mixed_options_get_the_answers_of_one_thread(load, eager_switching):
    ours, theirs = load("bert")
    calls = [random_call(seed) for seed in range(499)]
    expected = [theirs(*arguments, **options).data for arguments, options in calls]

    def count_right(thread):
        cases = (number * (thread + 1) % len(calls) for number in range(100_000 // THREADS))
        return sum(ours(*calls[case][0], **calls[case][1]).data == expected[case] for case in cases)

    assert sum(in_threads(count_right)) == 100_000


def test_one_threads_target_language_never_reaches_another(load, eager_switching):
    ours, theirs = load("nllb", src_lang=LANGUAGES[0], tgt_lang=LANGUAGES[1])

    def answer(tokenizer, thread):
        if thread % 2:
            return tokenizer.encode(TEXTS[6])
        return tokenizer(TEXTS[0], text_target=TEXTS[6]).data

    expected = [answer(theirs, thread) for thread in range(THREADS)]
    assert all(in_threads(lambda n: all(answer(ours, n) == expected[n] for _ in range(300))))


def test_threads_may_add_tokens_while_others_encode(load, eager_switching):
    ours, theirs = load("bert")
    expected = theirs.encode(TEXTS[0])

    def work(thread):
        for number in range(10):
            token = f"new{thread}x{number}"
            ours.add_tokens(token)
            assert ours.tokenize(token) == [token]
            assert ours.encode(TEXTS[0]) == expected

    in_threads(work)
    assert len(ours) == len(theirs) + 10 * THREADS


@pytest.mark.parametrize("name", [*COMMON, "nllb"])
def test_copies_and_saved_files_hold_every_change(load, name, tmp_path):
    ours, theirs = load(name)
    for one, folder in [(ours, tmp_path / "ours"), (theirs, tmp_path / "theirs")]:
        one.add_special_tokens({"pad_token": "<filler>"})
        one.save_pretrained(folder)
    files = [
        {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}
        for folder in ("ours", "theirs")
    ]
    assert files[0] == files[1]
    assert type(transformers.AutoTokenizer.from_pretrained(tmp_path / "ours")) is type(theirs)
    for other in (copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert type(other) is type(ours)
        assert other(TEXTS, padding=True).data == theirs(TEXTS, padding=True).data


@pytest.mark.parametrize("name", ["bert", "gpt2", "t5", "llama", "nllb"])
def test_use_changes_neither_the_pickle_nor_the_hash(load, name):
    ours, _ = load(name)
    before = pickle.dumps(ours), Hasher.hash(ours)
    ours("dog " * 100).word_ids()
    ours.decode(ours(TEXTS, padding=True, truncation=True, max_length=8).input_ids[0])
    assert ours.backend_tokenizer.decoder
    if ours.chat_template:
        ours.apply_chat_template([{"role": "user", "content": "Hi"}])
    assert (pickle.dumps(ours), Hasher.hash(ours)) == before
    ours.add_tokens("novel")
    assert Hasher.hash(ours) != before[1]


def test_another_process_unpickles_it_and_finds_the_same_hashes(load, folders):
    names = ["bert", "gpt2", "t5", "llama"]
    program = """if True:
        import pickle, sys
        print(pickle.load(sys.stdin.buffer).encode("the dog"))
        from datasets.fingerprint import Hasher
        from tokserve.transformers import AutoTokenizer
        print([Hasher.hash(AutoTokenizer.from_pretrained(folder)) for folder in sys.argv[1:]])
    """
    ours = [load(name)[0] for name in names]
    command = [sys.executable, "-c", program, *(folders[name] for name in names)]
    printed = subprocess.check_output(command, input=pickle.dumps(ours[0])).decode().splitlines()
    assert printed == [str(ours[0].encode("the dog")), str([Hasher.hash(one) for one in ours])]


def test_their_copies_of_the_vocabulary_are_let_go(load):
    assert not {"_vocab", "_merges"} & vars(load("gpt2")[0]).keys()
