import anthropic
import pytest

HI = [{"role": "user", "content": "Hi"}]
REQUEST = {
    "model": "chat",
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "tools": [{"name": "tide", "input_schema": {"type": "object"}}],
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "messages": [
        {"role": "user", "content": "When is high water?"},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Look it up.", "signature": "s"},
                {"type": "tool_use", "id": "c", "name": "tide", "input": {}},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "12"}]},
    ],
}


def client_of(served, key=None):
    return anthropic.Anthropic(base_url=served.url, api_key=key or served.key)


def test_a_count_is_the_length_of_the_render(served):
    length = served.rendered_length("messages", **REQUEST, max_tokens=2000)
    client = client_of(served)
    assert client.messages.count_tokens(**REQUEST).input_tokens == length
    assert client.beta.messages.count_tokens(**REQUEST).input_tokens == length


def test_an_image_is_a_bad_request_that_names_it(served):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": ""}}
    with pytest.raises(anthropic.BadRequestError, match=r"content\[0\] has the type image"):
        client_of(served).messages.count_tokens(
            model="chat", messages=[{"role": "user", "content": [image]}]
        )


def test_errors_have_the_types_that_the_client_knows(served):
    with pytest.raises(anthropic.NotFoundError) as refusal:
        client_of(served).messages.count_tokens(model="other", messages=HI)
    assert refusal.value.type == "not_found_error"
    with pytest.raises(anthropic.AuthenticationError) as refusal:
        client_of(served, "wrong").messages.count_tokens(model="chat", messages=HI)
    assert refusal.value.type == "authentication_error"
