"""`POST /v1/chat/completions` and `GET /v1/models`."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from aiohttp import ClientResponse
from pydantic import BaseModel, ConfigDict
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from toxcls.server.errors import ApiError
from toxcls.server.proxy.choices import Completion
from toxcls.server.proxy.events import LARGEST_REPLY
from toxcls.server.proxy.guard import Guard, Rules
from toxcls.server.proxy.relays import GuardingRelay, ReportingRelay, whole_reply
from toxcls.server.proxy.upstream import Upstream, blaming_upstream
from toxcls.server.routes import WhileClientWaits, about, parsed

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


class ChatReply(BaseModel):
    choices: list[dict[str, Any]] = about(
        "The upstream's, with their toxic text masked or cut short. Its other fields pass too.",
        [{"index": 0, "message": {"role": "assistant", "content": "What a *****."}, "finish_reason": "stop"}],
    )
    toxcls: dict[str, Any] = about(
        "Only in a reply that was flagged, changed or `unread`. In a stream, the last chunk has it.",
        {"changed": True, "labels": ["insult"]},
        {},
    )


class Models(BaseModel):
    data: list[dict[str, Any]] = about("The models, as the upstream lists them.", [{"id": _EXAMPLE["model"]}])


class Proxy:
    def __init__(self, upstream: Upstream, rules: Callable[[], Rules]) -> None:
        """`rules` is asked for each request, as the scorer may be reloaded."""
        self._upstream, self._rules = upstream, rules

    async def chat(self, request: Request) -> Response:
        """Passes the request to the operator's --upstream, and guards its reply, streamed or not."""
        asked, rules = parsed(ChatRequest, body := await request.body()), self._rules()
        completion = Completion(Guard(rules), asked.n or 1, bool(asked.logprobs or asked.top_logprobs))
        with WhileClientWaits(request.receive):
            reply = await self._upstream.ask("chat/completions", request.headers.raw, body)
            kind = reply.content_type
            if reply.ok and (kind == "text/event-stream" or (asked.stream and kind != "application/json")):
                relay = (ReportingRelay if rules.only_reports else GuardingRelay)(completion, self._upstream.keys)
                events = StreamingResponse(relay.events(reply), reply.status, {"x-accel-buffering": "no"})
                return self._like(reply, events)
            return await self._guarded(reply, completion)

    async def models(self, request: Request) -> Response:
        """Lists the models of the operator's --upstream."""
        with WhileClientWaits(request.receive):
            reply = await self._upstream.ask("models", request.headers.raw, None)
            if not reply.ok:
                return await self._guarded(reply, Completion(Guard(self._rules())))
            return self._like(reply, Response(self._upstream.keys.taken_out(await _body_of(reply)), reply.status))

    async def _guarded(self, reply: ClientResponse, completion: Completion) -> Response:
        return self._like(
            reply, await whole_reply(await _body_of(reply), reply.status, completion, self._upstream.keys)
        )

    def _like(self, reply: ClientResponse, response: Response) -> Response:
        response.raw_headers += self._upstream.passed_on(reply)
        return response


async def no_upstream(_: Request) -> Response:
    """Guards the replies of a chat server, if this server is started with --upstream."""
    raise ApiError(404, "This server guards no chat model; start it with --upstream.")


async def _body_of(reply: ClientResponse) -> bytes:
    data = bytearray()
    with blaming_upstream(), closing(reply):
        while block := await reply.content.readany():
            data += block
            if len(data) > LARGEST_REPLY:
                raise ApiError(502, f"The upstream's reply has more than {LARGEST_REPLY} bytes.")
    return bytes(data)
