"""`toxcls serve`."""

from typing import Any

import click

from toxcls.cli.shared.scorer_flags import any_lang_options, loader_for, standard_scorer_options
from toxcls.cli.shared.server_flags import Server, server_options
from toxcls.errors import InputError, missing_extra
from toxcls.options import split_options
from toxcls.streams.stream import ON_TOXIC

_ONLY_WORDS = (
    "a word list cannot see threats, or any abuse without a listed word; "
    "in place of Perspective, serve --scorer standard --calibration perspective"
)


@click.command()
@any_lang_options
@standard_scorer_options
@server_options(8000, "?key= or a Bearer token")
@click.option("--upstream", metavar="BASE_URL", help="An OpenAI-style chat server, whose replies are to be guarded.")
@click.option("--upstream-key", envvar="TOXCLS_UPSTREAM_KEY", show_envvar=True, help="[default: each client's own key]")
@click.option(
    "--on-toxic",
    default="mask",
    type=click.Choice(ON_TOXIC),
    help="What to do to a reply of the upstream's. With report, it is only labelled and counted.",
)
@click.option("--mask", default="*", metavar="CHARACTER", help="What replaces each toxic character.")
def serve(upstream: str | None, upstream_key: str | None, on_toxic: str, mask: str, **flags: Any) -> None:
    """Score over HTTP, as OpenAI's moderation and Perspective do too, and guard a chat server.

    \b
    Examples:
      toxcls serve
      toxcls serve --scorer detoxify:original --calibration perspective
      toxcls serve --lang en --upstream http://127.0.0.1:8080/v1
      TOXCLS_API_KEY=secret toxcls serve --scorer detoxify:multilingual --host 0.0.0.0
    """
    try:
        from toxcls.server import app
        from toxcls.server.proxy.upstream import Upstream
        from toxcls.server.scorers import Scorers
    except ImportError:
        raise missing_extra("serving", "serve") from None
    if len(mask) != 1 or mask in '"\\' or not mask.isprintable():  # the others would break the JSON that it stands in
        raise InputError(f"--mask must be one printable character, and no double quote or backslash, not {mask!r}")
    server = Server(**split_options(Server, flags)[0])
    chat_server = None if upstream is None else Upstream(upstream, upstream_key, server.api_key)
    with server.listening() as listener:
        loader = loader_for(flags, progress=False)
        scorers = Scorers(loader.load)
        routes = app.create_app(scorers, chat_server, on_toxic=on_toxic, mask=mask, **server.limits)
        server.run(routes, listener, scorers.reload, _ONLY_WORDS if loader.has_only_word_lists else None)
