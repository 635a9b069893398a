"""Runs clang-tidy on every tracked C++ source, except those that have passed as they are now.

    tidy.py BUILD_FOLDER... [--only PATH...]

A source takes its flags from the first folder that builds it.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STAMPS = Path.home() / ".cache" / "tokserve-ci" / "tidy"
# The flags are GCC's, and the compiler's own warnings are the build's business.
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-w"]


def with_own_headers(source: Path) -> list[Path]:
    files = [source]
    for file in files:
        for name in re.findall(r'^\s*#\s*include "(.+?)"', file.read_text("utf-8"), re.MULTILINE):
            candidates = [ROOT / name, file.parent / name]
            files += [path for path in candidates if path.exists() and path not in files]
    return files


def stamp_of(source: Path, command: str, version: bytes) -> Path:
    digest = hashlib.sha256(version + " ".join([*TIDY, command.replace(str(ROOT), "")]).encode())
    configs = [path for folder in source.parents if (path := folder / ".clang-tidy").exists()]
    for file in [*configs, *with_own_headers(source)]:
        digest.update(file.read_bytes())
    return STAMPS / digest.hexdigest()


def passes(source: Path, builds: dict[Path, tuple[Path, str]], version: bytes) -> bool:
    if source not in builds:
        print(f"{source}: no build compiles it")
        return False
    folder, command = builds[source]
    stamp = stamp_of(source, command, version)
    if stamp.exists():
        return True
    run = subprocess.run([*TIDY, f"-p={folder}", str(source)], capture_output=True, text=True)
    if run.returncode:
        print(run.stdout or run.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[])
    arguments = parser.parse_args()

    builds = {
        Path(entry["file"]).resolve(): (folder, entry["command"])
        for folder in reversed(arguments.folders)
        for entry in json.loads((folder / "compile_commands.json").read_bytes())
    }
    tracked = subprocess.check_output(["git", "ls-files", *arguments.only], cwd=ROOT, text=True)
    sources = [ROOT / name for name in tracked.splitlines() if name.endswith(".cpp")]
    version = subprocess.check_output(["dpkg-query", "--show", TIDY[0]])
    STAMPS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(partial(passes, builds=builds, version=version), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
