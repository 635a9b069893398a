"""Writes small models of the families that have no template, and their references' prompts.

    $(scripts/pinned-python formats scripts/requirements-formats.txt) \\
        scripts/make_family_expected.py VLLM_RS
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from expected import DATA, Json, patched, write_lines
from families import models, references
from families.references import Reference
from families.requests import Requests

FOLDER = DATA / "families"
COUNTS = {"chat": 12, "messages": 3, "responses": 3}
LONGEST_BODY = 1400


def checksum(ids: list[int]) -> int:
    total = 0
    for one in ids:
        total = (total * 1_000_003 + one + 1) % 2**32
    return total


def is_refused_on_purpose(model: str, body: Json) -> bool:
    """See "Families without a template" in docs/chat.md."""
    items = body.get("messages") or body["input"]
    calls = [
        call["function"] for item in items if "tool_calls" in item for call in item["tool_calls"]
    ]
    calls += [item for item in items if "arguments" in item]
    has_bad_call = any(not call["arguments"].endswith("}") for call in calls)
    if model in models.MISTRAL_VERSIONS:
        return any("tools" in item for item in items)
    return "tool_reference" in str(body) or (model == "deepseek_v32" and has_bad_call)


def cases(model: str, api: str, make: Callable[[], Json], reference: Reference) -> Iterator[Json]:
    left = COUNTS[api]
    while left:
        body = make()
        if len(json.dumps(body)) > LONGEST_BODY or is_refused_on_purpose(model, body):
            continue
        if ids := reference(api, body):
            left -= 1
            route = references.ROUTES[api]
            yield {
                "model": model,
                "route": route,
                "body": json.dumps(body),  # As text, which keeps its widest numbers.
                "count": len(ids),
                "checksum": checksum(ids),
            }


def lines(vllm: Path, scratch: Path) -> Iterator[Json]:
    small = patched("byte_bpe", {})
    models.add_tokens(small, models.HARMONY_TOKENS + models.DEEPSEEK_SPECIALS, special=True)
    models.add_tokens(small, models.DEEPSEEK_TOKENS, special=False)
    (FOLDER / "tokenizer.json").write_text(json.dumps(small, separators=(",", ":")))
    for model, markers in models.MARKERS.items():
        requests = Requests(model, markers)
        folder = models.write_model(scratch / model, small, model)
        with references.vllm(vllm, folder) as reference:
            for api in COUNTS:
                yield from cases(model, api, getattr(requests, api), reference)

    tekken = json.loads((DATA / "ranks" / "tekken_v13.json").read_bytes())
    (FOLDER / "tekken.json").write_text(
        json.dumps(models.as_version(tekken, "v15"), separators=(",", ":"))
    )
    for version in models.MISTRAL_VERSIONS:
        file = models.write_tekken(scratch / version, models.as_version(tekken, version))
        make = partial(Requests(version, models.MISTRAL_MARKERS).chat, rare=0.7)
        yield from cases(version, "chat", make, references.mistral_common(file))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_lines("chat_families", lines(Path(sys.argv[1]), Path(scratch)))


if __name__ == "__main__":
    main()
