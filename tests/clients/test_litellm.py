"""LiteLLM counts against tokserve when a model's `api_base` names it, as docs/gateways.md says."""

import asyncio
import importlib

import pytest

MESSAGES = [{"role": "user", "content": "When is high water?"}]
SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
FUNCTION = {"name": "tide", "description": "The tide.", "parameters": SCHEMA}


pytestmark = pytest.mark.filterwarnings("ignore:.*ReadOnly")  # Of LiteLLM's own types.


@pytest.fixture(scope="module")
def litellm():
    with pytest.MonkeyPatch.context() as patch:
        # It would otherwise download its tables.
        patch.setenv("LITELLM_OFFLINE_MODE", "true")
        patch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "true")
        yield importlib.import_module("litellm")


@pytest.mark.parametrize(("provider", "path"), [("anthropic", ""), ("openai", "/v1")])
def test_a_count_is_the_length_of_the_render(served, litellm, provider, path):
    count = asyncio.run(
        litellm.acount_tokens(
            model=f"{provider}/chat",
            messages=MESSAGES,
            system="Be brief.",
            api_base=served.url + path,
            api_key=served.key,
        )
    )
    # After an error it estimates, and says so only here.
    assert count.tokenizer_type == f"{provider}_api"
    length = served.rendered_length("messages", model="chat", messages=MESSAGES, system="Be brief.")
    assert count.total_tokens == length


def test_tools_are_counted(served, litellm):
    tools = [{"type": "function", "function": FUNCTION}]
    count = asyncio.run(
        litellm.acount_tokens(
            "anthropic/chat", MESSAGES, tools, api_base=served.url, api_key=served.key
        )
    )
    assert count.total_tokens == served.rendered_length(
        "chat/completions", model="chat", messages=MESSAGES, tools=tools
    )
