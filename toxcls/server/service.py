"""What the servers of both tools have: the gate, the queue, the metrics and the pages that describe them."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp, Lifespan

from toxcls.server.batching import Batcher
from toxcls.server.dialect import Dialect
from toxcls.server.endpoint import Body, JsonEndpoint
from toxcls.server.errors import ApiError
from toxcls.server.gate import Gate
from toxcls.server.page import docs_page
from toxcls.version import __version__

_BUCKETS = 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10


def add_post(
    app: FastAPI, path: str, model: type[Body], answer: Callable[[Body], Awaitable[Any]], bare: ASGIApp | None = None
) -> None:
    """FastAPI describes the route, but a bare one ahead of it answers: its injection costs more than scoring does."""
    app.add_api_route(path, answer, methods=["POST"], response_model=None)
    app.router.routes.insert(0, Route(path, bare or JsonEndpoint(model, answer), methods=["POST"]))


def new_app(name: str, dialect: Dialect, lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    """Add its own routes to it, and then `complete` it."""
    silent: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)  # a trace would show ?key=
    app = FastAPI(title=name, version=__version__, docs_url=None, redoc_url=None, telemetry=silent, lifespan=lifespan)
    app.state.dialect = dialect
    return app


def complete(app: FastAPI, batcher: Batcher, *, api_key: str | None, max_bytes: int, public: Collection[str]) -> None:
    """Adds the routes that every server has, and the gate before them all. The paths in `public` need no key."""
    dialect, registry = app.state.dialect, CollectorRegistry()
    ProcessCollector(registry=registry)
    queued = Gauge(f"{app.title}_queued_texts", "Texts that wait for a model.", registry=registry)
    queued.set_function(lambda: batcher.queued)
    seconds = Histogram(
        f"{app.title}_request_seconds", "Time to answer.", ["route", "code"], registry=registry, buckets=_BUCKETS
    )

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Says that the server is up."""
        return {"status": "ok"}

    @app.get("/metrics")
    async def metrics() -> Response:
        """Gives Prometheus the time and count of requests, the queued texts, and the memory."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(docs_page(app.openapi()))

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Any:
        return dialect.response(ApiError(error.status_code, error.detail))

    public = {"/healthz", "/docs", "/openapi.json", *public}
    app.add_middleware(Gate, key=api_key, most_bytes=max_bytes, public=public, dialect=dialect, seconds=seconds)
