"""Saves the test tokenizers, and their variants, with tokenizers 1.0.

It writes tests/data/tokenizers/version_2/, and two files of expected/. version_2.jsonl has the
patch that each variant comes to, and version_2_only.jsonl the ids of what version 1.0 cannot say.
Run it with the packages of requirements-formats.txt.
"""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

from expected import DATA, Json, patched, shortened, texts, variants, write_lines

from tokenizers import Regex, Tokenizer, piece_normalizers, pre_tokenizers

BASES = ["wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"]
FOLDER = DATA / "tokenizers" / "version_2"


def load(base: str, patch: Json) -> Any:
    return Tokenizer.from_str(json.dumps(patched(base, patch)))


def changes(before: Json, after: Json) -> Json:
    """The merge patch from one to the other."""
    patch: Json = dict.fromkeys(sorted(before.keys() - after.keys()))
    for key, value in after.items():
        old = before.get(key)
        if value != old:
            both_objects = isinstance(old, dict) and isinstance(value, dict)
            patch[key] = changes(before[key], value) if both_objects else value
    return patch


def saved_line(name: str, base: str, tokenizer: Any, cases: list[Json]) -> Json:
    before = json.loads((FOLDER / base / "tokenizer.json").read_bytes())
    after = json.loads(tokenizer.to_str())
    patch = {key: after.get(key) for key in changes(before, after)}
    if "model" in patch:
        patch["model"] = changes(before["model"], after["model"])
    return {"name": name, "base": f"version_2/{base}", "patch": patch, "cases": cases}


def loses_trimming(file: Json) -> bool:
    """Version 2.0 does not save how offsets are trimmed, so only the usual way comes back."""
    processor = file["post_processor"] or {}
    if processor.get("type") != "RobertaProcessing":
        return '"trim_offsets": true' in json.dumps(processor)
    stages = file["pre_tokenizer"].get("pretokenizers", [file["pre_tokenizer"]])
    prefix = next(stage["add_prefix_space"] for stage in stages if stage["type"] == "ByteLevel")
    return not processor["trim_offsets"] or processor["add_prefix_space"] != prefix


def loses_names(file: Json) -> bool:
    """Nor does it save a template's tokens, which then are those of their ids."""
    vocabulary = file["model"]["vocab"]
    ids = (
        vocabulary if isinstance(vocabulary, dict) else {t[0]: n for n, t in enumerate(vocabulary)}
    )
    named = (file["post_processor"] or {}).get("special_tokens", {}).values()
    return any([ids.get(token) for token in one["tokens"]] != one["ids"] for one in named)


def variant_lines() -> Iterator[Json]:
    listed = [variant for kind in variants.all_variants().values() for variant in kind]
    for name, base, patch in [*((base, base, {}) for base in BASES), *listed]:
        try:
            tokenizer = load(base, patch)
        except ValueError as error:
            print(f"tokenizers cannot save {name}: {error}")
            continue
        loses_split = "Metaspace" in json.dumps(json.loads(tokenizer.to_str())["pre_tokenizer"])
        original = patched(base, patch)
        if not (loses_split or loses_trimming(original) or loses_names(original)):
            yield saved_line(name, base, tokenizer, [])


def own_parts() -> Iterator[tuple[str, Json]]:
    at_marker = pre_tokenizers.Split("▁", "merged_with_next")
    for scheme, spaces, split in product(
        ["always", "first", "never"],
        ["only_space", "any_unicode"],
        [None, at_marker, pre_tokenizers.Digits()],
    ):
        metaspace = piece_normalizers.Metaspace("▁", scheme, spaces)
        parts = {"normalizer": None, "piece_normalizer": metaspace, "pre_tokenizer": split}
        yield "sentencepiece_bpe", parts
    digits = pre_tokenizers.Split(Regex("[0-9]"), "contiguous")
    for split in (None, digits, pre_tokenizers.Split(Regex(r"\w{1,3}+|\s+$"))):
        for prefix in (None, piece_normalizers.PrefixSpace()):
            yield "byte_bpe", {"piece_normalizer": prefix, "pre_tokenizer": split}


def own_lines() -> Iterator[Json]:
    some = [" The dog's  café!! 1234,é\n", "the\t\n ▁fox</s> \u3000a<s>b  </s> ", " "]
    for n, (base, parts) in enumerate(own_parts()):
        # tokenizers 1.0 refuses to fall back to bytes where one of them lacks a token.
        tokenizer = load(base, {"model": {"byte_fallback": False}})
        for key, part in parts.items():
            setattr(tokenizer, key, part)
        compiled = tokenizer.compile()
        cases = [
            {"text": text, "rows": shortened(" ".join(map(str, compiled.encode(text).ids)))}
            for text in [*some, texts.AWKWARD["Unicode whitespace"]]
        ]
        yield saved_line(f"only in version 2, {n}", base, tokenizer, cases)


def main() -> None:
    for base in BASES:
        (FOLDER / base).mkdir(parents=True, exist_ok=True)
        load(base, {}).save(FOLDER / base / "tokenizer.json", pretty=False)
    write_lines("version_2", variant_lines())
    write_lines("version_2_only", own_lines())


if __name__ == "__main__":
    main()
