"""Where a study's report goes: the terminal, JSON and a page."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from toxcls import InputError
from toxcls.cli.shared.output_flags import FILE
from toxcls.cli.shared.program import flag_group
from toxcls.reports.page import html_page
from toxcls.reports.report import Report
from toxcls.runs.output import open_output

report_options = flag_group(
    click.option(
        "--json", "json_path", type=FILE, help="Write every figure and signature here; - for standard output."
    ),
    click.option("--html", "html_path", type=FILE, help="Write one self-contained page here."),
)


@contextmanager
def reporting(
    json_path: Path | None, html_path: Path | None, inputs: Sequence[str]
) -> Iterator[Callable[[Report], None]]:
    """The files are opened first, so that a bad name shows before the study and not after it."""
    if json_path and html_path and json_path.resolve() == html_path.resolve():
        raise InputError("--json and --html must be different files")
    reports: list[Report] = []
    with ExitStack() as stack:
        as_json, as_html = (path and stack.enter_context(open_output(path, inputs)) for path in (json_path, html_path))
        yield reports.append
        [report] = reports
        if as_json:
            as_json.write(json.dumps(report.as_json()) + "\n")
        if as_html:
            as_html.write(html_page(report))
    if "-" not in (str(json_path), str(html_path)):
        with open_output(None) as out:
            out.write(report.as_text())
