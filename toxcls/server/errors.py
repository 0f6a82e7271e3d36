"""Errors in the form of Google's APIs, on every route."""

from typing import Any

from starlette.responses import JSONResponse

_STATUSES = {401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL"}
_DETAIL_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class ApiError(Exception):
    def __init__(self, code: int, message: str, kind: str | None = None, **details: Any) -> None:
        self.code, self.message = code, message
        self.details = [{"@type": _DETAIL_TYPE, "errorType": kind, **details}] if kind else []

    def response(self) -> JSONResponse:
        status = _STATUSES.get(self.code, "INVALID_ARGUMENT")
        error = {"code": self.code, "message": self.message, "status": status, "details": self.details}
        return JSONResponse({"error": error}, self.code, {"Retry-After": "1"} if self.code == 429 else None)
