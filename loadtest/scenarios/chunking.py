"""POST /chunk on 1 MB and 10 MB, beside the semantic-text-splitter package on the same core."""

import json
import time
from argparse import Namespace
from importlib import import_module

from loadtest import corpus
from loadtest.harness import MB, Failure, on_core, two_cores
from loadtest.harness.scenario import BERT, GPT2, T5, Model, Scenario, Table
from loadtest.harness.server import Server, tokserve

MOST_GROWTH = 15
LEAST_RATIO = 10
# A text without a safe cut outgrows the processor's caches; the scaling scenario allows as much.
MOST_AWKWARD_GROWTH = 20
AWKWARD = {"one word": "a", "spaces": " ", "newlines": "\n", "full stops": "."}


def our_seconds(server: Server, text: str, max_tokens: int) -> float:
    """From the request's first byte to the answer's last. The peer counts no special tokens."""
    request = {"text": text, "max_tokens": max_tokens, "add_special_tokens": False}
    body = json.dumps(request, ensure_ascii=False).encode()
    with server.http(timeout=120) as connection:
        start = time.perf_counter()
        connection.request("POST", "/chunk", body)
        response = connection.getresponse()
        answer = response.read()
        seconds = time.perf_counter() - start
    if response.status != 200:
        raise Failure(f"/chunk answered {response.status}: {answer.decode()}")
    chunks = json.loads(answer)["chunks"]
    if "".join(chunk["text"] for chunk in chunks) != text:
        raise Failure("the chunks joined are not the text")
    if max(chunk["count"] for chunk in chunks) > max_tokens:
        raise Failure("a chunk has too many tokens")
    return seconds


def peer_seconds(model: Model, text: str, max_tokens: int, core: int) -> float:
    splitter = import_module("semantic_text_splitter").TextSplitter.from_huggingface_tokenizer_file(
        str(model.folder / "tokenizer.json"), max_tokens
    )
    with on_core(core):
        start = time.perf_counter()
        splitter.chunks(text)
        return time.perf_counter() - start


def small_and_large(server: Server, texts: list[str], options: Namespace) -> list[float]:
    """The least seconds of several runs, since noise only ever adds."""
    return [
        min(our_seconds(server, text, options.max_tokens) for _ in range(options.runs))
        for text in texts
    ]


def measure(options: Namespace) -> Table:
    core, _ = two_cores()
    sizes = [int(options.megabytes * MB), int(options.megabytes * 10 * MB)]
    prose = [corpus.slices("prose", size, 1)[0] for size in sizes]
    table = Table("Model", "Text", "ms", "Growth", "At most", "Peer's ms", "Ratio", "Target")
    for model in options.models:
        with tokserve([model], core=core) as server:
            small, large = small_and_large(server, prose, options)
            peer = peer_seconds(model, prose[0], options.max_tokens, core)
            table.row(
                *(model.name, "prose", f"{small * 1e3:.0f} → {large * 1e3:.0f}"),
                *(f"{large / small:.1f}×", f"{MOST_GROWTH}×"),
                *(f"{peer * 1e3:.0f}", f"{peer / small:.0f}×", f"{LEAST_RATIO}×"),
                met=large / small <= MOST_GROWTH and peer / small >= LEAST_RATIO,
            )
            for name, unit in AWKWARD.items() if options.awkward else ():
                small, large = small_and_large(server, [unit * size for size in sizes], options)
                table.row(
                    *(model.name, name, f"{small * 1e3:.0f} → {large * 1e3:.0f}"),
                    *(f"{large / small:.1f}×", f"{MOST_AWKWARD_GROWTH}×", "", "", ""),
                    met=large / small <= MOST_AWKWARD_GROWTH,
                )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2, T5)
    scenario.add_argument("--max-tokens", type=int, default=512, help="of a chunk")
    scenario.add_argument("--megabytes", type=float, default=1, help="of the smaller text")
    scenario.add_argument("--runs", type=int, default=3, help="of which the best counts")
    scenario.add_argument("--awkward", action="store_true", help="also texts without sentences")
    scenario.run(measure)
