"""Each reference gives the ids of a request's prompt, or None if it refuses the request."""

import copy
import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openai_harmony as harmony
from expected import Json
from mistral_common.exceptions import MistralCommonException
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer
from serving import post

Reference = Callable[[str, Json], list[int] | None]

ROUTES = {
    "chat": "/v1/chat/completions/render",
    "messages": "/v1/messages/render",
    "responses": "/v1/responses/render",
}
DATE = "2025-08-05"
# Whoever starts a server passes it on.
os.environ["VLLM_SYSTEM_START_DATE"] = DATE


def ask(connection: http.client.HTTPConnection, api: str, body: Json) -> list[int] | None:
    ids: list[int] | None = post(connection, ROUTES[api], body).get("token_ids")
    return ids


@contextmanager
def vllm(program: Path, folder: Path) -> Iterator[Reference]:
    """`vllm-rs render`, on a free port of loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--host=127.0.0.1", f"--port={port}", "--served-model-name=m"]
    flags += ["--tool-call-parser=hermes", "--language-model-only"]
    quiet = {"HF_HUB_OFFLINE": "1", "VLLM_NO_USAGE_STATS": "1", "VLLM_LOGGING_LEVEL": "ERROR"}
    command = [str(program), "render", str(folder), *flags]
    with subprocess.Popen(
        command, env=os.environ | quiet, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            while connection.sock is None:
                if server.poll() is not None:
                    sys.exit(f"this did not start: {' '.join(command)}")
                try:
                    connection.connect()
                except OSError:
                    time.sleep(0.1)
            yield lambda api, body: ask(connection, api, {**body, "model": "m"})
        finally:
            connection.close()
            server.kill()


def mistral_common(tekken: Path) -> Reference:
    """As vLLM's Python front end calls it."""
    tokenizer = MistralTokenizer.from_file(tekken)

    def render(_api: str, given: Json) -> list[int] | None:
        body = copy.deepcopy(given)
        for message in body["messages"]:
            for call in message.get("tool_calls", []):
                call["id"] = call["id"][-9:]
            if "tool_call_id" in message:
                message["tool_call_id"] = message["tool_call_id"][-9:]
        if body.pop("add_generation_prompt", True) and body["messages"][-1]["role"] == "assistant":
            return None
        try:
            request = ChatCompletionRequest.from_openai(**body)
            return list(tokenizer.encode_chat_completion(request).tokens)
        except (MistralCommonException, AssertionError, ValueError):
            return None

    return render


def harmony_encoding(ranks: Path) -> Any:
    """`ranks` is the file of o200k_base."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "o200k_base.tiktoken").symlink_to(ranks.resolve())
        os.environ["TIKTOKEN_ENCODINGS_BASE"] = folder
        encoding = harmony.load_harmony_encoding(harmony.HarmonyEncodingName.HARMONY_GPT_OSS)
        del os.environ["TIKTOKEN_ENCODINGS_BASE"]
    return encoding


def openai_harmony(ranks: Path) -> Reference:
    """For the users' messages and the tools of a request.

    How other messages map to Harmony's is vLLM's own affair, which vllm-rs shows.
    """
    encoding = harmony_encoding(ranks)
    message = harmony.Message.from_role_and_content

    def render(_api: str, body: Json) -> list[int] | None:
        functions = [tool["function"] for tool in body["tools"]]
        tools = [
            harmony.ToolDescription.new(
                one["name"], one.get("description", ""), one.get("parameters")
            )
            for one in functions
        ]
        messages = [
            message("system", harmony.SystemContent.new().with_conversation_start_date(DATE)),
            message("developer", harmony.DeveloperContent.new().with_function_tools(tools)),
            *[message("user", one["content"]) for one in body["messages"]],
        ]
        conversation = harmony.Conversation.from_messages(messages)
        return list(
            encoding.render_conversation_for_completion(conversation, harmony.Role.ASSISTANT)
        )

    return render
