"""Writes expected/message_counts.jsonl: OpenAI's published rule, on ranks/small.tiktoken.

Run it with the packages of requirements-formats.txt. The rule is that of the cookbook's "How to
count tokens with tiktoken", so the chats hold only what that covers.
"""

import random
from collections.abc import Callable, Iterator

from expected import DATA, Json, write_lines
from formats.makers import MAKERS

PER_FUNCTION = {"cl100k_base": 10, "o200k_base": 7}
TEXTS = ["", "the dog", "It opens.", "Wait..", "<|endoftext|>", "café 世界", " 12345\n\n", "a:b"]
NAMES = ["baker", "get_weather", "theDog2"]

Count = Callable[[str], int]


def tokens_of_message(message: Json, count: Count) -> int:
    return 3 + sum(map(count, message.values())) + ("name" in message)


def tokens_of_property(name: str, schema: Json, count: Count) -> int:
    tokens = 3 + count(f"{name}:{schema['type']}:{schema['description'].removesuffix('.')}")
    if "enum" in schema:
        tokens += -3 + sum(3 + count(choice) for choice in schema["enum"])
    return tokens


def tokens_of_function(function: Json, count: Count) -> int:
    properties = function["parameters"]["properties"]
    tokens = count(f"{function['name']}:{function['description'].removesuffix('.')}")
    tokens += sum(tokens_of_property(name, schema, count) for name, schema in properties.items())
    return tokens + (3 if properties else 0)


def make_message(draw: random.Random) -> Json:
    role = draw.choice(["system", "developer", "user", "assistant", "tool"])
    message = {"role": role, "content": draw.choice(TEXTS) + draw.choice(TEXTS)}
    if role == "tool":
        return message | {"tool_call_id": "call_1"}
    return message | ({"name": draw.choice(NAMES)} if draw.random() < 0.3 else {})


def make_function(draw: random.Random, name: str) -> Json:
    properties: Json = {}
    for key in draw.sample(NAMES, draw.randrange(4)):
        properties[key] = {"type": "string", "description": draw.choice(TEXTS)}
        if draw.random() < 0.5:
            properties[key]["enum"] = draw.sample(TEXTS, draw.randint(1, 3))
    parameters = {"type": "object", "properties": properties}
    return {"name": name, "description": draw.choice(TEXTS), "parameters": parameters}


def cases(encoding: str) -> Iterator[Json]:
    encode = MAKERS[encoding](DATA / "ranks" / "small.tiktoken").encode

    def count(text: str) -> int:
        return len(encode(text))

    draw = random.Random(encoding)
    for _ in range(12):
        messages = [make_message(draw) for _ in range(draw.randint(1, 5))]
        functions = [make_function(draw, name) for name in NAMES[: draw.randrange(3)]]
        tokens = 3 + sum(tokens_of_message(message, count) for message in messages)
        tokens += sum(PER_FUNCTION[encoding] + tokens_of_function(one, count) for one in functions)
        yield {
            "encoding": encoding,
            "messages": messages,
            "tools": [{"type": "function", "function": one} for one in functions],
            "count": tokens + (12 if functions else 0),
        }


if __name__ == "__main__":
    write_lines("message_counts", (case for encoding in PER_FUNCTION for case in cases(encoding)))
