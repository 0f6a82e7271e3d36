"""JSON in and JSON out, on ASGI itself: request and response objects cost more than a word list does."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from toxcls.server.errors import ApiError

Body = TypeVar("Body", bound=BaseModel)
FieldReader = Callable[[Scope, Receive], Awaitable[dict[str, Any]]]

# An escaped backslash, a pair of surrogates, or half of one.
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


class Closed(BaseModel):
    """A request, or a part of one. A field that it does not know is refused, as it would not be obeyed."""

    model_config = ConfigDict(extra="forbid")


class JsonEndpoint:
    def __init__(
        self, model: type[BaseModel], answer: Callable[[Any], Awaitable[Any]], read: FieldReader | None = None
    ) -> None:
        """`read` is for a request that need not be JSON."""
        self._model, self._answer, self._read = model, answer, read

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["query_string"] and not self._read:
            for name in QueryParams(scope["query_string"]).keys() & self._model.model_fields.keys():
                raise ApiError(400, f"{name}: give it in the body, and not in the address.")
        body = parsed(self._model, await (self._read(scope, receive) if self._read else read_body(receive)))
        with WhileClientWaits(receive):
            reply = to_json(await self._answer(body))
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})


async def read_body(receive: Receive) -> bytearray:
    data, more = bytearray(), True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        data += message.get("body", b"")
        more = message.get("more_body", False)
    return data


def parsed(model: type[Body], data: bytearray | dict[str, Any]) -> Body:
    try:
        return model.model_validate(data) if isinstance(data, dict) else model.model_validate_json(mended(data))
    except ValidationError as error:
        [problem, *_] = error.errors(include_input=False)
        place, message = ".".join(map(str, problem["loc"]))[:100] or "The body", problem["msg"]
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            fields = (field.alias or name for name, field in model.model_fields.items())
            message = f"There is no such field; this route has {', '.join(fields)}."
        raise ApiError(400, f"{place}: {message}") from None


def mended(json: bytearray) -> bytes:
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
