"""Seeded requests in the three chat APIs, most of which a family's reference takes."""

import json
from functools import partial
from random import Random
from typing import Any

from expected import Json

TEXTS = [
    *["Ok.", "When is high water in Málaga?", "  明日は?\n", 'Say "no" <b>twice</b> & stop. '],
    *["a\tb\r\n\nc  ", " ", "", "/x\n", "null", "1e5", '{"z":  1, "a": [1.50]}', "\x1f\x7f\\ 😀"],
]
NUMBERS = [0, -3, 2.5, 1.0, 1e-5, -2.5e-5, 1e-7, 1e15, 1e16, 1e21, 2**63, 2**64, 1e-10]
EFFORTS = ["none", "minimal", "low", "low", "medium", "high", "high", "xhigh", "max"]
NAMES = ["tide", "get_port-2", "f"]


class Requests:
    """`markers` are further texts, such as the spellings of control tokens."""

    def __init__(self, seed: str, markers: list[str]) -> None:
        self.rng, self.texts, self.calls = Random(seed), TEXTS + markers, 0
        self.numbers = NUMBERS

    def maybe(self, chance: float, **fields: Any) -> Json:
        return {key: value for key, value in fields.items() if self.rng.random() < chance}

    def some(self, make: Any, least: int, most: int) -> list[Any]:
        return [make() for _ in range(self.rng.randint(least, most))]

    def text(self) -> str:
        return "".join(self.rng.choices(self.texts, k=self.rng.randint(1, 2)))

    def content(self, kind: str = "text") -> Any:
        if self.rng.random() < 0.6:
            return self.text()
        return self.some(lambda: {"type": kind, "text": self.rng.choice(self.texts)}, 1, 3)

    def value(self, depth: int = 2) -> Any:
        kind = self.rng.randrange(5 if depth else 3)
        if kind >= 3:
            return self.some(lambda: self.value(depth - 1), 0, 2) if kind == 3 else self.values(0)
        return [self.text(), self.rng.choice(self.numbers), self.rng.choice([None, True])][kind]

    def values(self, depth: int = 2) -> Json:
        return {self.text(): self.value(depth) for _ in range(self.rng.randint(0, 3))}

    def schema(self, depth: int = 2, kind: Any = None) -> Json:
        rng, inner = self.rng, partial(self.schema, depth - 1)
        kinds = ["string", "string", "integer", "number", "boolean", "null", ["integer", "null"]]
        kind = kind or rng.choice([*kinds, None, *["object", "array", "oneOf", "anyOf"] * depth])
        schema = self.maybe(0.4, description=rng.choice(["Same.", self.text()]))
        schema |= self.maybe(0.15, title=self.text(), default=self.value(1), nullable=True)
        schema |= self.maybe(0.15, enum=["a", self.text() + "!", 1], examples=[self.text(), 2])
        if kind in ("oneOf", "anyOf"):
            return schema | {kind: self.some(inner, 1, 3)}
        if kind == "object":
            names = rng.sample(["port", "days", "é x", "null"], rng.randint(0, 3))
            schema |= {"properties": {name: inner() for name in names}, "required": names[:1]}
        if kind == "array":
            schema |= self.maybe(0.8, items=inner())
        return schema | ({"type": kind} if kind else {})

    def function(self, name: str) -> Json:
        given = self.maybe(0.8, description=self.text(), parameters=self.schema(kind="object"))
        return {"name": name, **given, **self.maybe(0.1, strict=False, defer_loading=True)}

    def functions(self) -> list[Json]:
        return [self.function(name) for name in NAMES[: self.rng.randint(1, 3)]]

    def arguments(self) -> str:
        if self.rng.random() < 0.1:
            return self.text()
        return json.dumps(self.values(), indent=self.rng.choice([None, 1]))

    def call_ids(self) -> tuple[list[str], list[str]]:
        """Those of some calls, and those of their results."""
        first, self.calls = self.calls, self.calls + self.rng.randint(1, 3)
        ids = [f"{self.rng.choice(['', 'call_'])}id{n:07}" for n in range(first, self.calls)]
        answered = self.rng.sample(ids, len(ids))
        return ids, answered if self.rng.random() < 0.95 else self.rng.choices(ids, k=2)

    def switches(self) -> Json:
        flag = self.rng.random() < 0.7
        kwargs = self.maybe(0.15, thinking=flag, enable_thinking=self.rng.random() < 0.7)
        kwargs |= self.maybe(
            0.1, drop_thinking=False, reasoning_effort=self.rng.choice([30, "low"])
        )
        return {"chat_template_kwargs": kwargs} if kwargs else {}

    def chat_turn(self, rare: float) -> list[Json]:
        kind = self.rng.choices(
            ["user", "answer", "calls", "system", "developer"], [4, 3, 3, 1, rare]
        )[0]
        if kind not in ("answer", "calls"):
            tools = [
                {"type": "function", "function": self.function(f"own{self.rng.getrandbits(20)}")}
            ]
            own = self.maybe(0.3 * (kind == "developer"), tools=tools)
            return [{"role": kind, "content": self.content(), **own}]
        message = {"role": "assistant", "content": self.content()}
        message |= self.maybe(
            0.4 * rare, **{self.rng.choice(["reasoning", "reasoning_content"]): self.text()}
        )
        message |= self.maybe(0.03, refusal=self.text())
        if kind == "answer":
            return [message | self.maybe(0.05, content=None)]
        ids, answered = self.call_ids()
        message["tool_calls"] = [
            {
                "id": one,
                "type": "function",
                "function": {"name": self.rng.choice(NAMES), "arguments": self.arguments()},
            }
            for one in ids
        ]
        results = [
            {"role": "tool", "tool_call_id": one, "content": self.content()} for one in answered
        ]
        return [message | self.maybe(0.7, content=None), *results]

    def chat(self, rare: float = 1) -> Json:
        """`rare` scales the chance of what Mistral's formats mostly refuse."""
        rng = self.rng
        messages: list[Json] = [{"role": "system", "content": self.content()}] * rng.randint(0, 1)
        messages += [{"role": "user", "content": self.content()}] * (rng.random() < 0.9)
        messages += [one for turn in self.some(lambda: self.chat_turn(rare), 1, 4) for one in turn]
        body = {"messages": messages, **self.switches()} if rare == 1 else {"messages": messages}
        body |= self.maybe(
            0.4, tools=[{"type": "function", "function": one} for one in self.functions()]
        )
        body |= self.maybe(0.3 * rare, reasoning_effort=rng.choice(EFFORTS))
        schema = {
            "type": "json_schema",
            "json_schema": {"name": "n", "schema": self.schema(1, "object")},
        }
        body |= self.maybe(0.1, response_format=rng.choice([{"type": "json_object"}, schema]))
        if messages[-1]["role"] == "assistant" and rng.random() < 0.7:
            if rng.random() < 0.5:
                return body | {"continue_final_message": True, "add_generation_prompt": False}
            messages.append({"role": "user", "content": self.content()})
        return body | self.maybe(0.1, add_generation_prompt=False)

    def messages_turn(self) -> list[Json]:
        def blocks(least: int) -> list[Json]:
            return self.some(lambda: {"type": "text", "text": self.text()}, least, 2)

        kind = self.rng.choices(["user", "answer", "calls", "system"], [4, 3, 3, 1])[0]
        if kind in ("user", "system"):
            return [{"role": kind, "content": self.content()}]
        said = self.some(
            lambda: {"type": "thinking", "thinking": self.text(), "signature": ""}, 0, 2
        )
        if kind == "answer":
            return [{"role": "assistant", "content": said + blocks(1)}]
        ids, answered = self.call_ids()
        calls = [
            {"type": "tool_use", "id": one, "name": "tide", "input": self.values()} for one in ids
        ]
        found = [{"type": "tool_reference", "tool_name": "tide"}]
        results = [
            {
                "type": "tool_result",
                "tool_use_id": one,
                "content": self.content(),
                **self.maybe(0.03, content=found),
            }
            for one in answered
        ]
        return [
            {"role": "assistant", "content": said + blocks(0) + calls},
            {"role": "user", "content": results + blocks(0)},
        ]

    def messages(self) -> Json:
        turns = [
            [{"role": "user", "content": self.text() + "?"}],
            *self.some(self.messages_turn, 0, 4),
        ]
        tools = self.functions()
        for tool in tools:
            tool["input_schema"] = tool.pop("parameters", {"type": "object"})
        body = {
            "messages": [one for turn in turns for one in turn],
            "max_tokens": 32,
            **self.switches(),
        }
        body |= self.maybe(0.5, system=self.content(), tools=tools)
        thinking = {"type": self.rng.choice(["disabled", "adaptive"])}
        return body | self.maybe(
            0.2,
            thinking=thinking,
            output_config={"effort": self.rng.choice(["low", "high", "max"])},
        )

    def responses_turn(self) -> list[Json]:
        kind = self.rng.choices(
            ["user", "answer", "calls", "system", "developer"], [4, 3, 3, 1, 1]
        )[0]
        if kind not in ("answer", "calls"):
            return [{"role": kind, "content": self.content("input_text")}]
        thought = {
            "type": "reasoning",
            "id": "r",
            "summary": [],
            "content": [{"type": "reasoning_text", "text": self.text()}],
        }
        items = [thought] * self.rng.randint(0, 1)
        if kind == "answer" or self.rng.random() < 0.3:
            items.append({"role": "assistant", "content": self.content("output_text")})
        if kind == "answer":
            return items
        ids, answered = self.call_ids()
        items += [
            {"type": "function_call", "call_id": one, "name": "tide", "arguments": self.arguments()}
            for one in ids
        ]
        return items + [
            {"type": "function_call_output", "call_id": one, "output": self.content("input_text")}
            for one in answered
        ]

    def responses(self) -> Json:
        items = [one for turn in self.some(self.responses_turn, 1, 4) for one in turn]
        body = {"input": items or self.text(), **self.switches()}
        tools = [{"type": "function", **one} for one in self.functions()]
        body |= self.maybe(0.5, instructions=self.text(), tools=tools)
        return body | self.maybe(0.2, reasoning={"effort": self.rng.choice(EFFORTS)})
