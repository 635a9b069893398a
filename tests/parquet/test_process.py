"""Inside Python, the commands still behave as the program does."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from command import command_line, load, refusal, rows, run, save, texts

COLUMNS = {"id": range(200), "text": texts(200)}
WIDE = "--padding max_length --max-length 4096 --truncation"


def test_without_pyarrow_it_says_so_before_it_loads_a_model():
    before = "import sys; sys.modules['pyarrow'] = None; "
    for flags in (save("a.parquet", COLUMNS), "--text a --output out.arrow"):
        message = refusal(f"encode --model ./missing {flags}", before=before)
        assert message.endswith("run pip install 'tokserve[parquet]'\n")
    assert rows("encode --text a --format jsonl", before=before)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_draft_and_ends_the_process(number):
    Path("out.parquet").write_text("earlier")
    line = command_line(f"encode --output out.parquet {save('a.parquet', COLUMNS)} -")
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while len(os.listdir()) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        maps = Path(f"/proc/{process.pid}/maps").read_text()
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (-number, b"")
    assert "/pyarrow/" in maps
    assert "/numpy/" not in maps
    assert sorted(os.listdir()) == ["a.parquet", "out.parquet"]
    assert Path("out.parquet").read_text() == "earlier"


def test_standard_output_and_a_reader_that_goes_away():
    line = f"encode --quiet --format parquet {save('a.parquet', COLUMNS)}"
    run(f"{line} --output out.parquet")
    assert run(line).stdout == Path("out.parquet").read_bytes()
    reader, writer = os.pipe()
    os.close(reader)
    assert run(f"{line} {WIDE} a.parquet a.parquet", stdout=writer).stderr == ""
    os.close(writer)


def test_a_full_disk_leaves_no_file():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    line = f"encode --output out.arrow {save('a.parquet', COLUMNS)}"
    assert "cannot write out.arrow: File too large" in refusal(line, preexec_fn=limit)


@pytest.mark.parametrize(
    ("ending", "flags"),
    [
        ("parquet", f"--keep id {WIDE}"),
        ("jsonl", "--keep id"),
        ("arrow", "--pack best-fit --max-length 128"),
    ],
)
def test_a_run_that_stopped_goes_on_to_the_same_bytes(ending, flags):
    for i in range(3):
        save(f"in/{i}.{ending}", {"id": range(400), "text": texts(400, 20 + i)})
    save(f"in/3.{ending}", {"id": [1, 2], "text": ["a", None]})
    run(f"encode {flags} --on-error skip --output whole.parquet in")
    assert "the work so far is in" in run(f"encode {flags} --output out.parquet in", code=1).stderr
    assert "resuming after" in run(f"encode {flags} --on-error skip --output out.parquet in").stderr
    assert Path("out.parquet").read_bytes() == Path("whole.parquet").read_bytes()
    assert load("out.parquet").num_rows > 100
    assert sorted(os.listdir()) == ["in", "out.parquet", "whole.parquet"]
