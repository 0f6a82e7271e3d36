"""The routes of `resetox serve`."""

from starlette.applications import Starlette
from starlette.routing import Route

from resetox.server.comparing import CompareRequest, compare
from resetox.server.fields import LIBRETRANSLATE, read_fields
from resetox.server.libretranslate import DetectRequest, LibreTranslate, TranslateRequest
from resetox.server.pairs import Pairs
from toxcls.server.batching import Batcher
from toxcls.server.routes import json_route
from toxcls.server.service import service


def create_app(pairs: Pairs, *, api_key: str | None, max_bytes: int, max_queue: int) -> Starlette:
    batcher = Batcher(max_queue)
    libre = LibreTranslate(pairs, batcher)
    routes = [
        json_route("/translate", TranslateRequest, libre.translate, read=read_fields),
        json_route("/detect", DetectRequest, libre.detect, read=read_fields),
        json_route("/v1/compare", CompareRequest, compare, pairs, batcher, read=read_fields),
        Route("/languages", libre.languages, methods=["GET", "POST"]),  # older clients post
    ]
    return service("resetox", routes, LIBRETRANSLATE, batcher, api_key=api_key, max_bytes=max_bytes)
