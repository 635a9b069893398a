"""The tokenizer that calls a server."""

from __future__ import annotations

from functools import partial
from typing import Any
from urllib.parse import quote

from tokserve._alignment import Alignment
from tokserve._base import BaseTokenizer, Chunk
from tokserve._batch import BatchEncoding
from tokserve._call import Call
from tokserve._chat import LABEL_OPTIONS, Chats, is_nested
from tokserve._encoding import Encoding
from tokserve._model import fetch_model
from tokserve._parts import send_in_parts
from tokserve._remote_stream import RemoteStream
from tokserve._request import Request
from tokserve._rows import PER_ROW_KEYS, Rows
from tokserve._transport import Transport, as_json

CONVERTERS = {None: Rows.as_lists, "np": Rows.as_numpy, "pt": Rows.as_torch}
# The operator may have made these defaults, which would change what a call means.
FIXED_FIELDS = {"offset_unit": "char", "return_tokens": False, "return_truncated": False}


class RemoteTokenizer(BaseTokenizer):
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

    def get_vocab(self) -> dict[str, int]:
        """A new dict of every token and its id, added tokens included. It is fetched only once."""
        vocabulary = self._vocabulary()
        return vocabulary["tokens"] | vocabulary["added_tokens"]

    def get_added_vocab(self) -> dict[str, int]:
        """Likewise of the added tokens alone."""
        return dict(self._vocabulary()["added_tokens"])

    def _encode(self, text: Any, text_pair: Any, call: Call) -> BatchEncoding:
        fields = {"model": self._model.name, "text_pair": text_pair, **call.fields, **FIXED_FIELDS}
        return_length = fields.pop("return_length")
        if fields["pad_to_multiple_of"] is None and "pad_to_multiple_of" in self._model.defaults:
            fields["pad_to_multiple_of"] = 1
        if isinstance(text, Chats):
            inputs, is_batch = text.inputs, text.is_batch
        elif isinstance(text, (str, list, tuple)):
            inputs = [{"text": text}]
            is_words = fields["is_split_into_words"]
            is_batch = is_nested(text) if is_words else not isinstance(text, str)
        else:
            raise ValueError(f"text must be a str, a list or a tuple, not {type(text).__name__}")
        bodies = [as_json(one | fields) for one in inputs]
        pads_alike = fields["padding"] in (True, "longest") and isinstance(fields["pad_token"], str)
        pad_id = self._id_of(fields["pad_token"]) if pads_alike else None
        request = Request(self._transport, bodies, pad_id)
        rows = request.rows()
        wanted = {
            "input_ids": True,
            "token_type_ids": fields["return_token_type_ids"],
            "attention_mask": fields["return_attention_mask"],
            "special_tokens_mask": fields["return_special_tokens_mask"],
            **{key: name in fields for name, key in LABEL_OPTIONS.items()},
            "offset_mapping": fields["return_offsets_mapping"],
            "length": return_length,
            "overflow_to_sample_mapping": fields["return_overflowing_tokens"],
        }
        convert = CONVERTERS[call.return_tensors]
        data = {key: convert(rows, key) for key, is_wanted in wanted.items() if is_wanted}
        if not (is_batch or call.return_tensors or fields["return_overflowing_tokens"]):
            data = {key: value if key in PER_ROW_KEYS else value[0] for key, value in data.items()}
        alignment = Alignment(request, rows.checksum())
        return BatchEncoding(data, [Encoding(alignment, index) for index in range(len(rows))])

    def _count(self, text: Any, text_pair: Any, fields: dict[str, Any]) -> Any:
        if not isinstance(text, Chats):
            return self._post("/count", "count", {"text": text, "text_pair": text_pair, **fields})
        fields = {"is_split_into_words": False, **fields}
        counts = [self._post("/count", "count", one | fields) for one in text.inputs]
        return counts if text.is_batch else counts[0]

    def _chunk(self, text: Any, chunking: dict[str, Any], fields: dict[str, Any]) -> list[Any]:
        body = {"text": text, **chunking, **fields, "offset_unit": "char"}
        chunks = self._post("/chunk", "chunks", body)
        if isinstance(text, str):
            return [Chunk(**chunk) for chunk in chunks]
        return [[Chunk(**chunk) for chunk in of_text] for of_text in chunks]

    def _render(self, chats: Chats) -> list[str]:
        fields = {"return_text": True, "return_attention_mask": False}
        return [self._post("/tokenize", "text", one | fields) for one in chats.inputs]

    def _decode(self, ids: Any, skip_special_tokens: bool) -> Any:
        body = {"input_ids": ids, "skip_special_tokens": skip_special_tokens}
        return self._post("/detokenize", "text", body)

    def _tokens_of(self, ids: Any) -> Any:
        return self._post("/detokenize", "tokens", {"input_ids": ids, "return_tokens": True})

    def _join(self, tokens: list[str]) -> str:
        return str(self._post("/detokenize/tokens", "text", {"tokens": tokens}))

    def _stream(self, skip_special_tokens: bool, prompt_ids: Any) -> RemoteStream:
        fields = {"model": self._model.name, "skip_special_tokens": skip_special_tokens}
        return RemoteStream(self._transport, fields, prompt_ids)

    def _id_of(self, token: str | None) -> int | None:
        if not token:
            return None
        special: dict[str, int] = self._model.ids_by_token
        if token in special:
            return special[token]
        vocabulary = self._vocabulary()
        return vocabulary["added_tokens"].get(token, vocabulary["tokens"].get(token))

    def _vocabulary(self) -> dict[str, dict[str, int]]:
        return dict(self._transport.kept_json(f"/vocabulary?model={quote(self._model.name)}"))

    def _post(self, path: str, key: str, body: dict[str, Any]) -> Any:
        """That key of the answer. A large batch goes in parts, whose lists are joined."""
        request = as_json({"model": self._model.name, **body})
        parts = send_in_parts(partial(self._transport.json, path), request)
        values = [answer[key] for _, answer in parts]
        return values[0] if len(values) == 1 else [row for rows in values for row in rows]
