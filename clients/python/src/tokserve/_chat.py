"""Conversations as the server takes them: one in each request."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Chats:
    """Stands in for the text of a call, so that the server renders and encodes in one request.

    Only there can it tell the template's control tokens from those that a message spells.
    """

    inputs: list[dict[str, Any]]
    is_batch: bool

    @classmethod
    def of(cls, conversation: Sequence[Any], fields: dict[str, Any]) -> Chats:
        is_batch = is_nested(conversation)
        conversations = conversation if is_batch else [conversation]
        return cls([{"conversation": one, **fields} for one in conversations], is_batch)


def is_nested(items: Sequence[Any]) -> bool:
    return len(items) > 0 and isinstance(items[0], (list, tuple))
