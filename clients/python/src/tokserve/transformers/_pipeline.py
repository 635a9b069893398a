"""What a `tokenizers.Tokenizer` does, as a value that can be compared, pickled and compiled."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import tokenizers

from tokserve._errors import LoadError

COMPONENTS = ("normalizer", "pre_tokenizer", "post_processor", "decoder")
EMPTY_MODEL = b'{"type":"WordLevel","vocab":{},"unk_token":""}'


class Pipeline(NamedTuple):
    """The members of a tokenizer.json, each as its JSON. An absent component is None."""

    added_tokens: bytes
    normalizer: bytes | None
    pre_tokenizer: bytes | None
    post_processor: bytes | None
    decoder: bytes | None
    model: bytes

    @classmethod
    def of(cls, tokenizer: tokenizers.Tokenizer) -> Pipeline:
        """Raises LoadError if the files of `tokenizer` would not say all that it does."""
        if getattr(tokenizer.model, "alpha", None):
            raise LoadError("tokserve cannot run a model that samples its tokens at random")
        return cls(
            added_tokens=added_tokens_json(tokenizer),
            model=tokenizer.model.__getstate__(),
            **{name: component_json(name, getattr(tokenizer, name)) for name in COMPONENTS},
        )

    def to_json(self) -> bytes:
        members = (
            b'"%b":%b' % (name.encode(), value or b"null") for name, value in self._asdict().items()
        )
        return b'{"version":"1.0",%b}' % b",".join(members)

    def unigram(self) -> dict[str, Any] | None:
        """The model, if it is Unigram.

        Python reads each score back as the very double that was written. A reader of tokenizer.json
        may miss it by a bit, which is enough to break a tie between two paths the other way.
        """
        return json.loads(self.model) if self.model.startswith(b'{"type":"Unigram"') else None

    def to_tokenizers(self) -> tokenizers.Tokenizer:
        tokenizer = tokenizers.Tokenizer.from_buffer(self.to_json())
        if model := self.unigram():
            pieces = [tuple(piece) for piece in model["vocab"]]
            tokenizer.model = tokenizers.models.Unigram(
                pieces, model["unk_id"], model["byte_fallback"]
            )
        return tokenizer

    def without_vocabulary(self) -> Pipeline:
        return self._replace(added_tokens=b"[]", model=EMPTY_MODEL)


def component_json(name: str, component: Any) -> bytes | None:
    try:
        return None if component is None else bytes(component.__getstate__())
    except Exception as error:  # tokenizers raises nothing narrower.
        raise LoadError(f"tokserve cannot run a {name} that is written in Python") from error


def added_tokens_json(tokenizer: tokenizers.Tokenizer) -> bytes:
    tokens = sorted(tokenizer.get_added_tokens_decoder().items())
    return json.dumps([{"id": id_, **token.__getstate__()} for id_, token in tokens]).encode()
