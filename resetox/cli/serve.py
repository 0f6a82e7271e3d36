"""`resetox serve`."""

from typing import Any

import click

from resetox.cli.options import engine_options, method_options, translator_options_with
from resetox.steering.settings import with_model_precision
from toxcls.cli.shared.scorer_flags import keywords, languages_option
from toxcls.cli.shared.server_flags import Server, server_options
from toxcls.errors import missing_extra
from toxcls.options import split_options


@click.command()
@translator_options_with(
    languages_option("--src-lang", text="Translate only from this language, and not from all that the model knows."),
    languages_option("--tgt-lang", text="Translate only into this language."),
)
@method_options
@engine_options()
@server_options(5000, "the field api_key or a Bearer token")
def serve(**flags: Any) -> None:
    """Translate over HTTP, as LibreTranslate does, and check another system's translations.

    \b
    Examples:
      resetox serve --model google-t5/t5-small
      TOXCLS_API_KEY=secret resetox serve --src-lang en --tgt-lang fr,es --engine ctranslate2 --host 0.0.0.0
    """
    own, others = split_options(Server, flags)
    server = Server(**own)
    with server.listening() as listener:
        try:
            from resetox.server.app import create_app
            from resetox.server.pairs import Pairs
        except ImportError:
            raise missing_extra("serving", "serve") from None
        pairs = Pairs(**with_model_precision(keywords(others)))
        server.run(create_app(pairs, **server.limits), listener, pairs.reload)
