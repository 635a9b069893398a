"""The examples print the right results."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


@pytest.fixture
def run(url, monkeypatch, capsys):
    """Gives the lines that an example prints, and its variables."""

    def run_example(name):
        monkeypatch.setattr(sys, "argv", [name, url])
        variables = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines(), variables

    return run_example


def test_question_answering_finds_the_answer_in_each_window_that_has_it(run, auto):
    lines, variables = run("question_answering.py")
    answer = auto("wordpiece").encode("a retired pilot", add_special_tokens=False)
    expected = []
    for row, ids in enumerate(variables["windows"].input_ids):
        starts = [at for at in range(len(ids)) if ids[at : at + len(answer)] == answer]
        found = [f"tokens {at} to {at + len(answer) - 1}: a retired pilot" for at in starts]
        expected.append(f"window {row}: {found[0] if found else 'no answer'}")
    assert lines == expected
    assert {line.rpartition(": ")[2] for line in lines} == {"no answer", "a retired pilot"}


def test_ner_labels_go_to_the_first_token_of_each_word(run, auto):
    lines, variables = run("ner_labels.py")
    expected = [["[CLS]", "-"]]
    for word, label in zip(variables["WORDS"], variables["LABELS"]):
        first, *rest = auto("wordpiece").tokenize(word)
        expected += [[first, label], *([token, "-"] for token in rest)]
    assert [line.split() for line in lines] == [*expected, ["[SEP]", "-"]]
    assert len(lines) > len(variables["WORDS"]) + 2


def test_each_thread_sees_only_its_own_padding(run):
    assert run("shared_by_threads.py")[0] == [
        f"the thread that pads to {length} saw the shapes {{(2, {length})}}"
        for length in (8, 16, 32, 64)
    ]
