"""Runs clang-tidy on every tracked C++ source, except those that have passed as they are now.

    tidy.py BUILD_FOLDER... [--only PATH...]

A source takes its flags from the first folder that builds it. Most of clang-tidy's time goes to the
standard headers. So when more sources are due than CI has time for, several are checked as one
wherever their names do not clash. The few checks that look only at a main file then see only the
first of them.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STAMPS = Path.home() / ".cache" / "tokserve-ci" / "tidy"
# Versions before 22 also search the system's headers, and take eight times as long.
# The flags are GCC's, and the compiler's own warnings are the build's business.
TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-w"]
ONLY_PARSE = "--checks=-*,misc-unused-alias-decls"  # It refuses to run without any check.
ALLOW_INCLUDED_SOURCES = "--checks=-bugprone-suspicious-include"
MOST_CHECKED_ALONE = 40
MOST_TOGETHER = 8


@dataclass(frozen=True)
class Source:
    path: Path
    build: Path
    flags: str
    stamp: Path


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


def tidy(sources: list[Source], *flags: str) -> subprocess.CompletedProcess[str]:
    first, *others = sources
    included = [f"--extra-arg=-include{source.path}" for source in others]
    command = [*TIDY, r"--header-filter=\.[ch]pp$", *flags, *included, f"-p={first.build}"]
    return subprocess.run([*command, str(first.path)], capture_output=True, text=True)


def count_failures(sources: list[Source]) -> int:
    """Only a source that fails on its own counts."""
    if len(sources) == 1:
        run = tidy(sources)
    elif (run := tidy(sources, ONLY_PARSE)).returncode == 0:
        run = tidy(sources, ALLOW_INCLUDED_SOURCES)
    if run.returncode == 0:
        for source in sources:
            source.stamp.touch()
        return 0
    findings = run.stdout or run.stderr
    if len(sources) == 1:
        print(findings, flush=True)
        return 1
    first_finding = findings.partition("\n")[0]
    print(f"halving a group of {len(sources)}, for: {first_finding}", flush=True)
    return count_failures(sources[::2]) + count_failures(sources[1::2])


def in_groups(sources: list[Source]) -> list[list[Source]]:
    if len(sources) <= MOST_CHECKED_ALONE:
        return [[source] for source in sources]
    kinds: dict[tuple[str, str], list[Source]] = {}
    for source in sources:
        kinds.setdefault((source.path.relative_to(ROOT).parts[0], source.flags), []).append(source)
    # Neighbours are the likeliest to share a name, so they are dealt to different groups.
    groups = []
    for alike in kinds.values():
        count = -(-len(alike) // MOST_TOGETHER)
        groups += [alike[i::count] for i in range(count)]
    return groups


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

    failures = 0
    due = []
    for path in sources:
        if path not in builds:
            print(f"{path}: no build compiles it")
            failures += 1
            continue
        folder, command = builds[path]
        stamp = stamp_of(path, command, version)
        if not stamp.exists():
            due.append(Source(path, folder, command.partition(" -o ")[0], stamp))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures += sum(pool.map(count_failures, in_groups(due)))
    print(f"clang-tidy: {len(sources) - failures} of {len(sources)} sources pass")
    return 0 if sources and failures == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
