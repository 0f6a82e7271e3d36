"""Turns the bytes of the upstream's reply into those that the client gets."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import closing, suppress
from typing import Any

from aiohttp import ClientResponse
from starlette.responses import Response

from toxcls.server.errors import ApiError, shutting_down
from toxcls.server.proxy.choices import UNKNOWN_SHAPE, Completion
from toxcls.server.proxy.events import Event, Events
from toxcls.server.proxy.guard import Guard
from toxcls.server.proxy.keys import Keys
from toxcls.server.proxy.shapes import Json, Strings
from toxcls.server.proxy.upstream import blaming_upstream

_DONE = b"[DONE]"
_FIELDS = b":", b"event:", b"id:", b"retry:", b"error:"  # the last is llama.cpp's; a client ignores any other line
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


async def whole_reply(given: bytes, status: int, completion: Completion, keys: Keys) -> Response:
    guard, is_error = completion.guard, status >= 400
    data = keys.taken_out(given, is_completion=not is_error)
    guard.has_lost_key = data != given
    reply = _object_in(data)
    try:
        if not is_error:
            await completion.guard_whole(reply)
            guarded = _json(reply)
        elif reply is not None:
            await guard.other_strings(Strings(reply))
            guarded = _json(reply) if guard.is_changed else data
        else:
            guarded = await _guarded_text(data, guard)
    except (*UNKNOWN_SHAPE, ApiError) as error:
        if not guard.rules.only_reports:
            raise error if isinstance(error, ApiError) else _unguardable(status if is_error else 502) from None
        await _read_as_unknown(data, guard)
    data, report = data if guard.rules.only_reports else guarded, guard.report
    if report and reply is not None:
        return Response(_with_field(data, report), status)
    return Response(data, status, {"x-toxcls": _json(report["toxcls"]).decode()} if report else None)


class _Relay(ABC):
    """The report goes in each chunk from the end of the text on, as any of them may be the last."""

    def __init__(self, completion: Completion, keys: Keys) -> None:
        self._completion, self._guard, self._keys = completion, completion.guard, keys
        self._reported: Json = {}  # in the latest chunk

    async def events(self, reply: ClientResponse) -> AsyncIterator[bytes]:
        """A failure becomes the last event. What was held back is then dropped, as it may be half of a word."""
        events, block = Events(), None
        try:
            with blaming_upstream(), closing(reply), closing(self):
                while block != b"":
                    for event in events.read(block := await reply.content.readany()):
                        data, is_over = await self._passed(self._without_key(event))
                        if data:
                            yield data
                        if is_over:
                            return
                yield await self._ending()
            return
        except ApiError as error:
            failure = error
        except UNKNOWN_SHAPE:
            failure = _unguardable(502)
        except asyncio.CancelledError:  # a shutdown's deadline has passed, unless the client has left
            failure = shutting_down()
        yield _event(_json(failure.body() | self._guard.report))

    @abstractmethod
    async def _passed(self, event: Event) -> tuple[bytes, bool]:
        """What to send for it, and whether that is all."""

    @abstractmethod
    async def _ending(self) -> bytes:
        """What to send when the upstream closes a stream that it has not ended."""

    def close(self) -> None:  # noqa: B027
        """Ends any work that is left."""

    def _without_key(self, event: Event) -> Event:
        if not self._keys.may_be_in(event.whole):
            return event
        head = [self._keys.taken_out(line) for line in event.head]
        data = event.data and self._keys.taken_out(event.data, is_completion=True)
        if (head, data) == event[:2]:
            return event
        self._guard.has_lost_key = True
        return Event(head, data, _event(data, head))

    def _late_report(self) -> bytes:
        """A chunk of its own, if the last one did not say all. It has a choice, as clients expect."""
        report = self._guard.report
        return b"" if report == self._reported else _event(_json(self._completion.chunk_of(0, {}) | report))


class GuardingRelay(_Relay):
    async def _passed(self, event: Event) -> tuple[bytes, bool]:
        head = []
        for name, _, value in (line.partition(b":") for line in event.head if line.startswith(_FIELDS)):
            head.append(b"%s:%s" % (name, await _guarded_text(value, self._guard)))
        if event.data is None:
            has_failed = any(line.startswith(b"error:") for line in head)
            return _event(None, head) + (self._late_report() if has_failed else b""), has_failed
        if event.data == _DONE:
            data = self._sent(await self._completion.close(), [], self._guard.report)
            return data + self._late_report() + _event(_DONE, head), True
        chunk = json.loads(event.data.decode())
        chunks, has_failed = await self._completion.guard_chunk(chunk), bool(chunk.get("error"))
        if not (has_failed or self._completion.is_finished):
            return self._sent(chunks, head, {}), False
        data = self._sent(chunks, head, self._guard.report)
        if self._completion.is_unwanted:
            return data + self._late_report() + _event(_DONE), True
        return data, has_failed

    async def _ending(self) -> bytes:
        if not self._completion.is_finished:
            raise ApiError(502, "The upstream ended its reply before it was finished.")
        return self._late_report()

    def _sent(self, chunks: list[Json], head: list[bytes], report: Json) -> bytes:
        if chunks:
            self._reported = report
            chunks[-1] |= report
        return b"".join([_event(_json(each), head) for each in chunks])


class ReportingRelay(_Relay):
    """Each event goes on at once, as it came, and is read afterwards. Only those at the end wait for the report."""

    def __init__(self, completion: Completion, keys: Keys) -> None:
        super().__init__(completion, keys)
        self._unread: asyncio.Queue[Event] = asyncio.Queue(10_000)
        self._reader: asyncio.Task[None] | None = None

    async def _passed(self, event: Event) -> tuple[bytes, bool]:
        self._reader = self._reader or asyncio.create_task(self._read())
        await self._unread.put(event)
        if event.data == _DONE:
            return await self._ending() + event.whole, True
        if event.data is None or (chunk := _object_in(event.data)) is None:
            return event.whole, False
        self._reported = {}
        with suppress(*UNKNOWN_SHAPE):
            is_late = chunk.get("error") or self._completion.is_finished
            if is_late or any(choice.get("finish_reason") for choice in chunk["choices"]):
                await self._unread.join()
                self._reported = self._guard.report
        return _event(_with_field(event.data, self._reported), event.head) if self._reported else event.whole, False

    async def _ending(self) -> bytes:
        await self._unread.join()
        try:
            await self._completion.close()
        except ApiError:
            self._guard.is_unread = True
        return self._late_report()

    def close(self) -> None:
        if self._reader:
            self._reader.cancel()

    async def _read(self) -> None:
        while True:
            event = await self._unread.get()
            try:
                for line in event.head:
                    await _guarded_text(line, self._guard)
                if event.data not in (None, _DONE):
                    await self._completion.guard_chunk(json.loads(event.data or ""))
            except Exception:  # whatever went wrong, the reply goes on, and says that it was not read
                await _read_as_unknown(event.data or b"", self._guard)
            finally:
                self._unread.task_done()


async def _read_as_unknown(data: bytes, guard: Guard) -> None:
    """What would have been refused passes as unread, with the labels of whatever can be made out in it."""
    guard.is_unread = True
    with suppress(Exception):
        await guard.other_strings(Strings([_object_in(data) or data.decode(errors="replace")]))


async def _guarded_text(data: bytes, guard: Guard) -> bytes:
    return (await guard.whole(data.decode())).encode()


def _object_in(data: bytes) -> Any:
    try:
        return value if isinstance(value := json.loads(data.decode("utf-8-sig")), dict) else None
    except (ValueError, RecursionError):
        return None


def _unguardable(code: int) -> ApiError:
    """A reply of an unknown shape might hold text anywhere, so it is never passed on."""
    return ApiError(code, "The upstream's reply is not a chat completion, so it cannot be guarded.")


def _with_field(data: bytes, field: Json) -> bytes:
    """Every other byte of the object stays."""
    start = data.rstrip()[:-1]
    return start + (b"" if start.rstrip().endswith(b"{") else b",") + _json(field)[1:]


def _json(value: Json) -> bytes:
    return _ENCODER.encode(value).encode()


def _event(data: bytes | None, head: Sequence[bytes] = ()) -> bytes:
    lines = [*head, b"data: " + data.replace(b"\n", b"\ndata: ")] if data else head
    return b"\n".join(lines) + b"\n\n" if lines else b""
