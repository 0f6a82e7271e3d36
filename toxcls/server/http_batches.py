"""Google's HTTP batches: many requests as the parts of one multipart/mixed body, and their replies likewise."""

import asyncio
import re
from collections.abc import Collection
from email.message import Message as Head
from email.parser import BytesHeaderParser
from http import HTTPStatus
from urllib.parse import unquote
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from toxcls.server.dialect import BATCH, GOOGLE
from toxcls.server.errors import ApiError
from toxcls.server.routes import DescribedRoute, WhileClientWaits

_MOST_PARTS = 1000  # as in Google's client
_AT_ONCE = 32  # enough to share a model's batch, and few enough to let other clients in
_LONGEST_HEAD = 8192
_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_REQUEST_LINE = re.compile(rb"POST (?:https?://[^/\s]+)?(/[^?\s]*)(?:\?(\S*))?(?: HTTP/[\d.]+)?\r?\n")
_KEY_HEADERS = "authorization", "x-goog-api-key"


def batch_route(paths: Collection[str], example: str) -> DescribedRoute:
    """A part may ask for any of `paths`. The `example` is a body for the first."""

    async def batch(request: Request) -> Response:
        """Takes up to 1,000 of Perspective's requests as multipart/mixed, as Google's client sends a batch. Each part
        has a Content-ID and a whole HTTP request, with its own key or else the batch's. The reply has a part for each,
        in order, with "response-" before its Content-ID, and its own status."""
        parts, replies = _parts(request.headers.get("content-type", ""), await request.body()), list[bytes]()
        with WhileClientWaits(request.receive):
            for at in range(0, len(parts), _AT_ONCE):
                replies += await asyncio.gather(*(_reply(each, request, paths) for each in parts[at : at + _AT_ONCE]))
        boundary = uuid4().hex.encode()
        body = b"".join(b"--%s\r\n%s\r\n" % (boundary, each) for each in replies) + b"--%s--\r\n" % boundary
        return Response(body, media_type=f"multipart/mixed; boundary={boundary.decode()}")

    part = f"Content-Type: application/http\nContent-ID: <1>\n\nPOST {next(iter(paths))} HTTP/1.1\n\n{example}"
    return DescribedRoute(BATCH, batch, None, raw=("multipart/mixed; boundary=part", f"--part\n{part}\n--part--"))


def _parts(content_type: str, body: bytes) -> list[bytes]:
    """The `email` package would follow parts within parts to any depth, before any key is checked."""
    head = Head()
    head["content-type"] = content_type[:_LONGEST_HEAD]
    if head.get_content_type() != "multipart/mixed" or not (boundary := head.get_boundary()):
        raise ApiError(400, "A batch needs the Content-Type multipart/mixed, with its boundary.")
    mark = b"\n--" + boundary.encode(errors="replace")
    opened, is_closed, _ = (b"\n" + body).rpartition(mark + b"--")
    parts = re.split(re.escape(mark) + rb"[ \t]*\r?\n", opened, maxsplit=_MOST_PARTS + 1)[1:]
    if not is_closed or not 0 < len(parts) <= _MOST_PARTS:
        raise ApiError(400, f"A batch has from 1 to {_MOST_PARTS:,} parts, and then its closing boundary.")
    return parts


def _split(message: bytes) -> tuple[Head, bytes]:
    if not (blank := _BLANK_LINE.search(message, 0, _LONGEST_HEAD)):
        raise ApiError(400, f"A part's headers must end in a blank line, within {_LONGEST_HEAD:,} bytes.")
    return BytesHeaderParser().parsebytes(message[: blank.end()]), message[blank.end() :]


async def _reply(part: bytes, batch: Request, paths: Collection[str]) -> bytes:
    head = "Content-Type: application/http\r\n"
    try:
        outer, inner = _split(part)
        if name := " ".join(str(outer.get("content-id", "")).split()).strip("<>"):  # a long one comes folded
            head += f"Content-ID: <response-{name}>\r\n"
        code, body = await _answer(inner, batch, paths)
    except ApiError as error:
        code, body = error.code, bytes(GOOGLE.response(error).body)
    status = f"HTTP/1.1 {code} {HTTPStatus(code).phrase}\r\nContent-Type: application/json; charset=UTF-8"
    return f"{head}\r\n{status}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


async def _answer(request: bytes, batch: Request, paths: Collection[str]) -> tuple[int, bytes]:
    """It goes through the whole application, so it is checked and counted as any request is."""
    line = _REQUEST_LINE.match(request, 0, _LONGEST_HEAD)
    if not line or (path := unquote(line[1])) not in paths:
        raise ApiError(404, f"A part must be a POST to {' or '.join(paths)}.")
    head, body = _split(request[line.end() :])
    keys = [(name, str(head.get(name) or batch.headers.get(name, ""))) for name in _KEY_HEADERS]
    scope = {name: batch.scope[name] for name in ("type", "asgi", "http_version", "method", "scheme", "server")} | {
        "path": path,
        "query_string": b"&".join(filter(None, [batch.scope["query_string"], line[2]])),
        "headers": [(name.encode(), key.encode("latin-1", "replace")) for name, key in keys],
    }
    incoming, sent = asyncio.Queue[Message](), list[Message]()
    incoming.put_nowait({"type": "http.request", "body": body})

    async def send(message: Message) -> None:
        sent.append(message)

    await batch.app(scope, incoming.get, send)
    return sent[0]["status"], b"".join(each["body"] for each in sent[1:])
