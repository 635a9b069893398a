"""Models and corpora in the form that the workers read, and the reference's answers for them."""

import hashlib
import json
import pickle
import sys
from array import array
from dataclasses import dataclass, replace
from pathlib import Path

from loadtest import corpus
from loadtest.harness.scenario import Model
from loadtest.scoreboard import environment
from loadtest.scoreboard.peers import REFERENCE
from loadtest.scoreboard.worker import Documents, Expected, RecordJob, Subject

# A trial times the first so-many-th of the timed documents.
TRIAL_DIVISOR = 20


@dataclass(frozen=True)
class Corpus:
    kind: str
    documents: Documents
    trial: Documents
    checked: Path  # For tokserve-bench: a file whose timed documents are the checked ones.


def prepare_corpus(kind: str, check_every: int, scratch: Path) -> Corpus:
    strings = corpus.documents(kind)
    texts = [text.encode() for text in strings]
    warm_up = len(texts) // 10
    whole = Documents(scratch / f"{kind}.pickle", warm_up, len(texts), check_every)
    whole.path.write_bytes(pickle.dumps(texts))
    timed = max(1, (len(texts) - warm_up) // TRIAL_DIVISOR)
    trial = replace(whole, path=scratch / f"{kind}-trial.pickle", warm_up=timed, count=2 * timed)
    trial.path.write_bytes(pickle.dumps(texts[:timed] + texts[warm_up : warm_up + timed]))
    checked = strings[warm_up::check_every]
    # One document for every nine makes the tenth that tokserve-bench warms up on.
    corpus.write_documents(scratch / f"{kind}.jsonl", strings[: len(checked) // 9] + checked)
    return Corpus(kind, whole, trial, scratch / f"{kind}.jsonl")


def family_of(model: dict[str, object]) -> str:
    """Old files do not say it, and some peers then refuse them."""
    if isinstance(model["vocab"], list):
        return "Unigram"
    if "merges" in model:
        return "BPE"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"


def prepare_model(model: Model, scratch: Path) -> Subject:
    text = (model.folder / "tokenizer.json").read_bytes()
    description = json.loads(text)
    model_part = description["model"]
    if description.get("truncation") or description.get("padding") or "type" not in model_part:
        model_part.setdefault("type", family_of(model_part))
        text = json.dumps(description | {"truncation": None, "padding": None}).encode()
    file = scratch / "models" / model.name / "tokenizer.json"
    file.parent.mkdir(parents=True)
    file.write_bytes(text)
    vocabulary = model_part["vocab"]
    is_unigram = isinstance(vocabulary, list)
    return Subject(file, array("d", (score for _, score in vocabulary) if is_unigram else ()))


def expected_of(subject: Subject, text: Corpus) -> Expected:
    """The reference's answers, which are kept on disk since they are slow to make."""
    key = hashlib.sha256(REFERENCE.requirements[0].encode())
    key.update(subject.file.read_bytes())
    key.update(text.checked.read_bytes())
    path = corpus.CACHE / "expected" / f"{key.hexdigest()}.json"
    if not path.exists():
        print(f"recording the reference: {subject.file.parent.name}, {text.kind}", file=sys.stderr)
        expected = environment.run(RecordJob(REFERENCE, subject, text.documents))
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        unfinished.write_text(json.dumps(vars(expected)))
        unfinished.rename(path)
    return Expected(**json.loads(path.read_bytes()))
