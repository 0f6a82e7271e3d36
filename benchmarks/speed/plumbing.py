"""The plumbing that is written here, beside the library call that could take its place.

python -m benchmarks.speed.plumbing
"""

import asyncio
import json

from fastapi import FastAPI, Request, Response
from pydantic_core import to_json
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.routing import Route

import toxcls
from benchmarks.common import print_table, processor, race
from toxcls._native import line_edges
from toxcls.server.endpoint import JsonEndpoint
from toxcls.server.scoring import ScoreRequest
from training.data import LISTS, news

REQUESTS = 200


def decoding():
    """From a block of bytes to a score for each line."""
    for code in "fra_Latn", "rus_Cyrl":
        scorer, data = toxcls.load("etox", lang=code, lists=LISTS), "".join(f"{line}\n" for line in news(code)).encode()
        times = race(
            {
                "ours": lambda s=scorer, d=data: s.score_utf8(d, line_edges(d, "\n")),
                "Python's decoder": lambda s=scorer, d=data: s.score(d.decode().split("\n")),
            }
        )
        yield from beside(f"UTF-8, {code}", times, 1)


def serving():
    """From a request's bytes to its reply's, with no socket."""
    scorer = toxcls.load("etox", lang="fr", lists=LISTS)

    async def answer(body: ScoreRequest):
        return {"scores": [each.score for each in scorer.analyze(body.texts)]}

    async def by_starlette(request: Request):
        reply = await answer(ScoreRequest.model_validate_json(await request.body()))
        return Response(to_json(reply), media_type="application/json")

    apps = {
        name: FastAPI() for name in ("ours", "Starlette's request and response", "with its middleware class", "FastAPI")
    }
    ours, starlette, with_middleware, fastapi = apps.values()
    ours.router.routes.insert(0, Route("/", JsonEndpoint(ScoreRequest, answer), methods=["POST"]))
    for app in starlette, with_middleware:
        app.router.routes.insert(0, Route("/", by_starlette, methods=["POST"]))
    with_middleware.add_middleware(BaseHTTPMiddleware, dispatch=lambda request, call: call(request))
    fastapi.post("/")(answer)
    loop = asyncio.new_event_loop()
    times = race({name: lambda app=app: loop.run_until_complete(ask(app)) for name, app in apps.items()})
    yield from beside("A request", times, REQUESTS)


async def ask(app):
    body, statuses = json.dumps({"texts": ["Le conseil publiera son rapport demain."]}).encode(), []
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "asgi": {"spec_version": "2.4"}}

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        statuses.append(message.get("status", 200))

    for _ in range(REQUESTS):
        await app(scope | {"headers": [(b"content-type", b"application/json")]}, receive, send)
    assert set(statuses) == {200}


def beside(job, times, calls):
    for name, time in times.items():
        yield [job, name, f"{time / calls * 1e6:.1f}", f"{time / times['ours']:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    print_table(["Job", "Done by", "µs", "÷ ours"], [*decoding(), *serving()])
