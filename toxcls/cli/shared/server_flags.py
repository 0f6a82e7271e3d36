"""The flags of a server, and the socket that they describe."""

import ipaddress
import socket
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from toxcls.cli.shared.program import flag_group, hint
from toxcls.errors import InputError

if TYPE_CHECKING:
    from starlette.applications import Starlette


def server_options(port: int, key_places: str) -> Callable[[Any], Any]:
    return flag_group(
        click.option("--host", default="127.0.0.1", help="Any address but loopback needs a key."),
        click.option("--port", default=port, type=click.IntRange(0, 65535), help="0 takes a free one."),
        click.option("--api-key", envvar="TOXCLS_API_KEY", show_envvar=True, help=f"Clients send it as {key_places}."),
        click.option("--no-api-key", is_flag=True, help="Serve the network without a key."),
        click.option("--max-bytes", default=2_000_000, type=click.IntRange(1), help="A larger body gets 413."),
        click.option("--max-queue", default=10_000, type=click.IntRange(1), help="Past this many waiting texts, 429."),
        click.option(
            "--read-timeout", default=30.0, type=click.FloatRange(0.1, 3600), help="Seconds to send a request in."
        ),
        click.option(
            "--shutdown-timeout", default=10, type=click.IntRange(1), help="Seconds that a shutdown waits for replies."
        ),
    )


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    api_key: str | None
    no_api_key: bool
    max_bytes: int
    max_queue: int
    read_timeout: float
    shutdown_timeout: int

    @property
    def limits(self) -> dict[str, Any]:
        """The keywords that each tool's `create_app` takes."""
        return {"api_key": self.api_key, "max_bytes": self.max_bytes, "max_queue": self.max_queue}

    @contextmanager
    def listening(self) -> Iterator[socket.socket]:
        """Enter it before a model is loaded, so that a busy port shows at once."""
        host, port = self.host, self.port
        try:
            family, _, _, _, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
            if not ipaddress.ip_address(address[0]).is_loopback and not self.api_key and not self.no_api_key:
                raise InputError(f"others can reach {host}; set TOXCLS_API_KEY or --api-key, or say --no-api-key")
            listener = socket.create_server(address[:2], family=family, backlog=2048)
        except OSError as error:
            raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        with listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            yield listener

    def run(
        self, app: "Starlette", listener: socket.socket, reload: Callable[[], str], warning: str | None = None
    ) -> None:
        """Serves until a signal ends it. SIGHUP calls `reload`, which says what it has loaded."""
        from toxcls.server import running

        running.reload_on_hangup(reload, hint)
        host = f"[{self.host}]" if ":" in self.host else self.host
        hint(f"Serving on http://{host}:{listener.getsockname()[1]} (see /docs)")
        if warning:
            warnings.warn(warning, stacklevel=1)
        running.run(app, listener, self.read_timeout, self.shutdown_timeout)
