"""tokserve encode from chats to labels: against datasets.map, and by size."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import orjson
import pyarrow as pa

from loadtest import corpus
from loadtest.harness import BUILD, MB
from loadtest.harness.scenario import QWEN3, Model, Scenario, Table
from loadtest.scenarios.bulk import MOST_GROWTH, Usage, run

LEAST_SPEEDUP = 50
QUESTION_BYTES = 200
ANSWER_BYTES = 900

# transformers needs the tags. tokserve gets the template without them, as models publish theirs.
TAGGED = (
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' }}"
    "{% if message.role == 'assistant' %}"
    "{% generation %}{{ message.content + '<|im_end|>' }}{% endgeneration %}"
    "{% else %}{{ message.content + '<|im_end|>' }}{% endif %}{{ '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
PLAIN = TAGGED.replace("{% generation %}", "").replace("{% endgeneration %}", "")


def make_chats(count: int) -> Iterator[bytes]:
    """Of one to four exchanges. The corpus is smaller than they are, so its texts go round."""
    random = Random(0)
    questions = cycle(corpus.slices("prose", QUESTION_BYTES, min(count, 20_011)))
    answers = cycle(corpus.slices("prose", ANSWER_BYTES, min(count, 30_011)))
    for _ in range(count):
        messages = [{"role": "system", "content": "Answer with care."}] * random.randrange(2)
        for _ in range(random.randint(1, 4)):
            messages.append({"role": "user", "content": next(questions).strip()})
            messages.append({"role": "assistant", "content": next(answers).strip()})
        yield orjson.dumps({"messages": messages}) + b"\n"


def write_chats(path: Path, chats: list[bytes], count: int) -> Path:
    with path.open("wb") as file:
        file.writelines(islice(cycle(chats), count))
    return path


def label(model: Model, source: Path, target: Path) -> Usage:
    for earlier in target.parent.glob(f"{target.stem}.*"):
        earlier.unlink()
    command = [str(BUILD / "tokserve"), "encode", f"--model={model.folder}", f"--output={target}"]
    command += ["--conversation-field=messages", f"--chat-template={PLAIN}", "--workers=2"]
    return run([*command, str(source)])


def has_same_rows(ours: Path, work: Path) -> bool:
    parts = sorted(work.glob("rows*.arrow"))
    theirs = pa.concat_tables(pa.ipc.open_stream(pa.memory_map(str(p))).read_all() for p in parts)
    lengths = np.diff(np.load(ours.with_suffix(".bounds.npy")))
    for key, path in (("input_ids", ours), ("labels", ours.with_suffix(".labels.npy"))):
        rows = theirs[key].combine_chunks()
        if not np.array_equal(rows.value_lengths().to_numpy(), lengths):
            return False
        if not np.array_equal(rows.flatten().to_numpy(), np.load(path).reshape(-1)):
            return False
    return True


def compare(model: Model, source: Path, large: Path, options: Namespace, table: Table) -> None:
    ours, work = options.scratch / "ours.npy", options.scratch / model.name
    work.mkdir()
    template = work / "tagged.jinja"
    template.write_text(TAGGED)
    script = [sys.executable, "-m", "loadtest.labels_baseline"]
    slow = run([*script, str(model.folder), str(template), str(source), str(work)]).seconds
    usages = [label(model, source, ours) for _ in range(options.rounds)]
    fast, is_same = median(usage.seconds for usage in usages), has_same_rows(ours, work)
    table.row(
        model.name,
        f"{options.chats:,} chats, {source.stat().st_size / MB:,.0f} MB: datasets.map, tokserve",
        f"{slow:.1f} s, {fast:.2f} s" + ("" if is_same else ", and the rows DIFFER"),
        f"{slow / fast:.0f}×",
        f"at least {LEAST_SPEEDUP}×",
        met=is_same and slow / fast >= LEAST_SPEEDUP,
    )
    low, high = median(usage.peak_bytes for usage in usages), label(model, large, ours).peak_bytes
    table.row(
        model.name,
        f"Peak memory: {source.stat().st_size / MB:,.0f} MB, {large.stat().st_size / MB:,.0f} MB",
        f"{low / MB:.0f} MB, {high / MB:.0f} MB",
        f"{high / low:.2f}×",
        f"at most {MOST_GROWTH}×",
        met=high / low <= MOST_GROWTH,
    )


def measure(options: Namespace) -> Table:
    chats = list(make_chats(options.chats))
    source = write_chats(options.scratch / "chats.jsonl", chats, options.chats)
    large = write_chats(options.scratch / "large.jsonl", chats, 10 * options.chats)
    table = Table("Model", "Compared", "Figures", "Ratio", "Target")
    for model in options.models:
        compare(model, source, large, options, table)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, QWEN3)
    scenario.add_argument("--chats", type=int, default=50_000, help="of about 3 KB")
    scenario.add_argument("--rounds", type=int, default=3, help="of tokserve; the median counts")
    scenario.run(measure)
