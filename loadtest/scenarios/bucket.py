"""Eight models from a slow bucket, beside a plain parallel download and a local load."""

import shutil
import statistics
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from loadtest.harness import BUILD, MB
from loadtest.harness.scenario import BERT, GPT2, OPTIONAL_FILES, T5, XLMR, Model, Scenario, Table
from loadtest.harness.server import running

MODELS = [
    BERT,
    GPT2,
    T5,
    "mbert=google-bert/bert-base-multilingual-cased",
    "minilm=sentence-transformers/all-MiniLM-L6-v2",
    "roberta=FacebookAI/roberta-base",
    XLMR,
    "bart=facebook/bart-large-cnn",
]
OBJECTS = "/storage/v1/b/models/o/"
MOST_RATIO = 1.3


class Bucket(ThreadingHTTPServer):
    """Google Cloud Storage's downloads, with a delay before each answer."""

    request_queue_size = 256

    def __init__(self, files: dict[str, Path], delay: float) -> None:
        super().__init__(("127.0.0.1", 0), Download)
        self.files = files
        self.delay = delay
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked: list[str] = []


class Download(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Bucket

    def do_GET(self) -> None:
        name = unquote(urlsplit(self.path).path.removeprefix(OBJECTS))
        self.server.asked.append(name)
        time.sleep(self.server.delay)
        path = self.server.files.get(name)
        self.send_response(200 if path else 404)
        self.send_header("Content-Length", str(path.stat().st_size if path else 0))
        if path:
            self.send_header("ETag", f'"{path.stat().st_mtime_ns}"')
        self.end_headers()
        if path:
            with path.open("rb") as file:
                self.connection.sendfile(file)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def bucket_of(models: list[Model], delay: float) -> Iterator[Bucket]:
    files = {
        f"{model.name}/{name}": model.folder / name
        for model in models
        for name in ["tokenizer.json", *OPTIONAL_FILES]
        if (model.folder / name).exists()
    }
    with Bucket(files, delay) as bucket:
        threading.Thread(target=bucket.serve_forever, daemon=True).start()
        try:
            yield bucket
        finally:
            bucket.shutdown()


def seconds_until_ready(bucket: Bucket, sources: list[str], cache: Path) -> float:
    # With no other variables, so that no credentials or proxy of this machine come into play.
    command = ["env", "-i", f"STORAGE_EMULATOR_HOST={bucket.url}", str(BUILD / "tokserve")]
    command += ["serve", f"--cache-dir={cache}", *(f"--model={source}" for source in sources)]
    start = time.perf_counter()
    with running(lambda port: [*command, f"--port={port}"], {0}):
        return time.perf_counter() - start


def seconds_to_download(bucket: Bucket, folder: Path) -> float:
    """Of only the files that exist, all at once."""
    command = ["curl", "--silent", "--fail", "--noproxy", "*", "--create-dirs"]
    command += ["--parallel", "--parallel-immediate", "--parallel-max", "100"]
    for name in bucket.files:
        command += ["--output", str(folder / name), bucket.url + OBJECTS + quote(name, safe="")]
    start = time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def measure(options: Namespace) -> Table:
    work = options.scratch / "round"
    local = [str(work / "plain" / model.name) for model in options.models]
    remote = [f"gs://models/{model.name}" for model in options.models]
    plain, direct = [], []
    with bucket_of(options.models, options.delay) as bucket:
        for _ in range(options.rounds):
            download = seconds_to_download(bucket, work / "plain")
            plain.append(download + seconds_until_ready(bucket, local, work / "local-cache"))
            shutil.rmtree(work)
            bucket.asked.clear()
            direct.append(seconds_until_ready(bucket, remote, work / "remote-cache"))
            shutil.rmtree(work)

    ratio = statistics.median(ours / theirs for ours, theirs in zip(direct, plain, strict=True))
    size = sum(path.stat().st_size for path in bucket.files.values())
    table = Table("Measure", "From the bucket", "curl, then a local load", "Result", "Target")
    table.row(
        f"Until {len(options.models)} models ({size / MB:.0f} MB) are ready",
        f"{statistics.median(direct):.2f} s",
        f"{statistics.median(plain):.2f} s",
        f"{ratio:.2f}×",
        f"{MOST_RATIO}× at most",
        met=ratio <= MOST_RATIO,
    )
    repeats = len(bucket.asked) - len(set(bucket.asked))
    table.row(
        "Requests, with those for absent files",
        len(bucket.asked),
        len(bucket.files),
        f"{repeats} repeated",
        "one for each file",
        met=repeats == 0 and set(bucket.files) <= set(bucket.asked),
    )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, *MODELS)
    scenario.add_argument("--delay", type=float, default=0.1, help="seconds added to each request")
    scenario.add_argument("--rounds", type=int, default=9, help="each with empty caches")
    scenario.run(measure)
