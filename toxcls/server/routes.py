"""Routes that take a checked body and give JSON."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive

from toxcls.server.errors import ApiError

Body = TypeVar("Body", bound=BaseModel)
Shared = TypeVarTuple("Shared")

# An escaped backslash, a pair of surrogates, or half of one.
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


class StrictModel(BaseModel):
    """A request, a reply, or a part of one. A field that it does not know is refused, as it would not be obeyed."""

    model_config = ConfigDict(extra="forbid")


def about(meaning: str, example: Any, default: Any = ..., **limits: Any) -> Any:
    """A field, as /docs shows it. One of a reply has a default if it may be left out."""
    return Field(default, description=meaning, examples=[example], **limits)


def example_of(model: type[BaseModel], *left_out: str) -> dict[str, Any]:
    fields = model.model_fields.items()
    return {each.alias or name: (each.examples or [])[0] for name, each in fields if name not in left_out}


class DescribedRoute(Route):
    """The types of its `reply` and its `body` serve the description alone. A reply of None is plain text.

    `raw` is the media type and an example of a body that is not JSON.
    """

    def __init__(
        self,
        path: str,
        endpoint: Callable[[Request], Awaitable[Response]],
        reply: Any,
        body: type[BaseModel] | None = None,
        methods: list[str] | None = None,
        raw: tuple[str, str] | None = None,
    ) -> None:
        super().__init__(path, endpoint, methods=["POST"] if body or raw else methods)
        self.reply, self.body, self.raw = reply, body, raw


async def _json_body(model: type[Body], request: Request) -> Body:
    if request.scope["query_string"]:
        for name in request.query_params.keys() & model.model_fields.keys():
            raise ApiError(400, f"{name}: give it in the body, and not in the address.")
    return parsed(model, await request.body())


def json_route(
    path: str,
    model: type[Body],
    reply: Any,
    answer: Callable[[Body, *Shared], Awaitable[Any]],
    *shared: *Shared,
    read: Callable[[type[Body], Request], Awaitable[Body]] = _json_body,
) -> DescribedRoute:
    """`answer` gets the body and then `shared`. Its docstring describes the route."""

    @wraps(answer)
    async def endpoint(request: Request) -> Response:
        body = await read(model, request)
        with WhileClientWaits(request.receive):
            return Response(to_json(await answer(body, *shared)), media_type="application/json")

    return DescribedRoute(path, endpoint, reply, model)


def parsed(model: type[Body], data: bytes | dict[str, Any]) -> Body:
    try:
        if isinstance(data, dict):
            return model.model_validate(data)
        return model.model_validate_json(without_lone_surrogates(data))
    except ValidationError as error:
        [problem, *_] = error.errors(include_input=False)
        place, message = ".".join(map(str, problem["loc"]))[:100] or "The body", problem["msg"]
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            fields = (field.alias or name for name, field in model.model_fields.items())
            message = f"There is no such field; this route has {', '.join(fields)}."
        raise ApiError(400, f"{place}: {message}") from None


def without_lone_surrogates(json: bytes) -> bytes:
    """Half an emoji, as JavaScript's `slice` leaves, becomes U+FFFD. Offsets hold, and a reply can be encoded."""
    return _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], json)


def one_or_more(value: Any) -> Any:
    """For a field that is a string or a list. As a union, it would gather an error for every item of a bad list."""
    return [value] if isinstance(value, str) else value


class WhileClientWaits:
    """Cancels the work inside it when the client leaves. Work that never has to wait starts no watch."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._has_left = receive, False

    def __enter__(self) -> None:
        self._work = asyncio.current_task()
        self._watch: asyncio.Handle | asyncio.Task[None] = asyncio.get_running_loop().call_soon(self._begin)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._watch.cancel()
        if self._has_left and kind is asyncio.CancelledError:
            raise ClientDisconnect from None

    def _begin(self) -> None:
        self._watch = asyncio.create_task(self._cancel_on_leaving())

    async def _cancel_on_leaving(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._has_left = self._work is not None and self._work.cancel()
