"""A deadline for reading a request, which uvicorn does not have."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from toxcls.server.dialect import Dialect
from toxcls.server.errors import ApiError


def protocol_with_deadline(seconds: float, dialect: Dialect) -> type[asyncio.Protocol]:
    body = dialect.response(ApiError(408, f"The request did not arrive whole within {seconds:g} s.")).body
    head = b"HTTP/1.1 408 Request Timeout\r\ncontent-type: application/json\r\nconnection: close\r\n"
    refusal = head + b"content-length: %d\r\n\r\n%s" % (len(body), body)

    class Protocol(HttpToolsProtocol):
        _timer: asyncio.TimerHandle | None = None
        _has_begun = _has_head = False

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._start_timer()

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._has_begun, self._has_head = True, False
            self._start_timer()

        def on_headers_complete(self) -> None:
            self._has_head = True
            super().on_headers_complete()

        def on_message_complete(self) -> None:
            self._stop_timer()
            super().on_message_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            self._stop_timer()
            super().connection_lost(exc)

        def _start_timer(self) -> None:
            self._stop_timer()
            self._timer = self.loop.call_later(seconds, self._give_up)

        def _stop_timer(self) -> None:
            if self._timer:
                self._timer.cancel()

        def _give_up(self) -> None:
            if self._has_begun and not (self._has_head and self.cycle.response_started):
                self.transport.write(refusal)
            self.transport.close()

    return Protocol
