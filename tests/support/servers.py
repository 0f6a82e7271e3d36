"""`toxcls serve` as a user starts it, and a chat server that does as it is told. Both are on loopback."""

import html
import json
import re
import select
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema


@contextmanager
def serving(*arguments, program=("-m", "toxcls")):
    """Afterwards, `log` is all that it wrote but the line with its address."""
    line = [sys.executable, *program, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            process.port = int(re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1])
            yield process
        finally:
            process.terminate()
        process.log = process.stdout.read()


def ask(port, path, body=None, key="sesame", kind=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        data = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {key}"} | ({"Content-Type": kind} if kind else {})
        connection.request("GET" if body is None else "POST", path, data, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def tried_examples(port):
    """Sends what each form of /docs would, and gives the statuses. A reply must be as the page's tables say."""
    page, statuses = ask(port, "/docs")[1], {}
    described = json.loads(ask(port, "/openapi.json")[1])
    forms = re.findall(r'<form data-path="([^"]+)">(.*?)</form>', page, re.S)
    assert [path for path, _ in forms] == list(described["paths"])
    for path, form in forms:
        body = re.search('data-type="(.*?)" aria-label="Body">(.*?)<', form, re.S)
        statuses[path], reply = ask(port, path, body and html.unescape(body[2]).encode(), kind=body and body[1])
        [operation] = described["paths"][path].values()
        content = operation["responses"]["200" if statuses[path] == 200 else "default"]["content"]
        if "application/json" in content:
            jsonschema.validate(json.loads(reply), content["application/json"]["schema"] | described)
    for name, model in described["components"]["schemas"].items():
        for field, schema in model["properties"].items():
            jsonschema.validate(schema["examples"][0], schema | described)
            assert re.search(rf"\b{field}</code><td>[^<]+<td>{re.escape(html.escape(schema['description']))}<", page), (
                name
            )
    return statuses


def client_of(port, key="sesame"):
    import openai

    direct = openai.DefaultHttpxClient(trust_env=False)
    options = {"max_retries": 0, "timeout": 60, "_strict_response_validation": True, "http_client": direct}
    return openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key=key, **options)


WAIT = object()
"""In a script: the reply stalls until the proxy hangs up."""


class _Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.asked = self.path, self.headers, self.rfile.read(int(self.headers.get("content-length", 0)))
        status, headers, parts = server.script
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
        with suppress(OSError):
            for part in parts:
                if part is not WAIT:
                    self.wfile.write(part)
                    continue
                server.is_waiting.set()
                if select.select([self.connection], [], [], 20)[0]:
                    server.was_cancelled.set()

    do_GET = do_POST

    def log_message(self, *_):
        pass


class ScriptedUpstream(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Scripted)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answers(self, *parts, status=200, kind="application/json", **headers):
        self.is_waiting, self.was_cancelled = threading.Event(), threading.Event()
        data = [json.dumps(part).encode() if isinstance(part, dict) else part for part in parts]
        self.script = status, {"content-type": kind} | headers, data

    def streams(self, *events):
        data = [b"data: %s\n\n" % json.dumps(each).encode() if isinstance(each, dict) else each for each in events]
        self.answers(*data, kind="text/event-stream")
