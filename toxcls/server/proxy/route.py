"""`POST /v1/chat/completions` and `GET /v1/models`."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import closing
from typing import Any

from aiohttp import ClientResponse
from pydantic import BaseModel, ConfigDict
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError, shutting_down
from toxcls.server.proxy.choices import Completion, Rules
from toxcls.server.proxy.events import LARGEST_REPLY, Event, Events
from toxcls.server.proxy.texts import Json
from toxcls.server.proxy.upstream import Upstream, blaming_upstream, passed_on
from toxcls.server.routes import WhileClientWaits, about, parsed
from toxcls.server.scorers import Scorers

_DONE = b"data: [DONE]\n\n"
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_UNKNOWN_SHAPE = ValueError, LookupError, TypeError, AttributeError, RecursionError
_OTHER_APIS_TEXT = "message", "delta", "content", "text", "response"
_EXAMPLE: Any = {"model": "your-model", "messages": [{"role": "user", "content": "Hello."}]}


class ChatRequest(BaseModel):
    """Only what the guard must know. The upstream gets the body as it came, and checks the rest."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    model: Any = about("The upstream's name for its model, a string.", _EXAMPLE["model"], None)
    messages: Any = about("The conversation, a list. It is passed on unread.", _EXAMPLE["messages"], None)
    n: int | None = about("How many replies to write; each is guarded.", 1, None)
    stream: bool | None = about("Whether the reply comes in chunks, as server-sent events.", False, None)
    logprobs: Any = about("If true, a token's probability waits until its text has passed.", False, None)
    top_logprobs: Any = about("How many runners-up to give for each token; a masked one has none.", 0, None)
    response_format: dict[str, Any] | None = about("JSON that it asks for stays JSON.", {"type": "json_object"}, None)


class ChatReply(BaseModel):
    choices: list[dict[str, Any]] = about(
        "The upstream's, with their toxic text masked or cut short. Its other fields pass too.",
        [{"index": 0, "message": {"role": "assistant", "content": "What a *****."}, "finish_reason": "stop"}],
    )
    toxcls: dict[str, bool] = about("Only where the scorer could not read a text.", {"unread": True}, {})


class Models(BaseModel):
    data: list[dict[str, Any]] = about("The models, as the upstream lists them.", [{"id": _EXAMPLE["model"]}])


class Proxy:
    def __init__(self, upstream: Upstream, scorers: Scorers, batcher: Batcher, on_toxic: str) -> None:
        self._upstream, self._scorers, self._batcher, self._on_toxic = upstream, scorers, batcher, on_toxic

    async def chat(self, request: Request) -> Response:
        """Passes the request to the operator's --upstream, and guards its reply, streamed or not."""
        asked = parsed(ChatRequest, body := await request.body())
        has_logprobs = bool(asked.logprobs or asked.top_logprobs)
        is_json = (asked.response_format or {}).get("type") in ("json_object", "json_schema")
        rules = Rules(self._scorers.usual, self._batcher, self._on_toxic, has_logprobs, is_json)
        completion = Completion(rules, asked.n or 1)
        with WhileClientWaits(request.receive):
            reply = await self._upstream.ask("chat/completions", request.headers.raw, body)
            kind = reply.content_type
            if reply.ok and (kind == "text/event-stream" or (asked.stream and kind != "application/json")):
                events = _relayed(reply, completion)
                return _like(reply, StreamingResponse(events, reply.status, {"x-accel-buffering": "no"}))
            data = await self._whole(reply)
            return _like(reply, Response(await _guarded_reply(data, completion) if reply.ok else data, reply.status))

    async def models(self, request: Request) -> Response:
        """Lists the models of the operator's --upstream."""
        with WhileClientWaits(request.receive):
            reply = await self._upstream.ask("models", request.headers.raw, None)
            return _like(reply, Response(await self._whole(reply), reply.status))

    async def _whole(self, reply: ClientResponse) -> bytes:
        data = bytearray()
        with blaming_upstream(), closing(reply):
            while block := await reply.content.readany():
                data += block
                if len(data) > LARGEST_REPLY:
                    raise ApiError(502, f"The upstream's reply has more than {LARGEST_REPLY} bytes.")
        return bytes(data) if reply.ok else self._upstream.without_key(bytes(data))


async def no_upstream(_: Request) -> Response:
    """Guards the replies of a chat server, if this server is started with --upstream."""
    raise ApiError(404, "This server guards no chat model; start it with --upstream.")


def _like(reply: ClientResponse, response: Response) -> Response:
    response.raw_headers += passed_on(reply.raw_headers)
    return response


async def _guarded_reply(data: bytes, completion: Completion) -> bytes:
    try:
        reply = json.loads(data)
        return data if reply.get("error") and not reply.get("choices") else _json(await completion.guard_whole(reply))
    except _UNKNOWN_SHAPE:
        raise _unguardable() from None


async def _relayed(reply: ClientResponse, completion: Completion) -> AsyncIterator[bytes]:
    """A failure becomes the last event. What was held back is then dropped, as it may be half of a word."""
    events, block = Events(), None
    try:
        with blaming_upstream(), closing(reply):
            while block != b"":
                for event in events.read(block := await reply.content.readany()):
                    data, is_over = await _guarded_event(event, completion)
                    if data:
                        yield data
                    if is_over:
                        return
        if not completion.is_finished:
            raise ApiError(502, "The upstream ended its reply before it was finished.")
    except ApiError as error:
        yield _event(error.body())
    except _UNKNOWN_SHAPE:
        yield _event(_unguardable().body())
    except asyncio.CancelledError:  # a shutdown's deadline has passed, unless the client has left
        yield _event(shutting_down().body())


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
