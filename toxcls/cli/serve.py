"""`toxcls serve`."""

import ipaddress
import socket
import warnings
from typing import Any

import click

from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, loader_for, scorer_options
from toxcls.errors import InputError, missing_extra
from toxcls.streams.guard import ON_TOXIC

_ONLY_WORDS = (
    "a word list cannot see threats, or any abuse without a listed word; "
    "in place of Perspective, serve --scorer detoxify:original --calibration perspective"
)


@click.command()
@lang_option
@scorer_options
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a key.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option(
    "--api-key", envvar="TOXCLS_API_KEY", show_envvar=True, help="Clients send it as ?key= or a Bearer token."
)
@click.option("--no-api-key", is_flag=True, help="Serve the network without a key.")
@click.option("--max-bytes", default=2_000_000, type=click.IntRange(1), help="A larger body gets 413.")
@click.option("--max-queue", default=10_000, type=click.IntRange(1), help="Past this many waiting texts, 429.")
@click.option("--read-timeout", default=30.0, type=click.FloatRange(0.1, 3600), help="Seconds to send a request in.")
@click.option(
    "--shutdown-timeout", default=10, type=click.IntRange(1), help="Seconds that a shutdown waits for replies."
)
@click.option("--upstream", metavar="BASE_URL", help="An OpenAI-style chat server, whose replies are to be guarded.")
@click.option("--upstream-key", envvar="TOXCLS_UPSTREAM_KEY", show_envvar=True, help="[default: each client's own key]")
@click.option(
    "--on-toxic", default="mask", type=click.Choice(ON_TOXIC), help="What to do to a reply of the upstream's."
)
def serve(
    host: str,
    port: int,
    api_key: str | None,
    no_api_key: bool,
    read_timeout: float,
    shutdown_timeout: int,
    upstream: str | None,
    upstream_key: str | None,
    **flags: Any,
) -> None:
    """Score over HTTP, as OpenAI's moderation and Perspective do too, and guard a chat server.

    \b
    Examples:
      toxcls serve --lang en
      toxcls serve --scorer detoxify:original --calibration perspective
      toxcls serve --scorer compiled --upstream http://127.0.0.1:8080/v1
      TOXCLS_API_KEY=secret toxcls serve --scorer detoxify:multilingual --host 0.0.0.0
    """
    try:
        from toxcls.server import app, running
        from toxcls.server.proxy.upstream import Upstream
        from toxcls.server.scorers import Scorers
    except ImportError:
        raise missing_extra("serving", "serve") from None
    settings = {name: flags.pop(name) for name in ("on_toxic", "max_bytes", "max_queue")}
    chat_server = None if upstream is None else Upstream(upstream, upstream_key, api_key)
    try:
        family, _, _, _, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
        if not ipaddress.ip_address(address[0]).is_loopback and not api_key and not no_api_key:
            raise InputError(f"others can reach {host}; set TOXCLS_API_KEY or --api-key, or say --no-api-key")
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        loader = loader_for(flags, progress=False)
        scorers = Scorers(loader.load)
        routes = app.create_app(scorers, chat_server, api_key=api_key, **settings)
        running.reload_on_hangup(scorers, hint)
        hint(f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]} (see /docs)")
        if set(loader.names) == {"etox"}:
            warnings.warn(_ONLY_WORDS, stacklevel=1)
        running.run(routes, listener, read_timeout, shutdown_timeout)
