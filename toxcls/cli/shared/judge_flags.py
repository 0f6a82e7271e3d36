"""The flags of the judge of translations."""

import click

from toxcls.cli.shared.program import flag_group
from toxcls.compare.comparer import MARGIN
from toxcls.compare.encoder import MEANING_MODEL

faithfulness_options = flag_group(
    click.option(
        "--faithfulness/--no-faithfulness",
        default=True,
        help="Compare meanings: spare faithful words, see unlisted abuse.",
    ),
    click.option("--meaning-model", default=MEANING_MODEL, help="The encoder for that; loaded when a row needs it."),
    click.option(
        "--glossary",
        multiple=True,
        metavar="FILE",
        help="Pairs of terms that are faithful: a table, TBX, or a dictd .index. Repeatable.",
    ),
    click.option("--margin", default=MARGIN, help="How far a neural score may exceed the source's, and be `kept`."),
)
