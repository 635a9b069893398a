"""A server on a free loopback port, for the scripts that compare its answers with others'."""

import http.client
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from expected import Json


@contextmanager
def serving(program: Path, models: list[str]) -> Iterator[http.client.HTTPConnection]:
    """`models` are the flags that name them."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--host=127.0.0.1", f"--port={port}", "--log-level=error", "--compiled-cache=off"]
    with subprocess.Popen([program, "serve", *flags, *models], stdout=subprocess.DEVNULL) as server:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            while not is_ready(connection):
                if server.poll() is not None:
                    sys.exit("tokserve did not start")
                time.sleep(0.1)
            yield connection
        finally:
            connection.close()
            server.terminate()


def is_ready(connection: http.client.HTTPConnection) -> bool:
    try:
        connection.request("GET", "/ready")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def post(connection: http.client.HTTPConnection, route: str, body: Json) -> Any:
    connection.request("POST", route, json.dumps(body), {"Content-Type": "application/json"})
    return json.load(connection.getresponse())
