import asyncio
import json
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from helpers import assert_refused

import toxcls
from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError


@contextmanager
def serving(*arguments):
    line = [sys.executable, "-m", "toxcls", "serve", "--port", "0", "--lang", "en", *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            process.port = int(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1])
            yield process
        finally:
            process.terminate()
        assert process.stdout.read() == ""  # no text and no key was logged


@pytest.fixture(scope="module")
def port():
    with serving("--api-key", "sesame", "--max-bytes", "50000") as process:
        yield process.port


def ask(port, path, body=None, key="sesame"):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, data, {"Authorization": f"Bearer {key}"})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_scoring(port):
    for copies in 1, 100:
        status, reply = ask(port, "/v1/score", {"texts": ["you moron", ""] * copies})
        results = json.loads(reply)["results"]
        assert (status, [each["toxic"] for each in results]) == (200, [True, False] * copies)
    assert results[0]["matches"] == [{"entry": "moron", "start": 4, "end": 9}]
    assert 'toxcls_request_seconds_count{code="200",route="/v1/score"}' in ask(port, "/metrics")[1]
    assert "/v1/score" in json.loads(ask(port, "/openapi.json", key="")[1])["paths"]
    assert [ask(port, path, key="")[0] for path in ("/healthz", "/docs", "/metrics")] == [200, 200, 401]


@pytest.mark.parametrize(
    ("body", "key", "code"),
    [
        ({"texts": ["a"]}, "wrong", 401),
        ({"texts": "a"}, "sesame", 400),
        ({"texts": ["\ud800"]}, "sesame", 400),
        (b"[" * 40_000, "sesame", 400),
        ({"texts": ["a" * 60_000]}, "sesame", 413),
        ((b" " * 30_000,) * 2, "sesame", 413),
    ],
    ids=lambda value: str(value)[:14],
)
def test_refusals(port, body, key, code):
    status, reply = ask(port, "/v1/score", body, key)
    assert status == json.loads(reply)["error"]["code"] == code


@pytest.fixture
def analyze(port):
    url = f"http://127.0.0.1:{port}/$discovery/rest?version=v1alpha1"
    options = {"discoveryServiceUrl": url, "static_discovery": False, "http": httplib2.Http(proxy_info=None)}
    client = discovery.build("commentanalyzer", "v1alpha1", developerKey="sesame", **options)
    usual = {"comment": {"text": "Nice 🙂 day. You moron."}, "requestedAttributes": {"TOXICITY": {}}}
    return lambda **body: client.comments().analyze(body=usual | body).execute()


def test_googles_own_client(analyze):
    toxic = {"value": 1, "type": "PROBABILITY"}
    assert analyze(clientToken="t", doNotStore=True) == {
        "attributeScores": {
            "TOXICITY": {"summaryScore": toxic, "spanScores": [{"begin": 0, "end": 23, "score": toxic}]}
        },
        "languages": ["en"],
        "clientToken": "t",
    }
    strict = {"TOXICITY": {"scoreThreshold": 0.5}}
    reply = analyze(spanAnnotations=True, requestedAttributes=strict, languages=["en-US"])
    assert reply["attributeScores"]["TOXICITY"]["spanScores"] == [{"begin": 13, "end": 23, "score": toxic}]
    assert "attributeScores" not in analyze(comment={"text": "Hello."}, requestedAttributes=strict)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"comment": {"text": ""}}, "COMMENT_EMPTY"),
        ({"comment": {"text": "a" * 20_479 + "é"}}, "COMMENT_TOO_LONG"),
        ({"languages": ["nl"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        ({"requestedAttributes": {"THREAT": {}}}, "UNKNOWN_ATTRIBUTE"),
    ],
)
def test_perspectives_errors(analyze, body, kind):
    with pytest.raises(HttpError) as caught:
        analyze(**body)
    assert (caught.value.status_code, caught.value.error_details[0]["errorType"]) == (400, kind)


def test_requests_share_a_batch_and_a_full_queue_refuses():
    calls, release = [], threading.Event()

    def slow(texts):
        calls.append(texts)
        release.wait()
        return [1 / len(text) for text in texts]

    async def scenario():
        batcher = Batcher(toxcls.from_function(slow), 4)
        first = asyncio.create_task(batcher.analyze(["a"]))
        while not calls:
            await asyncio.sleep(0.001)
        others = [asyncio.create_task(batcher.analyze([text])) for text in ("bb", "", "dddd", "e")]
        await asyncio.wait(others[-1:])
        release.set()
        return await asyncio.gather(first, *others, return_exceptions=True)

    answers = [each.code if isinstance(each, ApiError) else each[0].score for each in asyncio.run(scenario())]
    assert answers == [1, 0.5, 500, 0.25, 429]
    assert calls[1] == ["bb", "", "dddd"]


def test_a_shutdown_finishes_the_requests_in_flight():
    with serving() as process, ThreadPoolExecutor() as pool:
        assert ask(process.port, "/healthz")[0] == 200

        def body():
            yield b'{"texts": '
            time.sleep(0.3)
            process.terminate()
            time.sleep(0.5)
            yield b'["moron"]}'

        assert pool.submit(ask, process.port, "/v1/score", body()).result()[0] == 200
        process.wait(20)


def test_the_network_needs_a_key(command):
    assert_refused(command("toxcls", "serve", "--lang", "en", "--host", "0.0.0.0"), "--no-api-key")
