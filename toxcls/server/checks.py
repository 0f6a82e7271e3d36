"""What every request passes first: the key, the limit on its size, and the metrics."""

import asyncio
import hmac
import time
from collections.abc import Collection
from functools import cache
from typing import Any

from prometheus_client import Histogram
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toxcls.errors import InputError
from toxcls.server.dialect import Dialect
from toxcls.server.errors import ApiError, shutting_down


class Checks:
    def __init__(
        self,
        app: ASGIApp,
        key: str | None,
        most_bytes: int,
        public: Collection[str],
        dialect: Dialect,
        seconds: Histogram,
    ) -> None:
        self._app, self._key, self._most_bytes, self._public = app, key and key.encode(), most_bytes, public
        self._dialect = dialect
        self._seconds: Any = cache(seconds.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, code, received = time.perf_counter(), 0, 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def noted(message: Message) -> None:
            nonlocal code
            code = message.get("status", code)
            await send(message)

        try:
            self._check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
            if self._key and scope["path"] not in self._public:
                given = await self._dialect.key_in(Request(scope, limited))
                if not hmac.compare_digest(given, self._key):
                    raise self._dialect.wrong_key()
            await self._app(scope, limited, noted)
        except ApiError as error:
            await self._dialect.response(error)(scope, receive, noted)
        except InputError as error:
            await self._dialect.response(ApiError(400, str(error)))(scope, receive, noted)
        except ClientDisconnect:
            code = 499  # as proxies count a client that left
        except asyncio.CancelledError:  # a shutdown's deadline has passed
            if not code:
                await self._dialect.response(shutting_down())(scope, receive, noted)
        finally:
            # Only our own paths are labels, so that no client can grow the metrics.
            route = scope["path"] if "endpoint" in scope else "other"
            self._seconds(route, code or 500).observe(time.perf_counter() - start)

    def _check_size(self, size: int) -> None:
        if size > self._most_bytes:
            raise ApiError(413, f"A request may have at most {self._most_bytes} bytes.")
