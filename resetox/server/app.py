"""The routes of `resetox serve`."""

from typing import Any

from fastapi import FastAPI

from resetox.server.comparing import CompareRequest, Comparing
from resetox.server.fields import LIBRETRANSLATE, read_fields
from resetox.server.libretranslate import DetectRequest, LibreTranslate, TranslateRequest
from resetox.server.pairs import Pairs
from toxcls.server.batching import Batcher
from toxcls.server.endpoint import JsonEndpoint
from toxcls.server.service import add_post, complete, new_app


def create_app(pairs: Pairs, *, api_key: str | None, max_bytes: int, max_queue: int) -> FastAPI:
    app, batcher = new_app("resetox", LIBRETRANSLATE), Batcher(max_queue)
    routes = LibreTranslate(pairs, batcher)
    posts: list[tuple[str, Any, Any]] = [
        ("/translate", TranslateRequest, routes.translate),
        ("/detect", DetectRequest, routes.detect),
        ("/v1/compare", CompareRequest, Comparing(pairs, batcher).compare),
    ]
    for path, model, answer in posts:
        add_post(app, path, model, answer, JsonEndpoint(model, answer, read_fields))
    app.get("/languages")(routes.languages)
    app.post("/languages", include_in_schema=False)(routes.languages)  # as older clients ask
    complete(app, batcher, api_key=api_key, max_bytes=max_bytes, public=["/languages"])
    return app
