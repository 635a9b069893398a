"""The fields of each request, and the choices of each field, are those that the server reads.

The server has no list of them to ask for. But each is a quoted word in its source, or a row of
the options table, so every such word is tried as a field, and as a choice.
"""

import re
from pathlib import Path

import pytest
from served import JSON

ROOT = Path(__file__).parents[2]
SOURCES = [
    *(ROOT / "server").rglob("*.cpp"),
    *(ROOT / "core/json").glob("*.cpp"),
    ROOT / "core/option_table.cpp",
]
WORDS = {word for file in SOURCES for word in re.findall(r'"([a-z]\w*)"', file.read_text())}
for table in ("core/request_options.hpp", "core/chunk_options.hpp"):
    WORDS |= set(re.findall(r"  TOKSERVE_OPTION\(\s*(\w+)", (ROOT / table).read_text()))
# A second of these in a body makes it another request, or none.
TEXT_KEYS = {"text", "conversation", "prompt", "messages", "content", "inputs", "input_ids"}
NO_FIELD_TAKES = 0.5
VALUES = [None, True, False, -2, -1, 0, 8, NO_FIELD_TAKES, "a", "bert", "[PAD]", [], [{}], [1], {}]

CHAT = [{"role": "user", "content": "a"}]
# A path, the schemas that make up one of its bodies, and the least such body.
REQUESTS = [
    ("/tokenize", ["TokenizeTextRequest"], {"text": "a"}),
    ("/tokenize", ["TokenizeConversationRequest"], {"conversation": CHAT}),
    ("/tokenize", ["VllmPromptRequest"], {"prompt": "a"}),
    ("/tokenize", ["VllmMessagesRequest"], {"messages": CHAT}),
    ("/tokenize", ["LlamaTokenizeRequest"], {"content": "a"}),
    ("/tokenize", ["TeiTokenizeRequest"], {"inputs": "a"}),
    ("/detokenize", ["DetokenizeRequest"], {"input_ids": [1]}),
    ("/detokenize", ["DialectDetokenizeRequest"], {"tokens": [1]}),
    ("/detokenize/stream", ["DetokenizeStreamRequest"], {"input_ids": [1]}),
    ("/detokenize/tokens", ["DetokenizeTokensRequest"], {"tokens": ["a"]}),
    ("/count", ["CountTextRequest"], {"text": "a"}),
    ("/count", ["CountConversationRequest"], {"conversation": CHAT}),
    ("/count", ["CountMessagesRequest"], {"messages": CHAT}),
    ("/chunk", ["ChunkRequest"], {"text": "a"}),
    ("/decode", ["TeiDecodeRequest"], {"ids": [1]}),
    ("/apply-template", ["OpenAiChatRequest"], {"messages": CHAT}),
    ("/v1/completions/render", ["VllmCompletionRequest"], {"prompt": "a"}),
    (
        "/v1/chat/completions/render",
        ["OpenAiChatRequest", "VllmRenderFields", "VllmChatSamplingFields"],
        {"messages": CHAT},
    ),
    ("/v1/messages/count_tokens", ["AnthropicRequest"], {"messages": CHAT}),
    (
        "/v1/messages/render",
        ["AnthropicRequest", "VllmCommonRenderFields", "AnthropicSamplingFields"],
        {"messages": CHAT},
    ),
    ("/v1/responses/input_tokens", ["ResponsesRequest"], {"input": "a"}),
    (
        "/v1/responses/render",
        ["ResponsesRequest", "VllmCommonRenderFields", "ResponsesSamplingFields"],
        {"input": "a"},
    ),
]


class Probe:
    """Sends the least body with one field more."""

    def __init__(self, served, path, names, body):
        self.served, self.path = served, path
        self.body = {"model": "org/byte_bpe", **body}  # It takes add_prefix_space.
        self.operation = served.document["paths"][path]["post"]
        schema = {"allOf": [{"$ref": f"#/components/schemas/{name}"} for name in names]}
        self.validator = served.validator(schema)
        self.fields = self._fields_of(schema)

    def _fields_of(self, schema):
        schema = self.served.resolve(schema)
        fields = {
            key: self.served.resolve(one) for key, one in schema.get("properties", {}).items()
        }
        for part in schema.get("allOf", []):
            fields |= self._fields_of(part)
        return fields

    def send(self, field, value):
        return self.served.send("post", self.path, json=self.body | {field: value})

    def allows(self, field, value):
        return self.validator.is_valid(self.body | {field: value})


@pytest.fixture(params=REQUESTS, ids=lambda request: f"{request[0]}-{request[1][0]}")
def probe(served, request):
    return Probe(served, *request.param)


def test_every_form_of_a_body_is_probed(served):
    probed = {name for _, names, _ in REQUESTS for name in names}
    for _, path, operation in served.operations():
        if "requestBody" in operation and not path.startswith("/v2/"):
            schema = served.resolve(operation["requestBody"])["content"][JSON]["schema"]
            forms = schema.get("oneOf") or schema.get("allOf") or [schema]
            assert {form["$ref"].rpartition("/")[2] for form in forms} <= probed


def test_a_field_that_the_schema_lacks_is_refused_or_ignored_as_the_schema_says(probe):
    assert probe.fields.keys() <= WORDS
    for field in sorted(WORDS - probe.fields.keys() - TEXT_KEYS):
        answer = probe.send(field, NO_FIELD_TAKES)
        assert answer.ok == probe.allows(field, NO_FIELD_TAKES), (field, answer.text)
        if not answer.ok and not answer.json()["error"]["message"].startswith("unknown field"):
            # The server knows it, but it must be for another form of the body.
            filled = [value for value in VALUES if value not in (None, [])]
            assert not any(probe.send(field, value).ok for value in filled), field


def test_a_field_takes_some_value_and_none_that_the_schema_forbids(probe):
    for field, schema in probe.fields.items():
        taken = []
        listed = [*schema.get("enum", []), *schema.get("examples", [])]
        for value in [*VALUES, *listed, probe.body.get(field)]:
            answer = probe.send(field, value)
            probe.served.check_answer(probe.operation, answer)
            if answer.ok:
                assert probe.allows(field, value), (field, value)
                taken.append(value)
        assert schema.get("type") == "null" or any(one is not None for one in taken), field
        # A dialect would take anything for a field that it did not read.
        takes_any_number = schema.keys() == {"description"} or "number" in schema.get("type", [])
        assert NO_FIELD_TAKES not in taken or takes_any_number, field


def test_the_choices_of_a_field_are_those_of_the_schema(served):
    probe = Probe(served, *REQUESTS[0])
    choices = {field: one["enum"] for field, one in probe.fields.items() if "enum" in one}
    assert "truncation" in choices
    for field, listed in choices.items():
        tried = {*WORDS, *listed, True, False, None}
        assert {value for value in tried if probe.send(field, value).ok} == set(listed), field
