"""The routes."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp

from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.endpoint import Body, JsonEndpoint
from toxcls.server.errors import ApiError
from toxcls.server.gate import Gate
from toxcls.server.moderations import ModerationRequest, Moderations
from toxcls.server.page import docs_page
from toxcls.server.proxy.route import ChatRequest, ChatRoute, ModelsRoute
from toxcls.server.proxy.upstream import Upstream
from toxcls.server.scorers import Scorers
from toxcls.server.scoring import ScoreRequest, Scoring
from toxcls.text.detection import Detector
from toxcls.version import __version__

_DISCOVERY, _CHAT = "/$discovery/rest", "/v1/chat/completions"


def create_app(
    scorers: Scorers, upstream: Upstream | None, *, on_toxic: str, api_key: str | None, max_bytes: int, max_queue: int
) -> FastAPI:
    silent: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)  # a trace would show ?key=
    lifespan = (lambda _: upstream.connected()) if upstream else None
    app = FastAPI(
        title="toxcls", version=__version__, docs_url=None, redoc_url=None, telemetry=silent, lifespan=lifespan
    )
    batcher, registry = Batcher(max_queue), CollectorRegistry()
    ProcessCollector(registry=registry)
    Gauge("toxcls_queued_texts", "Texts that wait for the scorer.", registry=registry).set_function(
        lambda: batcher.queued
    )

    detector = Detector()
    comments = perspective.Perspective(scorers, batcher, detector)
    _post(app, "/v1/score", ScoreRequest, Scoring(scorers, batcher).score)
    _post(app, "/v1/moderations", ModerationRequest, Moderations(scorers, batcher, detector).moderate)
    _post(app, f"/{perspective.PATH}:analyze", perspective.AnalyzeRequest, comments.analyze)
    _post(app, f"/{perspective.PATH}:suggestscore", perspective.SuggestRequest, comments.suggest)

    async def chat(_: ChatRequest) -> None:
        """Passes the request to the operator's --upstream, and guards its reply, streamed or not."""
        raise ApiError(404, "This server guards no chat model; start it with --upstream.")

    _post(app, _CHAT, ChatRequest, chat, ChatRoute(upstream, scorers, batcher, on_toxic) if upstream else None)
    if upstream:
        app.router.routes.append(Route("/v1/models", ModelsRoute(upstream), methods=["GET"]))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Says that the server is up."""
        return {"status": "ok"}

    @app.get("/metrics")
    async def metrics() -> Response:
        """Gives Prometheus the time and count of requests, the queued texts, and the memory."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get(_DISCOVERY)
    async def discovery(request: Request) -> dict[str, Any]:
        """Describes Perspective's routes to Google's client."""
        return perspective.discovery_document(str(request.base_url))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(docs_page(app.openapi()))

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        return ApiError(error.status_code, error.detail).response()

    public = {"/healthz", "/docs", "/openapi.json", _DISCOVERY}
    app.add_middleware(Gate, key=api_key, most_bytes=max_bytes, public=public, registry=registry)
    return app


def _post(
    app: FastAPI, path: str, model: type[Body], answer: Callable[[Body], Awaitable[Any]], bare: ASGIApp | None = None
) -> None:
    """FastAPI describes the route, but a bare one ahead of it answers: its injection costs more than scoring does."""
    app.add_api_route(path, answer, methods=["POST"], response_model=None)
    app.router.routes.insert(0, Route(path, bare or JsonEndpoint(model, answer), methods=["POST"]))
