"""Makes the benchmark corpora out of Debian 12's packages, which it reads without installing.

    loadtest/python -m loadtest.corpus

Each is a file with one {"text": ...} on a line. Nothing is in one twice, since a repeat would
measure only the word cache. TOKSERVE_CORPUS names the folder.
"""

import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path

from loadtest.harness import MB, Failure

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tokserve-loadtest"
FOLDER = Path(os.environ.get("TOKSERVE_CORPUS") or CACHE / "corpus")
DOCUMENT_LENGTHS = range(200, 200_001)
SHAPES_IN_DOCUMENT = 16
# The translations of the Debian handbook that are more than a few pages along.
HANDBOOK_LANGUAGES = "ar|ca|de|es|fa|fr|it|ja|nb|pt|ru|tr|vi|zh"


def package_files(package: str, pattern: str) -> dict[str, str]:
    """The UTF-8 files of a package whose paths match, in the order of their paths, unzipped."""
    files = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o777)  # apt gives up root to download.
        if subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch).returncode:
            raise Failure(f"cannot download {package}; is this Debian 12, after apt-get update?")
        command = ["dpkg-deb", "--fsys-tarfile", str(next(Path(scratch).glob("*.deb")))]
        with (
            subprocess.Popen(command, stdout=subprocess.PIPE) as unpacker,
            tarfile.open(fileobj=unpacker.stdout, mode="r|") as archive,
        ):
            for member in archive:
                wanted = member.isfile() and re.search(pattern, member.name)
                if wanted and (file := archive.extractfile(member)):
                    data = (
                        gzip.decompress(file.read()) if member.name.endswith(".gz") else file.read()
                    )
                    files[member.name] = data.decode(errors="replace")
    return {path: text for path, text in sorted(files.items()) if "\ufffd" not in text}


class HandbookPage(HTMLParser):
    """The paragraphs of a page, without its navigation and listings."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._parts: list[str] | None = None
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "div" and ("class", "para") in attrs:
            self._parts = []

    def handle_data(self, data: str) -> None:
        if self._parts is not None:
            self._parts.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "div" and self._parts is not None:
            self.paragraphs.append(" ".join("".join(self._parts).split()))
            self._parts = None


def prose() -> Iterator[str]:
    for package in ("linux-doc-6.1", "python3.11-doc"):
        yield from package_files(package, r"/html/_sources/(?!translations/).*\.txt$").values()


def code() -> Iterator[str]:
    yield from package_files("libpython3.11-stdlib", r"\.py$").values()
    # Without the compiler, whose generated files would outweigh the rest.
    yield from package_files("golang-1.19-src", r"/go-1\.19/src/[abd-o].*\.go$").values()


def multilingual() -> Iterator[str]:
    pages = package_files("debian-handbook", rf"/html/(en|{HANDBOOK_LANGUAGES})-\w+/[^/]+\.html$")
    seen: set[str] = set()
    # English goes first, to rule out the paragraphs that a translation has left as they were.
    for path in sorted(pages, key=lambda path: "/en-US/" not in path):
        unseen = [text for text in HandbookPage(pages[path]).paragraphs if text not in seen]
        seen.update(unseen)
        if "/en-US/" not in path:
            yield "\n\n".join(unseen)
    yield from package_files("linux-doc-6.1", r"/html/_sources/translations/.*\.txt$").values()


def structured() -> Iterator[str]:
    """JSON on one line, as a tool's result is: the types of the APIs of some of AWS's services."""
    files = package_files("python3-botocore", r"/data/[a-f][^/]*/[^/]+/service-2\.json$")
    # The latest version of each, since it repeats the earlier ones.
    for text in {Path(path).parents[1]: text for path, text in files.items()}.values():
        shapes = iter(json.loads(text)["shapes"].items())
        while some := dict(islice(shapes, SHAPES_IN_DOCUMENT)):
            yield json.dumps(some, ensure_ascii=False)


def markdown() -> Iterator[str]:
    yield from package_files("nodejs-doc", r"/api/[^/]+\.md(\.gz)?$").values()


KINDS: dict[str, Callable[[], Iterator[str]]] = {
    "prose": prose,
    "code": code,
    "multilingual": multilingual,
    "json": structured,
}
# With those that only one scenario reads.
MAKERS = KINDS | {"markdown": markdown}


def write_documents(path: Path, texts: list[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)


def path_of(kind: str) -> Path:
    """The file of a corpus, which is made if it is not there yet."""
    path = FOLDER / f"{kind}.jsonl"
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        unique = {text for text in MAKERS[kind]() if len(text) in DOCUMENT_LENGTHS}
        FOLDER.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        # Ordering by a hash mixes the sources, the same way everywhere.
        write_documents(unfinished, sorted(unique, key=lambda t: hashlib.sha1(t.encode()).digest()))
        unfinished.rename(path)
    return path


def documents(kind: str) -> list[str]:
    with path_of(kind).open(encoding="utf-8-sig") as file:
        return [json.loads(line)["text"] for line in file if line.strip()]


def slices(kind: str, size: int, most: int) -> list[str]:
    """Up to `most` texts that do not overlap, each of `size` bytes or a character less."""
    whole = "\n\n".join(documents(kind)).encode()
    if len(whole) < size:
        raise Failure(f"{path_of(kind)} has less than {size:,} bytes of text")
    starts = islice(range(0, len(whole) - size + 1, size), most)
    return [whole[start : start + size].decode(errors="ignore") for start in starts]


if __name__ == "__main__":
    for made in map(path_of, KINDS):
        print(f"{made}: {made.stat().st_size / MB:.1f} MB")
