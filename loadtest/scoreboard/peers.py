"""The peers: what to install, how to load each, and its fastest call on one thread.

A loader runs in a process that has the peer's packages and no others, so it imports by name.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

NUMPY = "numpy==2.4.6"
TOKENIZERS = "tokenizers==0.23.3"
GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


@dataclass(frozen=True)
class Call:
    encode: Callable[[list[Any]], Any]  # A batch of documents. Only this is timed.
    rows: Callable[[Any], Iterable[Any]]  # The ids of each document, from what that returned.
    encode_one: Callable[[str], Any] | None = None  # The ids of one text, in a list or an array.


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: tuple[str, ...]  # The first is the peer itself.
    load: Callable[[Path], Call]
    takes_bytes: bool = False


def between(ids: Any, bounds: Iterable[int]) -> Iterable[Any]:
    return (ids[begin:end] for begin, end in pairwise(bounds))


def rows_by_lengths(result: Any) -> Iterable[Any]:
    ids, lengths = result
    return between(ids, accumulate(lengths.tolist(), initial=0))


def rows_of_packed(result: tuple[bytes, bytes]) -> Iterable[Any]:
    ids, bounds = result
    return between(memoryview(ids).cast("I"), memoryview(bounds).cast("Q"))


def rows_of_encodings(encodings: list[Any]) -> Iterable[Any]:
    return (encoding.ids for encoding in encodings)


def gigatoken(file: Path) -> Call:
    tokenizer = import_module("gigatoken").Tokenizer(str(file))
    # Measured as faster than its encode_batch, at any size of batch.
    return Call(lambda texts: list(map(tokenizer.encode, texts)), iter, tokenizer.encode)


def snaptokens(file: Path) -> Call:
    tokenizer = import_module("snaptokens").Tokenizer.from_file(str(file))
    return Call(
        tokenizer.encode_batch_flat, rows_of_packed, lambda text: tokenizer.encode(text).ids
    )


def fastokens(file: Path) -> Call:
    os.environ["FASTOKENS_BPE_THREADS"] = "1"
    tokenizer = import_module("fastokens").Tokenizer.from_file(str(file))
    return Call(
        tokenizer.encode_batch_flat, rows_of_packed, lambda text: tokenizer.encode(text).ids
    )


def basetenkenizer(file: Path) -> Call:
    tokenizer = import_module("basetenkenizer").Tokenizer.from_file(str(file))
    return Call(tokenizer.encode_batch, rows_of_encodings, lambda text: tokenizer.encode(text).ids)


def nanotoken(file: Path) -> Call:
    tokenizer = import_module("nanotoken").Tokenizer(str(file))
    return Call(
        lambda texts: tokenizer.encode_batch(texts, add_special_tokens=False, parallel=False),
        iter,
        lambda text: tokenizer.encode(text, add_special_tokens=False),
    )


def tokie(file: Path) -> Call:
    tokenizer = import_module("tokie").Tokenizer.from_json(str(file))
    return Call(
        lambda texts: tokenizer.encode_batch_flat(texts, add_special_tokens=False),
        rows_by_lengths,
        lambda text: tokenizer.encode(text, False).ids,
    )


def quicktok(file: Path) -> Call:
    module, converted = import_module("quicktok"), file.parent / "quicktok"
    if not (converted / "model.enc").exists():
        converted.mkdir(exist_ok=True)
        module.import_tokenizer(str(file), "model", str(converted))
    tokenizer = module.get_encoding("model", str(converted))
    return Call(
        lambda texts: tokenizer.encode_batch(texts, threads=1, with_special=True),
        lambda result: between(*result),
        tokenizer.encode_with_special,
    )


def iree(file: Path) -> Call:
    tokenizer = import_module("iree.tokenizer").Tokenizer.from_file(str(file))
    return Call(tokenizer.encode_batch_to_array, rows_by_lengths, tokenizer.encode)


def byte_level_pattern(pre_tokenizer: Any) -> str:
    match pre_tokenizer:
        case {"type": "ByteLevel"}:
            return GPT2_PATTERN
        case {"pretokenizers": [{"pattern": {"Regex": str(pattern)}}, {"type": "ByteLevel"}]}:
            return pattern
    raise ValueError("it takes only byte-level BPE with one pattern")


def tiktoken(file: Path) -> Call:
    """It reads no tokenizer.json, so the ids stand in for ranks, and no normalizer runs."""
    description = json.loads(file.read_bytes())
    pattern = byte_level_pattern(description["pre_tokenizer"])
    unprintable = [byte for byte in range(256) if byte <= 0x20 or 0x7F <= byte <= 0xA0] + [0xAD]
    to_latin1 = {0x100 + index: byte for index, byte in enumerate(unprintable)}
    added = {token["content"]: token["id"] for token in description["added_tokens"]}
    ranks = {
        token.translate(to_latin1).encode("latin-1"): rank
        for token, rank in description["model"]["vocab"].items()
        if token not in added
    }
    encoding = import_module("tiktoken").Encoding(
        "model", pat_str=pattern, mergeable_ranks=ranks, special_tokens=added
    )
    return Call(
        lambda texts: [
            encoding.encode_to_numpy(text, allowed_special="all", disallowed_special=())
            for text in texts
        ],
        iter,
        lambda text: encoding.encode(text, allowed_special="all", disallowed_special=()),
    )


def tokenizers_1(file: Path) -> Call:
    module = import_module("tokenizers")
    module.set_max_threads(1)
    tokenizer = module.Tokenizer.from_file(str(file)).compile()
    return Call(
        lambda texts: tokenizer.encode_batch(texts, add_special_tokens=False),
        rows_of_encodings,
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
    )


def tokenizers_0(file: Path) -> Call:
    tokenizer = import_module("tokenizers").Tokenizer.from_file(str(file))
    return Call(
        lambda texts: tokenizer.encode_batch_fast(texts, add_special_tokens=False),
        rows_of_encodings,
    )


def tokenizers_0_with_offsets(file: Path) -> Call:
    tokenizer = import_module("tokenizers").Tokenizer.from_file(str(file))
    return Call(
        lambda texts: tokenizer.encode_batch(texts, add_special_tokens=False), rows_of_encodings
    )


# It defines the right answer, and is the one to beat with offsets.
REFERENCE = Peer("reference", (TOKENIZERS,), tokenizers_0_with_offsets)
PEERS = {
    peer.name: peer
    for peer in [
        Peer("gigatoken", ("gigatoken==0.10.0", NUMPY), gigatoken, takes_bytes=True),
        Peer("snaptokens", ("snaptokens==0.2.6",), snaptokens),
        Peer("fastokens", ("fastokens==0.3.5",), fastokens),
        Peer("basetenkenizer", ("basetenkenizer==0.2.8", NUMPY), basetenkenizer),
        Peer("nanotoken", ("nanotoken==0.1.0", NUMPY), nanotoken, takes_bytes=True),
        Peer("tokie", ("tokie==0.1.4", NUMPY), tokie),
        Peer("quicktok", ("quicktok-v1==0.4.0", NUMPY, TOKENIZERS), quicktok),
        Peer("iree", ("iree-tokenizer==0.3.0", NUMPY), iree),
        Peer("tiktoken", ("tiktoken==0.14.0", NUMPY), tiktoken),
        Peer("tokenizers-1.0", ("tokenizers==1.0.1",), tokenizers_1),
        Peer("tokenizers-0.23", (TOKENIZERS,), tokenizers_0),
    ]
}
