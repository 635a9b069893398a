"""The command line: `python -m tokserve`, or `tokserve-client`."""

from __future__ import annotations

import argparse
import io
import os
import sys
import traceback
from pathlib import Path

from tokserve._api_key import KEY_VARIABLE
from tokserve._errors import TokserveError
from tokserve._verify.command import verify
from tokserve._verify.sample import CannotRun

SAME, DIFFERENT, COULD_NOT_RUN = 0, 1, 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tokserve-client")
    command = parser.add_subparsers(dest="command", required=True).add_parser(
        "verify",
        help="compare a server with your installed AutoTokenizer",
        description="Compares a server with your installed AutoTokenizer on your own texts, and "
        "prints the smallest difference of each kind.",
        epilog=f"The exit status is {SAME} if all is the same, {DIFFERENT} if something differs, "
        f"and {COULD_NOT_RUN} if the comparison could not run.",
    )
    add = command.add_argument
    add("model", metavar="MODEL", help="a hub name or a folder, for AutoTokenizer.from_pretrained")
    add("sample", metavar="SAMPLE.jsonl", type=Path, help="a JSON object with a text on each line")
    add("--url", default="http://localhost:8080", help="the server (default: %(default)s)")
    add(
        "--served-model",
        metavar="NAME",
        help="the model's name on the server (default: the one named like MODEL, or the only one)",
    )
    add(
        "--api-key",
        metavar="KEY",
        default=os.environ.get(KEY_VARIABLE),
        help="the server's key (default: $TOKSERVE_API_KEY, which other users cannot see)",
    )
    add("--field", default="text", help="the key of the text (default: %(default)s)")
    return parser


def main(argv: list[str] | None = None) -> int:
    given = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console has every character.
    try:
        is_same = verify(
            given.model, given.sample, given.field, given.url, given.served_model, given.api_key
        )
    except (CannotRun, TokserveError) as error:
        print(f"verify could not run: {error}", file=sys.stderr)
        return COULD_NOT_RUN
    except Exception:  # Python would exit with 1, which says that a difference was found.
        traceback.print_exc()
        return COULD_NOT_RUN
    return SAME if is_same else DIFFERENT


if __name__ == "__main__":
    sys.exit(main())
