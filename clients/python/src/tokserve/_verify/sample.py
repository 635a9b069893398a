"""Reads the user's texts."""

from __future__ import annotations

import io
import json
from pathlib import Path


class CannotRun(Exception):
    """The comparison cannot be made. The message is for the person who asked for it."""


def read_sample(path: Path, field: str) -> list[str]:
    """The distinct texts of a JSON Lines file, in its order."""
    try:
        data = path.read_bytes()
        content = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CannotRun(f"{path}:{line}: not valid {error.encoding}; save it as UTF-8") from error

    texts = []
    # splitlines() would also split at U+2028 and others, which a JSON string may hold.
    for number, record in enumerate(io.StringIO(content, newline=None), 1):
        if record := record.lstrip("\ufeff").strip():  # Files that were joined keep their BOMs.
            try:
                texts.append(_text_of(record, field))
            except ValueError as error:
                raise CannotRun(f"{path}:{number}: {error}") from error
    if not any(text.strip() for text in texts):
        raise CannotRun(f"{path} has no text to compare")
    return list(dict.fromkeys(texts))


def _text_of(line: str, field: str) -> str:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not a JSON object on one line ({error.msg}: column {error.colno})"
        ) from error
    if not isinstance(record, dict):
        raise ValueError(f'each line must be an object, such as {{"{field}": "..."}}')
    if field not in record:
        raise ValueError(f"no key {field!r} among {list(record)}; name the text's with --field")
    text = record[field]
    if not isinstance(text, str):
        raise ValueError(f"{field!r} must be a string, not {json.dumps(text)[:40]}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError("the text has a lone surrogate, which no tokenizer takes") from error
    return text
