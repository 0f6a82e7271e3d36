"""`toxcls serve`."""

import ipaddress
import socket
from typing import Any

import click

from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, load_scorer, scorer_options
from toxcls.errors import InputError, missing_extra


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
def serve(
    host: str, port: int, api_key: str | None, no_api_key: bool, max_bytes: int, max_queue: int, **flags: Any
) -> None:
    """Score over HTTP: POST /v1/score, and Perspective's POST /v1alpha1/comments:analyze.

    \b
    Examples:
      toxcls serve --lang en
      TOXCLS_API_KEY=secret toxcls serve --scorer detoxify:multilingual --host 0.0.0.0
    """
    try:
        import uvicorn

        from toxcls.server.app import create_app
    except ImportError:
        raise missing_extra("serving", "serve") from None
    try:
        family, _, _, _, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
        if not ipaddress.ip_address(address[0]).is_loopback and not api_key and not no_api_key:
            raise InputError(f"others can reach {host}; set TOXCLS_API_KEY or --api-key, or say --no-api-key")
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(load_scorer(flags), api_key=api_key, max_bytes=max_bytes, max_queue=max_queue)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        hint(f"Serving on {url} (see /docs)")
        # The access log would show ?key=.
        uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none")).run([listener])
