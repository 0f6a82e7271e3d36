"""Runs the server's process: its deadlines, its limit on a request's head, and what its signals mean."""

import asyncio
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import uvicorn
from starlette.applications import Starlette
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from toxcls.errors import first_line
from toxcls.server.dialect import Dialect
from toxcls.server.errors import ApiError

_LARGEST_HEAD = 65_536  # bytes; it also bounds whatever else is no body, such as trailers and blank lines


def reload_on_hangup(reload: Callable[[], str], report: Callable[[str], None]) -> None:
    """`reload` says what it has loaded."""

    def reported() -> None:
        try:
            loaded = reload()
        except Exception as error:
            report(f"Not reloaded, so the old lists stay: {first_line(error)}")
        else:
            report(f"Reloaded: {loaded}")

    if hasattr(signal, "SIGHUP"):  # Windows has none
        one_by_one = ThreadPoolExecutor(1)
        signal.signal(signal.SIGHUP, lambda *_: one_by_one.submit(reported))


def run(app: Starlette, listener: socket.socket, read_timeout: float, shutdown_timeout: int) -> None:
    config = uvicorn.Config(
        app,
        http=_limited_protocol(read_timeout, app.state.dialect),
        ws="none",
        timeout_graceful_shutdown=shutdown_timeout,
        access_log=False,  # it would show ?key=
        log_level="warning",
    )
    uvicorn.Server(config).run([listener])


def _limited_protocol(seconds: float, dialect: Dialect) -> type[asyncio.Protocol]:
    """A deadline for reading a request, and a limit on its head. uvicorn's fast parser has neither."""

    def refusal(code: int, message: str) -> bytes:
        body = dialect.response(ApiError(code, message)).body
        head = f"HTTP/1.1 {code} {HTTPStatus(code).phrase}\r\ncontent-type: application/json\r\nconnection: close\r\n"
        return b"%scontent-length: %d\r\n\r\n%s" % (head.encode(), len(body), body)

    too_slow = refusal(408, f"The request did not arrive whole within {seconds:g} s.")
    too_large = refusal(431, f"A request's address and headers may have at most {_LARGEST_HEAD} bytes.")

    class Protocol(HttpToolsProtocol):
        _timer: asyncio.TimerHandle | None = None
        _in_head = _in_body = False
        _room = _LARGEST_HEAD

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._start_timer()

        def data_received(self, data: bytes) -> None:
            while data and self._room and not self.transport.is_closing():
                part, data = data[: self._room], data[self._room :]
                self._room -= len(part)
                super().data_received(part)
                if not self._room:
                    self._refuse_as_too_large()
            if self._is_idle():  # any byte stops uvicorn's own timer, even one that begins no request
                self._start_timer()

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._in_head = True
            self._stop_timer()
            self._start_timer()

        def on_headers_complete(self) -> None:
            super().on_headers_complete()
            self._in_head, self._in_body, self._room = False, True, _LARGEST_HEAD

        def on_body(self, body: bytes) -> None:
            super().on_body(body)
            self._room = _LARGEST_HEAD

        def on_message_complete(self) -> None:
            super().on_message_complete()
            self._in_body, self._room = False, _LARGEST_HEAD
            self._stop_timer()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_timer()
            super().connection_lost(exc)

        def _is_idle(self) -> bool:
            return self.cycle is None or self.cycle.response_complete

        def _start_timer(self) -> None:
            self._timer = self._timer or self.loop.call_later(seconds, self._give_up)

        def _stop_timer(self) -> None:
            if self._timer:
                self._timer.cancel()
                self._timer = None

        def _give_up(self) -> None:
            if (self._in_head and self._is_idle()) or (self._in_body and not self.cycle.response_started):
                self.transport.write(too_slow)
            self.transport.close()

        def _refuse_as_too_large(self) -> None:
            if not (self._in_head and self._is_idle()):
                self.transport.close()
                return
            # Closing now would reset a client that is still sending, and lose the reply. The deadline closes it.
            self._in_head = False
            self.transport.write(too_large)
            self.transport.write_eof()

    return Protocol
