"""The keyword arguments of a call, and what they come to in the engine's terms."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple, Protocol, TypedDict

NO_MAX_LENGTH = int(1e30)  # As transformers spells it.
LONGEST_MAX_LENGTH = 1e20  # To transformers, any above this is none.
NO_LENGTH_WARNING = "nothing is truncated or padded to max_length: pass one, as the model has none"


class ReadingOptions(TypedDict, total=False):
    """Those that decide the tokens of a text."""

    split_special_tokens: bool | None
    add_prefix_space: bool | None


class EncodeOptions(ReadingOptions, total=False):
    padding: bool | str
    truncation: bool | str | None
    max_length: int | None
    stride: int
    is_split_into_words: bool
    pad_to_multiple_of: int | None
    padding_side: str | None
    truncation_side: str | None
    pad_token: str | None
    return_tensors: str | None
    return_token_type_ids: bool | None
    return_attention_mask: bool | None
    return_overflowing_tokens: bool
    return_special_tokens_mask: bool
    return_offsets_mapping: bool
    return_length: bool
    verbose: bool


class CallOptions(EncodeOptions, total=False):
    add_special_tokens: bool


class Settings(Protocol):
    """What a call takes from its tokenizer, unless it says otherwise."""

    @property
    def model_max_length(self) -> int: ...
    @property
    def padding_side(self) -> str: ...
    @property
    def truncation_side(self) -> str: ...
    @property
    def pad_token(self) -> str | None: ...
    @property
    def split_special_tokens(self) -> bool: ...
    @property
    def model_input_names(self) -> list[str]: ...


class Call(NamedTuple):
    fields: dict[str, Any]  # Options of POST /tokenize. Each that has a default is spelled out.
    return_tensors: str | None
    lacks_length: bool  # It asked to cut or pad to a length that there is not, and wants to know.


def resolve_call(
    settings: Settings,
    /,
    *,
    add_special_tokens: bool = True,
    padding: bool | str = False,
    truncation: bool | str | None = None,
    max_length: int | None = None,
    stride: int = 0,
    is_split_into_words: bool = False,
    pad_to_multiple_of: int | None = None,
    padding_side: str | None = None,
    truncation_side: str | None = None,
    pad_token: str | None = None,
    split_special_tokens: bool | None = None,
    add_prefix_space: bool | None = None,
    return_tensors: str | None = None,
    return_token_type_ids: bool | None = None,
    return_attention_mask: bool | None = None,
    return_overflowing_tokens: bool = False,
    return_special_tokens_mask: bool = False,
    return_offsets_mapping: bool = False,
    return_length: bool = False,
    verbose: bool = True,
    **unknown: Any,
) -> Call:
    """Fills in what a call leaves out, as transformers does."""
    refuse_unknown(unknown)
    check_tensor_type(return_tensors)
    if truncation is None:
        truncation = max_length is not None and padding is False
    lacks_length = False
    cuts = truncation not in (False, "do_not_truncate")
    if max_length is None and (cuts or padding == "max_length"):
        max_length = default_length(settings)
        if max_length is None:
            lacks_length = verbose
            truncation = False
            padding = False if padding == "max_length" else padding
    if return_token_type_ids is None:
        return_token_type_ids = "token_type_ids" in settings.model_input_names
    if return_attention_mask is None:
        return_attention_mask = "attention_mask" in settings.model_input_names
    if split_special_tokens is None:
        split_special_tokens = settings.split_special_tokens

    # A server would read a None as absent, and so take its operator's default.
    fields = {
        "add_special_tokens": bool(add_special_tokens),
        "padding": padding or False,
        "truncation": truncation,
        "max_length": max_length,
        "stride": stride or 0,
        "is_split_into_words": bool(is_split_into_words),
        "pad_to_multiple_of": pad_to_multiple_of,
        "padding_side": padding_side or settings.padding_side,
        "truncation_side": truncation_side or settings.truncation_side,
        "pad_token": pad_token or settings.pad_token,
        "split_special_tokens": split_special_tokens,
        "add_prefix_space": add_prefix_space,
        "return_token_type_ids": return_token_type_ids,
        "return_attention_mask": return_attention_mask,
        "return_overflowing_tokens": bool(return_overflowing_tokens),
        "return_special_tokens_mask": return_special_tokens_mask,
        "return_offsets_mapping": return_offsets_mapping,
        "return_length": bool(return_length),
    }
    return Call(fields, return_tensors, lacks_length)


def reading_fields(
    settings: Settings,
    /,
    add_special_tokens: bool,
    *,
    split_special_tokens: bool | None = None,
    add_prefix_space: bool | None = None,
    **unknown: Any,
) -> dict[str, Any]:
    """The same for counting and chunking, which take whole texts."""
    refuse_unknown(unknown)
    if split_special_tokens is None:
        split_special_tokens = settings.split_special_tokens
    return {
        "add_special_tokens": bool(add_special_tokens),
        "split_special_tokens": split_special_tokens,
        "add_prefix_space": add_prefix_space,
    }


def default_length(settings: Settings) -> int | None:
    length = settings.model_max_length
    return int(length) if length <= LONGEST_MAX_LENGTH else None


def warn_of_no_length() -> None:
    """For a public method to call, since the warning names that method's caller."""
    warnings.warn(NO_LENGTH_WARNING, stacklevel=3)


def check_tensor_type(return_tensors: str | None) -> None:
    if return_tensors not in (None, "np", "pt"):
        raise ValueError(f'return_tensors must be "np", "pt" or None, not {return_tensors!r}')


def refuse_unknown(options: dict[str, Any]) -> None:
    if options:
        raise TypeError(f"unexpected keyword argument {next(iter(options))!r}")
