"""tokserve encode against the server's answers: as JSON Lines, as NumPy reads it, and in shards."""

import subprocess
from argparse import Namespace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import orjson

from loadtest import corpus
from loadtest.harness import BUILD, Failure
from loadtest.harness.mixed_requests import WORDS, special_token
from loadtest.harness.scenario import BERT, GPT2, T5, Model, Scenario, Table
from loadtest.harness.server import Server, ask, tokserve

SHARDS = 3
EVERY_ARRAY = [
    *["attention_mask", "token_type_ids", "special_tokens_mask", "offsets_mapping"],
    *["word_ids", "sequence_ids", "length", "truncated"],
]

Fields = dict[str, Any]


def option_sets(model: Model) -> dict[str, Fields]:
    padded = {"truncation": True, "max_length": 128, "pad_token": special_token(model)}
    return {
        "defaults": {},
        "padded, every key": {
            **padded,
            "padding": "max_length",
            **{f"return_{name}": True for name in EVERY_ARRAY},
        },
        "windows": {**padded, "return_overflowing_tokens": True, "stride": 8},
    }


def encode(model: Model, source: Path, fields: Fields, *flags: str) -> bytes:
    command = [str(BUILD / "tokserve"), "encode", f"--model={model.folder}", str(source), *flags]
    command += [f"--{name}={value}" for name, value in fields.items()]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise Failure(done.stderr.decode())
    return done.stdout


def ask_server(server: Server, texts: list[str], fields: Fields) -> list[bytes]:
    with server.connect() as connection:
        return [ask(connection, orjson.dumps({"text": text, **fields}))[1] for text in texts]


def arrays_match(ids: Path, answers: list[bytes], fields: Fields) -> bool:
    has_windows = "return_overflowing_tokens" in fields
    expected: dict[str, list[Any]] = {}
    for record, line in enumerate(answers):
        answer = orjson.loads(line.replace(b"null", b"-1"))
        if has_windows:
            answer["overflow_to_sample_mapping"] = [record] * len(answer["input_ids"])
        for key, value in answer.items():
            is_list_of_rows = has_windows or key == "length"
            expected.setdefault(key, []).extend(value if is_list_of_rows else [value])

    rows = expected.pop("input_ids")
    array = np.load(ids)
    if "padding" not in fields:
        flat, bounds = array.reshape(-1), np.load(ids.with_suffix(".bounds.npy"))
        expected.pop("attention_mask", None)  # They were not asked for by name.
        expected.pop("token_type_ids", None)
        if bounds.tolist() != np.cumsum([0, *map(len, rows)]).tolist():
            return False
        array, rows = flat, np.concatenate(rows).tolist()
    return (
        array.dtype == np.int32
        and np.array_equal(array, rows)
        and all(
            np.array_equal(np.load(ids.with_suffix(f".{key}.npy")), values)
            for key, values in expected.items()
        )
    )


def sources(options: Namespace) -> list[Path]:
    if not options.made_up:
        return [corpus.path_of(kind) for kind in corpus.KINDS]
    random = Random(0)
    path = options.scratch / "made-up.jsonl"
    lengths = random.choices([0, 1, 20, 60, 900], k=options.made_up)
    corpus.write_documents(path, [" ".join(random.choices(WORDS, k=k)) for k in lengths])
    return [path]


def measure(options: Namespace) -> Table:
    table = Table("Model", "Texts", "Options", "Documents", "JSON Lines", ".npy", "Shards")
    ids = options.scratch / "ids.npy"
    for model in options.models:
        with tokserve([model]) as server:
            for source in sources(options):
                texts = [orjson.loads(line)["text"] for line in source.read_bytes().splitlines()]
                for label, fields in option_sets(model).items():
                    answers = ask_server(server, texts, fields)
                    whole = b"\n".join(answers) + b"\n"
                    encode(model, source, fields, f"--output={ids}")
                    shards = (f"--shard={index}/{SHARDS}" for index in range(SHARDS))
                    same = [
                        encode(model, source, fields) == whole,
                        arrays_match(ids, answers, fields),
                        b"".join(encode(model, source, fields, flag) for flag in shards) == whole,
                    ]
                    verdicts = ("same" if is_same else "DIFFERENT" for is_same in same)
                    table.row(model.name, source.stem, label, len(texts), *verdicts, met=all(same))
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2, T5)
    scenario.add_argument("--made-up", type=int, default=0, help="texts in place of the corpora")
    scenario.run(measure)
