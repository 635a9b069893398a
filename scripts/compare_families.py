"""Compares the render routes with their references, for the families that have no template.

    python=$(scripts/pinned-python formats scripts/requirements-formats.txt)
    $python scripts/compare_families.py --vllm vllm-rs --gpt-oss FOLDER --deepseek FOLDER \\
        --tekken tekken.json --o200k o200k_base.tiktoken

Each family is compared only if its file is given. DeepSeek's folder may be that of V3, to which the
later versions' tokens are then added. The tekken.json stands for the later versions too. It exits
with 0 only if every request that a reference takes has the reference's ids.
"""

import argparse
import http.client
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from expected import ROOT, Json
from families import models, references
from families.references import ROUTES, Reference
from families.requests import Requests
from serving import post, serving

# tokserve refuses these on purpose; see "Families without a template" in docs/chat.md.
DELIBERATE = (
    "must be a JSON object",
    "tools within the conversation",
    "tools of its own",
    "defer_loading cannot be set for every tool",
)


class Comparison:
    def __init__(self, program: Path, seed: int, count: int, scratch: Path) -> None:
        self.program, self.seed, self.count, self.scratch = program, seed, count, scratch
        self.total = Counter[str]()

    def run(
        self,
        name: str,
        flags: list[str],
        reference: Reference,
        makers: dict[str, Callable[[], Json]],
    ) -> None:
        with serving(self.program, flags) as connection:
            for api, make in makers.items():
                tally = Counter[str]()
                for body in sorted((make() for _ in range(self.count)), key=lambda b: len(str(b))):
                    want, answer = reference(api, body), post(connection, ROUTES[api], body)
                    outcome = judge(want, answer)
                    tally[outcome] += 1
                    if outcome == "failed" and tally[outcome] == 1:
                        show(connection, body, want, answer)
                if not tally["passed"]:
                    tally["failed"] += 1
                print(f"{name} {api}: {dict(tally)}", flush=True)
                self.total += tally

    def with_vllm(self, program: Path, tokenizer: Json, model_type: str) -> None:
        folder = models.write_model(self.scratch / model_type, tokenizer, model_type)
        requests = Requests(f"{self.seed} {model_type}", models.MARKERS[model_type])
        with references.vllm(program, folder) as reference:
            makers = {api: getattr(requests, api) for api in ROUTES}
            self.run(model_type, [f"--model=m={folder}"], reference, makers)

    def with_mistral_common(self, name: str, tekken: Json) -> None:
        file = models.write_tekken(self.scratch / name, tekken)
        requests = Requests(f"{self.seed} {name}", models.MISTRAL_MARKERS)
        makers = {"chat": lambda: requests.chat(rare=0.3)}
        self.run(name, [f"--model=m={file}"], references.mistral_common(file), makers)

    def with_openai_harmony(self, ranks: Path) -> None:
        (file := self.scratch / "o200k_base.tiktoken").symlink_to(ranks.resolve())
        requests = Requests(f"{self.seed} harmony", models.MARKERS["gpt_oss"])
        # Its JSON library is older than vLLM's, and writes 1e16 for 1e+16.
        requests.numbers = [number for number in requests.numbers if number < 1e16]

        def make() -> Json:
            return {
                "messages": requests.some(
                    lambda: {"role": "user", "content": requests.text()}, 1, 2
                ),
                "tools": [{"type": "function", "function": one} for one in requests.functions()],
            }

        flags = [f"--model=m={file}", "--rank-encoding=o200k_harmony"]
        self.run("o200k_harmony", flags, references.openai_harmony(ranks), {"chat": make})


def judge(want: list[int] | None, answer: Json) -> str:
    if want is None:
        return "refused by the reference" if "token_ids" in answer else "refused by both"
    if any(words in answer.get("error", {}).get("message", "") for words in DELIBERATE):
        return "refused on purpose"
    return "passed" if answer.get("token_ids") == want else "failed"


def show(
    connection: http.client.HTTPConnection, body: Json, want: list[int] | None, answer: Json
) -> None:
    print(f"FAIL {json.dumps(body, ensure_ascii=False)}")
    for label, ids in (("want", want), ("got ", answer.get("token_ids"))):
        decoded = post(connection, "/detokenize", {"input_ids": ids}) if ids else {}
        print(f"  {label} {decoded.get('text', answer)!r}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tokserve")
    for flag in ("--vllm", "--gpt-oss", "--deepseek", "--tekken", "--o200k"):
        parser.add_argument(flag, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--requests", type=int, default=300, help="for each family and route")
    args = parser.parse_args()
    if (args.gpt_oss or args.deepseek) and not args.vllm:
        parser.error("--gpt-oss and --deepseek need --vllm")

    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(args.program, args.seed, args.requests, Path(scratch))
        if args.gpt_oss:
            tokenizer = json.loads((args.gpt_oss / "tokenizer.json").read_bytes())
            comparison.with_vllm(args.vllm, tokenizer, "gpt_oss")
        if args.deepseek:
            tokenizer = json.loads((args.deepseek / "tokenizer.json").read_bytes())
            models.add_tokens(tokenizer, models.DEEPSEEK_TOKENS, special=False)
            for version in ("32", "4", "41"):
                comparison.with_vllm(args.vllm, tokenizer, f"deepseek_v{version}")
        if args.tekken:
            tekken = json.loads(args.tekken.read_bytes())
            comparison.with_mistral_common("tekken", tekken)
            for version in models.MISTRAL_VERSIONS[1:]:
                comparison.with_mistral_common(version, models.as_version(tekken, version))
        if args.o200k:
            comparison.with_openai_harmony(args.o200k)
    total = comparison.total
    print(f"{total['passed']} passed, {total['failed']} failed")
    return int(total["failed"] > 0 or total["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main())
