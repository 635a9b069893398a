"""Variants of the test tokenizers that between them use every component and option."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from expected import Json

# A name, a test tokenizer, and a JSON merge patch for its file.
Variant = tuple[str, str, Json]

BOTH = (False, True)
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
CONTRACTIONS = "'s|'t|'re|'ve|'m|'ll|'d"
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
PREFIX, SYMBOLS, SPACES = r"[^\r\n\p{L}\p{N}]?", r" ?[^\s\p{L}\p{N}]+", r"\s*[\r\n]+|\s+(?!\S)|\s+"
PUBLISHED_REGEXES = [
    rf"(?i:{CONTRACTIONS})|{PREFIX}\p{{L}}+|\p{{N}}{{1,3}}|{SYMBOLS}[\r\n]*|{SPACES}",
    rf"(?i:{CONTRACTIONS})|{PREFIX}\p{{L}}+|\p{{N}}|{SYMBOLS}[\r\n]*|{SPACES}",
    rf"{PREFIX}{UPPER}*{LOWER}+(?i:{CONTRACTIONS})?|{PREFIX}{UPPER}+{LOWER}*(?i:{CONTRACTIONS})?"
    rf"|\p{{N}}{{1,3}}|{SYMBOLS}[\r\n/]*|{SPACES}",
    rf"{PREFIX}{UPPER}*{LOWER}+|{PREFIX}{UPPER}+{LOWER}*|\p{{N}}|{SYMBOLS}[\r\n/]*|{SPACES}",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
    "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*"
    "|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
    rf"(?i:{CONTRACTIONS})|{PREFIX}[\p{{L}}\p{{M}}]+|\p{{N}}"
    rf"| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{SPACES}",
    r"\A\p{Nd}{3}|\G\p{Nd}{3}|\G ?\p{L}",
    r"\d{1,3}(?=(?:\d{3})*\b)",
    rf"{CONTRACTIONS}|[\p{{L}}]+|[\p{{N}}]|[^\s\p{{L}}\p{{N}}]+",
]
SYNTAX_REGEXES = [
    *[r"\w+", r"[\w]+", r"\W", r"\b", r"\B.", r"\d{2}", r"\h+", r"\s{2,}", r"\R", r"x*", "a|", ""],
    *["^.", ".$", r"\A.|.\z", r"\Z", "(?m)e.+?a", "a{,2}b", "e{1,2}+", "e{2}?e", "e{3,2}", "a{,}"],
    *[r"[[:punct:]]+", r"[[:^alpha:]]", r"[]a-c-]", r"[^\p{L}&&[^0-9]]", r"[\p{Han}\p{Katakana}]+"],
    *[r"\P{L}\p{^N}", r"\p{InBasicLatin}+", r"\x{e9}|\u4e16|\xc3\xa9", r"\p{Emoji_Presentation}"],
    *["(?i)ss|fi|the", "(?i)ß|σ", "(?i)[a-t]+", "(?i)[^a-t]", "t(?i)H|d", r"(?x) t h # note"],
    *[r"(.)\1+", r"(?<name>t)(?#note)h", r"(?<=a|he)\s", r"(?<!\s)e(?=\s)", r"(?>e+)e|\d++"],
]


def part(kind: str, **fields: Any) -> Json:
    return {"type": kind, **fields}


def split(pattern: Json, behavior: str = "Isolated", invert: bool = False) -> Json:
    return part("Split", pattern=pattern, behavior=behavior, invert=invert)


def replace(pattern: Json, content: str) -> Json:
    return part("Replace", pattern=pattern, content=content)


def byte_level(prefix: bool = False, regex: bool = False, trim: bool = True) -> Json:
    return part("ByteLevel", add_prefix_space=prefix, use_regex=regex, trim_offsets=trim)


def stages(*all_stages: Json) -> Json:
    return part("Sequence", pretokenizers=list(all_stages))


def metaspace(scheme: str, splits: bool) -> Json:
    return part("Metaspace", replacement="▁", prepend_scheme=scheme, split=splits)


def added(content: str, **flags: bool) -> Json:
    names = ["single_word", "lstrip", "rstrip", "normalized", "special"]
    return {"id": 0, "content": content, **dict.fromkeys(names, False), **flags}


def normalizers() -> Iterator[Json]:
    plain = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]
    yield from map(part, plain)
    for left, right in [(True, False), (False, True), (True, True)]:
        yield part("Strip", strip_left=left, strip_right=right)
    for clean, accents, lower in product(BOTH, (None, False, True), BOTH):
        flags = {"clean_text": clean, "handle_chinese_chars": clean != lower, "lowercase": lower}
        yield part("BertNormalizer", strip_accents=accents, **flags)
    yield part("Prepend", prepend="é ")
    yield from (
        replace({"String": old}, new) for old, new in [("''", '"'), ("\xad", ""), (".", "..")]
    )
    yield from (
        replace({"Regex": old}, new) for old, new in [(r"\s+", " "), (" {2,}", "▁"), (r"\d|th", "")]
    )
    yield part(
        "Sequence", normalizers=[part("NFKD"), part("StripAccents"), part("Lowercase"), part("NFC")]
    )
    yield {"strip_left": True, "strip_right": True}  # Old files name no type.


def splitters() -> Iterator[Json]:
    yield from map(part, ["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts"])
    yield from (part("Punctuation", behavior=behavior) for behavior in BEHAVIORS)
    yield from (part("Digits", individual_digits=individual) for individual in BOTH)
    yield part("CharDelimiterSplit", delimiter="é")
    yield from (part("FixedLength", length=length) for length in (1, 4))
    for pattern in ({"String": " "}, {"Regex": r"\p{L}+|\d"}, {"Regex": "e*"}):
        yield from (split(pattern, behavior, invert) for behavior in BEHAVIORS for invert in BOTH)
    yield from (
        metaspace(scheme, splits) for scheme in ("always", "first", "never") for splits in BOTH
    )
    yield part("Metaspace", replacement="▁", str_rep="▁", add_prefix_space=True)
    yield stages(part("Punctuation"), metaspace("first", False))


def byte_level_chains() -> Iterator[Json]:
    yield from (byte_level(prefix, regex) for prefix in BOTH for regex in BOTH)
    yield from (stages(split({"Regex": regex}), byte_level()) for regex in PUBLISHED_REGEXES)
    yield stages(split({"Regex": PUBLISHED_REGEXES[-1]}, "Removed", True), byte_level(True, True))
    yield stages(byte_level(regex=True), part("Digits", individual_digits=False))
    yield from (stages(split({"Regex": regex}), byte_level()) for regex in SYNTAX_REGEXES)


def post_processors() -> Iterator[Json | None]:
    def piece(name: str, type_id: int) -> Json:
        return {"Sequence" if name in "AB" else "SpecialToken": {"id": name, "type_id": type_id}}

    ends = {"cls": ["<s>", 0], "sep": ["</s>", 2]}
    template = part(
        "TemplateProcessing",
        single=[piece("two", 3), piece("A", 1)],
        pair=[piece("B", 0), piece("two", 2), piece("A", 1)],
        special_tokens={"two": {"id": "two", "ids": [0, 2], "tokens": ["<s>", "other"]}},
    )
    yield from (None, template, part("BertProcessing", **ends))
    for trim, prefix in product(BOTH, BOTH):
        yield part("RobertaProcessing", trim_offsets=trim, add_prefix_space=prefix, **ends)
        yield byte_level(prefix, trim=trim)
    yield part("Sequence", processors=[byte_level(True), template])
    yield part("Sequence", processors=[template, byte_level(True)])
    yield part("Sequence", processors=[part("BertProcessing", **ends), byte_level(True)])


def decoders() -> Iterator[Json | None]:
    yield from (None, part("Fuse"), part("ByteFallback"), byte_level())
    yield from (part("WordPiece", prefix="▁", cleanup=cleanup) for cleanup in BOTH)
    yield from (metaspace(scheme, True) for scheme in ("first", "never"))
    yield from (part("BPEDecoder", suffix=suffix) for suffix in ("e", ""))
    yield from (part("CTC", pad_token="<s>", word_delimiter_token="▁", cleanup=c) for c in BOTH)
    yield replace({"Regex": "▁+|x*"}, "_")
    yield part("Sequence", decoders=[part("Fuse"), part("Strip", content="▁", start=2, stop=1)])


def models() -> Iterator[tuple[str, Json]]:
    for fallback, fuse, unknown in product(BOTH, BOTH, ("<unk>", None)):
        yield (
            "sentencepiece_bpe",
            {"byte_fallback": fallback, "fuse_unk": fuse, "unk_token": unknown},
        )
    yield "sentencepiece_bpe", {"end_of_word_suffix": "▁", "byte_fallback": False}
    yield "byte_bpe", {"vocab": {"Ã": None, "spare": 9999}, "merges": [], "type": None}
    # No merge reaches "dog"; "t h" is listed twice; "th e" outranks the merge that makes "th".
    merges = ["th e", "t h", "h e", "a a", "t h", "aa aa"]
    vocabulary = {
        token: 5000 + n for n, token in enumerate(["the", "th", "he", "aa", "aaaa", "Ġdog"])
    }
    for ignore in BOTH:
        yield "byte_bpe", {"vocab": vocabulary, "merges": merges, "ignore_merges": ignore}
    prefixed = {
        "##h": 5000,
        "##e": 5001,
        "##he": 5002,
        "##e</w>": 5003,
        "The</w>": 5004,
        "Th": 5005,
    }
    affixes = {
        "continuing_subword_prefix": "##",
        "end_of_word_suffix": "</w>",
        "unk_token": "<pad>",
    }
    yield "byte_bpe", {"vocab": prefixed, "merges": ["T ##h", "Th ##e</w>"], **affixes}
    yield "wordpiece", {"max_input_chars_per_word": 4, "type": None}
    yield "wordpiece", {"continuing_subword_prefix": ""}
    yield "wordpiece", {"type": "WordLevel"}
    pieces = [
        ["▁", -1],
        ["a", -2.5],
        ["<unk>", 0],
        ["e", -3],
        ["ee", -6],
        ["a", -1e-2],
        ["Ԗԗ", -40],
    ]
    in_bytes = [[f"<0x{byte:02X}>", -20] for byte in range(0xD5)]
    for fallback in BOTH:
        yield "unigram", {"vocab": pieces + in_bytes, "byte_fallback": fallback, "type": None}


def added_tokens() -> Iterator[Json]:
    for flag in ("single_word", "lstrip", "rstrip", "special"):
        for normalized in BOTH:
            flags = {flag: True, "normalized": normalized}
            yield {
                "added_tokens": [added(text, **flags) for text in ("THE", "dog", "do", "é!", "a b")]
            }
    yield {
        "added_tokens": [
            added("\n"),
            added("\n\n"),
            added("  "),
            added("dog"),
            added("dog", rstrip=True),
        ]
    }


def all_variants() -> dict[str, list[Variant]]:
    """By the kind of component."""
    strip_first = {"normalizer": part("Strip", strip_left=True, strip_right=False)}
    patches: dict[str, list[tuple[str, Json]]] = {
        "normalizers": [("byte_bpe", {"normalizer": one}) for one in normalizers()],
        "pre_tokenizers": [
            *(
                ("sentencepiece_bpe", {"normalizer": None, "pre_tokenizer": one})
                for one in splitters()
            ),
            *(("byte_bpe", {"pre_tokenizer": one}) for one in byte_level_chains()),
            ("sentencepiece_bpe", {**strip_first, "pre_tokenizer": metaspace("first", False)}),
            ("sentencepiece_bpe", {"pre_tokenizer": split({"String": " "}, "MergedWithPrevious")}),
            ("sentencepiece_bpe", {"normalizer": replace({"Regex": "^"}, " ")}),
            (
                "unigram",
                {"pre_tokenizer": stages(part("WhitespaceSplit"), metaspace("first", True))},
            ),
        ],
        "models": [(base, {"model": patch}) for base, patch in models()],
        "added_tokens": list(product(["wordpiece", "sentencepiece_bpe"], added_tokens())),
        "post_processors": [("byte_bpe", {"post_processor": one}) for one in post_processors()],
        "decoders": [("sentencepiece_bpe", {"decoder": one}) for one in decoders()],
    }
    return {
        kind: [(f"{kind} {n}", base, patch) for n, (base, patch) in enumerate(listed)]
        for kind, listed in patches.items()
    }
