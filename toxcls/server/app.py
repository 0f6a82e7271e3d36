"""The routes of `toxcls serve`."""

from contextlib import nullcontext

from starlette.applications import Starlette
from starlette.routing import Route

from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.dialect import DISCOVERY, GOOGLE
from toxcls.server.moderations import ModerationRequest, moderate
from toxcls.server.proxy.route import ChatRequest, Proxy, no_upstream
from toxcls.server.proxy.upstream import Upstream
from toxcls.server.routes import PostRoute, json_route
from toxcls.server.scorers import Scorers
from toxcls.server.scoring import ScoreRequest, score
from toxcls.server.service import service


def create_app(
    scorers: Scorers, upstream: Upstream | None, *, on_toxic: str, api_key: str | None, max_bytes: int, max_queue: int
) -> Starlette:
    batcher = Batcher(max_queue)
    proxy = Proxy(upstream, scorers, batcher, on_toxic) if upstream else None
    routes = [
        json_route("/v1/score", ScoreRequest, score, scorers, batcher),
        json_route("/v1/moderations", ModerationRequest, moderate, scorers, batcher),
        json_route(f"/{perspective.PATH}:analyze", perspective.AnalyzeRequest, perspective.analyze, scorers, batcher),
        json_route(f"/{perspective.PATH}:suggestscore", perspective.SuggestRequest, perspective.suggest, scorers),
        PostRoute("/v1/chat/completions", ChatRequest, proxy.chat if proxy else no_upstream),
        *([Route("/v1/models", proxy.models)] if proxy else []),
        Route(DISCOVERY, perspective.discovery),
    ]
    connected = upstream.connected if upstream else nullcontext
    return service("toxcls", routes, GOOGLE, batcher, api_key=api_key, max_bytes=max_bytes, while_serving=connected)
