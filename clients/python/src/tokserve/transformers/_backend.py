"""What stands in for the `tokenizers.Tokenizer` inside a tokenizer of transformers."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Sequence
from typing import Any, NoReturn
from weakref import WeakSet

import tokenizers

from tokserve import _native
from tokserve.transformers._core import Core, options_of
from tokserve.transformers._pipeline import COMPONENTS, Pipeline, added_tokens_json, component_json
from tokserve.transformers._results import Call

# What the shell answers as it is.
SHELL_ATTRIBUTES = frozenset(
    {
        "enable_padding",
        "enable_truncation",
        "encode_special_tokens",
        "no_padding",
        "no_truncation",
        "num_special_tokens_to_add",
        "padding",
        "post_process",
        "truncation",
    }
)


class Backend:
    """Is called and changed as a `tokenizers.Tokenizer` is, and runs on the core.

    Their vocabulary and merges are not kept. All the rest lives in the shell, a real Tokenizer with
    an empty model. A change gives a new Pipeline, which is compiled when it is next needed; a call
    that is under way keeps the Core that it began with.
    """

    __slots__ = (
        "__weakref__",
        "_added_ids",
        "_core",
        "_facts",
        "_lent",
        "_pipeline",
        "_previous_core",
        "_shell",
        "_whole",
        "lock",
    )

    def __init__(self, pipeline: Pipeline, facts: str, settings: str) -> None:
        """The strings are JSON, so that equal backends have equal pickles. Raises LoadError."""
        self._core = self._previous_core = Core(pipeline)
        self._set_pipeline(pipeline)
        self._facts: dict[str, Any] = json.loads(facts)
        self._shell = pipeline.without_vocabulary().to_tokenizers()
        _apply_settings(settings, self._shell)
        self._lent: frozenset[str] = frozenset()  # Components that a caller may change in place.
        self._whole: tokenizers.Tokenizer | None = None  # Kept from one add_tokens to the next.
        self.lock = threading.RLock()
        _backends.add(self)

    @classmethod
    def of(cls, tokenizer: tokenizers.Tokenizer, word_suffix: str | None = None) -> Backend:
        """With `word_suffix`, decoding makes a space of it, and strips the text."""
        model = tokenizer.model
        values = {name: getattr(model, name) for name in dir(model) if not name.startswith("_")}
        facts = {
            "model_type": type(model).__name__,
            "model_settings": {name: v for name, v in values.items() if not callable(v)},
            "model_methods": [name for name, v in values.items() if callable(v)],
            "word_suffix": word_suffix,
        }
        return cls(Pipeline.of(tokenizer), json.dumps(facts), _settings_of(tokenizer))

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self.pipeline(), json.dumps(self._facts), _settings_of(self._shell))

    def __getattr__(self, name: str) -> Any:
        if name in COMPONENTS:
            self._lend(name)
        elif name not in SHELL_ATTRIBUTES:
            raise AttributeError(f"tokserve's backend has no {name}; to_tokenizers() gives theirs")
        return getattr(self._shell, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in COMPONENTS:
            component_json(name, value)
            self._lend(name)
        elif name in self.__slots__:
            return object.__setattr__(self, name, value)
        elif name not in SHELL_ATTRIBUTES:
            _refuse_change(name)
        return setattr(self._shell, name, value)

    def pipeline(self) -> Pipeline:
        if not self._lent:
            return self._pipeline
        lent: Any = {name: component_json(name, getattr(self._shell, name)) for name in self._lent}
        return self._pipeline._replace(**lent)

    def core(self) -> Core:
        """The pipeline as it is now, compiled. Raises LoadError."""
        core = self._core
        if self._lent or core.pipeline is not self._pipeline or self._whole:
            core = self._compile()
        return core

    def to_tokenizers(self) -> tokenizers.Tokenizer:
        """A real Tokenizer that does the same. Changes to it do not reach this one."""
        tokenizer = self.pipeline().to_tokenizers()
        _apply_settings(_settings_of(self._shell), tokenizer)
        return tokenizer

    def to_str(self, pretty: bool = False) -> str:
        return str(self.to_tokenizers().to_str(pretty))

    def save(self, path: str, pretty: bool = True) -> None:
        self.to_tokenizers().save(path, pretty)

    @property
    def model(self) -> _Model:
        return _MODEL_TYPES[self._facts["model_type"]](self)

    def add_tokens(self, tokens: Sequence[Any]) -> int:
        return self._add("add_tokens", tokens)

    def add_special_tokens(self, tokens: Sequence[Any]) -> int:
        return self._add("add_special_tokens", tokens)

    def get_added_tokens_decoder(self) -> dict[int, tokenizers.AddedToken]:
        tokens = json.loads(self._pipeline.added_tokens)
        ids = [token.pop("id") for token in tokens]
        return {id_: tokenizers.AddedToken(**one) for id_, one in zip(ids, tokens, strict=True)}

    # The next three compile nothing, since programs call them between additions. Tokens are only
    # ever added, so an earlier Core still knows the rest.
    def token_to_id(self, token: str) -> int | None:
        token_id = self._added_ids.get(token)
        return self._core.tables.model.token_to_id(token) if token_id is None else token_id

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        vocabulary = self._core.tables.model.vocabulary()
        if with_added_tokens:
            vocabulary.update(self._added_ids)
        return vocabulary

    def get_vocab_size(self, with_added_tokens: bool = True) -> int:
        core = self._core
        if not with_added_tokens:
            return core.tables.vocab_size
        is_current = core.pipeline.added_tokens == self._pipeline.added_tokens
        to_id = core.tables.model.token_to_id
        new = () if is_current else [token for token in self._added_ids if to_id(token) is None]
        return core.tables.size + len(new)

    def id_to_token(self, id: int) -> str | None:
        return self.core().tables.id_to_token(id)

    def decode(self, ids: Sequence[int], skip_special_tokens: bool = True) -> str:
        text = self.core().tables.decode(ids, bool(skip_special_tokens))
        suffix = self._facts["word_suffix"]
        return text.replace(suffix, " ").strip() if suffix else text

    def decode_batch(
        self, sequences: Sequence[Sequence[int]], skip_special_tokens: bool = True
    ) -> list[str]:
        tables = self.core().tables
        return [tables.decode(ids, bool(skip_special_tokens)) for ids in sequences]

    def encode(
        self,
        sequence: Any,
        pair: Any = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
    ) -> tokenizers.Encoding:
        sample = sequence if pair is None else (sequence, pair)
        return self.encode_batch([sample], is_pretokenized, add_special_tokens)[0]

    def encode_batch(
        self, input: Sequence[Any], is_pretokenized: bool = False, add_special_tokens: bool = True
    ) -> list[tokenizers.Encoding]:
        """With the truncation and padding that were enabled on this backend."""
        core = self.core()
        cut, pad = self._shell.truncation or {}, self._shell.padding or {}
        length = pad.get("length")
        if cut and length not in (None, cut["max_length"]):
            raise ValueError("tokserve cannot truncate to one length and pad to another")
        options = options_of(
            add_special_tokens=add_special_tokens,
            split_special_tokens=self._shell.encode_special_tokens,
            is_split_into_words=is_pretokenized,
            truncation=cut.get("strategy", "do_not_truncate"),
            truncation_side=cut.get("direction"),
            max_length=cut.get("max_length", length),
            stride=cut.get("stride"),
            padding=("longest" if length is None else "max_length") if pad else None,
            padding_side=pad.get("direction"),
            pad_to_multiple_of=pad.get("pad_to_multiple_of"),
            pad_token=core.tables.id_to_token(pad["pad_id"]) if pad else None,
        )
        texts = _native.snapshot(input)
        return Call(core.engine, options, texts, None, pad.get("pad_type_id", 0)).encodings()

    def _lend(self, name: str) -> None:
        if name not in self._lent:
            with self.lock:
                self._lent |= {name}

    def _set_pipeline(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._added_ids = {one["content"]: one["id"] for one in json.loads(pipeline.added_tokens)}

    def _compile(self) -> Core:
        self._whole = None
        pipeline, core = self.pipeline(), self._core
        if pipeline != core.pipeline:
            before, core = core, Core(pipeline)
            # Code Llama goes back and forth between two normalizers, so the last tables are kept.
            may_return = before.pipeline.added_tokens == pipeline.added_tokens
            if core.tables is not before.tables:
                self._previous_core = before if may_return else core
            self._core = core
        return core

    def _with_vocabulary(self) -> tokenizers.Tokenizer:
        whole = self._whole = self._whole or self._pipeline.to_tokenizers()
        return whole

    def _add(self, method: str, tokens: Sequence[Any]) -> int:
        # Theirs gives the ids, so that they are those of the installed version.
        with self.lock:
            whole = self._with_vocabulary()
            count = getattr(whole, method)(tokens)
            added_tokens = added_tokens_json(whole)
            if added_tokens != self._pipeline.added_tokens:
                self._set_pipeline(self._pipeline._replace(added_tokens=added_tokens))
            return int(count)


class _Model:
    """A backend's model, to read. Its settings are at hand, and a method rebuilds theirs."""

    def __init__(self, backend: Backend) -> None:
        vars(self).update(backend._facts["model_settings"], _backend=backend)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._backend._facts["model_methods"]:
            raise AttributeError(f"a {type(self).__name__} model has no {name}")
        with self._backend.lock:
            return getattr(self._backend._with_vocabulary().model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _refuse_change(f"model.{name}")


# transformers tells models apart by the names of their types.
_MODEL_TYPES: dict[str, type[_Model]] = {
    name: type(name, (_Model,), {}) for name in ("BPE", "Unigram", "WordLevel", "WordPiece")
}


def _refuse_change(name: str) -> NoReturn:
    raise AttributeError(
        f"tokserve cannot change the backend's {name}; change it in a tokenizer of transformers, "
        "and pass that to tokserve.transformers.from_transformers"
    )


def _settings_of(tokenizer: tokenizers.Tokenizer) -> str:
    return json.dumps([tokenizer.truncation, tokenizer.padding, tokenizer.encode_special_tokens])


def _apply_settings(settings: str, tokenizer: tokenizers.Tokenizer) -> None:
    truncation, padding, tokenizer.encode_special_tokens = json.loads(settings)
    if truncation:
        tokenizer.enable_truncation(**truncation)
    if padding:
        tokenizer.enable_padding(**padding)


def _renew_locks() -> None:
    # The thread that held one is not in the child.
    for backend in _backends:
        backend.lock = threading.RLock()


_backends: WeakSet[Backend] = WeakSet()
os.register_at_fork(after_in_child=_renew_locks)
