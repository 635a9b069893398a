"""The engine. It is private: `Tokenizer` and `tokserve.transformers` are its public faces.

Everything but a `DecodeStream` is immutable, so threads may share it, and it survives a fork.
Nothing here can be pickled. A call releases the interpreter lock unless it is tiny, and a long one
lets signal handlers run. Bad input raises `RequestError`, and a model that cannot be loaded
`LoadError`; each is a `ValueError`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict, TypeVar, final, type_check_only

import numpy as np
from numpy.typing import NDArray

_Method = TypeVar("_Method", bound=Callable[..., Any])

@type_check_only
class Description(TypedDict):
    source: str  # Without its secrets.
    revision: str  # The hub's commit, or empty.
    hash: str  # Of the files, as `tokserve pull` prints it.
    warnings: list[str]
    size: int  # With added tokens.
    vocab_size: int  # Without.
    max_length: int | None
    defaults: dict[str, Any]  # The options that the files set, by name.
    tokens_by_role: dict[str, str] | None  # None if the files do not tell.
    extra_special_tokens: list[str]
    cleans_up_spaces: bool
    word_suffix: str

@final
class Model:
    """A loaded model. `threads` is the most that one call uses; 0 is one for each usable CPU.

    `chat_template` is Jinja or a file's path, in place of the model's own. An empty `cache_dir` is
    the program's.
    """

    @staticmethod
    def load(
        source: str,
        *,
        sha256: str = "",
        chat_template: str = "",
        cache_dir: str = "",
        compiled_cache: bool = True,
        rank_file: dict[str, Any] = ...,
        threads: int = 0,
    ) -> Model:
        """Takes whatever `tokserve --model` does.

        `rank_file` may have an `encoding`, a `pattern` and a dict of `special_tokens`.
        """
    @staticmethod
    def from_files(
        files: dict[str, bytes],
        *,
        chat_template: str = "",
        rank_file: dict[str, Any] = ...,
        threads: int = 0,
    ) -> Model:
        """Takes the files of a model's folder by their names. It reads and stores nothing."""
    @staticmethod
    def from_pipeline(
        tokenizer_json: bytes, scores: Sequence[float] | None = None, *, threads: int = 0
    ) -> Model:
        """Takes a tokenizer.json just as it is. `scores` replace those of a Unigram model."""
    def with_chat_template(self, template: str, tokens: dict[str, str]) -> Model:
        """The same tables and word caches, with this Jinja and its `bos_token` and so on.

        What is wrong with the template is raised by `render`.
        """
    def with_post_processor(self, json: bytes) -> Model:
        """The same tables and word caches, with this `post_processor` of a tokenizer.json."""
    def with_own_caches(self, threads: int) -> Model:
        """The same model, with word caches and buffers that last only as long as the result."""
    def release_memory(self) -> None:
        """Gives the system the word caches and buffers that no call is using."""
    def describe(self) -> Description: ...
    def encoder(self, options: dict[str, Any], as_arrays: bool = False) -> Encoder:
        """Checks the options of POST /tokenize, and lays them over the model's. None is absent.

        It takes a few microseconds, so keep the encoder for calls with the same options.
        """
    def render(
        self,
        conversations: Sequence[Any],
        is_batch: bool,
        *,
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        labels: bool = False,
    ) -> Prompts:
        """`conversations` is always a list of them. Without `is_batch` it holds one.

        `labels` is for an encoder that gives `assistant_masks` or `labels`.

        Values are those of JSON, tuples, mappings, or have `tolist()`. The template's special
        tokens come from the model's files: one that is given here counts as a caller's text.
        """
    def count_by_rule(
        self,
        conversations: Sequence[Any],
        is_batch: bool,
        *,
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
    ) -> list[int] | None:
        """Each conversation's tokens by OpenAI's rule, or None if that is not the model's way."""
    def encode_arrow(
        self,
        stream: object,
        options: dict[str, Any],
        *,
        return_errors: bool = False,
        append_eos: bool = False,
        eos_token: str | None = None,
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
    ) -> object:
        """Takes and gives a capsule of Arrow's with a stream of record batches.

        The columns are `text` and perhaps `text_pair`; or `conversation` and perhaps `tools`,
        `system`, `documents` and `chat_template_kwargs`, which beat the arguments of those names.
        """
    def chunk(
        self, text: str | Sequence[str], options: dict[str, Any], chunking: dict[str, Any]
    ) -> list[Any]:
        """The fields of a `Chunk` for each chunk. For a batch, lists of those."""
    def decode(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        """The text of a list, array or tensor of ids, or for rows of them a list of texts.

        It is the pipeline's own, as `tokenizers` gives it: no spaces are cleaned up.
        """
    def decode_tokens(self, tokens: Sequence[str]) -> str:
        """What the decoder makes of any strings."""
    def decode_stream(
        self, skip_special_tokens: bool = False, prompt_ids: Any = ()
    ) -> DecodeStream:
        """The text of `prompt_ids` is not given, but what follows is decoded as it stands there."""
    def ids_to_tokens(self, ids: Any) -> list[Any]:
        """Takes what `decode` does. None for an id that the model can emit but has no token for."""
    def token_to_id(self, token: str) -> int | None: ...
    def id_to_token(self, token_id: int) -> str | None: ...
    def vocabulary(self) -> dict[str, int]:
        """A new dict, without the added tokens."""
    def added_vocabulary(self) -> dict[str, int]: ...

@final
class Encoder:
    """A model with one set of options.

    `text` and `text_pair` have the shapes that transformers takes, as str, lists and tuples.
    `text` may also be `Prompts`; then pass `add_special_tokens=False` among the options, and
    control tokens that a message spells stay text unless `parse_control_tokens` is among them.
    """

    def encode(self, text: Any, text_pair: Any, /) -> dict[str, Any]:
        """The keys that the options ask for, in the order and the shapes of transformers.

        As lists, one text gives its row alone, unless `return_overflowing_tokens` is set; `length`
        is always a list. Offsets are tuples. As arrays, each key is int64 with a row for each
        text, or an array of such arrays if the rows differ in length.
        """
    def ids(self, text: Any, text_pair: Any, /) -> Any:
        """The `input_ids` of `encode`."""
    def flat_ids(
        self, text: Any, text_pair: Any, /
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The ids of all rows end to end, and the length of each."""
    def count(self, text: Any, text_pair: Any, /) -> Any:
        """The tokens of each whole text, whatever the options cut or pad: an int or a list."""
    def columns(self, text: Any, text_pair: Any, names: Sequence[str], /) -> dict[str, list[Any]]:
        """These keys of POST /tokenize, such as `word_ids` or `tokens`, each as a list of rows."""

@final
class Prompts:
    """Rendered conversations, which still know who wrote each of their bytes."""

    def texts(self) -> list[str]: ...

@final
class DecodeStream:
    """The pieces that it returns join to `Model.decode` of all its ids."""

    def step(self, ids: Any, /) -> str:
        """Takes an id or several, and returns the text that no later id can change."""
    def flush(self) -> str:
        """Returns what is held back, and starts anew."""

def encode_shortcut(method: _Method, /) -> _Method:
    """For `Tokenizer.encode`: answers its plainest calls without a frame of Python."""

def run_command(arguments: list[bytes], /) -> int:
    """For the `tokserve` command: runs a bulk command, after which the process should end."""

def read_files(
    source: str, *, sha256: str, cache_dir: str, rank_file: dict[str, Any]
) -> dict[str, bytes]:
    """The files that `Model.load` would read, as `Model.from_files` takes them."""

def snapshot(texts: Any, /) -> Any:
    """The same with tuples for its lists, so that nothing can change it later."""
