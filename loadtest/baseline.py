"""The server that people write today: FastAPI and tokenizers, set up to be as fast as they go.

    loadtest/python -m loadtest.baseline FOLDER PORT

It answers {"text": "..."} with the same bytes as tokserve, and refuses every other option.
"""

import argparse
import json
from pathlib import Path

import orjson
import uvicorn
from fastapi import FastAPI, Request, Response

from tokenizers import Tokenizer


def plain_tokenizer(folder: Path) -> Tokenizer:
    """The tokenizer without the truncation and padding that its file may store."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def returns_type_ids(folder: Path, tokenizer: Tokenizer) -> bool:
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_bytes()) if path.exists() else {}
    if "model_input_names" in config:
        return "token_type_ids" in config["model_input_names"]
    untyped = config.get("tokenizer_class", "").startswith(("DistilBert", "MPNet"))
    return type(tokenizer.model).__name__ == "WordPiece" and not untyped


def make_app(folder: Path) -> FastAPI:
    app = FastAPI()
    tokenizer = plain_tokenizer(folder)
    with_type_ids = returns_type_ids(folder, tokenizer)

    # Async, with no model of the body: a thread pool and validation would only slow it down.
    @app.post("/tokenize")
    async def tokenize(request: Request) -> Response:
        body = orjson.loads(await request.body())
        if list(body) != ["text"] or not isinstance(body["text"], str):
            return Response("the baseline takes one text and no options", status_code=400)
        (encoding,) = tokenizer.encode_batch_fast([body["text"]])
        answer = {"input_ids": encoding.ids}
        if with_type_ids:
            answer["token_type_ids"] = encoding.type_ids
        answer["attention_mask"] = encoding.attention_mask
        return Response(orjson.dumps(answer), media_type="application/json")

    @app.get("/ready")
    async def ready() -> Response:
        return Response()

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("port", type=int)
    arguments = parser.parse_args()
    uvicorn.run(
        make_app(arguments.folder),
        host="127.0.0.1",
        port=arguments.port,
        loop="uvloop",
        http="httptools",
        log_level="warning",
        timeout_keep_alive=75,
    )


if __name__ == "__main__":
    main()
