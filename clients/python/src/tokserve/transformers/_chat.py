"""Conversations, in which only the template can write a control token."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from typing import Any

from transformers import PreTrainedTokenizerBase
from transformers.utils import get_json_schema

from tokserve import _native
from tokserve._errors import RequestError
from tokserve.transformers._calls import CALL_OPTIONS, CoreCalls
from tokserve.transformers._core import Engine

THEIR_METHOD = PreTrainedTokenizerBase.apply_chat_template
RETURNS_DICT = inspect.signature(THEIR_METHOD).parameters["return_dict"].default  # From version 5.
WAY_OUT = (
    ". With parse_control_tokens=True, transformers renders the conversation, and its text can "
    "spell control tokens"
)
GENERATION_TAG = re.compile(r"\{%[-+]?\s*endgeneration\s*[-+]?%\}")


class CoreChats(CoreCalls):
    # Not among `init_kwargs`, so that no model's files can turn it on.
    parse_control_tokens = False
    # Whether code from outside transformers sees a text before it is encoded.
    _has_foreign_calls = False

    def apply_chat_template(
        self,
        conversation: Any,
        tools: Any = None,
        documents: Any = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tokenize: bool = True,
        padding: Any = False,
        truncation: Any = False,
        max_length: int | None = None,
        return_tensors: Any = None,
        return_dict: bool = RETURNS_DICT,
        return_assistant_tokens_mask: bool = False,
        tokenizer_kwargs: dict[str, Any] | None = None,
        parse_control_tokens: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        """As in transformers, but a control token that a message spells stays ordinary text.

        `parse_control_tokens` turns that off. It defaults to the attribute of the same name.
        `return_assistant_tokens_mask` needs no `generation` tags in the template.
        """
        chat = {
            "tools": tools,
            "documents": documents,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
        }
        lengths = {"padding": padding, "truncation": truncation, "max_length": max_length}

        if parse_control_tokens is None:
            parse_control_tokens = self.parse_control_tokens
        if return_assistant_tokens_mask and not (return_dict and tokenize):
            raise ValueError(
                "return_assistant_tokens_mask needs return_dict=True and tokenize=True"
            )
        # transformers would give a mask of zeros for a template without tags.
        needs_our_mask = return_assistant_tokens_mask and not GENERATION_TAG.search(
            self.get_chat_template(chat_template, tools)
        )
        if (parse_control_tokens and not needs_our_mask) or not tokenize:
            return THEIR_METHOD(
                self,
                conversation,
                chat_template=chat_template,
                tokenize=tokenize,
                return_tensors=return_tensors,
                return_dict=return_dict,
                return_assistant_tokens_mask=return_assistant_tokens_mask,
                tokenizer_kwargs=tokenizer_kwargs,
                **chat,
                **lengths,
                **kwargs,
            )

        way_out = "" if needs_our_mask else WAY_OUT
        for name in tokenizer_kwargs or ():
            if name in lengths:
                raise TypeError(f"pass {name} to apply_chat_template, not in tokenizer_kwargs")
            if name in ("text_pair", "text_target", "text_pair_target"):
                raise RequestError(f"tokserve cannot encode a conversation with {name}{way_out}")

        template = self.get_chat_template(chat_template, tools)
        try:
            engine = self._chat_engine(template)
            prompts = _render(
                engine, conversation, chat, kwargs, bool(return_assistant_tokens_mask)
            )
        except (TypeError, ValueError) as error:
            # Programs catch the errors of transformers and of Jinja, so those come first.
            THEIR_METHOD(
                self, conversation, chat_template=template, tokenize=False, **chat, **kwargs
            )
            raise RequestError(f"{error}{way_out}") from None

        options = {name: v for name, v in (tokenizer_kwargs or {}).items() if name in CALL_OPTIONS}
        options = self._with_strategies(options | lengths)
        options["return_assistant_tokens_mask"] = return_assistant_tokens_mask
        options["parse_control_tokens"] = parse_control_tokens
        encoded = self._encode_on(
            engine, prompts, None, False, return_tensors=return_tensors, **options
        )
        return encoded if return_dict else encoded["input_ids"]

    def _chat_engine(self, template: str) -> Engine:
        if self._has_foreign_calls:
            raise RequestError(f"{type(self).__name__} has code of its own for encoding a prompt")
        tokens = self.special_tokens_map
        if (
            tokens.pop("additional_special_tokens", None)
            and "additional_special_tokens" in template
        ):
            raise RequestError("tokserve does not give a template additional_special_tokens")
        engine: Engine = self._tokenizer.core().chats[template, tuple(tokens.items())]
        return engine


def _render(
    engine: Engine, conversation: Any, chat: dict[str, Any], variables: dict[str, Any], labels: bool
) -> _native.Prompts:
    first = conversation[0] if isinstance(conversation, (list, tuple)) and conversation else None
    is_batch = isinstance(first, (list, tuple)) or hasattr(first, "messages")
    conversations = conversation if is_batch else [conversation]
    tools = chat["tools"]
    if tools is not None:
        tools = [tool if isinstance(tool, Mapping) else get_json_schema(tool) for tool in tools]
    return engine.model.render(
        [getattr(one, "messages", one) for one in conversations],
        is_batch,
        tools=tools,
        documents=chat["documents"],
        chat_template_kwargs=variables,
        add_generation_prompt=bool(chat["add_generation_prompt"]),
        continue_final_message=chat["continue_final_message"] or False,
        labels=labels,
    )
