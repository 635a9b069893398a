"""Writes tests/data/expected/: what the reference makes of the test tokenizers.

Each line is a tokenizer and its cases. tests/tokenizers/support.hpp describes how a row is written.
"""

import json
from collections.abc import Iterator
from itertools import accumulate, product
from typing import Any

from expected import DATA, Json, patched, shortened, texts, variants, write_lines
from expected.right_offsets import twin_of

from tokenizers import Tokenizer

FAMILIES = ["wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"]
UNIT_SIZES = {"byte": lambda c: len(c.encode()), "utf16": lambda c: len(c.encode("utf-16-le")) // 2}
QUESTION, CONTEXT = " Who opens it?", "the baker opens the shop, and lights the oven"


def load(base: str, patch: Json) -> Any:
    return Tokenizer.from_str(json.dumps(patched(base, patch)))


def show_row(tokenizer: Any, row: Any, first: Any, places: list[int] | None, offsets: Any) -> str:
    # Later windows get the first one's type ids, which is a deliberate departure.
    of_first = zip(first.sequence_ids, first.type_ids, first.word_ids, strict=True)
    type_of = {sequence: type_id for sequence, type_id, word in of_first if word is not None}
    shown = []
    columns = [row.ids, row.tokens, offsets, row.word_ids, row.type_ids, row.sequence_ids]
    for token_id, token, offset, word, own_type, sequence, is_seen in zip(
        *columns, row.attention_mask, strict=True
    ):
        start, end = (places[at] if places else at for at in offset)
        type_id = own_type if row is first or word is None else type_of[sequence]
        text = f"{token_id}" if word is None else f"{token_id}@{start}-{end}w{word}"
        text += f"t{type_id}" if type_id else ""
        text += f"s{sequence}" if sequence else ""
        text += "" if is_seen else "p"
        shown.append(text + ("" if token == tokenizer.id_to_token(token_id) else f"={token}"))
    return " ".join(shown)


def encode(tokenizer: Any, case: Json, twin: Any = None) -> Json:
    """A twin gives the offsets, for a case that is one text without options."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = case.get("split_special_tokens", False)
    if "truncation" in case:
        tokenizer.enable_truncation(**case["truncation"])
    if "padding" in case:
        tokenizer.enable_padding(pad_token=tokenizer.id_to_token(0), **case["padding"])
    samples = [tuple(s) if len(s) == 2 else s[0] for s in case.get("samples", [])]
    if "text" in case:
        samples = [
            case["text"] if isinstance(case["text"], str) else case["text"][0] * case["text"][1]
        ]
    places = None
    if "offset_unit" in case:
        places = [0, *accumulate(map(UNIT_SIZES[case["offset_unit"]], samples[0]))]
    rows = []
    for first in tokenizer.encode_batch(
        samples, case.get("pre_split", False), case.get("add_special_tokens", True)
    ):
        windows = [first, *first.overflowing] if case.get("keep_overflow") else [first]
        for row in windows:
            placed = twin.encode(samples[0]) if twin else row
            assert placed.ids == row.ids, case
            rows.append(show_row(tokenizer, row, first, places, placed.offsets))
    return {**case, "rows": shortened("\n".join(rows))}


def decode(tokenizer: Any, text: str) -> Iterator[Json]:
    tokenizer.no_truncation()
    tokenizer.no_padding()
    ids = tokenizer.encode(text).ids
    for skip, chosen in [(False, ids), (True, ids), (False, ids[::-2])]:
        yield {
            "ids": chosen,
            "skip_special_tokens": skip,
            "decoded": tokenizer.decode(chosen, skip),
        }


def option_cases() -> Iterator[Json]:
    pairs = [[QUESTION, CONTEXT], [CONTEXT, QUESTION], [CONTEXT, CONTEXT], ["", CONTEXT], [CONTEXT]]
    for side, length, sample in product(["left", "right"], [12, 13], pairs):
        cut = {"max_length": length, "direction": side}
        yield {"samples": [sample], "truncation": cut}
        if sample[0]:
            yield {"samples": [sample], "truncation": {**cut, "stride": 2}, "keep_overflow": True}
    for side, (strategy, sample) in product(
        ["left", "right"], [("only_second", pairs[0]), ("only_first", pairs[1])]
    ):
        cut = {"max_length": 20, "direction": side, "strategy": strategy, "stride": 1}
        padding = {"direction": side, "length": 21}
        yield {"samples": [sample], "truncation": cut, "padding": padding, "keep_overflow": True}
    for side, multiple in product(["left", "right"], [None, 8]):
        padding = {"direction": side, "pad_to_multiple_of": multiple}
        yield {"samples": [["the"], [QUESTION, "dog"], [""]], "padding": padding}
    yield {
        "samples": [["a b c", "d e f"]],
        "truncation": {"max_length": 1},
        "add_special_tokens": False,
    }
    yield {"samples": [["a b c"]], "truncation": {"max_length": 0}, "add_special_tokens": False}
    for first, second in [
        ([], ["the"]),
        ([""], ["a", "", " dog ", "New York", "é😀", "<mask>", "[MASK]"]),
    ]:
        yield {"samples": [[first, second]], "pre_split": True}
    yield from ({"text": "é 世界😀 the <mask>", "offset_unit": unit} for unit in UNIT_SIZES)
    yield {"text": "a [MASK] <mask></s> <s>", "split_special_tokens": True}
    for side, extra in product(["left", "right"], ["", " the"]):
        long_pair = [" ".join([CONTEXT] * 14) + extra, " ".join([CONTEXT] * 14)]
        yield from (
            {"samples": [long_pair], "truncation": {"max_length": n, "direction": side}}
            for n in (32, 33)
        )


def family_lines() -> Iterator[Json]:
    for base in FAMILIES:
        tokenizer = load(base, {})
        named = {**texts.AWKWARD, **texts.LONG}
        twin = twin_of(tokenizer)
        cases = [encode(tokenizer, {"name": n, "text": text}, twin) for n, text in named.items()]
        cases += [encode(tokenizer, case) for case in option_cases()]
        cases += decode(tokenizer, "The dog's café ! 世😀 <mask> [MASK]</s>")
        yield {"name": base, "base": base, "patch": {}, "cases": cases}


def keeps_sequence_ids(post_processor: Json | None) -> bool:
    """The reference loses those of windows unless a template comes last."""
    if post_processor is None:
        return False
    steps = post_processor.get("processors")
    return steps is None or steps[-1]["type"] != "ByteLevel"


def pair_cases(post_processor: Json | None) -> Iterator[Json]:
    pair = {"samples": [[" the dog  ", " a fox is in the hall"]]}
    yield pair
    yield {**pair, "add_special_tokens": False}
    has_windows = keeps_sequence_ids(post_processor)
    yield {**pair, "truncation": {"max_length": 9}, "keep_overflow": has_windows}


def variant_lines(kind: str, listed: list[variants.Variant]) -> Iterator[Json]:
    for name, base, patch in listed:
        tokenizer = load(base, patch)
        if kind == "decoders":
            cases = list(decode(tokenizer, " The dog 's  .. café do not 世😀</s><s>\tԖ"))
        else:
            twin = twin_of(tokenizer)
            cases = [
                encode(tokenizer, {"text": text}, twin) | {"text": n}
                for n, text in enumerate(texts.MIXED)
            ]
        if kind == "post_processors":
            cases += [encode(tokenizer, case) for case in pair_cases(patch["post_processor"])]
        yield {"name": name, "base": base, "patch": patch, "cases": cases}


def unicode_lines() -> Iterator[Json]:
    """Every assigned plane, through each stage that has a table."""
    part = variants.part
    bert = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}
    chains = [
        ([part("BertNormalizer", **bert)], [part("BertPreTokenizer")]),
        ([part("NFKC"), part("Nmt")], [part("Whitespace"), part("Digits", individual_digits=True)]),
        ([part("NFC")], [variants.split({"Regex": variants.PUBLISHED_REGEXES[2]})]),
        ([part("NFKD"), part("StripAccents"), part("Lowercase")], [part("UnicodeScripts")]),
    ]
    patches = [
        {
            "normalizer": part("Sequence", normalizers=steps),
            "pre_tokenizer": variants.stages(*stages, variants.byte_level()),
        }
        for steps, stages in chains
    ]
    for base, patch in [*product(["byte_bpe"], patches), ("unigram", {})]:
        tokenizer, cases = load(base, patch), []
        for span in [(0, 0xD800), (0xE000, 0x20100), (0x2A600, 0x33500), (0xE0000, 0xE0200)]:
            text = "".join(f"º{chr(point)}\u0323 " for point in range(*span))
            cases.append({"code_points": span, "rows": encode(tokenizer, {"text": text})["rows"]})
        yield {"name": f"Unicode on {base}", "base": base, "patch": patch, "cases": cases}


def main() -> None:
    (DATA / "expected").mkdir(exist_ok=True)
    # A case whose text is a number means the text at that place in this list.
    (DATA / "expected" / "texts.json").write_text(json.dumps(texts.MIXED) + "\n", encoding="utf-8")
    write_lines("families", family_lines())
    for kind, listed in variants.all_variants().items():
        write_lines(kind, variant_lines(kind, listed))
    write_lines("unicode", unicode_lines())


if __name__ == "__main__":
    main()
