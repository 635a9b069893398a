import openai
import pytest


def test_the_model_list_is_in_the_configured_order(served):
    models = openai.OpenAI(base_url=f"{served.url}/v1", api_key=served.key).models.list().data
    assert [model.id for model in models] == ["chat", "org/wordpiece", "unpadded"]
    assert [model.max_model_len for model in models] == [512, 512, 2**31 - 1]
    assert all(model.created > 0 and model.owned_by == "tokserve" for model in models)


def test_a_wrong_key_is_an_authentication_error(served):
    with pytest.raises(openai.AuthenticationError, match="the API key is missing or wrong"):
        openai.OpenAI(base_url=f"{served.url}/v1", api_key="wrong").models.list()


def client_of(served, key=None):
    return openai.OpenAI(base_url=f"{served.url}/v1", api_key=key or served.key)


def test_a_model_with_a_slash_in_its_name_is_retrieved(served):
    assert client_of(served).models.retrieve("org/wordpiece").id == "org/wordpiece"


def test_input_tokens_are_the_length_of_the_render(served):
    request = {
        "model": "chat",
        "instructions": "Be brief.",
        "tools": [{"type": "function", "name": "tide", "parameters": {}, "strict": False}],
        "input": [
            {"role": "user", "content": "When is high water?"},
            {"type": "function_call", "call_id": "c", "name": "tide", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "At noon."},
        ],
    }
    count = client_of(served).responses.input_tokens.count(**request)
    assert count.object == "response.input_tokens"
    assert count.input_tokens == served.rendered_length("responses", **request)


def test_errors_of_a_count_have_the_fields_that_the_client_reads(served):
    count = client_of(served).responses.input_tokens.count
    with pytest.raises(openai.BadRequestError) as refusal:
        count(model="chat", input="Hi", previous_response_id="resp_1")
    assert refusal.value.param == "previous_response_id"
    with pytest.raises(openai.NotFoundError) as refusal:
        count(model="other", input="Hi")
    assert refusal.value.code == "model_not_found"
    with pytest.raises(openai.AuthenticationError) as refusal:
        client_of(served, "wrong").responses.input_tokens.count(model="chat", input="Hi")
    assert refusal.value.code == "invalid_api_key"
