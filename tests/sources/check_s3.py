#!/usr/bin/env python3
"""Pulls models from SeaweedFS, an S3 server that checks signatures, over HTTP and over TLS.

usage: tests/sources/check_s3.py [TOKSERVE]

It needs `weed` on the PATH, as conda-forge's package seaweedfs has it, and says so without.
"""

import http.client
import json
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "tests/data/tokenizers/wordpiece"
START_SECONDS = 50
KEYS = {"AWS_ACCESS_KEY_ID": "reader", "AWS_SECRET_ACCESS_KEY": "s/e+c:r=e@t%20 x"}
FOLDERS = ["plain", "a b/c+d=e&f", "100%/é~(x)!*',;:@$", "why?/#1"]
IDENTITIES = [
    {
        "name": "reader",
        "credentials": [{"accessKey": "reader", "secretKey": KEYS["AWS_SECRET_ACCESS_KEY"]}],
        "actions": ["Read:private", "List:private"],
    },
    {"name": "anonymous", "actions": ["Read:public"]},
]
PORT_FLAGS = [
    f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
] + ["s3.port.https"]


def free_ports() -> dict[str, int]:
    with ExitStack() as held:
        return {
            flag: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for flag in PORT_FLAGS
        }


def send_until_accepted(port: int, method: str, path: str, body: bytes | None = None) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
            try:
                connection.request(method, quote(path), body)
                if connection.getresponse().status < 300:
                    return
            except (OSError, http.client.HTTPException):
                pass
        time.sleep(0.2)
    sys.exit(f"SeaweedFS did not accept {method} {path}")


@contextmanager
def seaweed(scratch: Path) -> Iterator[dict[str, int]]:
    """Yields its ports, once it holds the model in every folder."""
    make_certificate = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(make_certificate.split(), cwd=scratch, check=True, capture_output=True)
    (scratch / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    ports = free_ports()
    server = (
        "weed server -dir=. -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=8"
        " -master.heartbeatInterval=50ms -master.electionTimeout=200ms -volume.max=64"
        " -filer.localSocket=filer.sock -s3 -s3.localSocket=s3.sock -s3.port.iceberg=0"
        " -s3.config=s3.json -s3.key.file=key.pem -s3.cert.file=certificate.pem"
    )
    command = server.split() + [f"-{flag}={port}" for flag, port in ports.items()]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=scratch, stdin=quiet, stdout=quiet, stderr=quiet) as weed:
        try:
            # The files go in by the server's own interface, which knows nothing of signatures.
            for folder in ["public/plain", *(f"private/{folder}" for folder in FOLDERS)]:
                for file in MODEL.glob("tokenizer*.json"):
                    path = f"/buckets/{folder}/{file.name}"
                    send_until_accepted(ports["filer.port"], "PUT", path, file.read_bytes())
            send_until_accepted(ports["s3.port"], "GET", "/public/plain/tokenizer.json")
            yield ports
        finally:
            weed.kill()


def main(program: str, scratch: Path) -> int:
    def pull(source: str, variables: dict[str, str]) -> str:
        command = [program, "pull", f"model={source}", f"--cache-dir={scratch / 'cache'}"]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
        return f"exit {done.returncode}: {done.stdout}{done.stderr}".strip()

    success = pull(str(MODEL), {})
    assert success.startswith("exit 0: model\t"), success
    with seaweed(scratch) as ports:
        anonymous = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}"}
        signed = anonymous | KEYS
        untrusted = KEYS | {"AWS_ENDPOINT_URL": f"https://127.0.0.1:{ports['s3.port.https']}"}
        certificate = str(scratch / "certificate.pem")
        cases = [(f"the folder {name}", f"private/{name}", signed, success) for name in FOLDERS]
        cases += [
            ("again, with its ETags", "private/plain", signed, success),
            ("another region", "private/plain", signed | {"AWS_REGION": "eu-west-1"}, success),
            ("a public bucket", "public/plain", anonymous, success),
            ("no keys", "private/plain", anonymous, "set AWS_ACCESS_KEY_ID"),
            ("a missing model", "private/none", signed, "not found"),
            ("an unknown certificate", "private/plain", untrusted, "certificate"),
        ]
        for name in ("AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
            trusting = untrusted | {name: certificate}
            cases.append((f"TLS with {name}", "private/plain", trusting, success))
        for name in KEYS:
            wrong = signed | {name: "wrong"}
            cases.append((f"a wrong {name}", "private/plain", wrong, f"check {name}"))

        failures = 0
        for title, address, variables, wanted in cases:
            said = pull(f"s3://{address}", variables)
            refused = said.startswith("exit 1") and wanted in said
            passed = said == success if wanted == success else refused
            print(f"ok      {title}" if passed else f"FAILED  {title}: {said}")
            failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    if not shutil.which("weed"):
        print("SKIPPED: there is no weed on the PATH; conda-forge's package seaweedfs has it")
        sys.exit(77)  # As automake and CTest mark a skipped test.
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else str(ROOT / "build/tokserve"), Path(folder)))
