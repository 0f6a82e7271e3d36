"""What a server refuses with. A dialect gives it the form that the server's clients read."""

from typing import Any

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
        """In the form of Google's APIs. OpenAI's clients read it too."""
        status = _STATUSES.get(self.code, "INVALID_ARGUMENT")
        return {"error": {"code": self.code, "message": self.message, "status": status, "details": self.details}}


def shutting_down() -> ApiError:
    return ApiError(503, "The server is shutting down; try again.")
