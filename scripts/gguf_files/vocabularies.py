"""The metadata of small GGUF files, made from the tokenizers of tests/data/tokenizers/."""

import base64
import itertools
import json
from pathlib import Path
from random import Random

from expected import DATA, Json
from gguf import GGUFValueType, GGUFWriter, TokenType

CHAT = (
    "{{ bos_token }}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
# Tokens that overlap, and those whose types llama.cpp mends.
EXTRA = {
    "<|im_start|>": TokenType.CONTROL,
    "<|im_end|>": TokenType.NORMAL,
    "<|endoftext|>": TokenType.USER_DEFINED,
    "<|start|>": TokenType.CONTROL,
    "<|end|>": TokenType.CONTROL,
    "<|call|>": TokenType.UNUSED,
    "<|return|>": TokenType.CONTROL,
    "<PRE>": TokenType.NORMAL,
    "[PAD7]": TokenType.UNUSED,
    "@@q": TokenType.USER_DEFINED,
    "q@@@": TokenType.USER_DEFINED,
    "q@@@z": TokenType.CONTROL,
    "\t\t\t": TokenType.USER_DEFINED,
    "\t\t\t\t\t": TokenType.USER_DEFINED,
    "": TokenType.NORMAL,
}


def write_gguf(path: Path, metadata: Json) -> None:
    writer = GGUFWriter(path, metadata["general.architecture"])
    for key, value in metadata.items():
        if isinstance(value, bool):
            writer.add_bool(key, value)
        elif isinstance(value, int):
            writer.add_uint32(key, value)
        elif not isinstance(value, str):
            writer.add_array(key, value)
        elif key != "general.architecture":
            writer.add_key_value(key, value, GGUFValueType.STRING)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def read_tokenizer(name: str) -> Json:
    file: Json = json.loads((DATA / "tokenizers" / name / "tokenizer.json").read_bytes())
    return file


def by_id(vocabulary: dict[str, int]) -> list[str]:
    return sorted(vocabulary, key=vocabulary.__getitem__)


def metadata_of(model: str, file: Json, tokens: list[str], **keys: object) -> Json:
    special = {token["content"] for token in file["added_tokens"]}

    def type_of(token: str) -> TokenType:
        if token in special:
            return TokenType.UNKNOWN if "unk" in token.lower() else TokenType.CONTROL
        return TokenType.BYTE if token.startswith("<0x") else EXTRA.get(token, TokenType.NORMAL)

    tokens = [*tokens, *EXTRA]
    if isinstance(scores := keys.get("scores"), list):
        keys["scores"] = scores + [-5.0] * len(EXTRA)
    keys |= {"model": model, "tokens": tokens, "token_type": [int(type_of(t)) for t in tokens]}
    return {
        "general.architecture": "llama",
        "llama.context_length": 96,
        **{f"tokenizer.ggml.{key}": value for key, value in keys.items()},
    }


def byte_letters() -> list[str]:
    spare = itertools.count(0x100)
    return [
        chr(b if 0x20 < b < 0x7F or (b > 0xA0 and b != 0xAD) else next(spare)) for b in range(256)
    ]


def bpe(texts: list[str]) -> Json:
    """Any two bytes that touch in the texts can merge, so that the ids show where words end."""
    file, letters = read_tokenizer("byte_bpe"), byte_letters()
    pairs = sorted({pair for text in texts for pair in itertools.pairwise(text.encode())})
    Random(1).shuffle(pairs)
    # Some of these repeat a merge of the file.
    merges = [*file["model"]["merges"], *([letters[a], letters[b]] for a, b in pairs)]
    tokens = [*by_id(file["model"]["vocab"]), *map("".join, merges), "Ġunmerged", "a世"]
    return metadata_of(
        "gpt2",
        file,
        list(dict.fromkeys(tokens)),
        pre="llama-bpe",
        merges=[" ".join(merge) for merge in merges],
        bos_token_id=0,
        padding_token_id=1,
        eos_token_id=2,
    ) | {
        "llama.vocab_size": 4096,
        "tokenizer.chat_template": CHAT,
        "tokenizer.chat_template.tool_use": "{{ tools | length }} tools{{ eos_token }}",
    }


def bpe_lacking_bytes() -> Json:
    file = read_tokenizer("byte_bpe")
    lacking = {byte_letters()[byte] for byte in b"\x02\x07\x7f"}
    tokens = [token for token in by_id(file["model"]["vocab"]) if token not in lacking]
    merges = [" ".join(merge) for merge in file["model"]["merges"]]
    return metadata_of("gpt2", file, [*tokens, "!!"], pre="smollm", merges=[*merges, "! !"])


def spaced_tokens(file: Json) -> list[str]:
    more = ["\t", "\n", "\n\n", "▁▁", "▁▁▁", "▁▁▁▁"]
    return list(dict.fromkeys([*by_id(file["model"]["vocab"]), *more]))


def spaced_bpe() -> Json:
    file = read_tokenizer("sentencepiece_bpe")
    merges = [*map(" ".join, file["model"]["merges"]), "\n \n", "▁ ▁", "▁▁ ▁▁", "▁▁ ▁"]
    return metadata_of("gemma4", file, spaced_tokens(file), merges=merges, bos_token_id=1)


def spm() -> Json:
    file = read_tokenizer("sentencepiece_bpe")
    tokens = spaced_tokens(file)
    # As in Llama's vocabulary, runs of spaces tie for the last place.
    scores = [-1e9 if "▁▁" in token else -float(place) for place, token in enumerate(tokens)]
    return metadata_of("llama", file, tokens, scores=scores) | {"tokenizer.chat_template": CHAT}


def wpm() -> Json:
    file = read_tokenizer("wordpiece")
    pieces = by_id(file["model"]["vocab"])
    tokens = pieces[:5] + [p[2:] if p.startswith("##") else f"▁{p}" for p in pieces[5:]]
    tokens += ["▁", "\u0292"]  # A word can start with this letter only as these two.
    ids = {"unknown": 1, "bos": 2, "seperator": 3, "mask": 4}
    return metadata_of("bert", file, tokens, **{f"{role}_token_id": ids[role] for role in ids})


def ugm() -> Json:
    file = read_tokenizer("unigram")
    return metadata_of(
        "t5",
        file,
        [piece for piece, _ in file["model"]["vocab"]],
        scores=[float(score) for _, score in file["model"]["vocab"]],
        precompiled_charsmap=base64.b64decode(file["normalizer"]["precompiled_charsmap"]),
        add_space_prefix=True,
        remove_extra_whitespaces=True,
    )


def vocabularies(texts: list[str]) -> dict[str, Json]:
    others = (bpe_lacking_bytes, spaced_bpe, spm, wpm, ugm)
    return {"bpe": bpe(texts)} | {make.__name__: make() for make in others}
