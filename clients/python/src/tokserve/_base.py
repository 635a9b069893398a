"""What `Tokenizer` and `RemoteTokenizer` share: all but the way to the engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

from tokserve._batch import BatchEncoding
from tokserve._call import (
    Call,
    CallOptions,
    EncodeOptions,
    ReadingOptions,
    check_tensor_type,
    default_length,
    reading_fields,
    resolve_call,
    warn_of_no_length,
)
from tokserve._chat import Chats, label_fields
from tokserve._decoding import DecodeStream, Finish, Stream
from tokserve._padding import MASK_FILLERS, as_columns, as_plain, as_tensor, padded, tensor_type
from tokserve._vocabulary import SpecialTokens

if TYPE_CHECKING:
    from typing_extensions import Unpack

PADDINGS = (True, "longest", "max_length", False, "do_not_pad")


class Chunk(NamedTuple):
    """A part of a text that fits. `count` and `input_ids` include the prefix and special tokens."""

    text: str
    start: int
    end: int
    count: int  # type: ignore[assignment]  # The answer's name for it hides tuple.count.
    input_ids: list[int] | None = None
    headings: list[str] | None = None  # Only for Markdown: those above it, outermost first.


class TokenizerSettings(SpecialTokens):
    """The settings, and the methods that need no engine."""

    __slots__ = ()
    model_max_length: int
    padding_side: str
    truncation_side: str
    split_special_tokens: bool
    clean_up_tokenization_spaces: bool
    model_input_names: list[str]

    is_fast = True

    def pad(
        self,
        encoded_inputs: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_attention_mask: bool | None = None,
        return_tensors: str | None = None,
        verbose: bool = True,
    ) -> BatchEncoding:
        """Pads a result, or a list of rows as a data collator has them."""
        check_tensor_type(return_tensors)
        if padding not in PADDINGS:
            raise ValueError(f"padding must be one of {PADDINGS}, not {padding!r}")
        data = as_columns(encoded_inputs)
        first: Any = next(iter(data["input_ids"]), [])
        return_tensors = return_tensors or tensor_type(first)
        is_batch = isinstance(as_plain(first), (list, tuple))
        data = {
            key: [as_plain(row) for row in (values if is_batch else [values])]
            for key, values in data.items()
        }
        lengths = [len(row) for row in data["input_ids"]]
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        if return_attention_mask:
            data.setdefault("attention_mask", [[1] * length for length in lengths])

        length = None
        if padding == "max_length":
            length = default_length(self) if max_length is None else max_length
            if length is None and verbose:
                warn_of_no_length()
        elif padding in (True, "longest"):
            length = max(lengths, default=0)
        if length is not None:
            if (pad_id := self.pad_token_id) is None:
                raise ValueError("the model has no pad token; set pad_token, such as to eos_token")
            length += -length % (pad_to_multiple_of or 1)
            for key, filler in {"input_ids": pad_id, **MASK_FILLERS}.items():
                if key in data:
                    data[key] = padded(data[key], length, filler, padding_side or self.padding_side)

        if not is_batch:
            data = {key: rows[0] for key, rows in data.items()}
        if return_tensors:
            data = {key: as_tensor(key, values, return_tensors) for key, values in data.items()}
        return BatchEncoding(data)

    def _finish(self, clean_up_tokenization_spaces: bool | None) -> Finish:
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces
        return Finish(self._facts.word_suffix, clean_up_tokenization_spaces)


class BaseTokenizer(TokenizerSettings, ABC):
    """Is called like a fast tokenizer of transformers. A call changes nothing in it."""

    __slots__ = ()

    def __call__(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        **options: Unpack[CallOptions],
    ) -> BatchEncoding:
        """Encodes a text, a pair or a batch."""
        call = resolve_call(self, **options)
        if call.lacks_length:
            warn_of_no_length()
        return self._encode(text, text_pair, call)

    def encode(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        add_special_tokens: bool = True,
        **options: Unpack[EncodeOptions],
    ) -> Any:
        """The `input_ids` of a call."""
        return self(text, text_pair, add_special_tokens=add_special_tokens, **options).input_ids

    def tokenize(
        self,
        text: str,
        pair: str | None = None,
        add_special_tokens: bool = False,
        **options: Unpack[EncodeOptions],
    ) -> list[str]:
        """The tokens of a text, as the vocabulary spells them."""
        return self(text, pair, add_special_tokens=add_special_tokens, **options).tokens()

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
        fields = reading_fields(self, add_special_tokens, **options)
        return self._count(text, text_pair, fields | {"is_split_into_words": is_split_into_words})

    def count_chat(
        self,
        conversation: Sequence[Any],
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        *,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        parse_control_tokens: bool | None = None,
        **variables: Any,
    ) -> Any:
        """How many tokens `apply_chat_template` gives. For a batch, a list of counts.

        An encoding of OpenAI's has no template, and counts by OpenAI's published rule.
        """
        chats = Chats.of(
            conversation,
            tools,
            documents,
            add_generation_prompt,
            continue_final_message,
            parse_control_tokens,
            variables,
        )
        return self._count(chats, None, reading_fields(self, add_special_tokens=False))

    def chunk(
        self,
        text: str | Sequence[str],
        max_tokens: int | None = None,
        *,
        format: Literal["text", "markdown", "code"] = "text",
        overlap_tokens: int = 0,
        prefix: str = "",
        max_chunks: int | None = None,
        return_input_ids: bool = False,
        add_special_tokens: bool = True,
        **options: Unpack[ReadingOptions],
    ) -> list[Any]:
        """Cuts a text into a list of `Chunk`, at the best places that its `format` has.

        Each has at most `max_tokens`, which by default is the model's length. For a batch, there
        is a list for each text.
        """
        chunking = {
            "format": None if format == "text" else format,  # An older server lacks the field.
            "max_tokens": max_tokens,
            "overlap_tokens": overlap_tokens,
            "prefix": prefix,
            "max_chunks": max_chunks,
            "return_input_ids": bool(return_input_ids),
        }
        return self._chunk(text, chunking, reading_fields(self, add_special_tokens, **options))

    def apply_chat_template(
        self,
        conversation: Sequence[Any],
        tools: Sequence[Mapping[str, Any]] | None = None,
        documents: Sequence[Mapping[str, Any]] | None = None,
        *,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tokenize: bool = True,
        padding: bool | str = False,
        truncation: bool | str = False,
        max_length: int | None = None,
        return_tensors: str | None = None,
        return_dict: bool = True,
        return_assistant_tokens_mask: bool = False,
        return_labels: bool = False,
        tokenizer_kwargs: Mapping[str, Any] | None = None,
        parse_control_tokens: bool | None = None,
        **variables: Any,
    ) -> Any:
        """Renders a conversation, or a batch of them, with the model's template, and encodes it.

        A control token that a message spells stays ordinary text, unless `parse_control_tokens` is
        set. `return_assistant_tokens_mask` adds `assistant_masks`, which is 1 for the tokens that
        the assistant generates, and `return_labels` adds `labels`: their ids, and -100 for the
        rest. Further keyword arguments are variables of the template.
        """
        labels = label_fields(
            tokenize and return_dict,
            return_assistant_tokens_mask=return_assistant_tokens_mask,
            return_labels=return_labels,
        )
        chats = Chats.of(
            conversation,
            tools,
            documents,
            add_generation_prompt,
            continue_final_message,
            parse_control_tokens,
            variables,
        )
        if not tokenize:
            prompts = self._render(chats)
            return prompts if chats.is_batch else prompts[0]
        call = resolve_call(
            self,
            add_special_tokens=False,
            padding=padding,
            truncation=truncation,
            max_length=max_length,
            return_tensors=return_tensors,
            **(tokenizer_kwargs or {}),
        )
        if call.lacks_length:
            warn_of_no_length()
        encoded = self._encode(chats, None, call._replace(fields=call.fields | labels))
        return encoded if return_dict else encoded.input_ids

    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
    ) -> Any:
        """The text of an id or of a list, array or tensor of ids. For a batch, a list of texts."""
        text = self._decode([token_ids] if is_one_id(token_ids) else token_ids, skip_special_tokens)
        finish = self._finish(clean_up_tokenization_spaces)
        return finish.apply(text) if isinstance(text, str) else list(map(finish.apply, text))

    def batch_decode(
        self,
        sequences: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
    ) -> list[str]:
        """A text for each row of ids."""
        if len(sequences) == 0:
            return []
        texts = self.decode(sequences, skip_special_tokens, clean_up_tokenization_spaces)
        return [texts] if isinstance(texts, str) else list(texts)

    def decode_stream(
        self,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        *,
        prompt_ids: Any = (),
    ) -> DecodeStream:
        """A decoder for ids that come one by one.

        It does not give the text of `prompt_ids`, but decodes what follows as it stands after them.
        """
        stream = self._stream(skip_special_tokens, prompt_ids)
        return DecodeStream(stream, self._finish(clean_up_tokenization_spaces), len(prompt_ids) > 0)

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        """How many tokens the model puts around a text, or around a pair."""
        encoded = self([""], [""] if pair else None, return_special_tokens_mask=True)
        return int(sum(encoded.special_tokens_mask[0]))

    @overload
    def convert_tokens_to_ids(self, tokens: str) -> int | None: ...  # type: ignore[overload-overlap]
    @overload
    def convert_tokens_to_ids(self, tokens: Iterable[str]) -> list[int | None]: ...
    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> Any:
        """The id of a token or of each, or `unk_token_id`."""
        if not isinstance(tokens, str):
            tokens = list(tokens)
            ids = {token: self.convert_tokens_to_ids(token) for token in set(tokens)}
            return [ids[token] for token in tokens]
        token_id = self._id_of(tokens)
        return self.unk_token_id if token_id is None else token_id

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        """The token of an id, or of each in a list, array or tensor."""
        if is_one_id(ids):
            return self._tokens_of([ids])[0]
        if skip_special_tokens:
            special = set(self.all_special_ids)
            ids = [one for one in as_plain(ids) if one not in special]
        return self._tokens_of(ids)

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> str:
        """The text that the model's decoder makes of tokens."""
        return self._finish(clean_up_tokenization_spaces=False).apply(self._join(list(tokens)))

    @abstractmethod
    def get_vocab(self) -> dict[str, int]:
        """A new dict of every token and its id, added tokens included."""

    @abstractmethod
    def get_added_vocab(self) -> dict[str, int]:
        """Likewise of the added tokens alone."""

    # The way to the engine. `fields` and `sizes` are named as in the server's requests.
    @abstractmethod
    def _encode(self, text: Any, text_pair: Any, call: Call) -> BatchEncoding:
        """`text` may be `Chats`, here and in `_count`."""

    @abstractmethod
    def _count(self, text: Any, text_pair: Any, fields: dict[str, Any]) -> Any: ...

    @abstractmethod
    def _chunk(self, text: Any, chunking: dict[str, Any], fields: dict[str, Any]) -> list[Any]: ...

    @abstractmethod
    def _render(self, chats: Chats) -> list[str]: ...

    @abstractmethod
    def _decode(self, ids: Any, skip_special_tokens: bool) -> Any:
        """`ids` is one row or several, here and in `_tokens_of`."""

    @abstractmethod
    def _tokens_of(self, ids: Any) -> Any: ...

    @abstractmethod
    def _join(self, tokens: list[str]) -> str: ...

    @abstractmethod
    def _stream(self, skip_special_tokens: bool, prompt_ids: Any) -> Stream: ...

    @abstractmethod
    def _id_of(self, token: str | None) -> int | None: ...


def is_one_id(ids: Any) -> bool:
    return isinstance(ids, int) or getattr(ids, "ndim", None) == 0
