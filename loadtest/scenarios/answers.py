"""2,000 clients ask for large answers with small bodies, reading or not: the budget holds."""

import asyncio
import json
import random
import socket
import time
import zlib
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice

from loadtest.harness import Failure
from loadtest.harness.large_answers import MODEL, TEMPLATE, Request, requests_for
from loadtest.harness.scenario import GPT2, Scenario, Table
from loadtest.harness.server import Server, tokserve

MIB = 1 << 20
# A client that does not read asks for this much at least, which is more than its socket takes.
UNREAD_BYTES = 600_000


@dataclass(frozen=True)
class Answer:
    status: int
    size: int
    checksum: int


async def exchange(server: Server, request: Request) -> Answer:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port, limit=MIB // 4)
    size = checksum = 0

    async def take(count: int) -> None:
        nonlocal size, checksum
        size += count
        while count > 0:
            piece = await reader.readexactly(min(count, MIB // 4))
            checksum = zlib.crc32(piece, checksum)
            count -= len(piece)

    try:
        writer.write(request.wire)
        head = await reader.readuntil(b"\r\n\r\n")
        if length := head.partition(b"\nContent-Length: ")[2]:
            await take(int(length.split()[0]))
        else:
            while count := int(await reader.readline(), 16):
                await take(count)
                await reader.readexactly(2)
        return Answer(int(head.split()[1]), size, checksum)
    finally:
        writer.close()


async def read_all(
    server: Server, requests: list[Request], right: dict[Request, Answer], seconds: float
) -> Counter[str]:
    """One client for each request, which retries after a 503 until the time is up."""
    outcomes: Counter[str] = Counter()
    pauses = random.Random(0)

    async def client(request: Request) -> None:
        try:
            async with asyncio.timeout(seconds):
                while (answer := await exchange(server, request)).status == 503:
                    outcomes["503"] += 1
                    await asyncio.sleep(1 + pauses.random())
        except (OSError, EOFError, ValueError):
            return
        if answer == right[request] or (request.varies and answer.status == 200):
            outcomes["right"] += 1

    await asyncio.gather(*map(client, requests))
    return outcomes


def wait_until_idle(server: Server, seconds: float) -> None:
    deadline, before = time.monotonic() + seconds, -1.0
    while (now := server.cpu_seconds()) - before > 0.02 and time.monotonic() < deadline:
        before = now
        time.sleep(0.25)


@contextmanager
def not_reading(
    server: Server, requests: list[Request], right: dict[Request, Answer]
) -> Iterator[None]:
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.socket()) for _ in requests]
        for connection in connections:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", server.port))
            connection.setblocking(False)
        for connection, request in zip(connections, requests, strict=True):
            times = min(1 + UNREAD_BYTES // right[request].size, 1 + 32_000 // len(request.wire))
            connection.send(request.wire * times)
        yield


def measure_budget(options: Namespace, budget: int, table: Table) -> None:
    config = options.scratch / "tokserve.json"
    model = {"name": MODEL, "source": str(options.models[0].folder), "chat_template": TEMPLATE}
    unlimited = {"model_max_length": 2**31 - 1}  # The render routes refuse a longer prompt.
    config.write_text(json.dumps({"models": [model | unlimited]}))
    with tokserve([], f"--config={config}", f"--max-inflight-bytes={budget}MiB") as server:
        # One server for all the waves, so that what one leaves in the heaps counts in the next.
        before = server.resident_bytes()
        requests = [one for one in requests_for(server) if options.only in one.name]
        right = {request: asyncio.run(exchange(server, request)) for request in requests}
        if wrong := [request.name for request in requests if right[request].status != 200]:
            raise Failure(f"an idle server refuses {wrong}")

        def report(wave: str, sizes: str, readers: int, outcomes: Counter[str]) -> None:
            grown = (server.peak_bytes() - before) / MIB
            read = f"{outcomes['right']} of {readers}, after {outcomes['503']} 503s"
            met = grown <= 2 * budget and outcomes["right"] == readers
            cells = f"{budget} MiB", wave, sizes, f"{grown:.0f} MiB", read if readers else ""
            table.row(*cells, met=met)
            wait_until_idle(server, options.patience)
            server.forget_peak()

        for request in requests:
            with not_reading(server, [request] * options.clients, right):
                wait_until_idle(server, options.patience)
            sizes = f"{len(request.wire):,} → {right[request].size:,}"
            report(f"None reads: {request.name}", sizes, 0, Counter())

        mixed = list(islice(cycle(requests), options.clients))
        outcomes = asyncio.run(read_all(server, mixed, right, options.patience))
        report("All read: every request", "", len(mixed), outcomes)

        half = mixed[: len(mixed) // 2]
        with not_reading(server, half, right):
            outcomes = asyncio.run(read_all(server, half, right, options.patience))
        report("Half read: every request", "", len(half), outcomes)


def measure(options: Namespace) -> Table:
    table = Table("Budget", "Clients", "Bytes of request and answer", "Growth", "Right answers")
    for budget in options.budget or [128, 1024]:
        measure_budget(options, budget, table)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, GPT2)
    scenario.add_argument("--clients", type=int, default=2000, help="in each wave")
    scenario.add_argument("--budget", type=int, action="append", help="MiB; else 128 and 1024")
    scenario.add_argument("--only", default="", help="the requests whose name holds this")
    scenario.add_argument("--patience", type=float, default=150, help="seconds for a wave")
    scenario.run(measure)
