"""What the commands of both tools share. The names here are those that resetox uses."""

from toxcls.cli.shared.input_flags import (
    column_option,
    input_names,
    input_options,
    labelled_options,
    pair_options,
    reading_options,
)
from toxcls.cli.shared.output_flags import html_option, output_options, review_option, tally, tell_of_run
from toxcls.cli.shared.program import SETTINGS, exit_status, flag_group, hint, run_program
from toxcls.cli.shared.scorer_flags import (
    direction_options,
    faithfulness_options,
    keywords,
    lang_option,
    languages_option,
    load_scorer,
    quieten_libraries,
    scorer_options,
)
from toxcls.cli.shared.server_flags import Server, server_options

__all__ = [
    "SETTINGS",
    "Server",
    "column_option",
    "direction_options",
    "exit_status",
    "faithfulness_options",
    "flag_group",
    "hint",
    "html_option",
    "input_names",
    "input_options",
    "keywords",
    "labelled_options",
    "lang_option",
    "languages_option",
    "load_scorer",
    "output_options",
    "pair_options",
    "quieten_libraries",
    "reading_options",
    "review_option",
    "run_program",
    "scorer_options",
    "server_options",
    "tally",
    "tell_of_run",
]
