"""The inputs of the make_*.py scripts, and the folder that they write their answers to."""

from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
