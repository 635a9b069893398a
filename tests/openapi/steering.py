"""A hook for schemathesis. No schema knows the models' names or vocabularies, so left alone few of
its requests would get as far as an answer. This makes most of the well-formed ones fit a model."""

import json
import zlib

import schemathesis
from served import MODELS

ONE_LEFT_ALONE_IN = 5
SMALLEST_VOCABULARY = 433
JSON_SIZE = "Inference-Header-Content-Length"
ROLES = ["user", "assistant", "system", "developer", "tool"]


def with_plain_integers(value):
    """To JSON Schema 8.0 is an integer, and so is one past 64 bits. The server takes neither."""
    if isinstance(value, dict):
        return {key: with_plain_integers(one) for key, one in value.items()}
    if isinstance(value, list):
        return [with_plain_integers(one) for one in value]
    if type(value) in (int, float) and value == int(value):
        return max(-(2**63), min(int(value), 2**63 - 1))
    return value


def within_vocabulary(ids):
    if isinstance(ids, list):
        return [within_vocabulary(one) for one in ids]
    return ids if isinstance(ids, str) else ids % SMALLEST_VOCABULARY


def fit_options(options, model):
    for field, least, spread in [
        ("max_length", 4, 20),
        ("max_tokens", 12, 20),
        ("pad_to_multiple_of", 0, 5),
        ("stride", 0, 3),
        ("overlap_tokens", 0, 8),
    ]:
        if isinstance(options.get(field), int):
            options[field] = least + options[field] % spread
    if options.get("pad_token") is not None:
        options["pad_token"] = "a"
    if model != "org/byte_bpe":
        options.pop("add_prefix_space", None)


def fit_tensors(body, model):
    texts = [text for text in body["inputs"][0].get("data") or [] if isinstance(text, str)]
    for tensor, name in zip(body["inputs"], ["text", "text_pair"], strict=False):
        tensor.update(name=name, shape=[len(texts)], data=texts, parameters=None)
    fit_options(body.get("parameters") or {}, model)


def fit_message(message):
    if message["role"] not in ROLES:
        message["role"] = ROLES[len(message["role"]) % len(ROLES)]
    message.pop("tools", None)


def fit_generation(body):
    """These must agree with other fields, in ways that no schema says."""
    for field in ["tool_choice", "function_call", "top_logprobs", "structured_outputs"]:
        body.pop(field, None)
    form = body.get("response_format")
    if isinstance(form, dict) and form.get("type") == "json_schema":
        form["json_schema"] = {"schema": {}}
    for field in ["max_completion_tokens", "truncate_prompt_tokens"]:
        if isinstance(body.get(field), int):
            body[field] = 1 + body[field] % 20
    if isinstance(body.get("prompt"), list):
        body["prompt"] = [one or "a" if isinstance(one, list) else one for one in body["prompt"]]
        body["prompt"] = body["prompt"] or "a"


def fit_anthropic(body):
    """Messages without text are left out, and a budget must fit in max_tokens."""
    body["messages"].append({"role": "user", "content": "a"})
    if (body.get("thinking") or {}).get("type") == "enabled":
        body["thinking"]["type"] = "adaptive"


def fit_body(body, model):
    body["model"] = model
    for field in ["input_ids", "tokens", "ids", "prompt_ids"]:
        if body.get(field):
            body[field] = within_vocabulary(body[field])
    if isinstance(state := body.get("state"), dict) and isinstance(state.get("ids"), list):
        state["ids"] = within_vocabulary(state["ids"])
    for message in body.get("messages") or []:
        fit_message(message)
    if body.get("messages") or "prompt" in body:
        fit_generation(body)
    if "input" in body:
        for field in ["tool_choice", "structured_outputs"]:
            body.pop(field, None)
    fit_options(body, model)


def frame_as_tensor(case, text):
    data = len(text).to_bytes(4, "little") + text
    tensor = {"name": "text", "datatype": "BYTES", "shape": [1]}
    tensor["parameters"] = {"binary_data_size": len(data)}
    start = json.dumps({"inputs": [tensor], "parameters": {"binary_data_output": True}}).encode()
    case.body = start + data
    case.headers[JSON_SIZE] = str(len(start))


@schemathesis.hook
def before_call(_context, case, _arguments):
    # The choices depend only on the case, so that a failure shrinks and repeats.
    choice, lot = divmod(zlib.crc32(ascii(case.body).encode()), ONE_LEFT_ALONE_IN)
    if lot == 0 or case.method != "POST" or not case.meta.generation.mode.is_positive:
        return
    is_json = isinstance(case.body, dict)
    is_chat = case.path.startswith(("/v1/messages/", "/v1/responses/")) or (
        is_json and (case.body.get("messages") or case.body.get("conversation"))
    )
    models = [name for name, (_, template) in MODELS.items() if template or not is_chat]
    choice, index = divmod(choice, len(models))
    case.body = with_plain_integers(case.body)
    if case.path.startswith("/v1/messages/"):
        fit_anthropic(case.body)

    if not case.path.endswith("/infer"):
        fit_body(case.body, models[index])
        if case.path == "/v1/tokenize" and choice % 2:
            case.headers["Accept"] = "application/x-safetensors"
        return
    case.path_parameters = {"name": models[index]}
    if is_json:
        case.headers.pop(JSON_SIZE, None)
        fit_tensors(case.body, models[index])
    else:
        frame_as_tensor(case, case.body.data.decode(errors="replace").encode())
