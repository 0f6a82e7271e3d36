"""`POST /v1/chat/completions` and `GET /v1/models`."""

import asyncio
import json
from typing import Any

from aiohttp import ClientResponse
from pydantic import BaseModel, ConfigDict
from starlette.types import Receive, Scope, Send

from toxcls.server.batching import Batcher
from toxcls.server.endpoint import WhileClientWaits, parsed, read_body
from toxcls.server.errors import ApiError, shutting_down
from toxcls.server.proxy.choices import Completion, Rules
from toxcls.server.proxy.events import LARGEST_REPLY, Event, Events
from toxcls.server.proxy.texts import Json
from toxcls.server.proxy.upstream import Upstream, passed_on
from toxcls.server.scorers import Scorers

_DONE = b"data: [DONE]\n\n"
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_UNKNOWN_SHAPE = ValueError, LookupError, TypeError, AttributeError, RecursionError
_OTHER_APIS_TEXT = "message", "delta", "content", "text", "response"
_EXAMPLE: Any = {"model": "your-model", "messages": [{"role": "user", "content": "Hello."}]}


class ChatRequest(BaseModel):
    """Only what the guard must know. The upstream gets the body as it came, and checks the rest."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    n: int | None = None
    stream: bool | None = None
    logprobs: Any = None
    top_logprobs: Any = None
    response_format: dict[str, Any] | None = None


class ChatRoute:
    def __init__(self, upstream: Upstream, scorers: Scorers, batcher: Batcher, on_toxic: str) -> None:
        self._upstream, self._scorers, self._batcher, self._on_toxic = upstream, scorers, batcher, on_toxic

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = parsed(ChatRequest, body := await read_body(receive))
        has_logprobs = bool(request.logprobs or request.top_logprobs)
        is_json = (request.response_format or {}).get("type") in ("json_object", "json_schema")
        rules = Rules(self._scorers.usual, self._batcher, self._on_toxic, has_logprobs, is_json)
        completion, answer = Completion(rules, request.n or 1), _Answer(send)
        try:
            with WhileClientWaits(receive):
                async with self._upstream.ask("chat/completions", scope["headers"], bytes(body)) as reply:
                    kind = reply.content_type
                    if not reply.ok:
                        data = self._upstream.without_key(await _whole(reply))
                    elif kind == "text/event-stream" or (request.stream and kind != "application/json"):
                        await answer.begin(reply)
                        data = await _relay(reply, completion, answer)
                    else:
                        data = await _guarded_reply(await _whole(reply), completion)
        except (ApiError, asyncio.CancelledError) as error:
            if not answer.has_begun:
                raise
            # What was held back is dropped, as it may be half of a word.
            data = _event((error if isinstance(error, ApiError) else shutting_down()).body())
        await answer.end(reply, data)


class ModelsRoute:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with WhileClientWaits(receive):
            async with self._upstream.ask("models", scope["headers"], None) as reply:
                data = await _whole(reply)
        await _Answer(send).end(reply, data if reply.ok else self._upstream.without_key(data))


class _Answer:
    def __init__(self, send: Send) -> None:
        self._send, self.has_begun = send, False

    async def begin(self, reply: ClientResponse, length: int | None = None) -> None:
        own = (b"x-accel-buffering", b"no") if length is None else (b"content-length", b"%d" % length)
        self.has_begun, headers = True, [each for each in passed_on(reply.raw_headers) if each[0] != own[0]]
        await self._send({"type": "http.response.start", "status": reply.status, "headers": [*headers, own]})

    async def add(self, data: bytes) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def end(self, reply: ClientResponse, data: bytes) -> None:
        if not self.has_begun:
            await self.begin(reply, len(data))
        await self._send({"type": "http.response.body", "body": data})


async def _whole(reply: ClientResponse) -> bytes:
    data = bytearray()
    while block := await reply.content.readany():
        data += block
        if len(data) > LARGEST_REPLY:
            raise ApiError(502, f"The upstream's reply has more than {LARGEST_REPLY} bytes.")
    return bytes(data)


async def _guarded_reply(data: bytes, completion: Completion) -> bytes:
    try:
        reply = json.loads(data)
        return data if reply.get("error") and not reply.get("choices") else _json(await completion.guard_whole(reply))
    except _UNKNOWN_SHAPE:
        raise _unguardable() from None


async def _relay(reply: ClientResponse, completion: Completion, answer: _Answer) -> bytes:
    """Gives the last bytes to send."""
    events = Events()
    while True:
        block = await reply.content.readany()
        for event in events.read(block):
            try:
                data, is_over = await _guarded_event(event, completion)
            except _UNKNOWN_SHAPE:
                raise _unguardable() from None
            if is_over:
                return data
            if data:
                await answer.add(data)
        if not block:
            if completion.is_finished:
                return b""
            raise ApiError(502, "The upstream ended its reply before it was finished.")


async def _guarded_event(event: Event, completion: Completion) -> tuple[bytes, bool]:
    if event.data is None:
        return event.head + b"\n", b"\nerror:" in b"\n" + event.head
    if event.data == b"[DONE]":
        return b"".join(map(_event, await completion.close())) + event.head + _DONE, True
    chunk = json.loads(event.data.decode())
    if "choices" not in chunk and "error" not in chunk and chunk.keys() & _OTHER_APIS_TEXT:
        raise ValueError("text in another API's shape")
    data = b"".join([event.head + _event(each) for each in await completion.guard_chunk(chunk)])
    return (data + _DONE, True) if completion.is_unwanted else (data, bool(chunk.get("error")))


def _unguardable() -> ApiError:
    """A reply of an unknown shape might hold text anywhere, so it is never passed on."""
    return ApiError(502, "The upstream's reply is not a chat completion, so it cannot be guarded.")


def _json(value: Json) -> bytes:
    return _ENCODER.encode(value).encode()


def _event(value: Json) -> bytes:
    return b"data: %s\n\n" % _json(value)
