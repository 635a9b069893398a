"""Seeded bodies of Anthropic's Messages API and of OpenAI's Responses API."""

import json
from collections.abc import Callable
from random import Random
from typing import Any

from expected import Json

PHRASES = ["High water?", " 明日\n", 'Say "no".', "a\n\nb ", "Ok.", ""]
BILLING_HEADER = "x-anthropic-billing-header: cch=1;"
SCHEMAS: list[Json] = [
    {"type": "object", "properties": {"port": {"description": "é\n"}, "days": {"maximum": 1.5}}},
    {"properties": {}},
]
ARGUMENTS: list[Json] = [{"port": "Málaga", "days": [2, 0.5, None]}, {}]
CALL_ID = "call00001"  # Mistral's templates want nine characters.
SAMPLING: list[Json] = [
    {"temperature": 0.5},
    {"top_p": 0.25, "top_k": 3},
    {"top_k": -1, "min_tokens": 1, "watermarking": False},
    {"seed": 7, "min_p": 0.5, "n": 2, "ignore_eos": True, "skip_special_tokens": False},
    {"presence_penalty": 0.5, "frequency_penalty": -0.5, "repetition_penalty": 1.5},
    {"stop": "x", "stop_sequences": ["y"], "stop_token_ids": [4], "bad_words": ["z"]},
    {"stream": True, "stream_options": {"include_usage": False}},
    {"cache_salt": "salt", "priority": 3, "vllm_xargs": {"a": 1}},
    {"kv_transfer_params": {"a": 1}, "ec_transfer_params": {"b": "c"}},
    {"chat_template_kwargs": {"enable_thinking": False, "mood": "calm"}},
    {"chat_template_kwargs": {"enable_thinking": True, "reasoning_effort": "medium"}},
]


