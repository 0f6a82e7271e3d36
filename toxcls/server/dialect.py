"""What differs between the servers before a route is reached: where the key may be, and how an error looks."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse

from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel, about, example_of

DISCOVERY = "/$discovery/rest"
BATCH = "/batch"  # the key is asked of each part


async def key_in_head(request: Request) -> bytes:
    headers = dict(request.scope["headers"])
    given = headers.get(b"x-goog-api-key") or request.query_params.get("key", "").encode()
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return given or (token if scheme.lower() == b"bearer" else b"")


@dataclass(frozen=True)
class Dialect:
    error_body: Callable[[ApiError], dict[str, Any]]
    error: type[StrictModel]  # describes that body
    wrong_key_code: int
    key_places: str
    key_in: Callable[[Request], Awaitable[bytes]]
    public_paths: tuple[str, ...]  # they need no key

    def response(self, error: ApiError) -> JSONResponse:
        return JSONResponse(self.error_body(error), error.code, {"Retry-After": "1"} if error.code == 429 else None)


class Problem(StrictModel):
    code: int = about("The HTTP status.", 400)
    message: str = about("What is wrong, and what to do about it.", "Comment must be non-empty.")
    status: str = about("Google's name for that status.", "INVALID_ARGUMENT")
    details: list[dict[str, Any]] = about("Perspective's name for the error, if any.", [{"errorType": "COMMENT_EMPTY"}])


class ErrorReply(StrictModel):
    error: Problem = about("Why the request was refused.", example_of(Problem))


GOOGLE = Dialect(ApiError.body, ErrorReply, 401, "?key= or a Bearer token", key_in_head, (DISCOVERY, BATCH))
