"""Requests whose options differ, so that one which gets another's settings shows."""

import json
from random import Random
from typing import Any

from loadtest.harness import Failure
from loadtest.harness.scenario import Model

WORDS = [
    *["the", "of", "pool", "lends", "an", "instance", "to", "each", "waiter", "in", "turn,"],
    *["Unbelievably", "isn't", "HTTP/1.1", "3.14159", "x_max=0xFF;", "\n\n", "\t", "done."],
    *["déjà", "Straße", "привет", "مرحبا", "東京タワー", "分词器", "토큰", "e\u0301", "🙂", "ﬁne"],
]
EXTRAS = ["offsets_mapping", "special_tokens_mask", "length", "word_ids", "tokens", "truncated"]


def special_token(model: Model) -> str:
    added = json.loads((model.folder / "tokenizer.json").read_bytes()).get("added_tokens", [])
    if not added:
        raise Failure(f"{model.name} has no special token")
    return str(added[0]["content"])


def _text(random: Random) -> str:
    return " ".join(random.choices(WORDS, k=random.choice([1, 5, 20, 60])))


def _input(random: Random) -> dict[str, Any]:
    shape = random.random()
    if shape < 0.004:  # Long enough to take several slices, between which others get the instance.
        return {"text": " ".join(random.choices(WORDS, k=40_000))}
    if shape < 0.2:
        return {"text": [_text(random) for _ in range(random.randint(2, 5))]}
    if shape < 0.4:
        return {"text": _text(random), "text_pair": _text(random)}
    return {"text": _text(random)}


def mixed_requests(models: list[Model], count: int) -> list[dict[str, Any]]:
    random = Random(0)
    # Not every model has a pad token of its own.
    pad_tokens = {model.name: special_token(model) for model in models}
    requests = []
    for model in random.choices(models, k=count):
        request = {"model": model.name, **_input(random)}
        if random.random() < 0.7:
            request |= {"truncation": True, "max_length": random.randint(16, 96)}
            request["truncation_side"] = random.choice(["left", "right"])
            if "text_pair" not in request and random.random() < 0.2:
                request |= {"return_overflowing_tokens": True, "stride": random.randint(0, 4)}
        if random.random() < 0.7:
            request["padding"] = "max_length" if "max_length" in request else "longest"
            request["padding_side"] = random.choice(["left", "right"])
            request["pad_token"] = pad_tokens[model.name]
        request |= {f"return_{extra}": True for extra in EXTRAS if random.random() < 0.15}
        requests.append(request)
    return requests
