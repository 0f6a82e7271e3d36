"""What the servers of both tools have: the checks, the metrics and the pages that describe them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Any, Literal

import prometheus_client as prometheus
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from toxcls.server.batching import Batcher
from toxcls.server.checks import with_checks
from toxcls.server.description import docs_page, openapi
from toxcls.server.dialect import Dialect
from toxcls.server.errors import ApiError
from toxcls.server.routes import DescribedRoute, StrictModel, about
from toxcls.text.detection import detector

_BUCKETS = 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10
_THREADS = 32  # each lane holds one while it waits for its turn, and a small machine's own pool has five


class Health(StrictModel):
    status: Literal["ok"] = about("A server that answers at all is ready.", "ok")


async def health(_: Request) -> Response:
    """Says that the server is up. It needs no key."""
    return JSONResponse({"status": "ok"})


def service(
    name: str,
    routes: Sequence[DescribedRoute],
    dialect: Dialect,
    batcher: Batcher,
    *,
    api_key: str | None,
    max_bytes: int,
    while_serving: Callable[[], AbstractAsyncContextManager[None]] = nullcontext,
    counters: Sequence[prometheus.Counter] = (),
) -> Starlette:
    detector()  # now, and not during the first request
    registry = prometheus.CollectorRegistry()
    prometheus.ProcessCollector(registry=registry)
    for counter in counters:
        registry.register(counter)
    queued = prometheus.Gauge(f"{name}_queued_texts", "Texts that wait for a model.", registry=registry)
    queued.set_function(lambda: batcher.queued)
    seconds = prometheus.Histogram(
        f"{name}_request_seconds", "Time to answer.", ["route", "code"], registry=registry, buckets=_BUCKETS
    )

    async def metrics(_: Request) -> Response:
        """Gives Prometheus the requests and their times, any flags, the queued texts and the memory, as plain text."""
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    async def refuse(_: Request, error: Any) -> Response:
        return dialect.response(ApiError(error.status_code, error.detail))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        async with while_serving():
            yield

    routes = [*routes, DescribedRoute("/healthz", health, Health), DescribedRoute("/metrics", metrics, None)]
    app = Starlette(routes=routes, exception_handlers={HTTPException: refuse}, lifespan=lifespan)
    app.add_route("/openapi.json", lambda _: JSONResponse(openapi(name, routes, dialect)))
    app.add_route("/docs", lambda _: HTMLResponse(docs_page(name, routes, dialect)))
    app.add_middleware(with_checks, api_key, max_bytes, dialect, seconds)
    app.state.dialect = dialect
    return app
