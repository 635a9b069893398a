"""The conversations of a call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# The options that only a conversation takes, with the keys that they add.
LABEL_OPTIONS = {"return_assistant_tokens_mask": "assistant_masks", "return_labels": "labels"}


class Chats(NamedTuple):
    """Stands in for the text of a call, so that the engine both renders and encodes.

    Only there can it tell the template's control tokens from those that a message spells.
    """

    conversations: Sequence[Any]
    is_batch: bool
    fields: dict[str, Any]  # For the template, as POST /tokenize names them.
    parse_control_tokens: bool | None

    @classmethod
    def of(
        cls,
        conversation: Sequence[Any],
        tools: Sequence[Mapping[str, Any]] | None,
        documents: Sequence[Mapping[str, Any]] | None,
        add_generation_prompt: bool,
        continue_final_message: bool | str,
        parse_control_tokens: bool | None,
        variables: dict[str, Any],
    ) -> Chats:
        if variables.pop("chat_template", None):
            raise ValueError("chat_template is not supported: the model's own template is rendered")
        for name in LABEL_OPTIONS:  # A count is the same with them.
            variables.pop(name, None)
        fields = {
            "tools": tools,
            "documents": documents,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
            "chat_template_kwargs": variables,
        }
        is_batch = isinstance(conversation, (list, tuple)) and is_nested(conversation)
        conversations = conversation if is_batch else [conversation]
        return cls(conversations, is_batch, fields, parse_control_tokens)

    @property
    def inputs(self) -> list[dict[str, Any]]:
        """A request's fields for each conversation."""
        shared = {**self.fields, "parse_control_tokens": self.parse_control_tokens}
        return [{"conversation": one, **shared} for one in self.conversations]


def label_fields(is_possible: bool, **asked: bool) -> dict[str, bool]:
    """Those of LABEL_OPTIONS that are set. `is_possible` says that the call returns a dict."""
    fields = {name: True for name, is_asked in asked.items() if is_asked}
    if fields and not is_possible:
        raise ValueError(f"{next(iter(fields))} needs tokenize=True and return_dict=True")
    return fields


def is_nested(items: Sequence[Any]) -> bool:
    return len(items) > 0 and isinstance(items[0], (list, tuple))
