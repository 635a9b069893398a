"""A request that needs much of the budget gets through while 12 clients keep the budget full."""

import json
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from loadtest.harness.scenario import BERT, Scenario, Table
from loadtest.harness.server import Server, tokserve

CLIENTS = 12
MOST_TRIES = 9


def send(server: Server, path: str, body: bytes) -> tuple[int, bytes]:
    with server.http(timeout=120) as connection:
        connection.request("POST", path, body)
        response = connection.getresponse()
        return response.status, response.read()


def keep_sending(server: Server, text_bytes: int, done: Event) -> None:
    body = json.dumps({"text": "hello big world " * (text_bytes // 16)}).encode()
    while not done.is_set():
        if send(server, "/tokenize", body)[0] == 503:
            done.wait(0.05)


def measure(options: Namespace) -> Table:
    ids = [7592] * (4_900_000 // options.shrink)
    body = json.dumps({"input_ids": ids}, separators=(",", ":")).encode()
    table = Table("Budget", "Tries of /detokenize", "Target")
    for budget in (512 // options.shrink, 1024 // options.shrink):
        with (
            tokserve(options.models, f"--max-inflight-bytes={budget}MiB") as server,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            right, done = send(server, "/detokenize", body), Event()
            text_bytes = 8_000_000 // options.shrink
            others = [pool.submit(keep_sending, server, text_bytes, done) for _ in range(CLIENTS)]
            statuses: list[int] = []
            try:
                while statuses[-1:] in ([], [503]) and len(statuses) < MOST_TRIES:
                    time.sleep(1)
                    answer = send(server, "/detokenize", body)
                    statuses.append(answer[0])
            finally:
                done.set()
            for other in others:
                other.result()
        met = answer[0] == 200 and answer == right
        table.row(f"{budget} MiB", statuses, f"the right answer within {MOST_TRIES}", met=met)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--shrink", type=int, default=1, help="divides all sizes")
    scenario.run(measure)
