"""How a model was loaded, so that another process can load the very same one."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple
from weakref import WeakValueDictionary

from tokserve import _native
from tokserve._errors import LoadError


class Recipe(NamedTuple):
    """It holds no secrets: whoever loads by it uses the credentials of their own environment."""

    source: str  # Empty if the model came as files.
    sha256: str
    chat_template: str  # Jinja, and never a path. Empty for the model's own.
    cache_dir: str
    threads: int | None
    rank_file: str  # As rank_file_settings() gives them.


class Loaded(NamedTuple):
    engine: _native.Model
    recipe: Recipe
    files: tuple[tuple[str, bytes], ...] = ()


# So that a copy, or the child of a fork, does not load what the process has.
_ALIVE: WeakValueDictionary[Recipe, _native.Model] = WeakValueDictionary()
# What the last few pickles loaded, since a worker drops its copy after each task. No call uses
# these, so they hold tables and no caches.
_KEPT: dict[Recipe, _native.Model] = {}
KEPT_MODELS = 4


def rank_file_settings(
    encoding: str | None, pattern: str | None, special_tokens: Mapping[str, int] | None
) -> str:
    """As JSON, so that a recipe can be a key."""
    if special_tokens is not None and not isinstance(special_tokens, Mapping):
        raise TypeError(
            f"special_tokens must map tokens to ids, not be a {type(special_tokens).__name__}"
        )
    given = {"encoding": encoding, "pattern": pattern, "special_tokens": dict(special_tokens or {})}
    return json.dumps({name: value for name, value in given.items() if value}, sort_keys=True)


def load(asked: Recipe, files: Mapping[str, bytes] | None = None) -> Loaded:
    """The recipe that it returns names the model for good: by its hash, and its commit or path."""
    asked = asked._replace(chat_template=_template_text(asked.chat_template))
    engine = _load_engine(asked, files)
    described = engine.describe()
    for warning in described["warnings"]:
        warnings.warn(warning, stacklevel=3)
    source = described["source"] if files is None else ""
    if described["revision"]:
        source += f"@{described['revision']}"
    elif os.path.exists(source):
        source = os.path.abspath(source)
    recipe = asked._replace(source=source, sha256=described["hash"])
    _ALIVE[recipe] = engine
    return Loaded(engine, recipe, tuple(sorted((files or {}).items())))


def load_again(recipe: Recipe, files: tuple[tuple[str, bytes], ...]) -> Loaded:
    return Loaded(engine_of(recipe, lambda: dict(files)), recipe, files)


def engine_of(recipe: Recipe, get_files: Callable[[], Mapping[str, bytes]]) -> _native.Model:
    """Loads the model unless the process has it. The files are for a recipe without a source."""
    engine = _ALIVE.get(recipe)
    if engine is not None:
        return engine
    key = recipe._replace(threads=None)
    tables = _KEPT.pop(key, None) or _load_pinned(key, None if recipe.source else get_files())
    _KEPT[key] = tables
    for oldest in list(_KEPT)[:-KEPT_MODELS]:
        _KEPT.pop(oldest, None)
    engine = _ALIVE[recipe] = tables.with_own_caches(_most_threads(recipe.threads))
    return engine


def files_of(loaded: Loaded) -> dict[str, bytes]:
    """Reads again what was loaded. Downloads are in their cache."""
    recipe = loaded.recipe
    if not recipe.source:
        return dict(loaded.files)
    return _native.read_files(
        recipe.source,
        sha256=recipe.sha256,
        cache_dir=recipe.cache_dir,
        rank_file=json.loads(recipe.rank_file),
    )


def _load_pinned(recipe: Recipe, files: Mapping[str, bytes] | None) -> _native.Model:
    engine = _load_engine(recipe, files)
    # A pin also passes if it is the hash of the vocabulary's file alone.
    if (found := engine.describe()["hash"]) != recipe.sha256:
        raise LoadError(
            f"{recipe.source or 'the model'} has changed since the tokenizer was pickled: the "
            f"sha256 of its files was {recipe.sha256}, and is {found}"
        )
    return engine


def _load_engine(recipe: Recipe, files: Mapping[str, bytes] | None) -> _native.Model:
    threads, rank_file = _most_threads(recipe.threads), json.loads(recipe.rank_file)
    if files is not None:
        return _native.Model.from_files(
            dict(files), chat_template=recipe.chat_template, rank_file=rank_file, threads=threads
        )
    return _native.Model.load(
        recipe.source,
        sha256=recipe.sha256,
        chat_template=recipe.chat_template,
        cache_dir=recipe.cache_dir,
        rank_file=rank_file,
        threads=threads,
    )


def _most_threads(threads: int | None) -> int:
    """0 leaves it to the CPUs."""
    if threads is None:
        return int(
            os.environ.get("TOKENIZERS_PARALLELISM", "").lower() in ("false", "0", "off", "no")
        )
    if not isinstance(threads, int) or isinstance(threads, bool) or not 1 <= threads < 2**32:
        raise ValueError(f"threads must be a whole number of 1 or more, not {threads!r}")
    return threads


def _template_text(given: str) -> str:
    if not isinstance(given, str):
        raise TypeError(f"chat_template must be Jinja or a file's path, not {type(given).__name__}")
    if not given or _is_jinja(given):
        return given
    try:
        with open(given, encoding="utf-8-sig", newline="") as file:
            text = file.read()
    except (OSError, ValueError) as error:
        raise LoadError(
            f"chat_template is neither Jinja nor a file that can be read: {error}"
        ) from None
    if not _is_jinja(text):
        raise LoadError(f"the chat_template {given} holds no Jinja")
    return text


def _is_jinja(text: str) -> bool:
    return "{{" in text or "{%" in text
