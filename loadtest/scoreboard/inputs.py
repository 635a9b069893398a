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


def prepare_corpus(kind: str, scratch: Path) -> Corpus:
    texts = [text.encode() for text in corpus.documents(kind)]
    warm_up = len(texts) // 10
    whole = Documents(scratch / f"{kind}.pickle", warm_up, len(texts))
    whole.path.write_bytes(pickle.dumps(texts))
    timed = max(1, (len(texts) - warm_up) // TRIAL_DIVISOR)
    trial = replace(whole, path=scratch / f"{kind}-trial.pickle", warm_up=timed, count=2 * timed)
    trial.path.write_bytes(pickle.dumps(texts[:timed] + texts[warm_up : warm_up + timed]))
    return Corpus(kind, whole, trial)


def prepare_model(model: Model, scratch: Path) -> Subject:
    text = (model.folder / "tokenizer.json").read_bytes()
    description = json.loads(text)
    if description.get("truncation") or description.get("padding"):
        text = json.dumps(description | {"truncation": None, "padding": None}).encode()
    file = scratch / "models" / model.name / "tokenizer.json"
    file.parent.mkdir(parents=True)
    file.write_bytes(text)
    vocabulary = description["model"]["vocab"]
    is_unigram = isinstance(vocabulary, list)
    return Subject(file, array("d", (score for _, score in vocabulary) if is_unigram else ()))


def expected_of(subject: Subject, text: Corpus) -> Expected:
    """The reference's answers, which are kept on disk since they take minutes to make."""
    key = hashlib.sha256(REFERENCE.requirements[0].encode())
    key.update(subject.file.read_bytes())
    key.update(corpus.path_of(text.kind).read_bytes())
    path = corpus.CACHE / "expected" / f"{key.hexdigest()}.json"
    if not path.exists():
        print(f"recording the reference: {subject.file.parent.name}, {text.kind}", file=sys.stderr)
        expected = environment.run(RecordJob(REFERENCE, subject, text.documents))
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        unfinished.write_text(json.dumps(vars(expected)))
        unfinished.rename(path)
    return Expected(**json.loads(path.read_bytes()))
