"""The routes."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import Route

from toxcls.scorer import Scorer, match_rows
from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.endpoint import JsonEndpoint
from toxcls.server.errors import ApiError
from toxcls.server.gate import Gate
from toxcls.version import __version__

Body = TypeVar("Body", bound=BaseModel)

MAX_TEXTS = 10_000
_DISCOVERY = "/$discovery/rest"


class ScoreRequest(BaseModel):
    texts: list[str] = Field(max_length=MAX_TEXTS, fail_fast=True, examples=[["What a moron.", "Good morning."]])


def create_app(scorer: Scorer, *, api_key: str | None, max_bytes: int, max_queue: int) -> FastAPI:
    silent: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)  # a trace would show ?key=
    app = FastAPI(title="toxcls", version=__version__, redoc_url=None, telemetry=silent)
    batcher, registry, signature = Batcher(scorer, max_queue), CollectorRegistry(), scorer.signature
    ProcessCollector(registry=registry)
    Gauge("toxcls_queued_texts", "Texts that wait for the scorer.", registry=registry).set_function(
        lambda: batcher.queued
    )

    async def score(body: ScoreRequest) -> dict[str, Any]:
        """Gives {"results": [{score, toxic, labels, matches}], "signature"}, with one result for each text."""
        results = [
            {"score": each.score, "toxic": each.toxic, "labels": each.labels, "matches": match_rows(each.matches)}
            for each in await batcher.analyze(body.texts)
        ]
        return {"results": results, "signature": signature}

    _post(app, "/v1/score", ScoreRequest, score)
    _post(app, f"/{perspective.PATH}", perspective.AnalyzeRequest, perspective.Perspective(batcher).analyze)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get(_DISCOVERY)
    async def discovery(request: Request) -> dict[str, Any]:
        return perspective.discovery_document(str(request.base_url))

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        return ApiError(error.status_code, error.detail).response()

    public = {"/healthz", "/docs", "/openapi.json", _DISCOVERY}
    app.add_middleware(Gate, key=api_key, most_bytes=max_bytes, public=public, registry=registry)
    return app


def _post(app: FastAPI, path: str, model: type[Body], answer: Callable[[Body], Awaitable[Any]]) -> None:
    """FastAPI describes the route, but a bare one ahead of it answers: its injection costs more than scoring does."""
    app.add_api_route(path, answer, methods=["POST"], response_model=None)
    app.router.routes.insert(0, Route(path, JsonEndpoint(model, answer), methods=["POST"]))
