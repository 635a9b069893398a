import numpy as np
import pytest
from tritonclient import http
from tritonclient.utils import InferenceServerException

MODEL = "org/wordpiece"
OUTPUTS = ["input_ids", "attention_mask", "token_type_ids"]
TEXTS = ["Hello world", "", 'naïve "café" 😀 and a longer row']


@pytest.fixture
def client(served):
    with http.InferenceServerClient(served.address) as client:
        yield client


def tensor(texts, name="text", *, binary=True):
    array = np.array(texts, dtype=object)
    return http.InferInput(name, list(array.shape), "BYTES").set_data_from_numpy(array, binary)


def test_health_and_metadata(client, served):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert client.is_model_ready(MODEL, "1", headers=served.headers)
    assert not client.is_model_ready("other", headers=served.headers)
    assert client.get_server_metadata(headers=served.headers)["name"] == "tokserve"
    metadata = client.get_model_metadata(MODEL, headers=served.headers)
    assert [output["name"] for output in metadata["outputs"]] == OUTPUTS


@pytest.mark.parametrize("binary_input", [True, False])
@pytest.mark.parametrize("binary_output", [None, True, False])
def test_inference_gives_the_native_answer(client, served, binary_input, binary_output):
    named = [http.InferRequestedOutput(name, bool(binary_output)) for name in OUTPUTS]
    result = client.infer(
        MODEL,
        [tensor(TEXTS, binary=binary_input), tensor([[t] for t in TEXTS[::-1]], "text_pair")],
        outputs=None if binary_output is None else named,
        parameters={"truncation": True, "max_length": 24},
        request_id="7",
        priority=1,
        headers=served.headers,
    )
    native = served.tokenize(
        model=MODEL, text=TEXTS, text_pair=TEXTS[::-1], padding=True, truncation=True, max_length=24
    )
    assert {name: result.as_numpy(name).tolist() for name in OUTPUTS} == native
    assert result.get_response()["id"] == "7"
    assert ("data" in result.get_output("input_ids")) == (binary_output is False)


def test_an_answer_in_parts_with_both_kinds_of_output(client, served):
    texts = [TEXTS[2] * 3000] * 30
    outputs = [http.InferRequestedOutput(name, name != "input_ids") for name in OUTPUTS]
    result = client.infer(MODEL, [tensor(texts)], outputs=outputs, headers=served.headers)
    native = served.tokenize(model=MODEL, text=texts)
    assert all(np.array_equal(result.as_numpy(name), native[name]) for name in OUTPUTS)


def test_a_model_without_a_pad_token_answers_even_rows_only(client, served):
    result = client.infer("unpadded", [tensor(TEXTS[:1])], headers=served.headers)
    native = served.tokenize(model="unpadded", text=TEXTS[:1])
    assert result.as_numpy("input_ids").tolist() == native["input_ids"]
    with pytest.raises(InferenceServerException, match="pad_token"):
        client.infer("unpadded", [tensor(TEXTS)], headers=served.headers)


def test_errors_reach_the_caller_with_their_message(client, served):
    with pytest.raises(InferenceServerException, match=r"\[401\] the API key is missing"):
        client.infer(MODEL, [tensor(TEXTS)])
    with pytest.raises(InferenceServerException, match=r"\[404\] no model has that name"):
        client.infer("other", [tensor(TEXTS)], headers=served.headers)
    with pytest.raises(InferenceServerException, match=r"\[400\] a compressed body"):
        client.infer(
            MODEL, [tensor(TEXTS)], request_compression_algorithm="gzip", headers=served.headers
        )
