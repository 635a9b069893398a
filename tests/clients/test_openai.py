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
