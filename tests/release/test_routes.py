"""Every released route of `toxcls serve` answers, with at least the released keys."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    words = tmp_path_factory.mktemp("served") / "words.txt"
    words.write_text("frak\n")
    line = [sys.executable, "-m", "toxcls", "serve", "--port", "0", "--lang", "en", "--lists", words]

    def answer(path, body=None):
        with closing(HTTPConnection("127.0.0.1", port, timeout=20)) as connection:
            connection.request("POST" if body else "GET", path, body and json.dumps(body))
            response = connection.getresponse()
            return response.status, response.read().decode()

    keyed = os.environ | {"TOXCLS_API_KEY": "sesame"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=keyed) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            yield answer
        finally:
            server.terminate()


def has(found, released):
    """A type stands for any value of it."""
    if isinstance(released, dict):
        return all(key in found and has(found[key], each) for key, each in released.items())
    if isinstance(released, list):
        return len(found) == len(released) and all(map(has, found, released))
    return isinstance(found, released) if isinstance(released, type) else found == released


RESULT = {"score": 1, "toxic": True, "labels": {"toxicity": 1}, "matches": [{"entry": "frak", "start": 3, "end": 7}]}
SCORE = {"value": 1, "type": "PROBABILITY"}
COMMENT = {
    "comment": {"text": "oh frak"},
    "requestedAttributes": {"TOXICITY": {}},
    "spanAnnotations": True,
    "clientToken": "a",
}
ANALYSIS = {
    "attributeScores": {"TOXICITY": {"summaryScore": SCORE, "spanScores": [{"begin": 0, "end": 7, "score": SCORE}]}},
    "languages": ["en"],
    "clientToken": "a",
}


@pytest.mark.parametrize(
    ("path", "body", "status", "released"),
    [
        ("/v1/score?key=sesame", {"texts": ["oh frak"]}, 200, {"results": [RESULT], "signature": str}),
        ("/v1/score", {"texts": []}, 401, {"error": {"code": 401, "message": str, "status": "UNAUTHENTICATED"}}),
        ("/v1alpha1/comments:analyze?key=sesame", COMMENT, 200, ANALYSIS),
        ("/healthz", None, 200, {"status": "ok"}),
        ("/openapi.json", None, 200, {"paths": {"/v1/score": dict, "/v1alpha1/comments:analyze": dict}}),
        ("/$discovery/rest?version=v1alpha1", None, 200, {"resources": {"comments": {"methods": {"analyze": dict}}}}),
    ],
    ids=["score", "no key", "analyze", "healthz", "openapi", "discovery"],
)
def test_json_routes(ask, path, body, status, released):
    code, reply = ask(path, body)
    assert code == status
    assert has(json.loads(reply), released), reply


def test_other_routes(ask):
    status, page = ask("/docs")
    assert (status, "/openapi.json" in page) == (200, True)
    status, metrics = ask("/metrics?key=sesame")
    assert status == 200
    assert "toxcls_queued_texts" in metrics and "toxcls_request_seconds_count" in metrics
