"""The tokenizer that users call."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from tokserve._alignment import Alignment
from tokserve._batch import BatchEncoding
from tokserve._chat import Chats, is_nested
from tokserve._encoding import Encoding
from tokserve._model import LONGEST_MAX_LENGTH, ask_for_id, fetch_model
from tokserve._padding import MASK_FILLERS, as_columns, as_plain, as_tensor, padded, tensor_type
from tokserve._parts import send_in_parts
from tokserve._request import Request
from tokserve._rows import PER_ROW_KEYS, Rows
from tokserve._special_tokens import ROLES
from tokserve._transport import Transport, as_json

CONVERTERS = {None: Rows.as_lists, "np": Rows.as_numpy, "pt": Rows.as_torch}
PADDINGS = (True, "longest", "max_length", False, "do_not_pad")
# What clean_up_tokenization_spaces joins to the word before, in the order that it does so.
CLOSED_UP = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")
# The operator may have made these defaults, which would change what a call means.
FIXED_FIELDS = {"offset_unit": "char", "return_tokens": False, "return_truncated": False}


class _RoleToken:
    """A read-only attribute such as `eos_token`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._role = name

    def __get__(self, tokenizer: RemoteTokenizer | None, owner: type) -> str | None:
        if tokenizer is None:
            return None
        if tokenizer._model.tokens_by_role is None:
            raise AttributeError(
                f"the model's files do not say which token is the {self._role}; name its special "
                "tokens in the server's tokenizer_config.json, as save_pretrained does"
            )
        return tokenizer._model.tokens_by_role.get(self._role)


