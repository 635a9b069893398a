"""Copies models' folders, each with its tokenizer.json as tokenizers 1.0 saves it.

    python=$(scripts/pinned-python formats scripts/requirements-formats.txt)
    $python scripts/save_as_version_2.py TARGET NAME=FOLDER...

Each copy is TARGET/NAME. It fails at a model that tokenizers cannot load.
"""

import argparse
import shutil
from pathlib import Path

from tokenizers import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", type=Path)
    parser.add_argument("models", nargs="+", metavar="NAME=FOLDER")
    args = parser.parse_args()
    for name, _, folder in (model.partition("=") for model in args.models):
        tokenizer = Tokenizer.from_file(Path(folder, "tokenizer.json"))
        copy = args.target / name
        copy.mkdir(parents=True, exist_ok=True)
        for file in Path(folder).iterdir():
            if file.is_file() and file.name != "tokenizer.json":
                shutil.copyfile(file, copy / file.name)
        tokenizer.save(copy / "tokenizer.json")


if __name__ == "__main__":
    main()
