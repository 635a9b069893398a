"""Small requests that make large answers or take much memory, for every route."""

import json
from dataclasses import dataclass
from typing import Any

from loadtest.harness import Failure
from loadtest.harness.server import Server

MODEL = "m"
# Like a published template that repeats a part of the request, only more so.
TEMPLATE = "{% for m in messages %}{{ tools | tojson }}{{ m.content }}{% endfor %}"


@dataclass(frozen=True)
class Request:
    name: str
    wire: bytes
    varies: bool = False  # No two answers are the same.


def get(path: str, varies: bool = False) -> Request:
    return Request(f"GET {path}", f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode(), varies)


def post(path: str, kind: str, body: object, headers: str = "") -> Request:
    text = json.dumps(body, separators=(",", ":"))
    head = f"POST {path} HTTP/1.1\r\nHost: a\r\nX-Request-Id: a\r\n{headers}"
    return Request(f"{path}, {kind}", f"{head}Content-Length: {len(text)}\r\n\r\n{text}".encode())


def fetch_json(server: Server, path: str, body: object = None) -> Any:
    with server.http(timeout=60) as connection:
        connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
        response = connection.getresponse()
        if response.status != 200:
            raise Failure(f"{path} gave {response.status}: {response.read()!r}")
        return json.load(response)


def longest_token(server: Server) -> tuple[int, str]:
    ids = list(range(fetch_json(server, f"/models/{MODEL}")["vocabulary_size"]))
    tokens = fetch_json(server, "/detokenize", {"input_ids": ids, "return_tokens": True})["tokens"]
    return max(enumerate(tokens), key=lambda listed: len(listed[1]))


def requests_for(server: Server) -> list[Request]:
    """The server's model is named MODEL, and has TEMPLATE."""
    long_id, long_token = longest_token(server)
    padding = {"padding": "max_length", "max_length": 32_768, "pad_token": long_token}
    padded = {"text": ["hi"] * 64, **padding}
    windows = {"truncation": True, "return_overflowing_tokens": True}
    words = "a b " * 1000
    tensor = {"name": "text", "datatype": "BYTES", "shape": [16], "data": ["hi"] * 16}
    messages = [{"role": "user", "content": "hi"}] * 100
    tools = [{"type": "function", "function": {"name": "f", "description": words}}]
    chat = {"messages": messages, "tools": tools}
    ids = [long_id] * 2500
    infer = f"/v2/models/{MODEL}/infer"
    return [
        post("/tokenize", "padding", padded),
        post("/tokenize", "padding under 1 MB", {**padded, "max_length": 1000}),
        post(
            "/tokenize",
            "padding on an I/O thread",
            {**padding, "text": "hi", "max_length": 16_000, "return_tokens": True},
        ),
        post("/tokenize", "tensors", padded, "Accept: application/x-safetensors\r\n"),
        post("/tokenize", "windows", {"text": words, **windows, "max_length": 400, "stride": 396}),
        post(
            "/tokenize",
            "windows of pairs",
            {"text": words[:600], "text_pair": words[:600], **windows, "max_length": 6},
        ),
        post("/tokenize", "conversation", {"conversation": messages, "tools": tools}),
        post("/v1/tokenize", "vLLM", {**chat, "return_token_strs": True}),
        post("/tokenize", "llama.cpp", {"content": ids, "with_pieces": True}),
        post("/tokenize", "TEI", {"inputs": "!?" * 7000}),
        post("/count", "messages", chat),
        post(
            "/chunk",
            "overlap",
            {"text": "A b\n\n" * 300, "max_tokens": 200, "overlap_tokens": 190}
            | {"return_input_ids": True},
        ),
        post("/detokenize", "long tokens", {"input_ids": ids, "return_tokens": True}),
        post("/v1/detokenize", "three dialects", {"tokens": ids}),
        post("/decode", "long tokens", {"ids": ids}),
        post("/apply-template", "tools", chat),
        post("/v1/chat/completions/render", "offsets", {**chat, "return_token_offsets": True}),
        post("/v1/completions/render", "salt", {"prompt": [""] * 2000, "cache_salt": "s" * 1000}),
        post(infer, "JSON", {"inputs": [tensor], "parameters": padding}),
        post(
            infer,
            "binary",
            {"inputs": [tensor], "parameters": {**padding, "binary_data_output": True}},
        ),
        *map(get, ["/openapi.json", "/", "/playground/tokens.css", "/tokenizer_info", "/models"]),
        get("/metrics", varies=True),
    ]
