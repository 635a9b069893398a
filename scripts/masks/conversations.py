"""Seeded conversations in which every text is a word of its own, and so can be found again."""

import json
from dataclasses import dataclass, field
from random import Random
from typing import Any

from expected import Json

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "find",
            "description": "Finds it.",
            "parameters": {
                "type": "object",
                "required": ["what"],
                "properties": {"what": {"type": "string", "description": "It."}},
            },
        },
    }
]
# A letter for each message: system, user, assistant, tool, and for the assistant also one with
# reasoning, an empty one, a call, a call with text and reasoning, two calls, and a call without
# arguments. U and T are empty.
PLANS = (
    "ua uaua suau uaur urur ucta uctau uCtr uCtrua udtta uctctau uc uct uCtu ueua uaue uaa uaaua "
    "uuau aua sau uasua unta uaUa ucTa"
)
STEPS = ("ua", "ua", "ur", "ue", "ucta", "uCtr", "udtta", "uctcta", "unta", "uaa")
# What a message may say of its own, to look like the start or the end of a turn.
DECOYS = ("assistant\n", "\nAssistant: ", "<|im_start|>assistant\n", "[/INST]", "<|end|>", "é世界")


@dataclass
class Shape:
    """Templates differ in what they take."""

    has_parts: bool = False
    spells_arguments: bool = False
    has_null_content: bool = False  # Beside calls.


SHAPES = (
    Shape(),
    Shape(has_null_content=True),
    Shape(spells_arguments=True, has_null_content=True),
    Shape(has_parts=True),
)


@dataclass
class Chat:
    plan: str
    body: Json = field(default_factory=dict)  # As /tokenize takes it.
    # Each text by its kind: "answer", "reasoning", "argument" or "other".
    kinds: dict[str, str] = field(default_factory=dict)
    # The answers after which a turn must end: no call or other answer follows them.
    whole_answers: list[str] = field(default_factory=list)


class ChatMaker:
    def __init__(self, plan: str, seed: str, shape: Shape) -> None:
        self.random, self.shape, self.chat = Random(seed), shape, Chat(plan)
        self.call_ids: list[str] = []
        self.calls = 0

    def make(self) -> Chat:
        plan, random = self.chat.plan, self.random
        messages = [self.message(letter, plan[at + 1 : at + 2]) for at, letter in enumerate(plan)]
        body: Json = {"conversation": messages}
        body["add_generation_prompt"] = plan[-1] in "ut" and random.random() < 0.7
        if self.calls or random.random() < 0.2:
            body["tools"] = TOOLS
        if random.random() < 0.3:
            thinks = random.random() < 0.5
            body["chat_template_kwargs"] = {"enable_thinking": thinks, "thinking": thinks}
        self.chat.body = body
        return self.chat

    def text(self, kind: str) -> str:
        word = f"Zq{len(self.chat.kinds):02}"
        decoy = self.random.choice(DECOYS) if self.random.random() < 0.3 else "and"
        text = f"{word}a" if kind == "argument" else f"{word}a {decoy} {word}z"
        self.chat.kinds[text] = kind
        return text

    def content(self, text: str) -> Any:
        return [{"type": "text", "text": text}] if self.shape.has_parts else text

    def call(self, has_arguments: bool) -> Json:
        self.calls += 1
        self.call_ids.append(f"call{self.calls:05}")
        given = {"what": self.text("argument")} if has_arguments else {}
        arguments = json.dumps(given) if self.shape.spells_arguments else given
        function = {"name": "find", "arguments": arguments}
        return {"id": self.call_ids[-1], "type": "function", "function": function}

    def message(self, letter: str, following: str) -> Json:
        if letter in "suUtT":
            role = {"s": "system", "u": "user", "t": "tool"}[letter.lower()]
            text = self.text("other") if letter.islower() else ""
            answered = (
                {"name": "find", "tool_call_id": self.call_ids.pop(0)} if role == "tool" else {}
            )
            return {"role": role, "content": self.content(text), **answered}

        text = self.text("answer") if letter in "arC" else ""
        message: Json = {"role": "assistant", "content": self.content(text)}
        if letter in "ar" and following in ("", "u"):
            self.chat.whole_answers.append(text)
        if letter in "rC":
            reasoning = self.text("reasoning")
            message["reasoning_content"] = reasoning
            if letter == "r":  # gpt-oss takes no reasoning beside both text and calls.
                message["thinking"] = reasoning
        if letter in "cCdn":
            message["tool_calls"] = [self.call(letter != "n") for _ in range(1 + (letter == "d"))]
            if self.shape.has_null_content and not text:
                message["content"] = None
        return message


def plans(seed: int, count: int) -> list[str]:
    """The fixed ones, and so many longer ones."""
    random = Random(seed)
    longer = (
        random.choice(("", "s")) + "".join(random.choices(STEPS, k=3)) + random.choice(("", "u"))
        for _ in range(count)
    )
    return [*PLANS.split(), *longer]
