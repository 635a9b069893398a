"""Runs the wheel's command with a small model, in the current folder."""

import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

MODEL = Path(__file__).resolve().parents[1] / "data/tokenizers/wordpiece"
LAUNCH = "import _tokserve_launcher; _tokserve_launcher.main()"
WORDS = ["the", "quick", "brown", "fox", "jumps", "naïve", "世界", "🙂", "dog.", "\n", "1234"]


def command_line(line, before=""):
    name, *flags = shlex.split(line)
    model = [] if "--model" in flags else ["--model", str(MODEL)]
    return [sys.executable, "-c", before + LAUNCH, name, "--compiled-cache=off", *model, *flags]


def run(line, code=0, before="", **arguments):
    arguments.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        command_line(line, before), stderr=subprocess.PIPE, timeout=120, **arguments
    )
    done.stderr = done.stderr.decode()
    assert done.returncode == code, done.stderr
    return done


def rows(line, **arguments):
    return [json.loads(one) for one in run(line, **arguments).stdout.splitlines()]


def refusal(line, **arguments):
    """The one line that it fails with. It must leave no file behind."""
    before = set(os.listdir())
    message = run(line, code=1, **arguments).stderr
    assert message.count("\n") == 1
    assert set(os.listdir()) == before
    return message


def texts(count, longest=30):
    rng = random.Random(count)
    return [" ".join(rng.choices(WORDS, k=rng.randrange(longest))) for _ in range(count)]


def save(name, columns, **options):
    """In the format that the name ends in."""
    table = pa.table(columns)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".parquet"):
        pq.write_table(table, name, **options)
    elif name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    else:
        batch_rows = options.pop("batch_rows", None)
        opener = pa.ipc.new_stream if name.endswith(".arrows") else pa.ipc.new_file
        with opener(name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table, batch_rows)
    return name


def load(name):
    if name.endswith(".parquet"):
        table = pq.read_table(name)
    else:
        opener = pa.ipc.open_stream if name.endswith(".arrows") else pa.ipc.open_file
        table = opener(pa.py_buffer(Path(name).read_bytes())).read_all()
    table.validate(full=True)
    return table


def written(line, name="out.parquet", **arguments):
    run(f"{line} --output {name}", **arguments)
    return load(name)
