"""The routes of `resetox serve`."""

from starlette.applications import Starlette

from resetox.server.comparing import CompareReply, CompareRequest, compare
from resetox.server.fields import LIBRETRANSLATE, read_fields
from resetox.server.libretranslate import (
    Detected,
    DetectRequest,
    Language,
    LibreTranslate,
    TranslateReply,
    TranslateRequest,
)
from resetox.server.pairs import Pairs
from toxcls.server.batching import Batcher
from toxcls.server.routes import DescribedRoute, json_route
from toxcls.server.service import Health, health, service


def create_app(pairs: Pairs, *, api_key: str | None, max_bytes: int, max_queue: int) -> Starlette:
    batcher = Batcher(max_queue)
    libre = LibreTranslate(pairs, batcher)
    routes = [
        json_route("/translate", TranslateRequest, TranslateReply, libre.translate, read=read_fields),
        json_route("/detect", DetectRequest, list[Detected], libre.detect, read=read_fields),
        json_route("/v1/compare", CompareRequest, CompareReply, compare, pairs, batcher, read=read_fields),
        DescribedRoute("/languages", libre.languages, list[Language], methods=["GET", "POST"]),  # older clients post
        DescribedRoute("/health", health, Health),
    ]
    return service("resetox", routes, LIBRETRANSLATE, batcher, api_key=api_key, max_bytes=max_bytes)