class _RoleId:
    """A read-only attribute such as `eos_token_id`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._role = name.removesuffix("_id")

    def __get__(self, tokenizer: RemoteTokenizer | None, owner: type) -> int | None:
        return None if tokenizer is None else tokenizer._id_of(getattr(tokenizer, self._role))


class RemoteTokenizer:
    """A model on a tokserve server, called like a fast tokenizer of transformers.

    A call changes nothing in it, so threads may share one. It may be pickled, or cross a fork.

    It stands for one version of the model. Once the server has another, its requests raise
    ModelChangedError: following would mix new ids with the rows and ids that callers already hold.
    """

    # Setting any other attribute would have no effect, so it raises.
    __slots__ = (
        "__weakref__",
        "_model",
        "_pad",
        "_transport",
        "clean_up_tokenization_spaces",
        "model_input_names",
        "model_max_length",
        "padding_side",
        "split_special_tokens",
        "truncation_side",
    )

    is_fast = True
    bos_token, bos_token_id = _RoleToken(), _RoleId()
    eos_token, eos_token_id = _RoleToken(), _RoleId()
    unk_token, unk_token_id = _RoleToken(), _RoleId()
    sep_token, sep_token_id = _RoleToken(), _RoleId()
    cls_token, cls_token_id = _RoleToken(), _RoleId()
    mask_token, mask_token_id = _RoleToken(), _RoleId()

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 5,
    ) -> None:
        """Asks the server at `url` about `model`, which by default is its first.

        `timeout` is the seconds to wait for a connection or for more of an answer. `retries` is
        how often to try again when the server is overloaded or cannot be reached.
        """
        self._transport = Transport(url, api_key, timeout, retries)
        self._model = fetch_model(self._transport, model)
        defaults = self._model.defaults
        self.model_max_length: int = self._model.max_length
        self.padding_side: str = defaults["padding_side"]
        self.truncation_side: str = defaults["truncation_side"]
        self.split_special_tokens: bool = defaults["split_special_tokens"]
        self.clean_up_tokenization_spaces: bool = self._model.cleans_up_spaces
        self.model_input_names: list[str] = ["input_ids"] + [
            key for key in ("token_type_ids", "attention_mask") if defaults[f"return_{key}"]
        ]
        pad_token = defaults.get("pad_token")
        self._pad = (pad_token, self._id_of(pad_token))

    def __repr__(self) -> str:
        return f"RemoteTokenizer({self._transport.url!r}, model={self._model.name!r})"

    def __len__(self) -> int:
        """The size of the vocabulary, with added tokens."""
        return self._model.size

    @property
    def pad_token(self) -> str | None:
        return self._pad[0]

    @pad_token.setter
    def pad_token(self, token: str) -> None:
        if not isinstance(token, str) or (token_id := self._id_of(token)) is None:
            raise ValueError(f"pad_token must be a token of the vocabulary, not {token!r}")
        self._pad = (token, token_id)

    @property
    def pad_token_id(self) -> int | None:
        return self._pad[1]

    @pad_token_id.setter
    def pad_token_id(self, token_id: int) -> None:
        for token, known_id in self._model.ids_by_token.items():
            if known_id == token_id:
                self._pad = (token, known_id)
                return
        raise ValueError(f"{token_id} is not the id of a special token; set pad_token instead")

    @property
    def all_special_tokens(self) -> list[str]:
        """The tokens that have a role, and those that the config lists as extra."""
        by_role = {**(self._model.tokens_by_role or {}), "pad_token": self.pad_token}
        tokens = [*(by_role.get(role) for role in ROLES), *self._model.extra_special_tokens]
        return [token for token in dict.fromkeys(tokens) if token]

    @property
    def all_special_ids(self) -> list[int]:
        # Collators ask for each row, so this makes no request.
        ids = [
            self.pad_token_id if token == self.pad_token else self._model.ids_by_token.get(token)
            for token in self.all_special_tokens
        ]
        return [one for one in ids if one is not None]

    def __call__(
        self,
        text: str | Sequence[Any] | Chats,
        text_pair: str | Sequence[Any] | None = None,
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
    ) -> BatchEncoding:
        """Encodes a text, a pair or a batch."""
        if not isinstance(text, (str, list, tuple, Chats)):
            raise ValueError(f"text must be a str, a list or a tuple, not {type(text).__name__}")
        _check_tensor_type(return_tensors)
        if truncation is None:
            truncation = max_length is not None and padding is False
        cuts = truncation not in (False, "do_not_truncate")
        if max_length is None and (cuts or padding == "max_length"):
            max_length = self._default_length(verbose)
            if max_length is None:
                truncation = False
                padding = False if padding == "max_length" else padding
        if return_token_type_ids is None:
            return_token_type_ids = "token_type_ids" in self.model_input_names
        if return_attention_mask is None:
            return_attention_mask = "attention_mask" in self.model_input_names
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        if pad_to_multiple_of is None and "pad_to_multiple_of" in self._model.defaults:
            pad_to_multiple_of = 1

        if isinstance(text, Chats):
            inputs, is_batch = text.inputs, text.is_batch
        else:
            inputs = [{"text": text}]
            is_batch = is_nested(text) if is_split_into_words else not isinstance(text, str)
        # The server would read a None as absent, and so take the operator's default.
        fields = {
            "model": self._model.name,
            "text_pair": text_pair,
            "add_special_tokens": bool(add_special_tokens),
            "padding": padding or False,
            "truncation": truncation,
            "max_length": max_length,
            "stride": stride or 0,
            "is_split_into_words": bool(is_split_into_words),
            "pad_to_multiple_of": pad_to_multiple_of,
            "padding_side": padding_side or self.padding_side,
            "truncation_side": truncation_side or self.truncation_side,
            "pad_token": pad_token or self.pad_token,
            "split_special_tokens": split_special_tokens,
            "add_prefix_space": add_prefix_space,
            "return_token_type_ids": return_token_type_ids,
            "return_attention_mask": return_attention_mask,
            "return_overflowing_tokens": bool(return_overflowing_tokens),
            "return_special_tokens_mask": return_special_tokens_mask,
            "return_offsets_mapping": return_offsets_mapping,
            **FIXED_FIELDS,
        }
        request = Request(self._transport, [as_json(one | fields) for one in inputs])
        rows = request.rows()
        wanted = {
            "input_ids": True,
            "token_type_ids": return_token_type_ids,
            "attention_mask": return_attention_mask,
            "special_tokens_mask": return_special_tokens_mask,
            "offset_mapping": return_offsets_mapping,
            "length": return_length,
            "overflow_to_sample_mapping": return_overflowing_tokens,
        }
        convert = CONVERTERS[return_tensors]
        data = {key: convert(rows, key) for key, is_wanted in wanted.items() if is_wanted}
        if not (is_batch or return_tensors or return_overflowing_tokens):
            data = {key: value if key in PER_ROW_KEYS else value[0] for key, value in data.items()}
        alignment = Alignment(request, rows.checksum())
        return BatchEncoding(data, [Encoding(alignment, index) for index in range(len(rows))])

    def encode(
        self,
        text: str | Sequence[Any],
        text_pair: str | Sequence[Any] | None = None,
        add_special_tokens: bool = True,
        **options: Any,
    ) -> Any:
        """The `input_ids` of a call."""
        return self(text, text_pair, add_special_tokens=add_special_tokens, **options).input_ids

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **options: Any
    ) -> list[str]:
        """The tokens of a text, as the vocabulary spells them."""
        return self(text, pair, add_special_tokens=add_special_tokens, **options).tokens()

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
        """Pads a result, or a list of rows as a data collator has them, in this process."""
        _check_tensor_type(return_tensors)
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
            length = self._default_length(verbose) if max_length is None else max_length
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

    def get_special_tokens_mask(
        self,
        token_ids_0: Iterable[int],
        token_ids_1: Iterable[int] | None = None,
        already_has_special_tokens: bool = False,
    ) -> list[int]:
        """1 for each id that is among `all_special_ids`, and 0 for the others."""
        if token_ids_1 is not None or not already_has_special_tokens:
            raise ValueError(
                "get_special_tokens_mask takes one row, with already_has_special_tokens=True; "
                "for a text, pass return_special_tokens_mask=True to the call"
            )
        special = set(self.all_special_ids)
        return [int(int(token_id) in special) for token_id in token_ids_0]

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        """How many tokens the model puts around a text, or around a pair."""
        encoded = self([""], [""] if pair else None, return_special_tokens_mask=True)
        return int(sum(encoded.special_tokens_mask[0]))

    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> Any:
        """The id of a token or of each, or `unk_token_id`. One that is not special is a request."""
        if not isinstance(tokens, str):
            tokens = list(tokens)
            ids = {token: self.convert_tokens_to_ids(token) for token in set(tokens)}
            return [ids[token] for token in tokens]
        token_id = self._id_of(tokens)
        return self.unk_token_id if token_id is None else token_id

    def convert_ids_to_tokens(self, ids: Any) -> Any:
        """The token of an id, or of each in a list, array or tensor."""
        is_one = _is_one_id(ids)
        tokens = self._detokenize([ids] if is_one else ids, "tokens", return_tokens=True)
        return tokens[0] if is_one else tokens

    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
    ) -> Any:
        """The text of an id or of a list, array or tensor of ids. For a batch, a list of texts."""
        ids = [token_ids] if _is_one_id(token_ids) else token_ids
        text = self._detokenize(ids, "text", skip_special_tokens=skip_special_tokens)
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces

        def finished(one: str) -> str:
            if self._model.word_suffix:
                one = one.replace(self._model.word_suffix, " ").strip()
            return _cleaned_up(one) if clean_up_tokenization_spaces else one

        return finished(text) if isinstance(text, str) else [finished(one) for one in text]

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
        tokenizer_kwargs: Mapping[str, Any] | None = None,
        parse_control_tokens: bool | None = None,
        **variables: Any,
    ) -> Any:
        """Renders a conversation, or a batch of them, with the model's template, and encodes it.

        A control token that a message spells stays ordinary text, unless `parse_control_tokens` is
        set. Further keyword arguments are variables of the template.
        """
        for name in ("chat_template", "return_assistant_tokens_mask"):
            if variables.pop(name, None):
                raise ValueError(f"{name} is not supported: the server renders its own template")
        fields = {
            "tools": tools,
            "documents": documents,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
            "chat_template_kwargs": variables,
            "parse_control_tokens": parse_control_tokens,
        }
        chats = Chats.of(conversation, fields)
        if not tokenize:
            prompts = [self._render(one) for one in chats.inputs]
            return prompts if chats.is_batch else prompts[0]
        encoded = self(
            chats,
            add_special_tokens=False,
            padding=padding,
            truncation=truncation,
            max_length=max_length,
            return_tensors=return_tensors,
            **(tokenizer_kwargs or {}),
        )
        return encoded if return_dict else encoded.input_ids

    def _render(self, chat: dict[str, Any]) -> Any:
        fields = {"model": self._model.name, "return_text": True, "return_attention_mask": False}
        return self._transport.json("/tokenize", as_json(chat | fields))["text"]

    def _detokenize(self, ids: Any, key: str, **fields: bool) -> Any:
        request = as_json({"model": self._model.name, "input_ids": ids, **fields})
        parts = send_in_parts(partial(self._transport.json, "/detokenize"), request)
        values = [answer[key] for _, answer in parts]
        return values[0] if len(values) == 1 else [row for rows in values for row in rows]

    def _default_length(self, verbose: bool) -> int | None:
        if self.model_max_length <= LONGEST_MAX_LENGTH:
            return int(self.model_max_length)
        if verbose:
            warnings.warn(
                "nothing is truncated or padded to max_length: pass one, as the model has none",
                stacklevel=3,
            )
        return None

    def _id_of(self, token: str | None) -> int | None:
        if not token:
            return None
        if token in self._model.ids_by_token:
            return self._model.ids_by_token[token]
        return ask_for_id(self._transport, self._model.name, token)


def _check_tensor_type(return_tensors: str | None) -> None:
    if return_tensors not in CONVERTERS:
        raise ValueError(f'return_tensors must be "np", "pt" or None, not {return_tensors!r}')


def _is_one_id(ids: Any) -> bool:
    return isinstance(ids, int) or getattr(ids, "ndim", None) == 0


def _cleaned_up(text: str) -> str:
    for spaced in CLOSED_UP:
        text = text.replace(spaced, spaced.strip())
    return text
