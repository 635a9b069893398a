"""Compares /v1/messages/render and /v1/responses/render with those of a running `vllm-rs render`.

    python3 scripts/compare_renders.py PATH/TO/vllm-rs [--seed 1] [--model FOLDER]

`vllm-rs` is in the wheel of vLLM 0.36. Both servers listen on loopback. They serve a small
tokenizer with each of our own templates, or else the models of --model. It exits with 0 only if the
answers are the same, and each count is the length of the render. With --write, vLLM's answers
become tests/data/expected/renders.jsonl.
"""

import argparse
import http.client
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from random import Random

from expected import DATA, ROOT, Json, write_lines
from renders.bodies import MessagesBodies, ResponsesBodies
from renders.templates import TEMPLATES
from serving import free_port, post, running, serving

Connection = http.client.HTTPConnection

APIS: list[tuple[str, str, type[MessagesBodies | ResponsesBodies]]] = [
    ("/v1/messages/render", "/v1/messages/count_tokens", MessagesBodies),
    ("/v1/responses/render", "/v1/responses/input_tokens", ResponsesBodies),
]
# vLLM needs one.
CONFIG = {
    "model_type": "llama",
    "max_position_embeddings": 65536,
    "vocab_size": 262400,
    "num_attention_heads": 16,
}
WRITTEN_REQUESTS = 12


def folders(models: list[Path], scratch: Path) -> Iterator[Path]:
    for model in models:
        yield shutil.copytree(model, scratch / model.name, copy_function=shutil.copyfile)
    for name, template in {} if models else TEMPLATES.items():
        folder = shutil.copytree(DATA / "tokenizers" / "byte_bpe", scratch / name)
        (folder / "chat_template.jinja").write_text(template, encoding="utf-8")
        yield folder


def vllm_serving(program: Path, folder: Path) -> AbstractContextManager[Connection]:
    folder.chmod(0o755)
    if not (folder / "config.json").exists():
        (folder / "config.json").write_text(json.dumps(CONFIG))
    os.environ.update(HF_HUB_OFFLINE="1", VLLM_NO_USAGE_STATS="1", VLLM_LOGGING_LEVEL="ERROR")
    port = free_port()
    flags = ["--host=127.0.0.1", f"--port={port}", "--served-model-name=m"]
    flags += ["--tool-call-parser=hermes", "--reasoning-parser=none"]
    return running([program, "render", folder, *flags], port, "/health")


class Comparison:
    def __init__(self, ours: Connection, theirs: Connection) -> None:
        self.ours, self.theirs = ours, theirs
        self.tally = Counter[str]()

    def prompt_of(self, answer: Json) -> str:
        return str(
            post(self.ours, "/detokenize", {"tokens": answer.get("token_ids", [])})["prompt"]
        )

    def check(self, path: str, count_path: str, body: Json) -> Json | None:
        """Returns the case for the tests, unless vLLM refuses the body."""
        want, got = post(self.theirs, path, body), post(self.ours, path, body)
        if "error" in want:
            self.tally["refused by both" if "error" in got else "refused by vLLM alone"] += 1
            return None
        # A tool parser writes a grammar in the model's own syntax, which tokserve does not.
        has_grammar = "structural_tag" in want["sampling_params"].get("structured_outputs", {})
        for answer in [want, got]:
            answer.pop("request_id", None)
            if has_grammar:
                answer.get("sampling_params", {}).pop("structured_outputs", None)
        count = post(self.ours, count_path, body).get("input_tokens")
        is_same = got == want and count == len(want["token_ids"])
        self.tally["same" if is_same else "different"] += 1
        if not is_same and self.tally["different"] <= 2:
            print(f"{path} {json.dumps(body)}")
            for name, answer in [("vLLM", want), ("tokserve", got)]:
                print(f"  {name}: {self.prompt_of(answer)!r} {answer | {'token_ids': ...}}")
        case = {"path": path, "count_path": count_path, "body": body, "has_grammar": has_grammar}
        case["prompt"] = self.prompt_of(want)
        return case | {"count": len(want.pop("token_ids")), "answer": want}


def compare(folder: Path, args: argparse.Namespace) -> tuple[Counter[str], list[Json]]:
    with (
        vllm_serving(args.vllm_rs, folder) as theirs,
        serving(args.program, [f"--model=m={folder}"]) as ours,
    ):
        comparison, cases = Comparison(ours, theirs), list[Json]()
        for path, count_path, maker in APIS:
            bodies = maker(Random(f"{args.seed} {folder.name} {path}"))
            drawn = [{"model": "m", **bodies.body()} for _ in range(args.requests)]
            # The shortest come first, so that a difference is shown on one of them.
            checked = {
                id(body): comparison.check(path, count_path, body)
                for body in sorted(drawn, key=lambda body: len(str(body)))
            }
            cases += [case for body in drawn if (case := checked[id(body)])][:WRITTEN_REQUESTS]
    return comparison.tally, cases


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("vllm_rs", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tokserve")
    parser.add_argument("--requests", type=int, default=200, help="for each model and API")
    parser.add_argument("--seed", type=int, default=0)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--model", type=Path, action="append", default=[], help="repeat it")
    either.add_argument("--write", action="store_true")
    args = parser.parse_args()

    lines, has_failed = list[Json](), False
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders(args.model, Path(scratch)):
            tally, cases = compare(folder, args)
            print(f"{folder.name}: {dict(tally)}", flush=True)
            has_failed = has_failed or tally["different"] > 0 or tally["same"] == 0
            lines += [{"template": TEMPLATES.get(folder.name)}, *cases]
    if args.write:
        write_lines("renders", iter(lines))
    sys.exit(1 if has_failed else 0)


if __name__ == "__main__":
    main()
