"""The routes of `toxcls serve`."""

from contextlib import nullcontext

from starlette.applications import Starlette

from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.dialect import GOOGLE
from toxcls.server.moderations import ModerationReply, ModerationRequest, moderate
from toxcls.server.proxy.route import ChatReply, ChatRequest, Models, Proxy, no_upstream
from toxcls.server.proxy.upstream import Upstream
from toxcls.server.routes import DescribedRoute, json_route
from toxcls.server.scorers import Scorers
from toxcls.server.scoring import ScoreReply, ScoreRequest, score
from toxcls.server.service import service


def create_app(
    scorers: Scorers, upstream: Upstream | None, *, on_toxic: str, api_key: str | None, max_bytes: int, max_queue: int
) -> Starlette:
    batcher = Batcher(max_queue)
    proxy = Proxy(upstream, scorers, batcher, on_toxic) if upstream else None
    routes = [
        json_route("/v1/score", ScoreRequest, ScoreReply, score, scorers, batcher),
        json_route("/v1/moderations", ModerationRequest, ModerationReply, moderate, scorers, batcher),
        *perspective.routes(scorers, batcher),
        DescribedRoute("/v1/chat/completions", proxy.chat if proxy else no_upstream, ChatReply, ChatRequest),
        *([DescribedRoute("/v1/models", proxy.models, Models)] if proxy else []),
    ]
    connected = upstream.connected if upstream else nullcontext
    return service("toxcls", routes, GOOGLE, batcher, api_key=api_key, max_bytes=max_bytes, while_serving=connected)
