"""The key reaches the server from workers and copies, and stays out of what gets stored."""

import copy
import multiprocessing
import os
import pickle
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from tokserve import AsyncRemoteTokenizer, RemoteTokenizer, RequestError
from tokserve._cancellation import Cancellation, Cancelled
from tokserve._transport import _failure

KEY = "open-sesame"
TOKENS = ["[CLS]", "a", "[SEP]"]


@pytest.fixture(scope="module")
def guarded(serve, folders):
    with serve({"wordpiece": folders["wordpiece"]}, f"--api-key={KEY}") as server:
        yield f"http://127.0.0.1:{server.port}"


def in_new_process(value, expression, **variables):
    """What a process prints, of the expression or of its error, once it has unpickled `value`."""
    code = f"import pickle, sys; value = pickle.load(sys.stdin.buffer); print({expression})"
    done = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps(value),
        env={**os.environ, **variables},
        capture_output=True,
        timeout=120,
    )
    return (done.stdout + done.stderr).decode().splitlines()[-1]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_no_pickle_of_a_result_holds_the_key(guarded, protocol):
    remote = RemoteTokenizer(guarded, api_key=KEY)
    batch, looked_up = remote(["a", "b"]), remote("a")
    looked_up.tokens(), looked_up.word_ids()
    for value in (batch, batch[0], looked_up, copy.copy(batch), copy.deepcopy(batch)):
        assert KEY.encode() not in pickle.dumps(value, protocol)
        assert KEY not in repr(value)


def test_a_copy_of_a_result_has_lookups_in_a_process_that_has_the_key(guarded):
    batch = RemoteTokenizer(guarded, api_key=KEY)("a")
    assert pickle.loads(pickle.dumps(batch)).tokens() == copy.deepcopy(batch).tokens() == TOKENS
    assert in_new_process(batch, "value.tokens()", TOKSERVE_API_KEY=KEY) == str(TOKENS)
    assert in_new_process(batch, "value.input_ids") == str(batch.input_ids)
    assert in_new_process(batch, "value.tokens()").endswith("set TOKSERVE_API_KEY")


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("kind", [RemoteTokenizer, AsyncRemoteTokenizer])
def test_no_pickle_of_a_tokenizer_holds_the_key(guarded, kind, protocol):
    assert KEY.encode() not in pickle.dumps(kind(guarded, api_key=KEY), protocol)


def test_a_pickled_tokenizer_works_in_a_process_that_has_the_key(guarded):
    remote = RemoteTokenizer(guarded, api_key=KEY)
    assert pickle.loads(pickle.dumps(remote))("a").tokens() == TOKENS
    assert in_new_process(remote, "value('a').tokens()", TOKSERVE_API_KEY=KEY) == str(TOKENS)
    assert in_new_process(remote, "value('a')").endswith("set TOKSERVE_API_KEY")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_of_multiprocessing_gets_the_key(guarded, method):
    remote = RemoteTokenizer(guarded, api_key=KEY)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as workers:
        assert workers.submit(remote, "a").result(timeout=120).tokens() == TOKENS


def test_a_key_from_the_environment_stays_out_of_a_tokenizers_pickle(guarded, monkeypatch):
    monkeypatch.setenv("TOKSERVE_API_KEY", KEY)
    remote = RemoteTokenizer(guarded, api_key=KEY)
    assert KEY.encode() not in pickle.dumps(remote)
    assert in_new_process(remote, "value('a').tokens()") == str(TOKENS)


def test_a_tokenizer_without_a_key_borrows_none(guarded, monkeypatch):
    monkeypatch.setenv("TOKSERVE_API_KEY", KEY)
    RemoteTokenizer(guarded, api_key=KEY)
    with pytest.raises(RequestError, match="missing or wrong"):
        RemoteTokenizer(guarded)


def test_an_error_does_not_hold_the_key(guarded):
    with pytest.raises(RequestError) as caught:
        RemoteTokenizer(guarded, api_key=KEY)([7])
    assert KEY.encode() not in pickle.dumps(caught.value)


def test_a_result_that_was_stored_with_its_key_opens_and_is_stored_without(guarded):
    batch = RemoteTokenizer(guarded, api_key=KEY)("a")
    alignment = batch[0]._alignment
    request = vars(alignment).pop("_request")
    stored = {**vars(alignment), "_transport": request.transport, "_request": request.bodies[0]}
    alignment.__setstate__({**stored, "_tokens": [TOKENS]})
    assert (batch.tokens(), batch.word_ids()) == (TOKENS, [None, 0, None])
    assert KEY.encode() not in pickle.dumps(batch)


def test_a_gateways_json_error_that_quotes_the_key_is_masked():
    body = b'{"error": {"message": "bad key sesame", "param": null}}'
    assert str(_failure("http://gateway", 401, body, "sesame")) == "bad key ***"


def test_cancelling_a_call_leaves_its_socket_encrypted():
    near, far = socket.socketpair()
    context = ssl.create_default_context()
    secure = context.wrap_socket(near, server_hostname="a", do_handshake_on_connect=False)
    cancellation = Cancellation()
    with far, secure:
        with pytest.raises(Cancelled), cancellation.watching(secure):
            cancellation.cancel()
        assert secure._sslobj is not None  # Without it, send() would write in the clear.
