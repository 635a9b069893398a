"""Writes tests/data/first_release.json: the download caches and the pin that the first release
makes of one small model, which later releases must keep reading.

    tests/sources/make_first_release.py TOKSERVE_OF_7a30a37
"""

import hashlib
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

COMMIT = "1" * 40
FILES = {
    "tokenizer.json": json.dumps(
        {"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "a": 1}}}
    ),
    "tokenizer_config.json": '{"model_max_length": 8}',
    "chat_template.jinja": "a",
    "added_tokens.json": '{"<new>": 2}',
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        content = FILES.get(unquote(urlsplit(self.path).path).rpartition("/")[2])
        body = (content or "").encode()
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", COMMIT)
        if content:
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()[:8]}"')
        else:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


def pull(program: str, source: str, url: str) -> dict[str, object]:
    variables = dict.fromkeys(["HF_ENDPOINT", "STORAGE_EMULATOR_HOST", "AWS_ENDPOINT_URL"], url)
    with tempfile.TemporaryDirectory() as folder:
        line = subprocess.check_output(
            [program, "pull", source, "--cache-dir", folder], env=variables, text=True
        )
        cache = {
            str(path.relative_to(folder)): path.read_text()
            for path in sorted(Path(folder).rglob("*"))
            if path.is_file() and path.parent.name != "compiled"
        }
    return {"pin": line.split()[-1], "cache": cache}


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        sources = {
            "hub": "owner/model",
            "http": f"{url}/owner/model",
            "gs": "gs://owner/model",
            "s3": "s3://owner/model",
        }
        pulls = {kind: pull(sys.argv[1], source, url) for kind, source in sources.items()}
        server.shutdown()
    stored = {"url": url, "commit": COMMIT, "files": FILES, "pulls": pulls}
    target = Path(__file__).parent.parent / "data" / "first_release.json"
    target.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
