"""Encoding, as the core does it for a tokenizer of transformers."""

from __future__ import annotations

import importlib
import inspect
from functools import wraps
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerFast
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import PaddingStrategy

from tokserve._errors import RequestError
from tokserve._native import snapshot
from tokserve.transformers._core import Engine
from tokserve.transformers._results import Call, Encoded

NO_PADDING = PaddingStrategy.DO_NOT_PAD
NO_TRUNCATION = TruncationStrategy.DO_NOT_TRUNCATE


class TextError(RequestError, TypeError):
    """transformers refuses some texts with a ValueError, and others with a TypeError."""


class CoreCalls(PreTrainedTokenizerFast):  # type: ignore[misc]
    """Comes between a model's class and its base, where the base would call `tokenizers`.

    The options go with each call, so a call changes nothing in the tokenizer.
    """

    # The layers of transformers take longer than encoding a sentence does. So a call skips those
    # that the model's class leaves alone: all of them, or all above `_encode_plus`.
    _skips_all_layers = False
    _skips_outer_layers = False

    @wraps(PreTrainedTokenizerFast.__call__)
    def __call__(self, text: Any = None, text_pair: Any = None, *more: Any, **options: Any) -> Any:
        is_usual = not more and text is not None and options.keys() <= CALL_OPTIONS
        if is_usual and self._skips_all_layers:
            options = options and self._with_strategies(options)
            return self._encode_on(self._tokenizer.core().engine, text, text_pair, **options)
        if is_usual and self._skips_outer_layers and type(text) is str:
            return self._encode_plus(text, text_pair, **self._with_strategies(options))
        return super().__call__(text, text_pair, *more, **options)

    @wraps(PreTrainedTokenizerFast.encode)
    def encode(self, text: Any, *more: Any, **options: Any) -> Any:
        is_usual = not more and type(text) is str and options.keys() <= CALL_OPTIONS
        if is_usual and self._skips_outer_layers:
            return self(text, **options).data["input_ids"]
        return super().encode(text, *more, **options)

    @wraps(PreTrainedTokenizerFast.decode)
    def decode(
        self, token_ids: Any, skip_special_tokens: bool = False, *more: Any, **options: Any
    ) -> Any:
        if not more and type(token_ids) is list and set(map(type, token_ids)) == {int}:
            return self._decode(token_ids, skip_special_tokens=skip_special_tokens, **options)
        return super().decode(token_ids, skip_special_tokens, *more, **options)

    if hasattr(PreTrainedTokenizerFast, "_batch_encode_plus"):  # transformers 4

        def _batch_encode_plus(self, batch_text_or_text_pairs: Any, **options: Any) -> Encoded:
            if not isinstance(batch_text_or_text_pairs, (list, tuple)):
                kind = type(batch_text_or_text_pairs).__name__
                raise TypeError(f"a batch must be a list or a tuple, not {kind}")
            engine = self._tokenizer.core().engine
            return self._encode_on(engine, batch_text_or_text_pairs, None, **options)

        def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> Encoded:
            # By way of the batch, whose texts a model's class may prepare.
            encoded = self._batch_encode_plus([(text, text_pair) if text_pair else text], **options)
            if not (options.get("return_tensors") or options.get("return_overflowing_tokens")):
                encoded.data = {key: _only_row(key, rows) for key, rows in encoded.data.items()}
            return encoded

    else:

        def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> Encoded:
            known = {name: value for name, value in options.items() if name in ENCODE_OPTIONS}
            return self._encode_on(self._tokenizer.core().engine, text, text_pair, **known)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return str(self._tokenizer.core().tables.model.decode_tokens(tokens))

    def _with_strategies(self, options: dict[str, Any]) -> dict[str, Any]:
        """Replaces `padding` and `truncation` by what transformers makes of them."""
        padding, truncation = options.pop("padding", False), options.pop("truncation", None)
        max_length = options.get("max_length")
        if padding is not False or truncation is not None or max_length is not None:
            strategies = self._get_padding_truncation_strategies(
                padding=padding,
                truncation=truncation,
                max_length=max_length,
                pad_to_multiple_of=options.get("pad_to_multiple_of"),
                verbose=options.get("verbose", True),
            )
            options["padding_strategy"], options["truncation_strategy"] = strategies[:2]
            options["max_length"] = strategies[2]
        return options

    def _encode_on(
        self,
        engine: Engine,
        text: Any,
        text_pair: Any,
        /,
        add_special_tokens: bool = True,
        padding_strategy: PaddingStrategy = NO_PADDING,
        truncation_strategy: TruncationStrategy = NO_TRUNCATION,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        pad_to_multiple_of: int | None = None,
        padding_side: str | None = None,
        return_tensors: Any = None,
        return_token_type_ids: bool | None = None,
        return_attention_mask: bool | None = None,
        return_overflowing_tokens: bool = False,
        return_special_tokens_mask: bool = False,
        return_offsets_mapping: bool = False,
        return_length: bool = False,
        verbose: bool = True,
        split_special_tokens: bool | None = None,
        *,  # The rest are only for prompts.
        return_assistant_tokens_mask: bool = False,
        parse_control_tokens: bool = False,
    ) -> Encoded:
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        pads = padding_strategy is not NO_PADDING
        cuts = truncation_strategy is not NO_TRUNCATION
        options = (
            add_special_tokens,
            self.split_special_tokens if split_special_tokens is None else split_special_tokens,
            is_split_into_words,
            truncation_strategy.value if cuts else "do_not_truncate",
            self.truncation_side if cuts else None,
            max_length if cuts or padding_strategy is PaddingStrategy.MAX_LENGTH else None,
            stride if cuts else None,
            padding_strategy.value if pads else None,
            (padding_side or self.padding_side) if pads else None,
            pad_to_multiple_of if pads else None,
            self._known_pad_token(engine) if pads else None,
            return_token_type_ids,
            return_attention_mask,
            return_special_tokens_mask,
            return_offsets_mapping,
            return_length,
            return_overflowing_tokens,
            return_assistant_tokens_mask,
            parse_control_tokens,
        )
        pad_type_id = self.pad_token_type_id if pads else 0
        call = Call(engine, options, snapshot(text), snapshot(text_pair), pad_type_id)
        as_arrays = return_tensors in ("np", "pt") and not pad_type_id
        encoder = engine.encoders[options, as_arrays]
        try:
            data = encoder.encode(call.text, call.text_pair)
        except RequestError as error:
            raise TextError(str(error), param=error.param) from None

        ids = data["input_ids"]
        is_one_row = not len(ids) or type(ids[0]) is int
        if max_length is None:
            longest = ids if is_one_row else max(ids, key=len)
            if len(longest) > self.model_max_length:
                self._eventual_warn_about_too_long_sequence(longest, max_length, verbose)
        if pad_type_id and return_token_type_ids:
            data["token_type_ids"] = call.type_ids()[0] if is_one_row else call.type_ids()

        encoded = Encoded.of(data, call)
        if return_tensors is not None:
            _convert_to_tensors(encoded, return_tensors, needs_rows=is_one_row and not as_arrays)
        return encoded

    def _known_pad_token(self, engine: Engine) -> str:
        """A pad token that was named and never added pads with the unknown token's id."""
        token = self.pad_token
        return str(token if engine.model.token_to_id(token) is not None else self.unk_token)


ENCODE_OPTIONS = frozenset(list(inspect.signature(CoreCalls._encode_on).parameters)[4:])
ENCODE_OPTIONS -= {"return_assistant_tokens_mask", "parse_control_tokens"}
CALL_OPTIONS = ENCODE_OPTIONS - {"padding_strategy", "truncation_strategy"}
CALL_OPTIONS |= {"padding", "truncation"}


def _only_row(key: str, rows: list[Any]) -> Any:
    return rows if key == "length" else rows[0]


def _convert_to_tensors(encoded: Encoded, kind: Any, needs_rows: bool) -> None:
    data = encoded.data
    if needs_rows:
        data.update({key: [row] for key, row in data.items() if key != "length"})
    ids = data["input_ids"]
    if not isinstance(ids, np.ndarray) or (kind == "pt" and ids.dtype == object):
        encoded.convert_to_tensors(kind)  # It has the other kinds, and the error for ragged rows.
    elif kind == "pt":
        torch = importlib.import_module("torch")
        data.update({key: torch.from_numpy(array) for key, array in data.items()})
