"""What a connection may send before it has shown a key, and how long it may stay. Both servers have these limits."""

import json
import socket
from contextlib import contextmanager
from functools import partial
from http.client import HTTPResponse

import pytest
import tiny_models
from servers import ask, serving

HEAD = b"GET /healthz HTTP/1.1\r\nhost: a\r\n"


@pytest.fixture(scope="module", params=["toxcls", "resetox"])
def serving_with(request, tmp_path_factory):
    flags = ["--lang", "en"]
    if request.param == "resetox":
        folder = tiny_models.saved(*tiny_models.nllb()[:2], tmp_path_factory.mktemp("served") / "model")
        flags = ["--model", folder, "--no-faithfulness"]
    return partial(serving, *flags, "--api-key", "sesame", program=("-m", request.param))


@pytest.fixture(scope="module")
def port(serving_with):
    """Its deadline is far off, so that only the limit on a head closes a connection, however slow the machine."""
    with serving_with("--read-timeout", "3600") as server:
        yield server.port
    assert "Traceback" not in server.log


@contextmanager
def connected(port):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        yield connection


def reply_to(connection, data):
    connection.sendall(data)
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


@pytest.mark.parametrize(
    "unfinished",
    [HEAD + b"x: " + b"a" * 70_000, HEAD + b"x: a\r\n" * 12_000, b"GET /" + b"a" * 70_000],
    ids=["one header", "many", "address"],
)
def test_a_huge_head_is_refused_before_its_end(port, unfinished):
    with connected(port) as connection:
        assert reply_to(connection, HEAD + b"\r\n")[0] == 200
        status, body = reply_to(connection, unfinished)
    assert status == 431 and "65536 bytes" in str(json.loads(body)["error"])


def test_a_client_that_sends_all_of_100_megabytes_reads_the_refusal(port):
    with connected(port) as connection:
        assert reply_to(connection, HEAD + b"x: " + b"a" * 100_000_000 + b"\r\n\r\n")[0] == 431
    assert ask(port, "/healthz")[0] == 200


def test_the_limit_is_exact_and_for_each_request(port):
    with connected(port) as connection:
        for size, status in (65_536, 200), (65_536, 200), (65_537, 431):
            assert reply_to(connection, (HEAD + b"x: ").ljust(size - 4, b"a") + b"\r\n\r\n")[0] == status


def test_a_body_does_not_count_but_its_trailers_do(port):
    chunked = b"GET /healthz HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n"
    body = b"%x\r\n%s\r\n0\r\n" % (300_000, b"a" * 300_000)
    with connected(port) as connection:
        assert reply_to(connection, chunked + body + b"\r\n")[0] == reply_to(connection, chunked + body)[0] == 200
        with pytest.raises(ConnectionError):
            connection.sendall(b"x: " + b"a" * 100_000_000)


def test_a_connection_times_out_after_bytes_that_begin_no_request(serving_with):
    with (
        serving_with("--read-timeout", "2") as server,
        connected(server.port) as stray,
        connected(server.port) as late_body,
    ):
        assert reply_to(stray, HEAD + b"\r\n")[0] == reply_to(late_body, HEAD + b"content-length: 2\r\n\r\n")[0] == 200
        stray.sendall(b"\r\n")
        late_body.sendall(b"{}")
        assert stray.recv(100) == late_body.recv(100) == b""
    assert "Traceback" not in server.log
