"""The chat server behind the proxy, and which headers cross in each direction."""

import hmac
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import aiohttp
from yarl import URL

from toxcls.errors import InputError
from toxcls.server.errors import ApiError
from toxcls.server.proxy.keys import Keys

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=600)
_ASKED_WITH = b"authorization", b"api-key", b"user-agent", b"x-request-id", b"x-title", b"http-referer"
# These describe one connection or one encoding of the body, or belong to the upstream's own address.
_NOT_ANSWERED_WITH = {
    *(b"connection", b"keep-alive", b"transfer-encoding", b"trailer", b"upgrade", b"proxy-authenticate"),
    *(b"content-length", b"content-encoding", b"etag", b"date", b"server", b"set-cookie", b"alt-svc"),
    *(b"x-accel-buffering", b"x-toxcls"),
}

Headers = list[tuple[bytes, bytes]]


class Upstream:
    """No message names its address, which may hold a key."""

    def __init__(self, base_url: str, key: str | None, own_key: str | None) -> None:
        try:
            url = URL(base_url.strip())
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("--upstream must be a whole URL, such as http://127.0.0.1:8080/v1")
        if key and (url.user or url.password):
            raise InputError("give the upstream's key either in its URL or as --upstream-key, not both")
        if key and not (key.isascii() and key.strip().isprintable()):
            raise InputError("the upstream's key must be one line of ASCII")
        self._base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url, self._key, self._own_key = url, key and key.strip(), own_key and own_key.encode()
        self.keys = Keys(url, self._key)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        # One client's cookies must not go out with another's request.
        jar, connector = aiohttp.DummyCookieJar(), aiohttp.TCPConnector(limit=0, keepalive_timeout=2)
        async with aiohttp.ClientSession(connector=connector, cookie_jar=jar, timeout=_TIMEOUT) as self._session:
            yield

    async def ask(self, route: str, headers: Headers, body: bytes | None) -> aiohttp.ClientResponse:
        """Closing the reply before its end closes its connection, which is how a chat server is told to stop."""
        url = self._url.with_path(f"{self._base}/{route}").with_query(self._url.query)
        method, own = "GET" if body is None else "POST", self._own_headers(headers)
        with blaming_upstream():
            reply = await self._session.request(method, url, headers=own, data=body, allow_redirects=False)
        if 300 <= reply.status < 400:  # a client that followed it would be unguarded
            reply.close()
            raise ApiError(502, f"The upstream answered with a redirect ({reply.status}).")
        return reply

    def passed_on(self, reply: aiohttp.ClientResponse) -> Headers:
        headers = [(name.lower(), self.keys.taken_out(value)) for name, value in reply.raw_headers]
        return [(name, value) for name, value in headers if name not in _NOT_ANSWERED_WITH]

    def _own_headers(self, given: Headers) -> dict[str, str]:
        passed = {
            name.decode(): value.decode("latin-1")
            for name, value in given
            if (name in _ASKED_WITH or name.startswith(b"openai-")) and not self._holds_own_key(value)
        }
        if self._key or self._url.user or self._url.password:
            passed.pop("authorization", None)
        signed = {"authorization": f"Bearer {self._key}"} if self._key else {}
        return passed | signed | {"content-type": "application/json", "accept-encoding": "identity"}

    def _holds_own_key(self, value: bytes) -> bool:
        key = self._own_key
        return bool(key and any(hmac.compare_digest(each, key) for each in (value, value.partition(b" ")[2])))


@contextmanager
def blaming_upstream() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise ApiError(504, "The upstream did not answer in time.") from None
    except aiohttp.ClientError as error:
        raise ApiError(502, f"The connection to the upstream failed with {type(error).__name__}.") from None
