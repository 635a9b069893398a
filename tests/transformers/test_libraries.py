"""Libraries that take a tokenizer, as far as they run without PyTorch."""

import datasets
import numpy as np
import pytest
import transformers
from langchain_text_splitters import RecursiveCharacterTextSplitter
from models import TEXTS


def test_map_in_two_processes_finds_its_cache_again(load, tmp_path):
    datasets.Dataset.from_dict({"text": TEXTS * 8}).save_to_disk(tmp_path)

    def mapped(tokenizer):
        return datasets.load_from_disk(tmp_path).map(
            lambda rows: tokenizer(rows["text"], truncation=True), batched=True, num_proc=2
        )

    def cache_files():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("cache-*")}

    ours, theirs = load("bert")
    ours(TEXTS * 2000)  # Enough to start the core's threads before the fork.
    assert list(mapped(ours)["input_ids"]) == theirs(TEXTS * 8, truncation=True).input_ids
    written = cache_files()
    assert len(written) == 2
    mapped(ours)
    mapped(load("bert")[0])
    assert cache_files() == written


def unlabelled(tokenizer):
    return [tokenizer(text) for text in TEXTS]


def with_targets(tokenizer):
    return [tokenizer(text, text_target=text[:10]) for text in TEXTS]


def with_word_labels(tokenizer):
    rows = [tokenizer(text.split(), is_split_into_words=True) for text in TEXTS]
    return [{**row, "labels": [-100 if w is None else w for w in row.word_ids()]} for row in rows]


@pytest.mark.parametrize(
    ("collator", "options", "make_rows"),
    [
        ("DataCollatorWithPadding", {"pad_to_multiple_of": 8}, unlabelled),
        ("DataCollatorForLanguageModeling", {"seed": 1}, unlabelled),
        ("DataCollatorForSeq2Seq", {}, with_targets),
        ("DataCollatorForTokenClassification", {}, with_word_labels),
    ],
)
def test_collators(load, collator, options, make_rows):
    got, expected = (
        getattr(transformers, collator)(one, return_tensors="np", **options)(make_rows(one))
        for one in load("bert")
    )
    assert list(got) == list(expected)
    for key in expected:
        np.testing.assert_array_equal(got[key], expected[key], strict=True)


def test_langchain_splits_by_its_tokens(load):
    got, expected = (
        RecursiveCharacterTextSplitter.from_huggingface_tokenizer(
            one, chunk_size=20, chunk_overlap=5
        ).split_text("\n\n".join(TEXTS))
        for one in load("gpt2")
    )
    assert got == expected
    assert len(got) > len(TEXTS)
