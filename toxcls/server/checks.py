"""What every request passes first: the key, the limit on its size, and the metrics."""

import asyncio
import hmac
import time
from functools import cache

from prometheus_client import Histogram
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toxcls.errors import InputError
from toxcls.server.dialect import Dialect
from toxcls.server.errors import ApiError, shutting_down


def with_checks(app: ASGIApp, key: str | None, most_bytes: int, dialect: Dialect, seconds: Histogram) -> ASGIApp:
    public, seconds_of = {"/healthz", "/docs", "/openapi.json", *dialect.public_paths}, cache(seconds.labels)
    wanted, wrong_key = key and key.encode(), f"The API key is missing or not valid; send it as {dialect.key_places}."

    def check_size(size: int) -> None:
        if size > most_bytes:
            raise ApiError(413, f"A request may have at most {most_bytes} bytes.")

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        start, code, received = time.perf_counter(), 0, 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            check_size(received)
            return message

        async def noted(message: Message) -> None:
            nonlocal code
            code = message.get("status", code)
            await send(message)

        try:
            check_size(int(dict(scope["headers"]).get(b"content-length", 0)))
            if wanted and scope["path"] not in public:
                given = await dialect.key_in(Request(scope, limited))
                if not hmac.compare_digest(given, wanted):
                    raise ApiError(dialect.wrong_key_code, wrong_key)
            await app(scope, limited, noted)
        except ApiError as error:
            await dialect.response(error)(scope, receive, noted)
        except InputError as error:
            await dialect.response(ApiError(400, str(error)))(scope, receive, noted)
        except ClientDisconnect:
            code = 499  # as proxies count a client that left
        except asyncio.CancelledError:  # a shutdown's deadline has passed
            if not code:
                await dialect.response(shutting_down())(scope, receive, noted)
        finally:
            # Only our own paths are labels, so that no client can grow the metrics.
            route = scope["path"] if "endpoint" in scope else "other"
            seconds_of(route, code or 500).observe(time.perf_counter() - start)

    return checked
