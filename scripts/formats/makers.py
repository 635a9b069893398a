"""For each kind of file, its maker's own code behind one interface.

An adapter imports its library itself, so that a run pays only for those that it uses.
"""

import importlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

Encode = Callable[[str], list[int]]


@dataclass(frozen=True)
class Maker:
    encode: Encode  # What a request without options should give.
    decode: Callable[[list[int]], str]  # It keeps special tokens.
    ids: Sequence[int]  # All that it can decode.
    special_tokens: Sequence[str] = ()
    # What split_special_tokens should give, for those of its values that the maker has.
    encode_splitting: Encode | None = None
    encode_parsing: Encode | None = None
    flags: Sequence[str] = ()  # What tokserve needs to be told besides the path.


def read_ranks(path: Path) -> Any:
    from tiktoken.load import load_tiktoken_bpe

    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=""):  # Or it would cache by the path.
        return load_tiktoken_bpe(str(path))


def all_ids(encoding: Any) -> list[int]:
    return sorted({*encoding._mergeable_ranks.values(), *encoding._special_tokens.values()})


def of_tiktoken(arguments: dict[str, Any], flags: Sequence[str] = ()) -> Maker:
    """`arguments` are those of tiktoken.Encoding."""
    import tiktoken

    encoding = tiktoken.Encoding(**arguments)
    return Maker(
        encoding.encode_ordinary,
        encoding.decode,
        all_ids(encoding),
        list(arguments["special_tokens"]),
        encode_parsing=partial(encoding.encode, allowed_special="all"),
        flags=flags,
    )


def openai(name: str, path: Path) -> Maker:
    from tiktoken_ext import openai_public

    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=read_ranks(path)):
        arguments = openai_public.ENCODING_CONSTRUCTORS[name]()
    flags = [] if name.endswith("_base") else [f"--rank-encoding={name}"]
    return of_tiktoken(arguments | {"explicit_n_vocab": None}, flags)


def llama(name: str, path: Path) -> Maker:
    tokenizer = importlib.import_module(f"llama_models.{name}.tokenizer").Tokenizer(path)
    encode = partial(tokenizer.encode, bos=True, eos=False)
    return Maker(
        encode,
        tokenizer.decode,
        all_ids(tokenizer.model),
        list(tokenizer.special_tokens),
        encode_parsing=partial(encode, allowed_special="all"),
    )


def qwen(path: Path) -> Maker:
    from dashscope.tokenizers.qwen_tokenizer import QwenTokenizer

    tokenizer = QwenTokenizer(str(path))
    return Maker(
        tokenizer.encode,
        tokenizer.decode,
        sorted(tokenizer.decoder),
        list(tokenizer._special_tokens),
        encode_splitting=partial(tokenizer.encode, allowed_special=set()),
    )


def tekken(path: Path) -> Maker:
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tokenizer = Tekkenizer.from_file(path)
    return Maker(
        partial(tokenizer.encode, bos=True, eos=False),
        partial(tokenizer.decode, special_token_policy="keep"),
        range(tokenizer.n_words),
        [tokenizer.id_to_piece(n) for n in range(tokenizer.num_special_tokens)],
    )


def sentencepiece(path: Path) -> Maker:
    """The file must have no config files beside it."""
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_file=str(path))
    ids = range(len(processor))
    control = [processor.id_to_piece(n) for n in ids if processor.is_control(n)]
    return Maker(processor.encode, processor.decode, ids, control)


def auto_tokenizer(folder: Path) -> Maker:
    """For a SentencePiece model with its config files. It needs scripts/requirements.txt."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    return Maker(
        tokenizer.encode,
        partial(tokenizer.backend_tokenizer.decode, skip_special_tokens=False),
        sorted(tokenizer.get_vocab().values()),
        [token.content for token in tokenizer.added_tokens_decoder.values()],
    )


OPENAI = ["r50k_base", "p50k_base", "p50k_edit", "cl100k_base", "o200k_base", "o200k_harmony"]
MAKERS: dict[str, Callable[[Path], Maker]] = {
    **{name: partial(openai, name) for name in OPENAI},
    "llama3": partial(llama, "llama3"),
    "llama4": partial(llama, "llama4"),
    "qwen": qwen,
    "tekken": tekken,
    "sentencepiece": sentencepiece,
    "AutoTokenizer": auto_tokenizer,
}
