"""The blocks that cannot run as they stand, each with its reason. Any other block must run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pages import ROOT


@dataclass(frozen=True)
class NotRun:
    page: str
    start: str  # Of the block, with its language on a line of its own.
    reason: str
    instead: Callable = lambda reader, text: None  # Does as much of it as can be done here.

    def covers(self, block):
        return block.page == self.page and f"{block.language}\n{block.text}".startswith(self.start)


def serve_as_dev_does(reader, text):
    default = re.search(r"default_model=(\S+)", (ROOT / "dev").read_text())[1]
    reader.serve(
        "tokserve serve " + (text.removeprefix("./dev run").strip() or f"--model {default}")
    )


def serve_the_demo(reader, text):
    reader.run_script(text.replace("/usr/share/tokserve/", "./"))


def serve_as_the_image_does(reader, text):
    reader.serve("tokserve serve --model " + re.search(r"TOKSERVE_MODEL=(\S+)", text)[1])


def pull_and_serve_offline(reader, text):
    variables = re.findall(r"^ENV ((?:TOKSERVE_MODEL|HF_HUB_OFFLINE)=\S+)", text, re.MULTILINE)
    reader.shell(f"{variables[0]} {re.search(r'RUN (.*)', text)[1]}")
    reader.serve(f"env {' '.join(variables)} tokserve serve")


def compare_with_the_access_log(reader, text):
    reader.serve("tokserve serve --model google-bert/bert-base-uncased --access-log")
    reader.shell("""curl localhost:8080/tokenize -d '{"text":"Hello world"}'""")
    fields = re.findall(r" (\w+)=", text)
    reader.wait_for_log("info request" + "".join(rf" {field}=\S+" for field in fields) + "\n")


BUILDS = "It builds the program first"
PACKAGES = "tests/packages/run installs it so, into a temporary folder"
CLIENT = "clients/python/tests/test_package.py installs the client"
WHEEL = "tests/packages/try-wheel installs it so, into a new environment"
MANIFESTS = "It needs Docker or a cluster. deploy/check-manifests checks the files"
IMAGE = "It needs Docker. deploy/check-image builds and runs the image"
SDKS = "tests/clients/run makes these calls, with clients that are installed only there"
SPLITTERS = "tests/splitters/run makes such calls, with frameworks that are installed only there"
LIBRARY = "tests/packages/run builds and runs examples/cpp against each installed copy"
CLUSTERS = "tests/clusters/run runs it, with the engines that are installed only there"

NOT_RUN = [
    NotRun("README.md", "sh\n./dev run", BUILDS, serve_as_dev_does),
    NotRun("README.md", "sh\n./dev test\n", ".ci/run runs it"),
    NotRun("README.md", "sh\npip install .\n", WHEEL),
    NotRun("in-process.md", "sh\npip install .\n", WHEEL),
    NotRun("transformers.md", "sh\npip install . transformers\n", WHEEL),
    NotRun("python.md", "sh\npip install ./clients/python\n", CLIENT),
    NotRun("installing.md", "sh\npip install ", WHEEL),
    NotRun("installing.md", "sh\n./dev package", PACKAGES),
    NotRun("installing.md", "sh\ntokserve serve --model /usr/share", PACKAGES, serve_the_demo),
    NotRun("installing.md", "sh\nmkdir -p ~/tokserve", PACKAGES),
    NotRun("installing.md", "sh\nsudo apt install ca-certificates", "It changes the system"),
    NotRun("installing.md", "sh\n./dev build", PACKAGES),
    NotRun("models.md", "sh\ntokserve serve --model gs://", "It needs real buckets"),
    NotRun("formats.md", "sh\ntokserve serve --model gpt-4o", "It needs OpenAI's server"),
    NotRun("chat.md", "sh\ntokserve serve --model gpt-4o", "It needs OpenAI's server"),
    NotRun("operating.md", "text\n2026-", "A sample of the log", compare_with_the_access_log),
    NotRun("deploying.md", "sh\ndocker build", IMAGE, serve_as_the_image_does),
    NotRun("deploying.md", "dockerfile\nFROM tokserve", "It needs Docker", pull_and_serve_offline),
    NotRun("deploying.md", "sh\ndocker compose", MANIFESTS),
    NotRun("deploying.md", "sh\nkubectl", MANIFESTS),
    NotRun("gateways.md", "python\nfrom anthropic", SDKS),
    NotRun("gateways.md", "python\nimport asyncio", SDKS),
    NotRun("gateways.md", "yaml\nmodel_list", "It needs LiteLLM's proxy"),
    NotRun("chunking.md", "python\nfrom langchain_core", SPLITTERS),
    NotRun("chunking.md", "python\nfrom llama_index", SPLITTERS),
    NotRun("clusters.md", "sh\npip install ", WHEEL),
    NotRun("clusters.md", "python\n", CLUSTERS),
    NotRun("library.md", "cmake\nfind_package", LIBRARY),
    NotRun("library.md", "sh\ncmake", LIBRARY),
    NotRun("architecture.md", "\n", "A block without a language is a diagram there"),
]
