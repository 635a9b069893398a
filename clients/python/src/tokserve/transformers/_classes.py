"""For each tokenizer class of transformers, the subclass that runs on the core."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from functools import cache, reduce, wraps
from types import CodeType
from typing import Any

from transformers import PreTrainedTokenizerFast

from tokserve._errors import LoadError
from tokserve.transformers._backend import Backend
from tokserve.transformers._chat import CoreChats

# A class that has one of these may change the pipeline in the course of a call, as NLLB's does for
# `text_target`. Its calls take turns.
STATEFUL_METHODS = ("__call__", "_switch_to_input_mode", "encode", "encode_plus", "tokenize")
INNER_METHODS = ("_batch_encode_plus", "_encode_plus")
ENCODING_METHODS = (
    *STATEFUL_METHODS,
    *INNER_METHODS,
    "_call_one",
    "_switch_to_target_mode",
    "batch_encode_plus",
)
METHODS_IN_TURN = (
    *ENCODING_METHODS,
    "_build_translation_inputs",
    "apply_chat_template",
    "num_special_tokens_to_add",
    "prepare_seq2seq_batch",
    "save_pretrained",
)
# Version 5 keeps what it built its backend from, which takes more memory than all of the core.
VOCABULARY_COPIES = ("_merges", "_vocab", "_vocab_scores")


class OnCore:
    """Comes before a model's class. It makes, copies and saves a tokenizer that is on the core."""

    _original_class: Any
    _tokenizer: Backend

    @classmethod
    def from_pretrained(cls, *args: Any, parse_control_tokens: bool = False, **kwargs: Any) -> Any:
        if "_original_class" not in vars(cls):
            raise LoadError("subclass the class of transformers, and use from_transformers")
        tokenizer = move_to_core(cls._original_class.from_pretrained(*args, **kwargs))
        tokenizer.parse_control_tokens = parse_control_tokens
        return tokenizer

    @classmethod
    def register_for_auto_class(cls, *args: Any, **kwargs: Any) -> None:
        cls._original_class.register_for_auto_class(*args, **kwargs)

    def save_pretrained(self, *args: Any, **kwargs: Any) -> Any:
        # As the original class, whose name and, for remote code, whose source go into the files.
        original = object.__new__(self._original_class)
        vars(original).update(vars(self))
        return original.save_pretrained(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_tokenizer" and not isinstance(value, Backend):
            value = Backend.of(value)
        with self._tokenizer.lock:  # A setter such as `src_lang` must not land within a call.
            super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        # Caches are found by the hash of a pickle, so it holds no trace of use.
        return {**vars(self), "deprecation_warnings": {}}


def move_to_core(tokenizer: Any) -> Any:
    """Changes the class and the backend of `tokenizer`, and returns it. Raises LoadError."""
    if isinstance(tokenizer, OnCore):
        return tokenizer
    original: Any = type(tokenizer)
    if not isinstance(tokenizer, PreTrainedTokenizerFast):
        raise LoadError(
            f"tokserve cannot run {original.__name__}, which is not a fast tokenizer: it has no "
            "pipeline to compile"
        )
    if original._convert_encoding is not PreTrainedTokenizerFast._convert_encoding:
        raise LoadError(f"tokserve cannot run {original.__name__}, which makes its own rows")
    state = vars(tokenizer)
    if not isinstance(tokenizer._tokenizer, Backend):
        state["_tokenizer"] = Backend.of(tokenizer._tokenizer, _word_suffix(tokenizer))
    for name in _unused_copies(original):
        state.pop(name, None)
    tokenizer.__class__ = class_on_core(original)
    return tokenizer


@cache
def class_on_core(original: Any) -> Any:
    """It has the name of `original`, by which libraries tell tokenizers apart."""

    @wraps(original.__init__)
    def init(self: Any, *args: Any, **kwargs: Any) -> None:
        vars(self).update(vars(move_to_core(original(*args, **kwargs))))

    with_calls = [one for one in _own_classes(original) if vars(one).keys() & ENCODING_METHODS]
    overridden = {name for one in with_calls for name in vars(one) if name in ENCODING_METHODS}
    is_foreign = any(not one.__module__.startswith("transformers.") for one in with_calls)
    members = {
        "__doc__": original.__doc__,
        "__init__": init,
        "__module__": __name__,
        # Pickle looks this up, and __getattr__ below answers.
        "__qualname__": f"{original.__module__}:{original.__qualname__}".replace(".", "/"),
        "_original_class": original,
        "_has_foreign_calls": is_foreign,
        "_skips_all_layers": not overridden,
        "_skips_outer_layers": not is_foreign and overridden <= set(INNER_METHODS),
    }
    own = () if original is PreTrainedTokenizerFast else (original,)
    made = type(original)(original.__name__, (OnCore, *own, CoreChats), members)
    if not overridden.isdisjoint(STATEFUL_METHODS):
        for name in METHODS_IN_TURN:
            if hasattr(made, name):
                setattr(made, name, _in_turn(getattr(made, name)))
    return made


def __getattr__(name: str) -> Any:
    module, is_class, path = name.replace("/", ".").partition(":")
    if not is_class:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return class_on_core(reduce(getattr, path.split("."), importlib.import_module(module)))


def _in_turn(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def in_turn(self: OnCore, /, *args: Any, **kwargs: Any) -> Any:
        with self._tokenizer.lock:
            return method(self, *args, **kwargs)

    return in_turn


def _own_classes(original: type) -> list[type]:
    return [one for one in original.__mro__ if one not in PreTrainedTokenizerFast.__mro__]


def _word_suffix(tokenizer: Any) -> str | None:
    """CLIP's class replaces its backend's `decode` by one that makes spaces of this suffix."""
    patches = set(vars(tokenizer._tokenizer))
    if patches <= {"decode"} and hasattr(tokenizer, "_wrap_decode_method_backend_tokenizer"):
        return str(tokenizer._tokenizer.model.end_of_word_suffix) if patches else None
    if patches:
        raise LoadError(f"tokserve cannot run a backend whose {min(patches)} was set from Python")
    return None


@cache
def _unused_copies(original: type) -> set[str]:
    used: set[str] = set()
    for one in _own_classes(original):
        for name, member in vars(one).items():
            function = getattr(member, "fget", member)
            if name != "__init__" and hasattr(function, "__code__"):
                used.update(_names_in(function.__code__))
    is_known = original.__module__.startswith("transformers.")
    return set(VOCABULARY_COPIES) - used if is_known else set()


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
