"""Errors in the form of Google's APIs, on every route. OpenAI's clients read them too."""

from typing import Any

from starlette.responses import JSONResponse

_STATUSES = {
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_DETAIL_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class ApiError(Exception):
    def __init__(self, code: int, message: str, kind: str | None = None, **details: Any) -> None:
        self.code, self.message = code, message
        self.details = [{"@type": _DETAIL_TYPE, "errorType": kind, **details}] if kind else []

    def body(self) -> dict[str, Any]:
        status = _STATUSES.get(self.code, "INVALID_ARGUMENT")
        return {"error": {"code": self.code, "message": self.message, "status": status, "details": self.details}}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body(), self.code, {"Retry-After": "1"} if self.code == 429 else None)


def shutting_down() -> ApiError:
    return ApiError(503, "The server is shutting down; try again.")
