"""The tokenizer that runs in this process."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NoReturn

try:
    from tokserve._native import Encoder, Model, encode_shortcut, snapshot
except ModuleNotFoundError:
    raise ImportError(
        "tokserve.Tokenizer needs the engine, and this installation has only the client; "
        "run `pip install .` at the root of the project, or use RemoteTokenizer"
    ) from None

from tokserve._base import BaseTokenizer, Chunk
from tokserve._batch import BatchEncoding
from tokserve._call import (
    Call,
    CallOptions,
    EncodeOptions,
    ReadingOptions,
    resolve_call,
    warn_of_no_length,
)
from tokserve._chat import LABEL_OPTIONS, Chats
from tokserve._decoding import Stream
from tokserve._recipe import Loaded, Recipe, load, load_again, rank_file_settings
from tokserve._settings import Facts, FixedSettings, SettingChanges

if TYPE_CHECKING:
    import numpy as np
    import pyarrow
    from numpy.typing import NDArray
    from typing_extensions import Self, Unpack

KEPT_ENCODERS = 256


# A call's options, ready for any texts: the encoder, whether tensors are PyTorch's, and
# Call.lacks_length. It is a plain tuple, which unpacks faster than a named one.
Prepared = tuple[Encoder, bool, bool]


class Tokenizer(BaseTokenizer):
    """A model in this process, called like a fast tokenizer of transformers.

        tokenizer = Tokenizer.from_pretrained("google-bert/bert-base-uncased")
        batch = tokenizer(["Hello world", "Hi"], padding=True, return_tensors="np")

    It is immutable, and each call has its own options, so threads may share one. It may be
    pickled, or cross a fork.
    """

    __slots__ = (
        "__weakref__",
        "_encoder",
        "_engine",
        "_loaded",
        "_model",
        "_pad",
        "_plain",
        "_prepare",
        "_settings",
        "clean_up_tokenization_spaces",
        "model_max_length",
        "padding_side",
        "split_special_tokens",
        "truncation_side",
    )
    _engine: Model
    _loaded: Loaded
    _settings: FixedSettings
    # Checking options takes longer than encoding a sentence does, so these two keep their results.
    _encoder: Callable[..., Encoder]
    _prepare: Callable[..., Prepared]
    _plain: tuple[Encoder, Encoder]  # For calls with no other option: with special tokens, and not.

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise TypeError("use Tokenizer.from_pretrained(source) or Tokenizer.from_files(files)")

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        *,
        revision: str | None = None,
        sha256: str | None = None,
        chat_template: str | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        encoding: str | None = None,
        pattern: str | None = None,
        special_tokens: Mapping[str, int] | None = None,
        **settings: Unpack[SettingChanges],
    ) -> Self:
        """Loads whatever `tokserve --model` does: a path, a hub name or an address.

        `sha256` is what the hash of the files must be, and `chat_template` is Jinja or a file's
        path. `threads` is the most that one call may use. The next three are for a rank file
        that is not a known one. The rest is as for `replace`.
        """
        source = os.fspath(source)
        if revision and "://" in source:
            raise ValueError("revision is for a hub name, and the source is an address")
        if revision and not os.path.exists(source):  # As in transformers, a folder ignores it.
            source += f"@{revision}"
        cache_dir = os.path.abspath(cache_dir) if cache_dir else ""
        ranks = rank_file_settings(encoding, pattern, special_tokens)
        loaded = load(Recipe(source, sha256 or "", chat_template or "", cache_dir, threads, ranks))
        return cls._of(loaded, FixedSettings.of(loaded.engine).changed(loaded.engine, settings))

    @classmethod
    def from_files(
        cls,
        files: Mapping[str, bytes],
        *,
        chat_template: str | None = None,
        threads: int | None = None,
        encoding: str | None = None,
        pattern: str | None = None,
        special_tokens: Mapping[str, int] | None = None,
        **settings: Unpack[SettingChanges],
    ) -> Self:
        """Loads the files of a model's folder from memory, by their names. A pickle holds them."""
        if not isinstance(files, Mapping):
            raise TypeError(f"files must map names to bytes, not be a {type(files).__name__}")
        ranks = rank_file_settings(encoding, pattern, special_tokens)
        loaded = load(Recipe("", "", chat_template or "", "", threads, ranks), files)
        return cls._of(loaded, FixedSettings.of(loaded.engine).changed(loaded.engine, settings))

    def replace(self, **settings: Unpack[SettingChanges]) -> Self:
        """A tokenizer that shares this one's model, with other defaults for its calls.

        padded = tokenizer.replace(pad_token=tokenizer.eos_token, padding_side="left")
        """
        return self._of(self._loaded, self._settings.changed(self._engine, settings))

    @classmethod
    def _of(cls, loaded: Loaded, settings: FixedSettings) -> Self:
        engine, pad_token = loaded.engine, settings.pad_token
        members = {
            "_encoder": _kept(partial(_make_encoder, engine)),
            "_engine": engine,
            "_loaded": loaded,
            "_model": Facts.of(engine),
            "_pad": (pad_token, None if pad_token is None else engine.token_to_id(pad_token)),
            "_plain": tuple(_prepare(engine, settings, adds)[0] for adds in (True, False)),
            "_prepare": _kept(partial(_prepare, engine, settings)),
            "_settings": settings,
            **{
                name: value
                for name, value in settings._asdict().items()
                if name in Tokenizer.__slots__
            },
        }
        tokenizer = cls.__new__(cls)
        for name, value in members.items():
            object.__setattr__(tokenizer, name, value)
        return tokenizer

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        cure = (
            f"; use tokenizer.replace({name}=...)" if name in SettingChanges.__annotations__ else ""
        )
        raise AttributeError(f"a Tokenizer is immutable, so {name} cannot be set{cure}")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a Tokenizer is immutable, so {name} cannot be deleted")

    def __reduce__(self) -> tuple[Any, ...]:
        # As JSON, since a pickle's bytes would also tell which equal strings are one object.
        state = {"recipe": self._loaded.recipe._asdict(), "settings": self._settings._asdict()}
        return _unpickle, (type(self), json.dumps(state), self._loaded.files)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Tokenizer of {self.name_or_path or 'files in memory'}>"

    @property
    def name_or_path(self) -> str:
        """The source, with the hub's commit and without secrets. Empty for `from_files`."""
        return self._loaded.recipe.source

    @property
    def sha256(self) -> str:
        """The hash of the model's files, as `tokserve pull` prints it."""
        return self._loaded.recipe.sha256

    @property
    def model_input_names(self) -> list[str]:  # type: ignore[override]
        return self._settings.model_input_names

    # The next three do what the base's do, in the fewest steps of Python.
    def __call__(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        **options: Unpack[CallOptions],
    ) -> BatchEncoding:
        """Encodes a text, a pair or a batch."""
        encoder, is_torch = self._plain[0], False
        if options:
            try:
                encoder, is_torch, lacks_length = self._prepare(**options)
            except TypeError:
                encoder, is_torch, lacks_length = _uncached(self._prepare, options)
            if lacks_length:
                warn_of_no_length()
        if type(text) is not str or text_pair is not None:
            text, text_pair = snapshot(text), snapshot(text_pair)
        data = encoder.encode(text, text_pair)
        result = _new_object(BatchEncoding)
        result.data = _as_tensors(data) if is_torch else data
        result._origin = (encoder, text, text_pair)
        return result

    @encode_shortcut
    def encode(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        add_special_tokens: bool = True,
        **options: Unpack[EncodeOptions],
    ) -> Any:
        """The `input_ids` of a call."""
        try:
            encoder, is_torch, lacks_length = self._prepare(add_special_tokens, **options)
        except TypeError:
            encoder, is_torch, lacks_length = _uncached(self._prepare, options, add_special_tokens)
        if lacks_length:
            warn_of_no_length()
        ids = encoder.ids(text, text_pair)
        return _as_tensor(ids) if is_torch else ids

    def count(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        *,
        add_special_tokens: bool = True,
        is_split_into_words: bool = False,
        **options: Unpack[ReadingOptions],
    ) -> Any:
        """How many tokens a whole text or pair has. For a batch, a list of counts."""
        if not (options or is_split_into_words):
            return self._plain[not add_special_tokens].count(text, text_pair)
        return super().count(
            text,
            text_pair,
            add_special_tokens=add_special_tokens,
            is_split_into_words=is_split_into_words,
            **options,
        )

    def encode_flat(
        self,
        texts: Sequence[Any],
        add_special_tokens: bool = True,
        **options: Unpack[EncodeOptions],
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The ids of a batch end to end, and the length of each row. It is the fastest call."""
        try:
            encoder, _, lacks_length = self._prepare(add_special_tokens, **options)
        except TypeError:
            encoder, _, lacks_length = _uncached(self._prepare, options, add_special_tokens)
        if lacks_length:
            warn_of_no_length()
        return encoder.flat_ids(texts, None)

    def encode_arrow(
        self, text: Any = None, text_pair: Any = None, *, conversation: Any = None, **options: Any
    ) -> pyarrow.Table:
        """Encodes Arrow arrays, and gives a table with a column for each key of a call.

            tokens = tokenizer.encode_arrow(table["text"], truncation=True)
            labelled = tokenizer.encode_arrow(conversation=table["messages"], return_labels=True)

        A null gives a null row. The options are those of POST /tokenize.
        """
        from tokserve._arrow import ArrowCall  # Only this needs pyarrow.

        call = ArrowCall.of(self._settings, text, text_pair, conversation, options)
        if call.lacks_length:
            warn_of_no_length()
        return call.run(self._engine)

    def release_memory(self) -> None:
        """Gives the system the word caches and buffers that no call is using. The model stays."""
        self._engine.release_memory()

    def get_vocab(self) -> dict[str, int]:
        vocabulary = self._engine.vocabulary()
        vocabulary.update(self._engine.added_vocabulary())
        return vocabulary

    def get_added_vocab(self) -> dict[str, int]:
        return self._engine.added_vocabulary()

    def _encode(self, text: Any, text_pair: Any, call: Call) -> BatchEncoding:
        encoder, text = self._with_encoder(text, call.fields, call.return_tensors is not None)
        text_pair = snapshot(text_pair)
        data = encoder.encode(text, text_pair)
        result = _new_object(BatchEncoding)
        result.data = _as_tensors(data) if call.return_tensors == "pt" else data
        result._origin = (encoder, text, text_pair)
        return result

    def _count(self, text: Any, text_pair: Any, fields: dict[str, Any]) -> Any:
        if isinstance(text, Chats):
            counts = self._engine.count_by_rule(text.conversations, text.is_batch, **text.fields)
            if counts is not None:
                return counts if text.is_batch else counts[0]
        encoder, text = self._with_encoder(text, fields, False)
        return encoder.count(text, text_pair)

    def _with_encoder(
        self, text: Any, fields: dict[str, Any], as_arrays: bool
    ) -> tuple[Encoder, Any]:
        if isinstance(text, Chats):
            fields = fields | {"parse_control_tokens": text.parse_control_tokens}
            labels = not fields.keys().isdisjoint(LABEL_OPTIONS)
            text = self._engine.render(
                text.conversations, text.is_batch, labels=labels, **text.fields
            )
        try:
            return self._encoder(as_arrays, **fields), snapshot(text)
        except TypeError:
            return _uncached(self._encoder, fields, as_arrays), snapshot(text)

    def _chunk(self, text: Any, chunking: dict[str, Any], fields: dict[str, Any]) -> list[Any]:
        chunks = self._engine.chunk(text, fields, chunking)
        if isinstance(text, str):
            return list(map(Chunk._make, chunks))
        return [list(map(Chunk._make, of_text)) for of_text in chunks]

    def _render(self, chats: Chats) -> list[str]:
        return self._engine.render(chats.conversations, chats.is_batch, **chats.fields).texts()

    def _decode(self, ids: Any, skip_special_tokens: bool) -> Any:
        return self._engine.decode(ids, skip_special_tokens)

    def _tokens_of(self, ids: Any) -> Any:
        return self._engine.ids_to_tokens(ids)

    def _join(self, tokens: list[str]) -> str:
        return self._engine.decode_tokens(tokens)

    def _stream(self, skip_special_tokens: bool, prompt_ids: Any) -> Stream:
        return self._engine.decode_stream(skip_special_tokens, prompt_ids)

    def _id_of(self, token: str | None) -> int | None:
        return None if token is None else self._engine.token_to_id(token)


_new_object = object.__new__


def _kept(function: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(KEPT_ENCODERS, typed=True)(function)


def _uncached(kept: Any, options: Mapping[str, Any], *arguments: Any) -> Any:
    """For options that cannot be a key of the cache, which are then used or refused by name."""
    try:
        return kept.__wrapped__(*arguments, **options)
    except (TypeError, ValueError) as error:
        raise error from None


def _make_encoder(engine: Model, as_arrays: bool, /, **fields: Any) -> Encoder:
    return engine.encoder(fields, as_arrays)


def _prepare(
    engine: Model, settings: FixedSettings, /, add_special_tokens: bool = True, **options: Any
) -> Prepared:
    fields, return_tensors, lacks_length = resolve_call(
        settings, add_special_tokens=add_special_tokens, **options
    )
    return engine.encoder(fields, return_tensors is not None), return_tensors == "pt", lacks_length


def _as_tensors(arrays: dict[str, Any]) -> dict[str, Any]:
    return {key: _as_tensor(array) for key, array in arrays.items()}


def _as_tensor(array: Any) -> Any:
    if array.dtype == object:
        lengths = list(map(len, array))
        raise ValueError(
            f"rows of {min(lengths)} to {max(lengths)} tokens do not make a tensor; "
            "pass padding=True, and truncation=True if you pad to max_length"
        )
    return importlib.import_module("torch").from_numpy(array)


def _unpickle(cls: type[Tokenizer], state: str, files: tuple[tuple[str, bytes], ...]) -> Tokenizer:
    stored = json.loads(state)
    settings = {**stored["settings"], "input_names": tuple(stored["settings"]["input_names"])}
    return cls._of(load_again(Recipe(**stored["recipe"]), files), FixedSettings(**settings))
