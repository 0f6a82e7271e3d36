"""The routes of `toxcls serve`."""

from contextlib import nullcontext
from functools import partial

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.dialect import GOOGLE
from toxcls.server.errors import ApiError
from toxcls.server.moderations import ModerationReply, ModerationRequest, moderate
from toxcls.server.proxy.guard import Rules
from toxcls.server.proxy.route import ChatReply, ChatRequest, Models, Proxy, no_upstream
from toxcls.server.proxy.upstream import Upstream
from toxcls.server.routes import DescribedRoute, json_route
from toxcls.server.scorers import Scorers
from toxcls.server.scoring import ScoreReply, ScoreRequest, score
from toxcls.server.service import service


def create_app(
    scorers: Scorers,
    upstream: Upstream | None,
    *,
    on_toxic: str,
    mask: str,
    api_key: str | None,
    max_bytes: int,
    max_queue: int,
) -> Starlette:
    batcher, flags = Batcher(max_queue), scorers.flags
    proxy = Proxy(upstream, lambda: Rules(scorers.usual, batcher, flags, on_toxic, mask)) if upstream else None
    routes = [
        json_route("/v1/score", ScoreRequest, ScoreReply, score, scorers, batcher, flags, mask),
        json_route("/v1/moderations", ModerationRequest, ModerationReply, moderate, scorers, batcher),
        *perspective.routes(scorers, batcher),
        DescribedRoute("/v1/chat/completions", proxy.chat if proxy else no_upstream, ChatReply, ChatRequest),
        *([DescribedRoute("/v1/models", proxy.models, Models)] if proxy else []),
    ]
    connected = upstream.connected if upstream else nullcontext
    app = service(
        "toxcls",
        routes,
        GOOGLE,
        batcher,
        api_key=api_key,
        max_bytes=max_bytes,
        while_serving=connected,
        counters=[flags.counter],
    )
    app.add_exception_handler(404, partial(_no_such_route, [route.path for route in routes]))
    return app


async def _no_such_route(served: list[str], request: Request, _: Exception) -> Response:
    message = f"There is no such route. This server has {', '.join(served)}; see /docs."
    if not request.scope["path"].startswith("/v1/"):
        return GOOGLE.response(ApiError(404, message))
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": "unknown_url"}
    return JSONResponse({"error": error}, 404)  # as OpenAI words it
