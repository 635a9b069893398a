"""5,000 idle and 500 stalled connections cost the others little, and the stalled get closed."""

import selectors
import socket
import time
from argparse import Namespace
from contextlib import ExitStack, suppress

from loadtest import corpus
from loadtest.harness import Failure, two_cores
from loadtest.harness.load import Workload
from loadtest.harness.scenario import BERT, Scenario, Table
from loadtest.harness.server import Server, post_header, read_answer, tokserve

IDLE, STALLED = 5000, 500
# Half stop within their header, and half within their body.
UNFINISHED = [post_header(100)[:30], post_header(100) + b'{"text": "']
GRACE_SECONDS = 2


def is_served(connection: socket.socket) -> bool:
    with suppress(OSError):
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
    return read_answer(connection)[0] == 200


def stall(server: Server, sockets: ExitStack) -> dict[socket.socket, float]:
    """Connections that have stopped in the middle of a request, each with the time it began."""
    stalled = {}
    for number in range(STALLED):
        began = time.monotonic()
        connection = sockets.enter_context(server.connect())
        connection.sendall(UNFINISHED[number % 2])
        stalled[connection] = began
    return stalled


def lifetimes(stalled: dict[socket.socket, float], patience: float) -> list[float]:
    """How long each connection lasted, for those that the server closes in time."""
    lasted = []
    deadline = max(stalled.values()) + patience
    with selectors.DefaultSelector() as selector:
        for connection, began in stalled.items():
            selector.register(connection, selectors.EVENT_READ, (connection, began))
        while selector.get_map() and time.monotonic() < deadline:
            for key, _ in selector.select(0.1):
                connection, began = key.data
                with suppress(ConnectionError):
                    if connection.recv(4096):  # A 408, before the close.
                        continue
                lasted.append(time.monotonic() - began)
                selector.unregister(connection)
    return lasted


def measure(options: Namespace) -> Table:
    server_core, client_core = two_cores()
    requests = [{"text": text} for text in corpus.slices("prose", 128, 10_000)]
    workload = Workload(requests, options.models, options.scratch)
    timeout = options.seconds + 2  # So that the stalled ones are there for the whole run.
    flags = [f"--header-timeout={timeout}", f"--body-timeout={timeout}", "--idle-timeout=1h"]

    with tokserve(options.models, *flags, core=server_core) as server, ExitStack() as sockets:
        workload.run(server, core=client_core, count=len(requests))
        normal = workload.run(server, core=client_core, seconds=options.seconds)
        idle = []
        for _ in range(IDLE):
            idle.append(sockets.enter_context(server.connect()))
            if not is_served(idle[-1]):
                raise Failure(f"connection {len(idle)} got no answer")
        stalled = stall(server, sockets)
        with workload.started(server, core=client_core, seconds=options.seconds) as generator:
            lasted = lifetimes(stalled, timeout + GRACE_SECONDS)
            crowded = generator.result()
        still_open = sum(map(is_served, idle))

    kept = crowded.rate / normal.rate
    on_time = sum(timeout - 1 <= seconds <= timeout + GRACE_SECONDS for seconds in lasted)
    table = Table("Measure", "Result", "Target")
    table.row(
        f"Throughput, of {normal.rate:,.0f} req/s",
        f"{kept:.0%}",
        "above 80%",
        met=normal.all_right and crowded.all_right and kept > 0.8,
    )
    table.row(
        f"Stalled ones closed at their timeout of {timeout:g} s",
        f"{on_time}, after {min(lasted, default=0):.1f} to {max(lasted, default=0):.1f} s",
        STALLED,
        met=on_time == STALLED,
    )
    table.row("Idle ones still served", still_open, IDLE, met=still_open == IDLE)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--seconds", type=float, default=8, help="of each throughput run")
    scenario.run(measure)
