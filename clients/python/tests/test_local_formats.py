import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from tokserve import LoadError, Tokenizer

DATA = Path(__file__).parents[3] / "tests" / "data"
RANKS = {"pattern": r" ?\S+|\s+", "special_tokens": {"<|end|>": 900}}
# The ids are the makers', as in tests/support/format_samples.hpp.
SAMPLES = [
    ("ranks/tekken_v3.json", {}, [146, 288, 315, 141, 133]),
    ("sentencepiece/bpe_phrases.model", {}, [10, 87, 222]),
    ("ranks/small.tiktoken", RANKS, [116, 258, 401]),
    ("gguf/spm.gguf", {}, [211, 254, 59]),
]
ENCODE_ELSEWHERE = """
import pickle, sys
print(pickle.load(sys.stdin.buffer).encode("the dog", add_special_tokens=False))
"""


@pytest.mark.parametrize(("file", "settings", "ids"), SAMPLES)
@pytest.mark.parametrize("from_memory", [False, True])
def test_every_format_encodes_streams_and_pickles(file, settings, ids, from_memory):
    path = DATA / file
    if from_memory:
        usual_name = {".json": "tekken.json", ".model": "tokenizer.model"}.get(path.suffix)
        tokenizer = Tokenizer.from_files({usual_name or path.name: path.read_bytes()}, **settings)
    else:
        tokenizer = Tokenizer.from_pretrained(path, **settings)
    assert tokenizer.encode("the dog", add_special_tokens=False) == ids

    stream = tokenizer.decode_stream()
    assert "".join(map(stream.step, ids)) + stream.flush() == "the dog"

    command = [sys.executable, "-c", ENCODE_ELSEWHERE]
    assert subprocess.check_output(command, input=pickle.dumps(tokenizer)).decode() == f"{ids}\n"


@pytest.mark.parametrize("encoding", ["cl100k_base", "o200k_base"])
def test_an_encoding_of_openai_counts_chats_by_its_rule(encoding):
    tokenizer = Tokenizer.from_pretrained(DATA / "ranks/small.tiktoken", encoding=encoding)
    lines = (DATA / "expected/message_counts.jsonl").read_text().splitlines()
    for case in (case for case in map(json.loads, lines) if case["encoding"] == encoding):
        assert tokenizer.count_chat(case["messages"], case["tools"]) == case["count"]
        assert tokenizer.count_chat([case["messages"]] * 2, case["tools"]) == [case["count"]] * 2
    with pytest.raises(ValueError, match="can only be counted"):
        tokenizer.apply_chat_template(case["messages"])


def test_a_rank_file_takes_its_settings():
    path = DATA / "ranks/small.tiktoken"
    assert Tokenizer.from_pretrained(path, **RANKS).convert_tokens_to_ids("<|end|>") == 900
    with pytest.raises(LoadError, match="pattern"):
        Tokenizer.from_pretrained(path)
    with pytest.raises(ValueError, match="special_tokens"):
        Tokenizer.from_pretrained(path, pattern="a", special_tokens={"<|end|>": -1})
    with pytest.raises(TypeError, match="special_tokens"):
        Tokenizer.from_pretrained(path, pattern="a", special_tokens=["<|end|>"])
