"""Compiled pipelines, which equal tokenizers share."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import tokenizers

from tokserve import _native
from tokserve._errors import LoadError
from tokserve.transformers._pipeline import Pipeline

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# A call's options are a plain tuple in this order, which is the quickest key to make.
Options = tuple[Any, ...]
OPTION_TYPES: dict[str, Callable[[Any], Any]] = {
    "add_special_tokens": bool,
    "split_special_tokens": bool,
    "is_split_into_words": bool,
    "truncation": str,
    "truncation_side": str,
    "max_length": operator.index,
    "stride": operator.index,
    "padding": str,
    "padding_side": str,
    "pad_to_multiple_of": operator.index,
    "pad_token": str,
    "return_token_type_ids": bool,
    "return_attention_mask": bool,
    "return_special_tokens_mask": bool,
    "return_offsets_mapping": bool,
    "return_length": bool,
    "return_overflowing_tokens": bool,
    "return_assistant_tokens_mask": bool,
    "parse_control_tokens": bool,
}


def options_of(**given: Any) -> Options:
    return tuple(given.get(name) for name in OPTION_TYPES)


def named(options: Options) -> dict[str, Any]:
    values = zip(OPTION_TYPES.items(), options, strict=True)
    return {name: as_type(value) for (name, as_type), value in values if value is not None}


class Memo(dict[K, V], Generic[K, V]):
    """Makes the value of a key when it is first wanted. Once it is full, it starts again."""

    def __init__(self, make: Callable[[K], V], most: int) -> None:
        self._make = make
        self._most = most

    def __missing__(self, key: K) -> V:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._make(key)
        return value


class Engine:
    """A model of the core, with its encoders by (options, whether they give arrays)."""

    def __init__(self, model: _native.Model) -> None:
        self.model = model
        self.encoders: Memo[tuple[Options, bool], _native.Encoder] = Memo(
            lambda key: model.encoder(named(key[0]), key[1]), most=256
        )


class Tables:
    """All of a pipeline but its post-processor, compiled. Its engines are cheap to make."""

    def __init__(self, pipeline: Pipeline) -> None:
        unigram = pipeline.unigram()
        scores = None if unigram is None else [score for _, score in unigram["vocab"]]
        model = self.model = _native.Model.from_pipeline(pipeline.to_json(), scores)
        description = model.describe()
        self.size, self.vocab_size = description["size"], description["vocab_size"]

        added = json.loads(pipeline.added_tokens)
        for token in added:
            if model.token_to_id(token["content"]) != token["id"]:
                raise LoadError(
                    f"the added token {token['content']!r} would lose its id, {token['id']}: "
                    "a tokenizer.json cannot describe this vocabulary"
                )
        self._special_ids = frozenset(token["id"] for token in added if token["special"])
        self._spellings: dict[int, str] = {
            token["id"]: token["content"]
            for token in ([] if _respells_added_tokens() else added)
            if model.id_to_token(token["id"]) != token["content"]
        }
        # NLLB has a post-processor for each of 200 languages.
        self.engines: Memo[bytes | None, Engine] = Memo(
            lambda json: Engine(model.with_post_processor(json or b"null")), most=256
        )

    def id_to_token(self, token_id: int) -> str | None:
        if token_id < 0:
            raise OverflowError(f"a token's id cannot be negative, as {token_id} is")
        return self._spellings.get(token_id) or self.model.id_to_token(token_id)

    def decode(self, ids: Sequence[int], skip_special_tokens: bool) -> str:
        if self._spellings and not self._spellings.keys().isdisjoint(ids):
            skipped = self._special_ids if skip_special_tokens else ()
            tokens = (self.id_to_token(one) for one in ids if one not in skipped)
            return self.model.decode_tokens([token for token in tokens if token is not None])
        try:
            text = self.model.decode(ids, skip_special_tokens)
        except ValueError:
            # A model with spare rows of embeddings emits ids past the vocabulary. They add nothing.
            known = [one for one in ids if self.id_to_token(one) is not None]
            text = self.model.decode(known, skip_special_tokens)
        if not isinstance(text, str):
            raise TypeError("ids must be a list of integers, not a list of lists")
        return text


class Core:
    """A whole pipeline, compiled. It is immutable. Making one raises LoadError."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        key = pipeline._replace(post_processor=None)
        self.tables = _tables.get(key) or _tables.setdefault(key, Tables(key))
        self.engine = self.tables.engines[pipeline.post_processor]
        model = self.engine.model
        # By the template, and the items of its special tokens.
        self.chats: Memo[tuple[str, tuple[tuple[str, str], ...]], Engine] = Memo(
            lambda key: Engine(model.with_chat_template(key[0], dict(key[1]))), most=16
        )


_tables: WeakValueDictionary[Pipeline, Tables] = WeakValueDictionary()


@cache
def _respells_added_tokens() -> bool:
    """Whether the installed tokenizers decodes an added token as normalized, as the core does."""
    probe = tokenizers.Tokenizer(tokenizers.models.BPE())
    probe.normalizer = tokenizers.normalizers.Lowercase()
    probe.add_tokens(["A"])
    return bool(probe.id_to_token(0) == "a")
