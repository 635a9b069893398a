"""Two data sets, with the rows that single runs give, and the engines to compare with those."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tokserve import Tokenizer

# Ray reads these as it is imported. Without the second it looks for an address that others reach.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
# It reports even that its statistics are off. This is no address, so that goes nowhere.
os.environ["RAY_USAGE_STATS_REPORT_URL"] = "nowhere"
# On a busy machine, its agents take longer to start than Ray expects.
os.environ["RAY_agent_register_timeout_ms"] = "180000"  # noqa: SIM112

ROOT = Path(__file__).parents[2]
PARTS = 8
TEMPLATE = (
    "{% for tool in tools or [] %}{{ tool.function.name }}{% endfor %}"
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


class Job(NamedTuple):
    folder: str  # Of Parquet files.
    tokenizer: Tokenizer
    options: dict
    rows: list[dict]  # Of `tokserve encode`, which are those of one call of encode_arrow too.

    def check(self, result: pa.Table):
        rows = result.select(list(self.rows[0])).to_pylist()
        assert sorted(rows, key=lambda row: row["id"]) == self.rows
        assert result.schema.field("id").type == pa.int16()


def records():
    lines = (ROOT / "scripts/training_text.txt").read_text().splitlines()
    for number in range(400):
        text, answer = lines[number % len(lines)], lines[number * 7 % len(lines)]
        messages = [{"role": "user", "content": text}, {"role": "assistant", "content": answer}]
        tool = {"type": "function", "function": {"name": f"tool{number}"}}
        yield {"id": number, "text": text, "messages": messages, "tools": [tool] * (number % 2)}


def run_the_program(folder, model, *flags):
    command = [resources.files("tokserve") / "bin/tokserve", "encode", f"--model={model}", *flags]
    command += ["--keep=id", "--return-attention-mask", folder / "all.jsonl"]
    return list(map(json.loads, subprocess.check_output(command).splitlines()))


@pytest.fixture(scope="session")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    os.environ["TOKSERVE_CACHE_DIR"] = str(folder / "cache")
    model = Path(shutil.copytree(ROOT / "tests/data/tokenizers/byte_bpe", folder / "model"))
    config = {"eos_token": "</s>", "pad_token": "<pad>", "chat_template": TEMPLATE}
    (model / "tokenizer_config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer.from_pretrained(model)

    (folder / "all.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records()))
    table = pa.Table.from_pylist(list(records()))
    table = table.set_column(0, "id", table["id"].cast(pa.int16()))
    (folder / "parts").mkdir()
    size = len(table) // PARTS
    for part in range(PARTS):
        pq.write_table(table.slice(part * size, size), folder / f"parts/{part}.parquet")

    def job(options, columns, *flags):
        rows = run_the_program(folder, model, *flags)
        single = tokenizer.encode_arrow(**columns).add_column(0, "id", table["id"])
        assert single.to_pylist() == rows
        return Job(str(folder / "parts"), tokenizer, options | {"keep": ["id"]}, rows)

    cut = {"max_length": 24, "truncation": True, "padding": "max_length", "append_eos": True}
    chats = {"conversation": table["messages"], "tools": table["tools"], "return_labels": True}
    flags = ["--max-length=24", "--truncation=true", "--padding=max_length", "--append-eos"]
    return {
        "texts": job(cut, {"text": table["text"], **cut}, *flags),
        "chats": job({"conversation": "messages"}, chats, "--conversation-field=messages"),
    }


@pytest.fixture
def follow_the_page(jobs, tmp_path):
    """Runs the examples of one section after another, on the jobs' model and data."""
    job = jobs["texts"]
    sections = re.split(r"^## ", (ROOT / "docs/clusters.md").read_text(), flags=re.MULTILINE)

    def follow(*titles):
        chosen = "".join(section for section in sections if section.startswith(titles))
        code = "".join(re.findall(r"```python\n(.*?)```", chosen, re.DOTALL))
        code = re.sub(r'"[\w-]+/[\w-]+"', repr(job.tokenizer.name_or_path), code)
        code = re.sub(r'"\w+\.parquet"', repr(job.folder), code)
        exec(re.sub(r'(write.parquet\(")', rf"\1{tmp_path}/", code), {})
        return {folder.name: pq.read_table(folder).num_rows for folder in tmp_path.iterdir()}

    return follow


@pytest.fixture(scope="module")
def ray_cluster():
    """Two nodes of one CPU each."""
    import ray
    from ray.cluster_utils import Cluster

    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        # Unless this file names a provider, Ray asks each cloud's metadata service which it is,
        # even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        patch.setenv("HOME", home)
        patch.setenv("RAY_TMPDIR", home)
        node = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20, "num_gpus": 0}
        node |= {"include_dashboard": False, "no_monitor": True}
        cluster = Cluster()
        try:
            for name in ("first", "second"):
                cluster.add_node(num_cpus=1, resources={name: 1}, **node)
            ray.init(address=cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
            yield
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    # Java looks names up in this file alone, and so asks no name server.
    (folder / "hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")
    java = f"-Djdk.net.hosts.file={folder}/hosts -Djava.io.tmpdir={folder} -XX:TieredStopAtLevel=1"
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(folder),
        "spark.sql.files.minPartitionNum": str(PARTS),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "17",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", java)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.config(map=settings).getOrCreate()
        process = session.sparkContext._gateway.proc
        try:
            yield session
        finally:
            session.stop()
            process.stdin.close()  # Java ends when this does.
            process.wait(60)
