"""Writes tests/data/ranks/, and in expected/ranks.jsonl what the makers' code makes of its files.

Run it with the packages of requirements-formats.txt.
"""

import base64
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expected import DATA, ROOT, Json, shortened, texts, write_lines
from formats.makers import MAKERS, OPENAI, Maker, of_tiktoken, read_ranks
from tiktoken._educational import bpe_train

FOLDER = DATA / "ranks"
RANK_FILE = FOLDER / "small.tiktoken"
QWEN_TOKENS = 151_643  # Its code takes a file of no other size.
# Tokens that show where a text was split, and one that no merge makes.
EXTRA_TOKENS = ["\n ", "\n  ", "  ", "\n\n", ".\n", "12", "123", "34", "'S", "ee", "eee", " zqx"]
TEKKEN_PATTERN = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# What fancy-regex reads otherwise than Oniguruma. Text that a pattern does not match is dropped.
PATTERNS = [
    *[r"\d{1,3}+\d", r"e{2}?", r"e{1,3}?", r"a{,}b", r"^.|.$", r"(?m)^.|.$", r"(?s)e.", r"(?m)e."],
    *[r"\w+", r"[^\w\s]+", r"\b\S", r"\B\w", r"[[:alpha:][:punct:]]+", r"[[:^space:]]+"],
    *[r"(?i)ss|fi|ß", r"(?i)\p{Lu}+", r"(?i)[^a-t\P{Ll}]+", r"(?i:[k-s])", r"\pL\PL|\pN"],
    *[r"\xe9|\u{4e16}|\U0001F692", r"[\p{L}&&[^\p{Han}]]+", r"(?P<one>t)h", r"\S+"],
]
SHORT_TEXTS: list[texts.Text] = [
    *texts.MIXED,
    *["", "the\n  ", "end.\n  ", " zqx zqxs", "a\u1dfb\u0323 \U00011935\U00011930", "<|a|> the"],
]
LONG_TEXTS: list[texts.Text] = [
    ("12345", 12_000),
    (" \n ", 20_000),
    ("the cafe\u0301 opens.\n\n", 26_000),
    ("the baker", 50_000),
]


def encoded(token: bytes) -> str:
    return base64.b64encode(token).decode()


def write_rank_file(path: Path, tokens: list[bytes]) -> None:
    path.write_text("".join(f"{encoded(token)} {rank}\n" for rank, token in enumerate(tokens)))


def write_tekken(name: str, tokens: list[bytes], version: str, specials: list[str]) -> None:
    config = {"pattern": TEKKEN_PATTERN, "num_vocab_tokens": len(tokens), "version": version}
    config |= {"default_vocab_size": len(tokens) + 10, "default_num_special_tokens": 30}
    vocab = [
        {"rank": n, "token_bytes": encoded(t), "token_str": None} for n, t in enumerate(tokens)
    ]
    file: Json = {"config": config, "vocab": vocab}
    if specials:
        listed = [{"rank": n, "token_str": s, "is_control": True} for n, s in enumerate(specials)]
        file = {"special_tokens": listed, "vocab": vocab, "config": config}
    (FOLDER / name).write_text(json.dumps(file, separators=(",", ":")) + "\n")


def cases(maker: Maker, some: list[texts.Text]) -> Iterator[Json]:
    """A case without split_special_tokens has the maker's default."""
    special = " a".join([*maker.special_tokens[:14], *maker.special_tokens[-2:]]) + "\u0338"
    ways: list[tuple[Json, Any, list[texts.Text]]] = [
        ({}, maker.encode, [*some, special]),
        ({"split_special_tokens": True}, maker.encode_splitting, [special]),
        ({"split_special_tokens": False}, maker.encode_parsing, [special]),
    ]
    for options, encode, chosen in ways:
        for text in chosen if encode else []:
            ids = encode(text if isinstance(text, str) else text[0] * text[1])
            name = texts.MIXED.index(text) if text in texts.MIXED else text
            yield {"text": name, **options, "rows": shortened(" ".join(map(str, ids)))}
    of_special = (maker.encode_parsing or maker.encode)(special)
    for ids in ([*maker.ids[:300:7], *maker.ids[-2:]], maker.encode("é 世界")[:-1], of_special):
        yield {"ids": ids, "skip_special_tokens": False, "decoded": maker.decode(ids)}


def line(file: str, settings: Json, maker: Maker, some: list[texts.Text]) -> Json:
    name = f"{file} {json.dumps(settings)}"
    return {"name": name, "base": file, "patch": settings, "cases": list(cases(maker, some))}


def lines(tokens: list[bytes]) -> Iterator[Json]:
    for name in OPENAI:
        yield line(RANK_FILE.name, {"encoding": name}, MAKERS[name](RANK_FILE), SHORT_TEXTS)
    for name in ("llama3", "llama4"):
        maker = MAKERS[name](RANK_FILE)
        yield line(RANK_FILE.name, {"encoding": name}, maker, SHORT_TEXTS + LONG_TEXTS)
    with tempfile.NamedTemporaryFile() as padded:
        unused = [b"\xff\xff%d" % n for n in range(len(tokens), QWEN_TOKENS)]
        write_rank_file(Path(padded.name), tokens + unused)
        maker = MAKERS["qwen"](Path(padded.name))
        yield line(RANK_FILE.name, {"encoding": "qwen"}, maker, SHORT_TEXTS + LONG_TEXTS)
    for name in ("tekken_v3.json", "tekken_v13.json"):
        yield line(name, {}, MAKERS["tekken"](FOLDER / name), SHORT_TEXTS)
    special = {"<|a|>": 5000, "the": 900}
    for pattern in PATTERNS:
        arguments = {"name": "own", "pat_str": pattern, "special_tokens": special}
        maker = of_tiktoken(arguments | {"mergeable_ranks": read_ranks(RANK_FILE)})
        settings = {"pattern": pattern, "special_tokens": special}
        yield line(RANK_FILE.name, settings, maker, [texts.MIXED[2], "aab e\ne12345\n"])


def main() -> None:
    text = (ROOT / "scripts" / "training_text.txt").read_text(encoding="utf-8")
    trained = bpe_train(text, 520, TEKKEN_PATTERN, visualise=None)
    tokens = list(dict.fromkeys([*trained, *(token.encode() for token in EXTRA_TOKENS)]))
    FOLDER.mkdir(exist_ok=True)
    write_rank_file(RANK_FILE, tokens)
    write_tekken("tekken_v3.json", tokens[:340], "v3", [])
    write_tekken(
        "tekken_v13.json", tokens[:300], "v13", ["<unk>", "[THINK]", "<s>", "</s>", "<pad>"]
    )
    write_lines("ranks", lines(tokens))


if __name__ == "__main__":
    main()
