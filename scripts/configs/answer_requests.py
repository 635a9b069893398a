"""Gives AutoTokenizer's answers for each folder that is named on standard input."""

import json
import sys
from typing import Any

from expected import Json
from transformers import AutoTokenizer

from configs import reply
from configs.folders import requests


def answer(tokenizer: Any, compared: str, request: Json) -> Any:
    """Gives None where the library raises, or ignores a truncation that has no length."""
    if request.get("truncation") and tokenizer.model_max_length > 1e20:
        return None
    try:
        if "conversation" in request:
            variables = request["chat_template_kwargs"]
            return tokenizer.apply_chat_template(
                request["conversation"], tokenize=False, **variables
            )
        encoded = tokenizer(**request)
    except Exception:
        return None
    if compared == "skipped":
        ids = encoded["input_ids"]
        return [ids, tokenizer.backend_tokenizer.decode(ids, skip_special_tokens=True)]
    return sorted(encoded) if compared == "fields" else encoded[compared]


def answers(folder: str) -> list[Any]:
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder)
    except Exception:
        return [None] * len(requests())
    return [answer(tokenizer, *request) for request in requests()]


if __name__ == "__main__":
    reply([answers(folder) for folder in json.load(sys.stdin)])
