"""A coding agent's histories, made of the corpora, as each of the three chat APIs sends them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from loadtest import corpus
from loadtest.harness import Failure

Json = dict[str, Any]

STEPS_TO_A_QUESTION = 8


@dataclass(frozen=True)
class Step:
    """A question now and then, a remark with a call of a tool, and its result."""

    question: str | None
    remark: str
    call_id: str
    tool: str
    arguments: Json
    result: str

    def size(self) -> int:
        """About what it adds to a request, in bytes."""
        return 230 + len(json.dumps([self.question, self.remark, self.arguments, self.result]))


@dataclass(frozen=True)
class History:
    system: str
    tools: list[Json]  # Each has a name, a description and parameters.
    steps: list[Step]

    def first(self, steps: int) -> "History":
        return replace(self, steps=self.steps[:steps])


class Agents:
    """Makes histories, and never uses a piece of the corpora twice."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._texts = {kind: "\n\n".join(corpus.documents(kind)) for kind in ("prose", "code")}
        self._used = dict.fromkeys(self._texts, 0)

    def start_over(self) -> None:
        """For servers that have seen none of it."""
        self._used = dict.fromkeys(self._texts, 0)

    def short_history(self, size: int) -> History:
        """A tool, a question and one call."""
        rest = size - 1050
        step = replace(self._step(0), question=self._take("prose", 150))
        step = replace(step, remark=self._take("prose", 80), result=self._take("prose", rest))
        return History(self._take("prose", 150), [self._tool(0, 50)], [step])

    def long_history(self, size: int, more_steps: int = 0) -> History:
        """It has about `size` bytes before its last `more_steps`."""
        tools = [self._tool(number, 300) for number in range(12)]
        history = History(self._take("prose", 6000), tools, [])
        size -= len(json.dumps([history.system, tools]))
        while size > 0:
            history.steps.append(self._full_step(len(history.steps)))
            size -= history.steps[-1].size()
        for _ in range(more_steps):
            history.steps.append(self._full_step(len(history.steps)))
        return history

    def _take(self, kind: str, size: int) -> str:
        start = self._used[kind]
        self._used[kind] += size
        if self._used[kind] > len(self._texts[kind]):
            raise Failure(f"the {kind} corpus is too short for so many requests")
        return self._texts[kind][start : start + size]

    def _tool(self, number: int, description_size: int) -> Json:
        properties = {
            "path": {"type": "string", "description": self._take("prose", description_size // 4)},
            "query": {"type": "string", "description": self._take("prose", description_size // 4)},
            "limit": {"type": "integer"},
        }
        return {
            "name": f"tool_{number}",
            "description": self._take("prose", description_size),
            "parameters": {"type": "object", "properties": properties, "required": ["path"]},
        }

    def _step(self, tool: int) -> Step:
        path = f"src/part_{self._random.randrange(1000)}/file_{self._random.randrange(1000)}.py"
        arguments = {"path": path, "query": self._take("code", 40), "limit": 50}
        call_id = f"call_{self._random.getrandbits(64):016x}"
        return Step(None, "", call_id, f"tool_{tool}", arguments, "")

    def _full_step(self, number: int) -> Step:
        random = self._random
        # Most results are short, and a few are whole files.
        result_size = min(40 + int(random.expovariate(1 / 1800)), 12_000)
        return replace(
            self._step(random.randrange(12)),
            question=self._take("prose", 400) if number % STEPS_TO_A_QUESTION == 0 else None,
            remark=self._take("prose", random.randrange(50, 500)),
            result=self._take(random.choice(["code", "prose"]), result_size),
        )


def question_of(step: Step) -> list[Json]:
    return [{"role": "user", "content": step.question}] if step.question else []


def as_chat(history: History) -> Json:
    messages: list[Json] = [{"role": "system", "content": history.system}]
    for step in history.steps:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"id": step.call_id, "type": "function", "function": function}
        messages += [
            *question_of(step),
            {"role": "assistant", "content": step.remark, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": step.call_id, "content": step.result},
        ]
    tools = [{"type": "function", "function": tool} for tool in history.tools]
    return {"messages": messages, "tools": tools, "max_tokens": 1024}


def as_messages(history: History) -> Json:
    messages: list[Json] = []
    for step in history.steps:
        call = {"type": "tool_use", "id": step.call_id, "name": step.tool, "input": step.arguments}
        result = {"type": "tool_result", "tool_use_id": step.call_id, "content": step.result}
        messages += [
            *question_of(step),
            {"role": "assistant", "content": [{"type": "text", "text": step.remark}, call]},
            {"role": "user", "content": [result]},
        ]
    tools = [
        {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
        for t in history.tools
    ]
    return {"system": history.system, "messages": messages, "tools": tools, "max_tokens": 1024}


def as_responses(history: History) -> Json:
    items: list[Json] = []
    for step in history.steps:
        call = {"call_id": step.call_id, "name": step.tool, "arguments": json.dumps(step.arguments)}
        items += [
            *question_of(step),
            {"role": "assistant", "content": step.remark},
            {"type": "function_call", **call},
            {"type": "function_call_output", "call_id": step.call_id, "output": step.result},
        ]
    tools = [{"type": "function", **tool} for tool in history.tools]
    return {
        "instructions": history.system,
        "input": items,
        "tools": tools,
        "max_output_tokens": 1024,
    }


ROUTES: dict[str, tuple[str, Callable[[History], Json]]] = {
    "chat": ("/v1/chat/completions/render", as_chat),
    "messages": ("/v1/messages/render", as_messages),
    "responses": ("/v1/responses/render", as_responses),
}


def render_request(route: str, model: str, history: History, **fields: object) -> str:
    """A line for tokserve-load."""
    path, body_of = ROUTES[route]
    body = {"model": model, **body_of(history), **fields}
    return f"{path} {json.dumps(body, ensure_ascii=False, separators=(',', ':'))}"
