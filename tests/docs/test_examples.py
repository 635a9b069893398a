"""Every fenced block of the manual runs, or is listed with the reason why it cannot."""

import os
import re
import shutil
import subprocess
import sys

import pyarrow
import pyarrow.parquet
import pytest
from not_run import NOT_RUN
from pages import PAGES, ROOT, Block, blocks_of
from reader import PROGRAM, Reader


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def reader(tmp_path, cache):
    """Has what the pages take for granted: the checkout's demo, a Parquet file and a Slurm task."""
    shutil.copytree(ROOT / "demo", tmp_path / "demo")
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    table = pyarrow.table({"id": [7, 8], "text": ["Hello world", "Hi"]})
    pyarrow.parquet.write_table(table, tmp_path / "data.parquet")
    reader = Reader(tmp_path, cache)
    reader.variables["SLURM_ARRAY_TASK_ID"] = "0"
    yield reader
    reader.stop()


def check_names(script):
    """The flags that a script gives to tokserve exist, and so do its paths in the checkout."""
    subprocess.run(["bash", "-n", "-c", script], check=True)
    for command, flags in re.findall(r"tokserve (serve|encode|decode|pull|prune) (.*)", script):
        usage = subprocess.check_output([PROGRAM, command, "--help"], text=True)
        for flag in re.findall(r"--[\w-]+", flags):
            assert f"{flag} " in usage
    for path in re.findall(r"(?<=[ =])(?:\./)?((?:deploy|clients|examples)/\S+)", script):
        assert (ROOT / path).exists()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)])
def test_a_reader_can_follow_the_page(page, reader):
    if any(".parquet" in block.text for block in blocks_of(page)):  # Only the wheel's command can.
        reader.variables["PATH"] = f"{os.path.dirname(sys.executable)}:{reader.variables['PATH']}"
    for block in blocks_of(page):
        print(f"following {block}")
        listed = next((entry for entry in NOT_RUN if entry.covers(block)), None)
        if not listed:
            reader.follow(block)
            continue
        if block.language == "sh":
            check_names(block.text)
        listed.instead(reader, block.text)


def test_every_listed_block_is_still_on_its_page():
    assert not [entry for entry in NOT_RUN if not any(map(entry.covers, blocks_of(entry.page)))]


@pytest.mark.parametrize(
    ("language", "file_name", "text", "complaint"),
    [
        ("sh", "", "false | cat\ntrue\n", "exited with 1"),
        ("sh", "", "tokserve serve --no-such-flag\n", "the log lacks"),
        ("console", "", "$ echo 12\n1\n", "and not"),
        ("console", "", "$ curl localhost:8080/health\n", "started no server"),
        ("python", "", "print(1 + 1)  # 3\n", "and not"),
        ("json", "tokserve.json", '{"models": ["./demo"], "prot": 1}', "prot"),
        ("yaml", "", "a: 1\n", "nothing runs this block"),
    ],
)
def test_a_wrong_example_fails(reader, language, file_name, text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        reader.follow(Block("page.md", 1, language, file_name, text))
