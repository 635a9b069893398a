"""Servers under test, each on a free loopback port for the length of a `with` block."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from pathlib import Path

from loadtest.harness import BUILD, Failure, pinned
from loadtest.harness.scenario import Model

START_SECONDS = 120
STOP_SECONDS = 40


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def http(self, timeout: float) -> AbstractContextManager[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=timeout))

    def is_ready(self, probe: str) -> bool:
        with self.http(timeout=5) as connection:
            try:
                connection.request("GET", probe)
                return connection.getresponse().status == 200
            except (OSError, HTTPException):
                return False

    def metric(self, series: str) -> float:
        """The value of a series, named without the prefix tokserve_."""
        with self.http(timeout=30) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        for name, _, value in (line.rpartition(" ") for line in lines):
            if name == f"tokserve_{series}":
                return float(value)
        raise Failure(f"/metrics has no {series}")

    def resident_bytes(self) -> int:
        return self._status_bytes("VmRSS:")

    def peak_bytes(self) -> int:
        return self._status_bytes("VmHWM:")

    def forget_peak(self) -> None:
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = fields[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def _status_bytes(self, label: str) -> int:
        words = Path(f"/proc/{self.process.pid}/status").read_text().split()
        if label not in words:
            raise Failure("the server has died")
        return int(words[words.index(label) + 1]) * 1024


def read_answer(connection: socket.socket) -> tuple[int, bytes]:
    """The status and body of the next answer; the status is 0 if no whole one comes."""
    with HTTPResponse(connection) as response:
        try:
            response.begin()
            return response.status, response.read()
        except (OSError, HTTPException):
            return 0, b""


def post_header(length: int) -> bytes:
    return b"POST /tokenize HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length


def ask(connection: socket.socket, body: bytes) -> tuple[int, bytes]:
    """Posts to /tokenize, and gives what read_answer does."""
    connection.sendall(post_header(len(body)) + body)
    return read_answer(connection)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return int(placeholder.getsockname()[1])


def stop(process: subprocess.Popen[bytes]) -> int:
    process.terminate()
    try:
        return process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        return process.wait()


@contextmanager
def running(
    command_for: Callable[[int], list[str]], good_exits: set[int], probe: str = "/ready"
) -> Iterator[Server]:
    port = free_port()
    with tempfile.NamedTemporaryFile() as log:
        server = Server(subprocess.Popen(command_for(port), stdout=log, stderr=log), port)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not server.is_ready(probe):
                if server.process.poll() is not None or time.monotonic() > deadline:
                    raise Failure("the server did not become ready")
                time.sleep(0.02)
            yield server
        finally:
            # This is also how a sanitizer's report fails a scenario.
            if (code := stop(server.process)) not in good_exits:
                said = Path(log.name).read_text(errors="replace")[-20_000:]
                raise Failure(f"the server exited with code {code}:\n{said}")


def tokserve(
    models: list[Model], *flags: str, core: int | tuple[int, ...] | None = None
) -> AbstractContextManager[Server]:
    command = [str(BUILD / "tokserve"), "serve", "--host=127.0.0.1", *flags]
    command += [f"--model={model.name}={model.folder}" for model in models]
    return running(lambda port: pinned([*command, f"--port={port}"], core), {0})


def bare(answer_bytes: int, core: int | None = None) -> AbstractContextManager[Server]:
    program, size = str(BUILD / "tokserve-bare"), str(answer_bytes)
    return running(lambda port: pinned([program, str(port), size], core), {-signal.SIGTERM})


def baseline(model: Model, core: int) -> AbstractContextManager[Server]:
    command = [sys.executable, "-m", "loadtest.baseline", str(model.folder)]
    # Once it has shut down, uvicorn raises the signal again.
    return running(lambda port: pinned([*command, str(port)], core), {0, -signal.SIGTERM})
