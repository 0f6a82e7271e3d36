"""JSON in and JSON out, on ASGI itself: request and response objects cost more than a word list does."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from toxcls.server.errors import ApiError


class JsonEndpoint:
    def __init__(self, model: type[BaseModel], answer: Callable[[Any], Awaitable[Any]]) -> None:
        self._model, self._answer = model, answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        data, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            data += message.get("body", b"")
            more = message.get("more_body", False)
        try:
            body = self._model.model_validate_json(data)
        except ValidationError as error:
            [problem, *_] = error.errors(include_input=False)
            raise ApiError(400, f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {problem['msg']}") from None
        reply = to_json(await self._answer(body))
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})
