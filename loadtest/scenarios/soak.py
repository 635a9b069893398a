"""Under a long mix of good and bad requests, neither memory nor descriptors grow."""

import json
import socket
import struct
import time
from argparse import Namespace
from collections import deque
from contextlib import suppress
from itertools import cycle
from statistics import median

from loadtest.harness import MB
from loadtest.harness.load import Generator, Request, Workload
from loadtest.harness.mixed_requests import mixed_requests
from loadtest.harness.scenario import BERT, GPT2, Scenario, Table
from loadtest.harness.server import Server, post_header, tokserve

TIMEOUT_SECONDS = 2
MOST_GROWTH = 5 * MB
BAD_BODIES: list[Request] = [
    '{"text": "unfinished',
    '{"text": "\\ud800"}',
    '{"text": ' + "[" * 1000,
    {"text": 7},
    {"text": "a", "model": "absent"},
    {"text": "a", "max_lenght": 8},
    {"text": "a", "padding": "max_length", "max_length": 2_000_000_000},
    "/no/such/route",
]
LONG_BODY = json.dumps({"text": "nobody reads this " * 20_000, "return_tokens": True}).encode()
CHUNKED = b"POST /tokenize HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
BAD_HTTP = [
    b"",
    b"\x16\x03\x01 this is not HTTP\r\n\r\n",
    post_header(100)[:25],
    post_header(100) + b'{"text"',
    post_header(2**40),
    post_header(2) + b'{"text": "longer than it says"}',
    b"GET /health HTTP/1.1\r\nX-Filler: " + b"x" * 40_000,
    b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n" * 5,
    CHUNKED + b"not a size\r\n",
    CHUNKED + b"1\r\n \r\n" * 500,
    post_header(len(LONG_BODY)) + LONG_BODY,
]
RESET_ON_CLOSE = struct.pack("ii", 1, 0)


def misbehave(server: Server, generator: Generator) -> list[int]:
    """Sends bad HTTP while the generator runs. Gives the server's memory after each message."""
    lingering: deque[socket.socket] = deque()
    resident = []
    # The lengths of the two lists share no factor, so each message meets each ending.
    endings = cycle(["close", "reset", "half-close", "linger"])
    for message in cycle(BAD_HTTP):
        if not generator.is_running():
            break
        connection, ending = server.connect(), next(endings)
        with suppress(OSError):  # The server is right to hang up early on some of these.
            connection.sendall(message)
            if ending == "reset":
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            if ending == "half-close":
                connection.shutdown(socket.SHUT_WR)
        if ending in ("close", "reset"):
            connection.close()
        else:
            lingering.append(connection)
        if len(lingering) > 100:  # Some four seconds later, which is past the server's timeouts.
            lingering.popleft().close()
        resident.append(server.resident_bytes())
        time.sleep(0.02)
    for connection in lingering:
        connection.close()
    return resident


def measure(options: Namespace) -> Table:
    requests = [*mixed_requests(options.models, 2000), *BAD_BODIES * 25]
    workload = Workload(requests, options.models, options.scratch, with_refusals=True)
    flags = [f"--{phase}-timeout={TIMEOUT_SECONDS}" for phase in ("header", "body")]
    with tokserve(options.models, *flags) as server:
        time.sleep(0.5)  # For the connection that asked /ready to go.
        descriptors_before = server.descriptors()
        with workload.started(server, rate=options.rate, seconds=options.seconds) as generator:
            resident = misbehave(server, generator)
            load = generator.result()
        time.sleep(2 * TIMEOUT_SECONDS)
        descriptors_after = server.descriptors()

    # Buffers and caches reach their size in the first quarter.
    quarter = len(resident) // 4
    early, late = median(resident[quarter : 2 * quarter]), median(resident[3 * quarter :])
    table = Table("Measure", "Result", "Target")
    table.row(
        f"Right answers / others, beside {len(resident):,} bad connections",
        f"{load.right:,} / {load.errors + load.shed}",
        "no others",
        met=load.all_right,
    )
    table.row(
        "Median memory of the second and last quarter",
        f"{early / MB:.1f} → {late / MB:.1f} MB",
        f"within {MOST_GROWTH // MB} MB",
        met=late - early <= MOST_GROWTH,
    )
    table.row(
        "Descriptors before and after",
        f"{descriptors_before} → {descriptors_after}",
        "no more",
        met=descriptors_after <= descriptors_before,
    )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT, GPT2)
    scenario.add_argument("--seconds", type=float, default=600, help="of load")
    scenario.add_argument("--rate", type=float, default=3000, help="requests a second")
    scenario.run(measure)
