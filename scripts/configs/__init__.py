"""Asks AutoTokenizer of transformers 4.57 and 5.17 what a model's config files mean."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from expected import DATA, ROOT, Json

SCRIPTS = ROOT / "scripts"
ENVIRONMENTS = {4: ("transformers4", "requirements-4.txt"), 5: ("scripts", "requirements.txt")}


def ask(version: int, module: str, question: Any) -> Any:
    """Runs a module of this package under that version, with JSON as its input and output."""
    name, requirements = ENVIRONMENTS[version]
    install = [str(SCRIPTS / "pinned-python"), name, str(SCRIPTS / requirements)]
    output = subprocess.check_output(
        [subprocess.check_output(install, text=True).strip(), "-B", "-m", f"configs.{module}"],
        input=json.dumps(question).encode(),
        cwd=SCRIPTS,
        env=os.environ | {"TRANSFORMERS_VERBOSITY": "critical", "HF_HUB_OFFLINE": "1"},
    )
    return json.loads(output.splitlines()[-1])


def reply(answer: Any) -> None:
    """The last line of the output, since the libraries print too."""
    sys.stdout.write("\n" + json.dumps(answer))


def read_base(base: str) -> Any:
    return json.loads((DATA / "tokenizers" / base / "tokenizer.json").read_bytes())


def write_folder(folder: Path, base: str, patch: Json, files: Json) -> None:
    """The patch replaces parts of a test tokenizer, and the files stand beside it."""
    folder.mkdir()
    for name, content in {"tokenizer.json": read_base(base) | patch, **files}.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
