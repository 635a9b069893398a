"""A scenario's command line, and the table that it prints."""

import argparse
import resource
import signal
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from loadtest.harness import Failure

BERT = "bert=google-bert/bert-base-uncased"
GPT2 = "gpt2=openai-community/gpt2"
QWEN3 = "qwen3=Qwen/Qwen3-0.6B"
T5 = "t5=google-t5/t5-small"
XLMR = "xlmr=FacebookAI/xlm-roberta-base"
OPTIONAL_FILES = ["tokenizer_config.json", "special_tokens_map.json", "config.json"]


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path


def download(hub_name: str) -> Path:
    # Imported here so that scenarios on local folders need only the standard library.
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    repository, _, revision = hub_name.partition("@")
    try:
        tokenizer = hf_hub_download(repository, "tokenizer.json", revision=revision or None)
    except Exception as error:
        raise Failure(f"{hub_name} is no folder, and the hub does not give it: {error}") from None
    for file in OPTIONAL_FILES:
        try:
            hf_hub_download(repository, file, revision=revision or None)
        except EntryNotFoundError:
            continue
    return Path(tokenizer).parent


def find_model(argument: str) -> Model:
    name, source = argument.split("=", 1) if "=" in argument else (Path(argument).name, argument)
    return Model(name, Path(source) if Path(source).is_dir() else download(source))


class Table:
    """A Markdown table, printed as it grows, whose last column says if a row met its target."""

    def __init__(self, *columns: str) -> None:
        self.verdicts: list[bool] = []
        self._print(*columns, "Met")
        self._print(*["---"] * (len(columns) + 1))

    def row(self, *cells: object, met: bool) -> None:
        self.verdicts.append(met)
        self._print(*cells, "yes" if met else "**NO**")

    @staticmethod
    def _print(*cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)


class Scenario(argparse.ArgumentParser):
    """The parser of a scenario's options. `models` become Models, and `scratch` is a folder."""

    def __init__(self, description: str | None, *default_models: str) -> None:
        super().__init__(
            prog=f"loadtest/run {Path(sys.argv[0]).stem}",
            description=description,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        self.add_argument(
            "models",
            nargs="*",
            default=list(default_models),
            metavar="[NAME=]SOURCE",
            help="folders or hub names",
        )

    def run(self, measure: Callable[[argparse.Namespace], Table]) -> None:
        """Exits with 0 only if every row of the table met its target."""
        options = self.parse_intermixed_args()
        # Leaving by an exception stops the servers that were started.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        try:
            with tempfile.TemporaryDirectory() as scratch:
                options.scratch = Path(scratch)
                options.models = [find_model(argument) for argument in options.models]
                verdicts = measure(options).verdicts
        except Failure as failure:
            sys.exit(f"{self.prog}: {failure}")
        sys.exit(0 if verdicts and all(verdicts) else 1)
