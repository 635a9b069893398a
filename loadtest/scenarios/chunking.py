"""POST /chunk on prose or on a Markdown manual, beside the semantic-text-splitter package.

Prose of 1 MB and of 10 MB is cut on one core. With --markdown, each has two cores for the files of
Node's manual, and markdown-it, which neither uses, says where the fences are.
"""

import json
import os
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from itertools import accumulate

from loadtest import corpus
from loadtest.harness import MB, Failure, on_core, two_cores
from loadtest.harness.scenario import BERT, GPT2, T5, Model, Scenario, Table
from loadtest.harness.server import Server, tokserve

MOST_GROWTH = 15
LEAST_RATIO = 10
LEAST_MARKDOWN_RATIO = 30
# A text without a safe cut outgrows the processor's caches; the scaling scenario allows as much.
MOST_AWKWARD_GROWTH = 20
AWKWARD = {"one word": "a", "spaces": " ", "newlines": "\n", "full stops": "."}


def body_for(text: str, max_tokens: int, form: str) -> bytes:
    """The peer counts no special tokens."""
    request = {"text": text, "max_tokens": max_tokens, "add_special_tokens": False, "format": form}
    return json.dumps(request, ensure_ascii=False).encode()


def answer_to(server: Server, body: bytes) -> bytes:
    with server.http(timeout=120) as connection:
        connection.request("POST", "/chunk", body)
        response = connection.getresponse()
        answer: bytes = response.read()
    if response.status != 200:
        raise Failure(f"/chunk answered {response.status}: {answer.decode()}")
    return answer


def checked_chunks(answer: bytes, text: str, max_tokens: int) -> list[str]:
    chunks = json.loads(answer)["chunks"]
    if "".join(chunk["text"] for chunk in chunks) != text:
        raise Failure("the chunks joined are not the text")
    if max(chunk["count"] for chunk in chunks) > max_tokens:
        raise Failure("a chunk has too many tokens")
    return [chunk["text"] for chunk in chunks]


def our_seconds(server: Server, text: str, max_tokens: int) -> float:
    """From connecting to the answer's last byte."""
    body = body_for(text, max_tokens, "text")
    start = time.perf_counter()
    answer = answer_to(server, body)
    seconds = time.perf_counter() - start
    checked_chunks(answer, text, max_tokens)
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


def measure_prose(options: Namespace) -> Table:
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


def fences_of(text: str) -> list[range]:
    """For each fence, the places inside it."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    tokens = import_module("markdown_it").MarkdownIt("commonmark").disable("inline").parse(text)
    spans = [(starts[one.map[0]], starts[one.map[1]]) for one in tokens if one.type == "fence"]
    return [range(begin + 1, begin + len(text[begin:end].rstrip())) for begin, end in spans]


def cuts_in_fences(texts: list[str], fences: list[list[range]], chunked: list[list[str]]) -> int:
    cuts = 0
    for text, of_text, chunks in zip(texts, fences, chunked, strict=True):
        end = 0
        for chunk in chunks:
            end = text.index(chunk, end) + len(chunk)  # The peer trims its chunks.
            cuts += any(end in fence for fence in of_text)
    return cuts


def our_manual(
    model: Model, texts: list[str], max_tokens: int, cores: tuple[int, int]
) -> tuple[float, list[list[str]]]:
    """From the first request to the last answer, on a new server that has seen no word of it."""
    bodies = [body_for(text, max_tokens, "markdown") for text in texts]
    with tokserve([model], core=cores) as server, ThreadPoolExecutor(len(cores)) as clients:
        start = time.perf_counter()
        answers = list(clients.map(partial(answer_to, server), bodies))
        seconds = time.perf_counter() - start
    return seconds, [checked_chunks(*pair, max_tokens) for pair in zip(answers, texts, strict=True)]


def peer_manual(model: Model, texts: list[str], max_tokens: int) -> tuple[float, list[list[str]]]:
    peer = import_module("semantic_text_splitter").MarkdownSplitter
    splitter = peer.from_huggingface_tokenizer_file(
        str(model.folder / "tokenizer.json"), max_tokens
    )
    start = time.perf_counter()
    chunked = splitter.chunk_all(texts)  # It spreads them over the cores.
    return time.perf_counter() - start, chunked


def measure_markdown(options: Namespace) -> Table:
    cores = two_cores()
    os.sched_setaffinity(0, cores)
    texts = corpus.documents("markdown")[: options.files]
    fences = [fences_of(text) for text in texts]
    table = Table(
        *("Model", "MB", "ms", "Peer's ms", "Ratio", "Target"),
        *("Chunks", "Peer's chunks", "Cuts in fences", "Peer's cuts"),
    )
    for model in options.models:
        seconds, ours = min(
            our_manual(model, texts, options.max_tokens, cores) for _ in range(options.runs)
        )
        peer, theirs = peer_manual(model, texts, options.max_tokens)
        cuts, peer_cuts = (cuts_in_fences(texts, fences, chunked) for chunked in (ours, theirs))
        table.row(
            *(model.name, f"{sum(len(text.encode()) for text in texts) / MB:.1f}"),
            *(f"{seconds * 1e3:.0f}", f"{peer * 1e3:.0f}"),
            *(f"{peer / seconds:.0f}×", f"{LEAST_MARKDOWN_RATIO}×"),
            *(sum(map(len, ours)), sum(map(len, theirs)), cuts, peer_cuts),
            met=peer / seconds >= LEAST_MARKDOWN_RATIO and cuts <= peer_cuts,
        )
    return table


def measure(options: Namespace) -> Table:
    return measure_markdown(options) if options.markdown else measure_prose(options)


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2, T5)
    scenario.add_argument("--max-tokens", type=int, default=512, help="of a chunk")
    scenario.add_argument("--megabytes", type=float, default=1, help="of the smaller text")
    scenario.add_argument("--runs", type=int, default=3, help="of which the best counts")
    scenario.add_argument("--awkward", action="store_true", help="also texts without sentences")
    scenario.add_argument("--markdown", action="store_true", help="a manual in place of prose")
    scenario.add_argument("--files", type=int, help="only so many of the manual's")
    scenario.run(measure)
