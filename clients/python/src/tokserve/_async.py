"""RemoteTokenizer for asyncio. Its calls run on threads, so the two share all their code."""

from __future__ import annotations

import asyncio
import contextvars
import copy
import functools
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from tokserve._base import TokenizerSettings
from tokserve._batch import BatchEncoding
from tokserve._cancellation import Cancellation, current_cancellation
from tokserve._connections import KEPT_CONNECTIONS
from tokserve._decoding import DecodeStream
from tokserve._tokenizer import RemoteTokenizer

if TYPE_CHECKING:
    from typing_extensions import Concatenate, ParamSpec

    Arguments = ParamSpec("Arguments")

Result = TypeVar("Result")


@functools.cache
def _threads_of(process: int) -> ThreadPoolExecutor:
    """Not the loop's own few, which also look up names. No thread survives a fork."""
    return ThreadPoolExecutor(KEPT_CONNECTIONS, thread_name_prefix="tokserve")


async def _in_thread(work: Callable[[], Result]) -> Result:
    """Cancelling the task ends the request that is under way, and all retries."""
    cancellation = Cancellation()
    context = contextvars.copy_context()
    context.run(current_cancellation.set, cancellation)
    try:
        return await asyncio.wrap_future(_threads_of(os.getpid()).submit(context.run, work))
    except asyncio.CancelledError:
        cancellation.cancel()
        raise


def _awaitable(
    method: Callable[Concatenate[RemoteTokenizer, Arguments], Result],
) -> Callable[Concatenate[AsyncRemoteTokenizer, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method)
    async def twin(
        self: AsyncRemoteTokenizer, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await _in_thread(lambda: method(self._remote, *args, **kwargs))

    return twin


def _shared(name: str) -> Any:
    """An attribute that the RemoteTokenizer holds."""
    return property(
        lambda self: getattr(self._remote, name),
        lambda self, value: setattr(self._remote, name, value),
    )


class AsyncRemoteTokenizer(TokenizerSettings):
    """A RemoteTokenizer whose methods are awaited if they call the server.

    Tasks may share one, on any loop. It may be pickled, or cross a fork.
    """

    __slots__ = ("__weakref__", "_remote")

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 5,
    ) -> None:
        """This waits for the server. In a running loop, await `connect` instead."""
        self._remote = RemoteTokenizer(
            url, model, api_key=api_key, timeout=timeout, retries=retries
        )

    @classmethod
    async def connect(
        cls, url: str, model: str | None = None, **options: Any
    ) -> AsyncRemoteTokenizer:
        """Takes the arguments of the constructor."""
        return await _in_thread(lambda: cls(url, model, **options))

    def __repr__(self) -> str:
        return f"Async{self._remote!r}"

    _model = _shared("_model")
    _pad = _shared("_pad")
    clean_up_tokenization_spaces = _shared("clean_up_tokenization_spaces")
    model_input_names = _shared("model_input_names")
    model_max_length = _shared("model_max_length")
    pad_token = _shared("pad_token")
    pad_token_id = _shared("pad_token_id")
    padding_side = _shared("padding_side")
    split_special_tokens = _shared("split_special_tokens")
    truncation_side = _shared("truncation_side")

    __call__ = _awaitable(RemoteTokenizer.__call__)
    batch_decode = _awaitable(RemoteTokenizer.batch_decode)
    chunk = _awaitable(RemoteTokenizer.chunk)
    convert_ids_to_tokens = _awaitable(RemoteTokenizer.convert_ids_to_tokens)
    convert_tokens_to_string = _awaitable(RemoteTokenizer.convert_tokens_to_string)
    count = _awaitable(RemoteTokenizer.count)
    decode = _awaitable(RemoteTokenizer.decode)
    encode = _awaitable(RemoteTokenizer.encode)
    get_added_vocab = _awaitable(RemoteTokenizer.get_added_vocab)
    get_vocab = _awaitable(RemoteTokenizer.get_vocab)
    num_special_tokens_to_add = _awaitable(RemoteTokenizer.num_special_tokens_to_add)
    tokenize = _awaitable(RemoteTokenizer.tokenize)
    # mypy fears that a template variable is named "self".
    apply_chat_template = _awaitable(RemoteTokenizer.apply_chat_template)  # type: ignore[arg-type]
    count_chat = _awaitable(RemoteTokenizer.count_chat)  # type: ignore[arg-type]

    async def convert_tokens_to_ids(self, tokens: Any) -> Any:
        """The id of a token or of each, or `unk_token_id`."""
        return await _in_thread(lambda: self._remote.convert_tokens_to_ids(tokens))

    async def fetch_lookups(self, result: BatchEncoding) -> BatchEncoding:
        """Returns the result, whose `word_ids`, `tokens` and the like then need no request."""
        # One row's lookups bring those of all.
        await _in_thread(lambda: [(row.word_ids, row.tokens) for row in result.encodings[:1]])
        return result

    def decode_stream(
        self,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        *,
        prompt_ids: Any = (),
    ) -> AsyncDecodeStream:
        """A decoder for ids that come one by one. Making it sends nothing."""
        stream = self._remote.decode_stream(
            skip_special_tokens, clean_up_tokenization_spaces, prompt_ids=prompt_ids
        )
        return AsyncDecodeStream(stream)

    def __getstate__(self) -> RemoteTokenizer:
        return self._remote

    def __setstate__(self, remote: RemoteTokenizer) -> None:
        self._remote = copy.copy(remote)  # So a copy's settings are its own.


class AsyncDecodeStream:
    """A DecodeStream whose steps are awaited, one after another."""

    def __init__(self, stream: DecodeStream) -> None:
        self._stream = stream
        self._is_in_step = False

    async def step(self, ids: Any) -> str:
        """Takes an id or several, and returns the new text. That is never half a character."""
        return await self._run(lambda: self._stream.step(ids))

    async def flush(self) -> str:
        """Returns the text that is still held back. The stream then starts anew."""
        return await self._run(self._stream.flush)

    async def _run(self, work: Callable[[], str]) -> str:
        if self._is_in_step:
            raise RuntimeError("the stream's last step is still running, or was cancelled")
        self._is_in_step = True
        try:
            text = await _in_thread(work)
        except Exception:  # After a cancellation, nobody knows whether the step was taken.
            self._is_in_step = False
            raise
        self._is_in_step = False
        return text
