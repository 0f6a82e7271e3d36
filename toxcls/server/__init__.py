"""`toxcls serve`, and what both servers have. Needs the `serve` extra. The names here are those that resetox uses."""

from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.dialect import Dialect
from toxcls.server.endpoint import Closed, JsonEndpoint, mended, one_or_more, read_body
from toxcls.server.errors import ApiError
from toxcls.server.scorers import needing_a_list_for
from toxcls.server.service import add_post, complete, new_app
from toxcls.text.detection import Detector, shared_detector

__all__ = [
    "MAX_TEXTS",
    "ApiError",
    "Batcher",
    "Closed",
    "Detector",
    "Dialect",
    "JsonEndpoint",
    "add_post",
    "complete",
    "mended",
    "needing_a_list_for",
    "new_app",
    "one_or_more",
    "read_body",
    "shared_detector",
]
