"""Keep-alive, retries, threads and processes, seen from a proxy in front of the real server."""

import asyncio
import email.utils
import http.client
import multiprocessing
import pickle
import random
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tokserve import (
    AsyncRemoteTokenizer,
    ModelChangedError,
    RemoteTokenizer,
    RequestError,
    TokserveError,
    UnavailableError,
    _parts,
    _transport,
)

PREFIX = "/behind/ingress"
BUSY = b'{"error":{"message":"the queue is full","param":null}}'
FORWARDED = ("Content-Type", "X-Model-Hash")
TOKENS = ["[CLS]", "a", "[SEP]"]


class Proxy(BaseHTTPRequestHandler):
    """Forwards what is under PREFIX, after playing the server's `faults`, one for each request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.connection)
        (self.server.faults.pop(0) if self.server.faults else Proxy.forward)(self)

    def forward(self):
        if self.path.startswith(PREFIX + "/"):
            with closing(http.client.HTTPConnection(self.server.upstream)) as upstream:
                path = self.path[len(PREFIX) :]
                upstream.request(self.command, path, self.body, dict(self.headers))
                real = upstream.getresponse()
                kept = {name: real.headers[name] for name in FORWARDED if name in real.headers}
                self.answer(real.status, real.read(), kept)
        else:
            self.answer(404, b"<h1>Not here</h1>", {})

    do_GET = do_POST

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ProxyServer(ThreadingHTTPServer):
    request_queue_size = 128


def busy(retry_after):
    return lambda proxy: proxy.answer(503, BUSY, {"Retry-After": retry_after})


def hang_up(proxy):
    proxy.close_connection = True


def stop_midway(proxy):
    proxy.answer(200, b"half", {"Content-Length": 100})
    proxy.close_connection = True


@contextmanager
def proxy_to(url, tls=None):
    with ProxyServer(("127.0.0.1", 0), Proxy) as server:
        server.upstream, server.requests, server.faults = url.removeprefix("http://"), [], []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}{PREFIX}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def proxy(url):
    with proxy_to(url) as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    seconds = []
    monkeypatch.setattr(_transport, "time", SimpleNamespace(sleep=seconds.append, time=time.time))
    return seconds


def connect(proxy, faults=(), **options):
    remote = RemoteTokenizer(proxy.url, **options)
    proxy.requests.clear()
    proxy.faults.extend(faults)
    return remote


def test_a_call_is_one_request_and_all_share_a_connection(proxy):
    batch = connect(proxy)(["a", "b c"])
    assert len(proxy.requests) == 1
    assert (batch.word_ids(0), batch.char_to_token(1, 2)) == ([None, 0, None], 2)
    assert len(proxy.requests) == 2
    assert (batch.tokens(0), batch.tokens(1)[1]) == (TOKENS, "b")
    assert len(proxy.requests) == 3
    assert len(set(proxy.requests)) == 1


def test_a_connection_that_was_closed_while_idle_is_replaced(proxy):
    remote = connect(proxy, retries=0)
    expected = remote("a")
    proxy.requests[0].shutdown(socket.SHUT_RDWR)
    assert remote("a") == expected
    assert len(set(proxy.requests)) == 2


@pytest.mark.parametrize("fault", [hang_up, stop_midway])
def test_a_connection_that_closes_under_a_request_costs_no_retry(proxy, waits, fault):
    assert connect(proxy, [fault], retries=0).tokenize("a") == ["a"]
    assert waits == []


def test_connections_that_always_close_end_in_an_error(proxy, waits):
    with pytest.raises(UnavailableError, match="was lost"):
        connect(proxy, [hang_up] * 9, retries=1)("a")
    assert len(proxy.requests) == 4


def test_a_503_is_retried_after_the_time_that_it_names(proxy, waits):
    state = random.getstate()
    assert connect(proxy, [busy(1), busy(7), busy("soon")]).tokenize("a") == ["a"]
    for wait, least in zip(waits, [1, 7, 0.4]):
        assert least <= wait <= least * 1.25
    assert len(waits) == 3
    assert random.getstate() == state


def test_a_503_may_name_a_date(proxy, waits):
    connect(proxy, [busy(email.utils.formatdate(time.time() + 50, usegmt=True))])("a")
    assert 20 < waits[0] <= 50 * 1.25


@pytest.mark.parametrize(("retries", "retry_after", "tries"), [(0, 1, 1), (2, 1, 3), (2, 3600, 1)])
def test_retries_are_bounded(proxy, waits, retries, retry_after, tries):
    with pytest.raises(UnavailableError, match="the queue is full") as caught:
        connect(proxy, [busy(retry_after)] * 9, retries=retries)("a")
    assert (caught.value.status, len(proxy.requests), len(waits)) == (503, tries, tries - 1)


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [
        (404, RequestError, "status 404.*A page"),
        (500, TokserveError, "status 500"),
        (302, TokserveError, "status 302"),
        (200, TokserveError, "text/html.*tokserve server"),
    ],
)
def test_other_answers_are_not_retried(proxy, status, error, message):
    headers = {"Content-Type": "text/html", "Location": proxy.url}
    with pytest.raises(error, match=message):
        connect(proxy, [lambda proxy: proxy.answer(status, b"A page", headers)])("a")
    assert len(proxy.requests) == 1


def test_a_page_that_echoes_the_key_is_quoted_without_it(proxy):
    def echo(proxy):
        proxy.answer(403, f"Denied: {proxy.headers['Authorization']}".encode(), {})

    with pytest.raises(RequestError, match=r"Denied: Bearer \*\*\*"):
        connect(proxy, [echo], api_key="sesame")("a")


def test_a_proxys_limit_on_bodies_splits_a_batch(proxy, remote):
    def too_large(proxy):
        proxy.answer(413, b"<h1>Too large</h1>", {})

    assert connect(proxy, [too_large])(["a", "b c", "d"]) == remote(["a", "b c", "d"])
    assert len(proxy.requests) == 3


def test_a_batch_stops_at_a_part_that_another_model_answers(proxy, monkeypatch):
    def other_replica(proxy):
        proxy.answer(200, b"", {"X-Model-Hash": "sha256:" + "0" * 64})

    monkeypatch.setattr(_parts, "PART_BYTES", 1)
    with pytest.raises(ModelChangedError):
        connect(proxy, [Proxy.forward, other_replica])(["a", "b", "c"])
    assert len(proxy.requests) == 2


def test_a_chat_is_rendered_and_encoded_in_one_request(proxy):
    connect(proxy, model="org/byte bpe").apply_chat_template([{"role": "user", "content": "Hi"}])
    assert len(proxy.requests) == 1


def test_the_vocabulary_is_fetched_once(proxy):
    remote = connect(proxy)
    pickled = pickle.dumps(remote)
    remote.get_vocab().clear()
    assert remote.convert_tokens_to_ids(["a", "b"]) == [remote.get_vocab()[one] for one in "ab"]
    assert (len(proxy.requests), pickle.dumps(remote)) == (1, pickled)


def test_awaited_calls_wait_side_by_side(proxy):
    everyone = threading.Barrier(40, timeout=60)

    def wait_for_everyone(proxy):
        everyone.wait()
        proxy.forward()

    async def call_all():
        tokenizer = await AsyncRemoteTokenizer.connect(proxy.url)
        proxy.faults.extend([wait_for_everyone] * everyone.parties)
        return await asyncio.gather(*(tokenizer.count("a " * n) for n in range(everyone.parties)))

    assert asyncio.run(call_all()) == [n + 2 for n in range(everyone.parties)]


def test_cancelling_a_task_hangs_up_and_does_not_retry(proxy):
    has_arrived, has_hung_up = threading.Event(), threading.Event()

    def never_answer(proxy):
        has_arrived.set()
        proxy.rfile.read(1)
        has_hung_up.set()
        proxy.close_connection = True

    async def cancel_a_step():
        tokenizer = await AsyncRemoteTokenizer.connect(proxy.url, timeout=600)
        proxy.requests.clear()
        proxy.faults.append(never_answer)
        stream = tokenizer.decode_stream()
        task = asyncio.ensure_future(stream.step(5))
        assert await asyncio.to_thread(has_arrived.wait, 60)
        task.cancel()
        assert await asyncio.to_thread(has_hung_up.wait, 60)
        with pytest.raises(RuntimeError, match="cancelled"):
            await stream.step(5)
        assert await tokenizer.count("a") == 3

    asyncio.run(cancel_a_step())
    assert len(proxy.requests) == 2


def test_fetched_lookups_need_no_request(proxy):
    async def encode():
        tokenizer = await AsyncRemoteTokenizer.connect(proxy.url)
        return await tokenizer.fetch_lookups(await tokenizer(["b c", "a"]))

    batch = asyncio.run(encode())
    proxy.requests.clear()
    assert (batch.tokens(1), batch.word_ids(1), proxy.requests) == (TOKENS, [None, 0, None], [])


def test_a_server_without_the_attributes_is_named_as_older(proxy):
    def old_answer(proxy):
        proxy.answer(200, b'{"name": "a"}', {"Content-Type": "application/json"})

    proxy.faults.append(old_answer)
    with pytest.raises(TokserveError, match="older than this client"):
        RemoteTokenizer(proxy.url, "a")


def test_https_needs_a_certificate_that_the_system_trusts(url, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    request = "openssl req -x509 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with proxy_to(url, tls) as secure:
        with pytest.raises(UnavailableError, match="CERTIFICATE_VERIFY_FAILED"):
            RemoteTokenizer(secure.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert connect(secure)("a").tokens() == TOKENS
        assert len(set(secure.requests)) == 1


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(UnavailableError, match=r"within 0\.05 seconds"):
            RemoteTokenizer(url, timeout=0.05)


def test_a_server_that_is_down_is_tried_again_and_then_named(waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UnavailableError, match=f"cannot connect to {url}.*refused"):
            RemoteTokenizer(url, retries=3)
    assert len(waits) == 3


def test_threads_keep_their_own_options(remote, auto):
    def call(tokenizer, number):
        side = "left" if number % 2 else "right"
        options = {"padding": "max_length", "max_length": 4 + number % 16, "padding_side": side}
        encoded = tokenizer(f"text {number}", truncation=True, **options)
        return dict(encoded), encoded.word_ids()

    with ThreadPoolExecutor(8) as threads:
        actual = list(threads.map(lambda number: call(remote, number), range(300)))
    assert actual == [call(auto("wordpiece"), number) for number in range(300)]


def test_a_forked_child_opens_its_own_connection(proxy):
    remote = connect(proxy)
    expected = remote.encode("a")
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(remote.encode("a")))
    child.start()
    assert results.get(timeout=60) == expected
    child.join()
    assert remote.encode("a") == expected
    parent_before, in_child, parent_after = proxy.requests
    assert parent_before is parent_after is not in_child


def test_a_pickle_keeps_the_settings_and_does_not_change_with_use(remote):
    remote.padding_side, remote.pad_token = "left", "[MASK]"
    pickled = pickle.dumps(remote)
    remote("a").word_ids()
    assert pickle.dumps(remote) == pickled
    padded = pickle.loads(pickled)("a", padding="max_length", max_length=4)
    assert padded.tokens() == ["[MASK]", *TOKENS]


def test_any_name_reaches_its_own_model(serve, folders):
    names = ["a b", "a+b", "a%20b", "a?b&c#d", "org/a:v1", "a/../b", "a/", "模型"]
    with serve(dict.fromkeys(["first", *names], folders["wordpiece"])) as server:
        for name in names:
            remote = RemoteTokenizer(f"http://127.0.0.1:{server.port}", name)
            assert f"model={name!r}" in repr(remote)
            assert remote("a").tokens() == TOKENS