class Bodies:
    def __init__(self, random: Random) -> None:
        self.random = random

    def one_of(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def some(self, most: int, *makers: Callable[[], Any]) -> list[Any]:
        return [self.one_of(*makers)() for _ in range(self.random.randint(0, most))]

    def at_times(self, *choices: Json) -> Json:
        return self.random.choice(choices) if self.random.random() < 1 / 3 else {}

    def text(self) -> str:
        return self.random.choice(PHRASES)

    def function(self, name: str, schema_key: str) -> Json:
        return {
            "name": name,
            schema_key: self.one_of(*SCHEMAS),
            **self.one_of({}, {"description": self.text()}),
            **self.at_times({"strict": False}, {"strict": True}, {"defer_loading": True}),
        }


class MessagesBodies(Bodies):
    def body(self) -> Json:
        self.has_tools = self.random.random() < 0.4
        turns = self.some(4, self.user, self.assistant, self.assistant, self.system)
        schema = {"type": "json_schema", "schema": SCHEMAS[0]}
        return {
            "messages": [*self.some(1, self.system), self.user(), *turns],
            "max_tokens": 2000,
            **self.one_of({}, {"system": self.instructions()}),
            **(self.tools() if self.has_tools else {}),
            **self.at_times(
                {"thinking": {"type": "enabled", "budget_tokens": 1024}},
                *({"thinking": {"type": t}} for t in ["disabled", "adaptive", "between_tools"]),
            ),
            **self.at_times(
                {"output_config": {"effort": "low"}}, {"output_config": {"format": schema}}
            ),
            **self.one_of(*SAMPLING),
        }

    def tools(self) -> Json:
        tide, moon = (self.function(name, "input_schema") for name in ["tide", "moon"])
        choices = [{"type": kind} for kind in ["auto", "any", "none"]]
        choices.append({"type": "tool", "name": "tide"})
        return {
            "tools": [tide, *self.some(1, lambda: {**moon, "type": "custom"})],
            **self.at_times(*({"tool_choice": choice} for choice in choices)),
        }

    def block(self) -> Json:
        cached = self.at_times({"cache_control": {"type": "ephemeral"}})
        return {"type": "text", "text": self.text(), **cached}

    def instructions(self) -> Any:
        billed = self.one_of(BILLING_HEADER, f"{BILLING_HEADER}\n{self.text()}")
        blocks = self.some(3, self.block, lambda: {"type": "text", "text": billed})
        return self.one_of(self.text(), self.text(), blocks, blocks, billed)

    def system(self) -> Json:
        return {"role": "system", "content": self.instructions()}

    def user(self) -> Json:
        blocks = self.some(3, self.block, self.block, self.result)
        return {"role": "user", "content": self.one_of(self.text(), blocks)}

    def result(self) -> Json:
        reference = {"type": "tool_reference", "tool_name": "tide"}
        blocks = self.some(3, self.block, lambda: reference if self.has_tools else self.block())
        return {
            "type": "tool_result",
            "tool_use_id": CALL_ID,
            **self.one_of({}, {"content": self.text()}, {"content": blocks}),
            **self.at_times({"is_error": True}),
        }

    def assistant(self) -> Json:
        call = {"type": "tool_use", "id": CALL_ID, "name": "tide"}
        blocks = self.some(
            4,
            self.block,
            lambda: {"type": "thinking", "thinking": self.text(), "signature": "x"},
            lambda: {"type": "redacted_thinking", "data": "x"},
            lambda: {**call, "input": self.one_of(*ARGUMENTS)},
        )
        return {"role": "assistant", "content": self.one_of(self.text(), blocks, blocks)}


class ResponsesBodies(Bodies):
    def body(self) -> Json:
        turns = [self.user, self.assistant, self.instruction, self.reasoning]
        items = self.some(5, *turns, *turns, self.call, self.call, self.output, self.discovery)
        items += self.some(3, self.discovery) if self.random.random() < 0.1 else []
        items = [*self.some(2, self.instruction), self.user(), *items]
        formats: list[Json] = [{"type": "text"}, {"type": "json_object"}]
        formats.append({"type": "json_schema", "name": "n", "schema": SCHEMAS[0]})
        return {
            "input": items if self.random.random() < 0.9 else self.text(),
            **self.one_of({}, {"instructions": self.text()}),
            **self.at_times(self.tools()),
            **self.at_times(*({"reasoning": {"effort": effort}} for effort in ["none", "high"])),
            **self.at_times(*({"text": {"format": one}} for one in formats)),
            **self.at_times({"max_output_tokens": 32}, {"truncation": "auto", "store": False}),
            **self.one_of(*SAMPLING),
        }

    def tool(self, name: str) -> Json:
        tool = {"type": "function", **self.function(name, "parameters")}
        return tool | self.at_times({"parameters": None})

    def namespace(self) -> Json:
        tools = [self.tool("wave"), *self.some(1, lambda: self.tool("salt"))]
        return {"type": "namespace", "name": "sea", "description": "Of the sea.", "tools": tools}

    def tools(self) -> Json:
        search = {"type": "tool_search", "execution": "client", "description": "Finds."}
        tide = {"type": "function", "name": "tide"}
        allowed = {"type": "allowed_tools", "mode": "auto", "tools": [tide]}
        others = self.some(1, self.namespace, lambda: {**search, "parameters": SCHEMAS[0]})
        choices = ["none", "auto", "required", tide, allowed]
        again = {**self.namespace(), "tools": [self.tool("foam")]}
        return {
            "tools": [self.tool("tide"), *others, *self.one_of([], [self.tool("sun"), again])],
            **self.at_times(*({"tool_choice": choice} for choice in choices)),
        }

    def content(self, kind: str) -> Any:
        return self.one_of(self.text(), self.some(3, lambda: {"type": kind, "text": self.text()}))

    def status(self) -> Json:
        return self.at_times(*({"status": s} for s in ["completed", "in_progress", "incomplete"]))

    def user(self) -> Json:
        typed = self.at_times({"type": "message"})
        return {"role": "user", "content": self.content("input_text"), **typed}

    def instruction(self) -> Json:
        role = self.one_of("system", "developer", "developer")
        return {"role": role, "content": self.content("input_text")}

    def assistant(self) -> Json:
        refusal = {"content": [{"type": "refusal", "refusal": self.text()}]}
        message = {"role": "assistant", "content": self.content("output_text"), **self.status()}
        return message | self.at_times(refusal)

    def reasoning(self) -> Json:
        return {
            "type": "reasoning",
            "summary": self.some(2, lambda: {"type": "summary_text", "text": self.text()}),
            "content": self.some(2, lambda: {"type": "reasoning_text", "text": self.text()}),
            **self.status(),
        }

    def call(self) -> Json:
        return {
            "type": "function_call",
            "call_id": CALL_ID,
            "name": "tide",
            "arguments": self.one_of("", *map(json.dumps, ARGUMENTS)),
            **self.at_times({"namespace": "sea"}),
            **self.status(),
        }

    def output(self) -> Json:
        output = self.content("input_text")
        return {"type": "function_call_output", "call_id": CALL_ID, "output": output}

    def discovery(self) -> Json:
        search = {"call_id": CALL_ID, "execution": "client"}
        tools = [self.tool(self.one_of("tide", "moon")), *self.some(1, self.namespace)]
        items: list[Json] = [
            {"type": "tool_search_call", **search, "arguments": ARGUMENTS[0]},
            {"type": "tool_search_output", **search, "tools": self.one_of(tools, tools, [])},
            {"type": "additional_tools", "role": "developer", "tools": tools},
        ]
        return self.random.choice(items)
