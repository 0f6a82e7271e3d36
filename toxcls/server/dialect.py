"""What differs between the servers before a route is reached: where the key may be, and how an error looks."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse
from starlette.types import Receive, Scope

from toxcls.server.errors import ApiError


@dataclass(frozen=True, kw_only=True)
class Dialect:
    error_body: Callable[[ApiError], dict[str, Any]]
    wrong_key_code: int
    key_places: str
    key_in_body: Callable[[Scope, Receive], Awaitable[str]] | None = None
    """It is asked where the request's head has no key. It must keep the body, as that can be received only once."""

    def response(self, error: ApiError) -> JSONResponse:
        return JSONResponse(self.error_body(error), error.code, {"Retry-After": "1"} if error.code == 429 else None)

    def wrong_key(self) -> ApiError:
        return ApiError(self.wrong_key_code, f"The API key is missing or not valid; send it as {self.key_places}.")


GOOGLE = Dialect(error_body=ApiError.body, wrong_key_code=401, key_places="?key= or a Bearer token")
