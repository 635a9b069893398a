"""Installs each peer into a folder of its own, and runs jobs that see only that folder."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from loadtest.corpus import CACHE
from loadtest.harness import Failure
from loadtest.scoreboard.calls import CallsJob
from loadtest.scoreboard.peers import Peer
from loadtest.scoreboard.worker import RecordJob, TimeJob

ROOT = Path(__file__).parents[2]
TIME_LIMIT_SECONDS = 300
LONGEST_REASON = 140


class PeerFailure(Failure):
    """A peer would not install, load or encode. The message is its last words."""


def output_of(command: list[str], **arguments: Any) -> bytes:
    try:
        done = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT_SECONDS, **arguments)
    except subprocess.TimeoutExpired:
        raise PeerFailure(f"not done after {TIME_LIMIT_SECONDS} s") from None
    if done.returncode != 0:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise PeerFailure(lines[-1][:LONGEST_REASON] if lines else f"exit code {done.returncode}")
    return bytes(done.stdout)


def folder_of(requirements: tuple[str, ...]) -> Path:
    return CACHE / "peers" / str(sys.implementation.cache_tag) / "+".join(requirements)


def install_packages(requirements: tuple[str, ...]) -> Path:
    folder = folder_of(requirements)
    if folder.exists():
        return folder
    print(f"installing {requirements[0]}", file=sys.stderr)
    unfinished = folder.with_name(f"unfinished-{os.getpid()}")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    try:
        output_of([*pip, "--only-binary=:all:", f"--target={unfinished}", *requirements])
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    return folder


def install(peer: Peer) -> None:
    install_packages(peer.requirements)


def run(job: RecordJob | TimeJob | CallsJob, folders: list[str] | None = None) -> Any:
    """The outcome of a job, from a fresh process on the cores of this one.

    It imports from `folders`, or else from the peer's own.
    """
    own_folder = str(folder_of(job.peer.requirements))
    variables = {
        "PYTHONPATH": os.pathsep.join([*(folders or [own_folder]), str(ROOT)]),
        "RAYON_NUM_THREADS": "1",
        "TOKENIZERS_PARALLELISM": "false",
    }
    # -P and -S keep the working folder and this interpreter's own packages out of sight.
    command = [sys.executable, "-PSc", "from loadtest.scoreboard.worker import main; main()"]
    return pickle.loads(output_of(command, input=pickle.dumps(job), env=os.environ | variables))
