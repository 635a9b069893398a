"""What is compared. Each check makes the same call on both tokenizers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tokserve._call import LONGEST_MAX_LENGTH, NO_MAX_LENGTH
from tokserve._errors import RequestError

Case = tuple[str, ...]  # A text, or a pair.

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
REFUSED = "refused"
UNKNOWN = "not named in the model's files"
CHAT = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Hi. What can I do?"},
    {"role": "user", "content": "Count to 3."},
]


@dataclass(frozen=True)
class Mismatch:
    what: str
    local: Any
    remote: Any

    @property
    def is_extra_token(self) -> bool:
        """Whether it is a special token that transformers lacks, which changes no ids."""
        return self.local is None


@dataclass(frozen=True)
class Check:
    """Calls with `options`, and compares the keys that both give: the keys have their own check."""

    name: str
    options: dict[str, Any] = field(default_factory=dict)
    takes_pairs: bool = False
    # transformers makes every window of what it cuts off, and for a pair their product.
    most_characters: int | None = None

    def mismatch(self, local: Any, remote: Any, cases: list[Case]) -> Mismatch | None:
        expected = self.results(local, local, cases)
        try:
            actual = self.results(remote, local, cases)
        except RequestError as error:
            if error.status not in (400, 413):
                raise
            return Mismatch(REFUSED, "no error", str(error))
        for key, value in expected.items():
            if key in actual and actual[key] != value:
                return Mismatch(key, value, actual[key])
        return None

    def results(self, tokenizer: Any, local: Any, cases: list[Case]) -> dict[str, Any]:
        return dict(self.call(tokenizer, cases))

    def call(self, tokenizer: Any, cases: list[Case]) -> Any:
        return tokenizer(*map(list, zip(*cases)), **self.options, verbose=False)

    def as_python(self, case: Case) -> str:
        options = [f"{name}={value!r}" for name, value in self.options.items()]
        return f"tokenizer({', '.join([*(repr([text]) for text in case), *options])})"


class WordsCheck(Check):
    def results(self, tokenizer: Any, local: Any, cases: list[Case]) -> dict[str, Any]:
        encoded = self.call(tokenizer, cases)
        word_ids = [encoded.word_ids(row) for row in range(len(cases))]
        return {"offset_mapping": encoded["offset_mapping"], "word_ids()": word_ids}


class DecodingCheck(Check):
    def results(self, tokenizer: Any, local: Any, cases: list[Case]) -> dict[str, Any]:
        ids = self.call(local, cases)["input_ids"]
        return {
            "batch_decode(input_ids)": tokenizer.batch_decode(ids),
            "batch_decode(input_ids, skip_special_tokens=True)": tokenizer.batch_decode(ids, True),
        }


IDS = Check("ids")


def further_checks(local: Any) -> Iterator[Check]:
    """Those that mean something only for a text whose ids agree."""
    cut = {"truncation": True, "max_length": local.num_special_tokens_to_add(pair=True) + 5}
    yield Check("pairs", takes_pairs=True)
    yield Check("truncation", cut, most_characters=200)
    yield Check("truncation of pairs", cut, takes_pairs=True, most_characters=200)
    if local.pad_token is not None:
        yield Check("padding", {"padding": "max_length", "max_length": 16})
    yield DecodingCheck("decoding")
    if local.is_fast:
        yield WordsCheck("offsets", {"return_offsets_mapping": True})


def compare_settings(local: Any, remote: Any) -> Iterator[Mismatch]:
    """What does not depend on the text."""
    expected, actual = _settings(local), _settings(remote)
    for name, value in expected.items():
        if actual[name] != value:
            yield Mismatch(name, value, actual[name])


def expected_chat(local: Any) -> dict[str, Any]:
    text = local.apply_chat_template(CHAT, tokenize=False, add_generation_prompt=True)
    # The server never splits the template's own tokens, whatever the config says.
    ids = local.encode(text, add_special_tokens=False, split_special_tokens=False)
    return {"text": text, "ids": ids}


def actual_chat(remote: Any) -> dict[str, Any]:
    """With control tokens matched as transformers does: to keep them as text is no fault."""
    chat = partial(
        remote.apply_chat_template, CHAT, add_generation_prompt=True, parse_control_tokens=True
    )
    encoded = chat(tokenizer_kwargs={"split_special_tokens": False})
    return {"text": chat(tokenize=False), "ids": encoded.input_ids}


def _settings(tokenizer: Any) -> dict[str, Any]:
    names = ["padding_side", "truncation_side"]
    names += [f"{role}_token{suffix}" for role in ROLES for suffix in ("", "_id")]
    return {
        "keys": sorted(tokenizer("a")),
        "split_special_tokens": getattr(tokenizer, "split_special_tokens", False),
        "len(tokenizer)": len(tokenizer),
        "model_max_length": NO_MAX_LENGTH
        if tokenizer.model_max_length > LONGEST_MAX_LENGTH
        else tokenizer.model_max_length,
        **{name: getattr(tokenizer, name, UNKNOWN) for name in names},
    }
