"""The inputs of the make_*.py scripts, and the folder that they write their answers to."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"


def merged(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def patched(base: str, patch: Json) -> Json:
    """A patch is merged into the model, and replaces any other part."""
    file: Json = json.loads(
        (DATA / "tokenizers" / base / "tokenizer.json").read_text(encoding="utf-8")
    )
    return file | patch | {"model": merged(file["model"], patch.get("model", {}))}


def shortened(text: str) -> str:
    return text if len(text.encode()) <= 600 else f"crc {zlib.crc32(text.encode())}"


def write_lines(name: str, lines: Iterator[Json]) -> None:
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    (DATA / "expected" / f"{name}.jsonl").write_text(text, encoding="utf-8")
