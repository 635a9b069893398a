"""Fails if an include of the product points up or sideways, or if vector code strays.

    check_includes.py [ROOT]

It reads the C++ files that Git tracks there, or in this repository.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# From the bottom up. A file belongs to the longest of these that it lies in, and may include its
# own folder and those of earlier rows.
LAYERS = [
    ["base"],
    ["tokenizers/text"],
    ["tokenizers/support", "tokenizers/unicode"],
    ["tokenizers/kernels"],
    ["tokenizers/models", "tokenizers/patterns", "tokenizers/post_processors"],
    ["tokenizers/decoders", "tokenizers/normalizers"],
    ["tokenizers/added_tokens", "tokenizers/pre_tokenizers"],
    ["tokenizers/encoding"],
    ["tokenizers"],
    ["tokenizers/batch", "tokenizers/compile"],
    ["tokenizers/formats"],
    ["chat/values"],
    ["chat/python"],
    ["chat/builtins"],
    ["chat/syntax"],
    ["chat/render"],
    ["chat", "config"],
    ["chat/families", "chat/labels", "sources"],
    ["core/runtime"],
    ["core"],
    ["core/chunking", "core/json", "core/loading"],
    ["core/calls"],
    ["core/arrow"],
    ["bulk", "library", "server/log"],
    ["server/http"],
    ["server/api"],
    ["server/api/native"],
    ["server/api/dialects"],
    ["server/api/routes"],
    ["server/service"],
    ["cli"],
    ["python"],
]
RANKS = {folder: rank for rank, row in enumerate(LAYERS) for folder in row}
# What a folder may not include, although it is lower.
HIDDEN = {
    "server/http": ("core/",),
    "server/api": (
        "core/runtime/job.",
        "core/runtime/memory_budget.",
        "core/runtime/scheduler.",
        "server/http/asio.",
        "server/http/connection.",
        "server/http/io_thread.",
        "server/http/listener.",
        "server/http/responder.",
        "server/http/transport.",
    ),
    "python": ("library/", "server/"),
    "server": ("bulk/", "library/"),
}
NOT_THE_PRODUCT = ("examples/", "loadtest/", "tests/")
KERNELS = "tokenizers/kernels/"
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])(.+?)[">]')


def layer_of(path: str) -> str | None:
    return next((str(up) for up in PurePosixPath(path).parents if str(up) in RANKS), None)


def fault_of(path: str, included: str) -> str | None:
    own, other = layer_of(path), layer_of(included)
    if own is None:
        return "the file is in no layer"
    if other is None or ".." in PurePosixPath(included).parts:
        return f"{included} is not a path from the root into a layer"
    if other != own and RANKS[other] >= RANKS[own]:
        return f"{included} is not below {own}/"
    for folder, hidden in HIDDEN.items():
        if path.startswith(f"{folder}/") and included.startswith(hidden):
            return f"{folder}/ must not know of {included}"
    return None


def faults(root: Path) -> Iterator[str]:
    listing = ["git", "ls-files", "*.cpp", "*.hpp", "*.inc"]
    for path in subprocess.check_output(listing, cwd=root, text=True).splitlines():
        for number, line in enumerate((root / path).read_text("utf-8").splitlines(), 1):
            if not (found := INCLUDE.match(line)):
                continue
            quote, included = found.groups()
            if included.endswith(("intrin.h", "arm_neon.h")) and not path.startswith(KERNELS):
                yield f"{path}:{number}: {included} belongs in {KERNELS}"
            is_ours = quote == '"' and not path.startswith(NOT_THE_PRODUCT)
            if is_ours and (fault := fault_of(path, included)):
                yield f"{path}:{number}: {fault}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    found = list(faults(root))
    print("\n".join(found) or "every include points down")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
