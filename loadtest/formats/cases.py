"""Each file to time, with the same vocabulary as a tokenizer.json, and its maker's library."""

import base64
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from loadtest.formats import writers
from loadtest.harness.scenario import download
from loadtest.scoreboard import environment
from loadtest.scoreboard.peers import GPT2_PATTERN, PEERS

SENTENCEPIECE = ("sentencepiece==0.2.3",)
MISTRAL_COMMON = ("mistral-common==1.13.1", "--no-deps")  # Only for its files.
TOKENIZERS_1 = ("tokenizers==1.0.1", "--no-deps")
# As their tokenizer.json files spell them. tiktoken's own use possessive quantifiers.
JSON_PATTERNS = {
    "cl100k_base": r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    "p50k_base": GPT2_PATTERN,
}
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6  # GGUF's types of tokens.


@dataclass(frozen=True)
class Maker:
    name: str
    least_ratio: int
    encode: Callable[[str], Any]  # A document's ids. Only this is timed.
    first_id: int = 0  # What its 0 stands for.


@dataclass(frozen=True)
class Case:
    vocabulary: str
    format: str
    file: Path
    as_json: Path
    maker: Maker | None = None


def package(name: str, requirements: tuple[str, ...]) -> Any:
    folder = str(environment.install_packages(requirements))
    if folder not in sys.path:
        sys.path.append(folder)
    return import_module(name)


def tiktoken_maker(ranks: writers.Ranks, pattern: str, first_id: int = 0) -> Maker:
    encoding = package("tiktoken", PEERS["tiktoken"].requirements).Encoding(
        "model", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
    )
    return Maker(
        "tiktoken", 5, lambda text: encoding.encode_to_numpy(text, disallowed_special=()), first_id
    )


def sentencepiece_of(file: Path) -> Any:
    return package("sentencepiece", SENTENCEPIECE).SentencePieceProcessor(model_file=str(file))


def sentencepiece_maker(file: Path) -> Maker:
    return Maker("sentencepiece", 10, sentencepiece_of(file).encode)


def alone(file: Path, scratch: Path) -> Path:
    """A copy without the config files beside it."""
    return Path(shutil.copy(file, scratch / f"alone-{file.name}"))


def saved_as_version_2(file: Path, target: Path) -> Path:
    script = "import sys, tokenizers; tokenizers.Tokenizer.from_file(sys.argv[1]).save(sys.argv[2])"
    variables = os.environ | {"PYTHONPATH": str(environment.install_packages(TOKENIZERS_1))}
    command = [sys.executable, "-PSc", script, str(file), str(target)]
    environment.output_of(command, env=variables)
    return target


def gpt2(scratch: Path) -> Iterator[Case]:
    as_json = download("openai-community/gpt2") / "tokenizer.json"
    model = json.loads(as_json.read_bytes())["model"]
    tokens = sorted(model["vocab"], key=model["vocab"].get)
    yield Case("gpt2", "tokenizer.json 2.0", saved_as_version_2(as_json, scratch / "2"), as_json)

    # Without its special token, this is r50k_base byte for byte.
    ranks = writers.ranks_of_byte_level({token: id for id, token in enumerate(tokens[:-1])})
    pattern = package("tiktoken_ext.openai_public", PEERS["tiktoken"].requirements).r50k_pat_str
    rank_file = writers.write_rank_file(scratch / "gpt2.tiktoken", ranks)
    yield Case("gpt2", "rank file", rank_file, as_json, tiktoken_maker(ranks, pattern))

    gguf = writers.write_gguf(
        scratch / "gpt2.gguf",
        "gpt2",
        model="gpt2",
        pre="gpt-2",
        tokens=tokens,
        token_type=[NORMAL] * (len(tokens) - 1) + [CONTROL],
        merges=model["merges"],
    )
    yield Case("gpt2", "GGUF", gguf, as_json)


def mistral(scratch: Path) -> Iterator[Case]:
    data = environment.install_packages(MISTRAL_COMMON) / "mistral_common/data"
    tekken = json.loads((data / "tekken_240911.json").read_bytes())
    pattern, first_id = (tekken["config"][key] for key in ("pattern", "default_num_special_tokens"))
    used = tekken["vocab"][: tekken["config"]["default_vocab_size"] - first_id]
    ranks = {base64.b64decode(entry["token_bytes"]): entry["rank"] for entry in used}
    as_json = writers.write_ranks_as_json(scratch / "tekken", ranks, pattern, first_id)
    maker = tiktoken_maker(ranks, pattern, first_id)
    yield Case("mistral-nemo", "tekken", data / "tekken_240911.json", as_json, maker)

    file = alone(data / "tokenizer.model.v1", scratch)
    model = sentencepiece_of(file)
    ids = range(len(model))
    pieces, scores = list(map(model.id_to_piece, ids)), list(map(model.get_score, ids))
    as_json = writers.write_pieces_as_json(scratch / "mistral", pieces, scores)
    yield Case("mistral-7b", "SentencePiece BPE", file, as_json, sentencepiece_maker(file))

    kinds = {UNKNOWN: model.is_unknown, CONTROL: model.is_control, BYTE: model.is_byte}
    types = [next((kind for kind, test in kinds.items() if test(id)), NORMAL) for id in ids]
    gguf = writers.write_gguf(
        scratch / "llama.gguf",
        "llama",
        model="llama",
        tokens=pieces,
        scores=scores,
        token_type=types,
    )
    yield Case("mistral-7b", "GGUF", gguf, as_json)


def unigram(name: str, repository: str, file_name: str, scratch: Path) -> Case:
    as_json = download(repository) / "tokenizer.json"
    file = alone(
        Path(import_module("huggingface_hub").hf_hub_download(repository, file_name)), scratch
    )
    return Case(name, "SentencePiece Unigram", file, as_json, sentencepiece_maker(file))


def openai(name: str, scratch: Path) -> Case:
    encodings = package("tiktoken_ext.openai_public", PEERS["tiktoken"].requirements)
    encoding = encodings.ENCODING_CONSTRUCTORS[name]()
    ranks, pattern = encoding["mergeable_ranks"], encoding["pat_str"]
    as_json = writers.write_ranks_as_json(scratch / name, ranks, JSON_PATTERNS.get(name, pattern))
    file = writers.write_rank_file(scratch / f"{name}.tiktoken", ranks)
    return Case(name, "rank file", file, as_json, tiktoken_maker(ranks, pattern))


def all_cases(encodings: list[str], scratch: Path) -> Iterator[Case]:
    yield from gpt2(scratch)
    yield from (openai(name, scratch) for name in encodings)
    yield from mistral(scratch)
    yield unigram("t5", "google-t5/t5-small", "spiece.model", scratch)
    yield unigram("xlmr", "FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model", scratch)
