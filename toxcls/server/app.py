"""The routes of `toxcls serve`."""

from typing import Any

from fastapi import FastAPI, Request
from starlette.routing import Route

from toxcls.server import perspective
from toxcls.server.batching import Batcher
from toxcls.server.dialect import GOOGLE
from toxcls.server.errors import ApiError
from toxcls.server.moderations import ModerationRequest, Moderations
from toxcls.server.proxy.route import ChatRequest, ChatRoute, ModelsRoute
from toxcls.server.proxy.upstream import Upstream
from toxcls.server.scorers import Scorers
from toxcls.server.scoring import ScoreRequest, Scoring
from toxcls.server.service import add_post, complete, new_app
from toxcls.text.detection import detector

_DISCOVERY, _CHAT = "/$discovery/rest", "/v1/chat/completions"


def create_app(
    scorers: Scorers, upstream: Upstream | None, *, on_toxic: str, api_key: str | None, max_bytes: int, max_queue: int
) -> FastAPI:
    app = new_app("toxcls", GOOGLE, (lambda _: upstream.connected()) if upstream else None)
    batcher = Batcher(max_queue)
    detector()  # now, and not during the first request
    comments = perspective.Perspective(scorers, batcher)
    add_post(app, "/v1/score", ScoreRequest, Scoring(scorers, batcher).score)
    add_post(app, "/v1/moderations", ModerationRequest, Moderations(scorers, batcher).moderate)
    add_post(app, f"/{perspective.PATH}:analyze", perspective.AnalyzeRequest, comments.analyze)
    add_post(app, f"/{perspective.PATH}:suggestscore", perspective.SuggestRequest, comments.suggest)

    async def chat(_: ChatRequest) -> None:
        """Passes the request to the operator's --upstream, and guards its reply, streamed or not."""
        raise ApiError(404, "This server guards no chat model; start it with --upstream.")

    add_post(app, _CHAT, ChatRequest, chat, ChatRoute(upstream, scorers, batcher, on_toxic) if upstream else None)
    if upstream:
        app.router.routes.append(Route("/v1/models", ModelsRoute(upstream), methods=["GET"]))

    @app.get(_DISCOVERY)
    async def discovery(request: Request) -> dict[str, Any]:
        """Describes Perspective's routes to Google's client."""
        return perspective.discovery_document(str(request.base_url))

    complete(app, batcher, api_key=api_key, max_bytes=max_bytes, public=[_DISCOVERY])
    return app
