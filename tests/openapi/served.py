"""A running server, beside the document that it gives of itself."""

import jsonschema_rs
import requests

JSON = "application/json"
KEY = "a-key-for-tests"
# By name, the default first: the tokenizer's folder, and its chat template. The first template
# takes content as a string, and the second as parts.
MODELS = {
    "bert": (
        "wordpiece",
        "{% for m in messages %}{{ m.role }}: {{ m.content }} {{ m.tool_calls }}\n{% endfor %}"
        "{{ tools | tojson }}{% if add_generation_prompt %}assistant:{% endif %}",
    ),
    "org/byte_bpe": (
        "byte_bpe",
        "<s>{% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}</s>"
        "{% endfor %}",
    ),
    "sentencepiece_bpe": ("sentencepiece_bpe", None),
    "unigram": ("unigram", None),
}


class Served:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {KEY}"
        self.document = self.send("get", "/openapi.json").json()

    def send(self, method, path, **arguments):
        return self.session.request(method, self.url + path, timeout=60, **arguments)

    def operations(self):
        """The method, path and description of each."""
        for path, by_method in self.document["paths"].items():
            for method, operation in by_method.items():
                yield method, path, operation

    def resolve(self, node):
        """What a reference points to, or else the node itself."""
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.document["components"][kind][name]

    def validator(self, schema):
        whole = {**schema, "components": self.document["components"]}
        return jsonschema_rs.Draft202012Validator(whole)

    def check_answer(self, operation, answer):
        """Its status, content type, headers and body must be among those of the operation."""
        responses = operation["responses"]
        response = self.resolve(responses.get(str(answer.status_code), responses["default"]))
        for name, header in response.get("headers", {}).items():
            assert name in answer.headers or not self.resolve(header).get("required")
        media_type = answer.headers["Content-Type"].partition(";")[0]
        assert media_type in response["content"]
        if media_type == JSON:
            self.validator(response["content"][JSON]["schema"]).validate(answer.json())
