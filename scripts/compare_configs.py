"""Compares tokserve with AutoTokenizer 4.57 and 5.17 over seeded combinations of config files.

It fails if tokserve gives another answer to a request on which those two agree. With --write it
keeps their answers in tests/data/expected/configs.jsonl instead. Any Python 3.11 runs it; it
installs both versions on first use.
"""

import argparse
import http.client
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from configs import ask, write_folder
from configs.folders import Folder, requests
from expected import DATA, ROOT, Json
from serving import post, serving


def agreed_answers(paths: list[Path]) -> list[list[Any]]:
    """None stands for an answer on which the versions differ, or that either refuses."""
    in_4, in_5 = (ask(version, "answer_requests", list(map(str, paths))) for version in (4, 5))
    return [
        [a if a == b else None for a, b in zip(*both, strict=True)]
        for both in zip(in_4, in_5, strict=True)
    ]


def answer(connection: http.client.HTTPConnection, compared: str, request: Json) -> Any:
    encoded = post(connection, "/tokenize", request)
    if "error" in encoded:
        return encoded
    if compared == "skipped":
        ids = encoded["input_ids"]
        body = {"model": request["model"], "input_ids": ids, "skip_special_tokens": True}
        return [ids, post(connection, "/detokenize", body)["text"]]
    return sorted(encoded) if compared == "fields" else encoded[compared]


def differences(connection: http.client.HTTPConnection, name: str, agreed: list[Any]) -> list[str]:
    found = []
    for (compared, request), wanted in zip(requests(), agreed, strict=True):
        if wanted is None:
            continue
        got = answer(connection, compared, {"model": name, **request})
        if got != wanted:
            found.append(f"  {compared} of {json.dumps(request)}: want {wanted}, got {got}")
    return found


def write_expected(cases: list[tuple[Path, Folder, list[Any]]]) -> None:
    lines: list[Json] = [{"requests": requests()}]
    for path, folder, agreed in cases:
        if "model" not in folder.patch:  # A vocabulary is too large to keep.
            files = {name: json.dumps(content) for name, content in folder.files.items()}
            case = {"name": path.name, "base": folder.base, "patch": folder.patch}
            lines.append({**case, "files": files, "answers": agreed})
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    (DATA / "expected" / "configs.jsonl").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folders", type=int, default=120, help="how many combinations")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tokserve")
    parser.add_argument("--write", action="store_true", help="keep the answers for the tests")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch) / f"{args.seed}-{n}" for n in range(args.folders)]
        folders = [Folder(path.name) for path in paths]
        for path, folder in zip(paths, folders, strict=True):
            write_folder(path, folder.base, folder.patch, folder.files)
        every = zip(paths, folders, agreed_answers(paths), strict=True)
        cases = [(path, folder, agreed) for path, folder, agreed in every if any(agreed)]
        if args.write:
            write_expected(cases)
            return
        failed = 0
        models = [f"--model={path.name}={path}" for path, _, _ in cases]
        with serving(args.program, models) as connection:
            for path, folder, agreed in cases:
                if found := differences(connection, path.name, agreed):
                    failed += 1
                    print(f"FAIL {path.name} on {folder.base}: {json.dumps(folder.files)}")
                    print(*found[:3], sep="\n")
    compared = sum(wanted is not None for _, _, agreed in cases for wanted in agreed)
    print(f"{compared} agreed answers of {len(cases)} folders compared; {failed} folders differ")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
