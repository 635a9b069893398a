"""A server on a free loopback port, for the scripts that compare its answers with others'."""

import http.client
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from expected import Json


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def serving(program: Path, models: list[str]) -> AbstractContextManager[http.client.HTTPConnection]:
    """`models` are the flags that name them."""
    port = free_port()
    flags = ["--host=127.0.0.1", f"--port={port}", "--log-level=error", "--compiled-cache=off"]
    return running([program, "serve", *flags, *models], port, "/ready")


@contextmanager
def running(
    command: list[str | Path], port: int, probe: str
) -> Iterator[http.client.HTTPConnection]:
    """Any server, which is ready once the route `probe` answers."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            while not is_ready(connection, probe):
                if server.poll() is not None:
                    sys.exit(f"{command[0]} did not start")
                time.sleep(0.1)
            yield connection
        finally:
            connection.close()
            server.terminate()


def is_ready(connection: http.client.HTTPConnection, probe: str) -> bool:
    try:
        connection.request("GET", probe)
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def post(connection: http.client.HTTPConnection, route: str, body: Json) -> Any:
    connection.request("POST", route, json.dumps(body), {"Content-Type": "application/json"})
    return json.load(connection.getresponse())
