"""The document is OpenAPI, and its examples and errors are the server's."""

import json
import re

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator
from served import JSON, MODELS


def examples_of(media):
    """By name. A lone example has the empty one."""
    if "example" in media:
        return {"": media["example"]}
    return {name: example["value"] for name, example in media.get("examples", {}).items()}


def example_path(served, path, operation):
    parameters = map(served.resolve, operation.get("parameters", []))
    return path.format(**{one["name"]: one.get("example") for one in parameters})


def example_bodies(served, operation):
    if "requestBody" not in operation:
        return {"": None}
    return examples_of(served.resolve(operation["requestBody"])["content"][JSON])


def keys_of(answer):
    return sorted(answer) if isinstance(answer, dict) else None


def test_the_document_is_valid_openapi(served):
    OpenAPIV31SpecValidator(served.document).validate()


def test_every_component_is_used(served):
    used = set(re.findall(r'"#/components/(\w+)/([\w-]+)"', json.dumps(served.document)))
    components = served.document["components"]
    defined = {(kind, name) for kind in components for name in components[kind]}
    assert defined - used == {("securitySchemes", name) for name in ["apiKey", "apiKeyHeader"]}


def test_every_operation_has_a_name_a_summary_and_a_known_tag(served):
    tags = [[tag["name"]] for tag in served.document["tags"]]
    for _, path, operation in served.operations():
        assert operation["operationId"] and operation["summary"] and operation["tags"] in tags, path


def test_every_example_fits_its_schema(served, subtests):
    for _, path, operation in served.operations():
        messages = [*operation["responses"].values(), operation.get("requestBody", {})]
        for message in map(served.resolve, messages):
            for media in message.get("content", {}).values():
                for name, example in examples_of(media).items():
                    with subtests.test(path=path, example=name):
                        served.validator(media["schema"]).validate(example)


def test_every_example_request_gets_an_answer_with_the_keys_of_its_example(served, subtests):
    for method, path, operation in served.operations():
        content = served.resolve(operation["responses"]["200"])["content"]
        media_type, media = next(iter(content.items()))
        bodies, expected = example_bodies(served, operation), examples_of(media)
        assert bodies and bodies.keys() == expected.keys(), path
        for name, body in bodies.items():
            with subtests.test(path=path, example=name):
                answer = served.send(method, example_path(served, path, operation), json=body)
                assert answer.status_code == 200, answer.text
                served.check_answer(operation, answer)
                # The config decides the keys of /tokenizer_info.
                if media_type == JSON and path != "/tokenizer_info":
                    assert keys_of(answer.json()) == keys_of(expected[name])


@pytest.mark.parametrize(
    ("status", "change"),
    [
        (401, {"headers": {"Authorization": None}}),
        (405, {"method": "put"}),
        (417, {"headers": {"Expect": "a-miracle"}}),
        (431, {"headers": {"Long": "a" * 40_000}}),
    ],
)
def test_every_route_refuses_bad_http_in_its_own_shape(served, subtests, status, change):
    for method, path, operation in served.operations():
        with subtests.test(path=path):
            request = {"method": method, "path": example_path(served, path, operation), **change}
            answer = served.send(**request)
            is_open = status == 401 and operation.get("security") == []
            assert answer.status_code == (200 if is_open else status)
            served.check_answer(operation, answer)


def test_the_binary_answer_has_the_tensors_that_its_table_lists(served):
    schemas = served.document["components"]["schemas"]
    listed = {}
    for line in schemas["TokenizeTensors"]["description"].splitlines():
        if line.startswith("| `"):
            names, dtype, shape = line.strip("| ").split(" | ")
            listed |= dict.fromkeys(re.findall(r"\w+", names), (dtype, shape))

    def tensors(body):
        accept = {"Accept": "application/x-safetensors"}
        answer = served.send("post", "/tokenize", json=body, headers=accept)
        served.check_answer(served.document["paths"]["/tokenize"]["post"], answer)
        return json.loads(answer.content[8 : 8 + int.from_bytes(answer.content[:8], "little")])

    flags = [name for name in schemas["OutputOptions"]["properties"] if name.startswith("return_")]
    of_chats = {"return_assistant_tokens_mask": True, "return_labels": True}
    body = {flag: flag != "return_tokens" for flag in flags if flag not in of_chats}
    body |= {"text": ["a a a"], "max_length": 4, "return_overflowing_tokens": True}
    turns = [{"role": role, "content": "a a a a"} for role in ("user", "assistant")]
    model = next(name for name, (_, template) in MODELS.items() if template)
    chat = {"model": model, "conversation": turns, "max_length": 7}
    header = tensors(chat | of_chats) | tensors(body)
    shapes = {(7,): "tokens", (7, 2): "tokens, 2", (2,): "rows", (1,): "texts"}
    found = {name: (one["dtype"], shapes[tuple(one["shape"])]) for name, one in header.items()}
    assert found == listed
