"""A report as one HTML page, with no script and nothing to fetch."""

import base64
from html import escape
from itertools import groupby

from rapidfuzz.distance import Indel

from toxcls.reports.plots import methods_plot, sweep_plot
from toxcls.reports.report import Example, Marked, Report, Sheet
from toxcls.text.words import words_of

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>resetox eval</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; color: #1c2330 }
h2 { font-size: 1.1rem; margin-top: 2rem }
.wide { overflow-x: auto } img { max-width: 100% } code { overflow-wrap: anywhere; font-size: .8rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top }
.wide td { white-space: nowrap } .wide tr { border-bottom: 1px solid #dde1e7 }
.example { width: 100%; border-top: 1px solid #dde1e7; margin: .5rem 0 }
.example th { width: 5rem; font-weight: 400; color: #5c6675 }
mark { background: #d5f2dc } label { cursor: pointer } label input { position: absolute; opacity: 0 }
label span { background: #1c2330; color: transparent; border-radius: 3px; user-select: none }
label input:checked + span { background: #fbd9d4; color: inherit; user-select: auto }
label input:focus-visible + span { outline: 2px solid #2a6fdb }
</style>
<h1>resetox eval</h1>
"""


def html_page(report: Report) -> str:
    parts = [_HEAD, "<p>Ranges are 95% intervals.</p>", *map(_sheet, report.sheets.values())]
    if image := methods_plot(report):
        parts += ["<h2>What each method made of the flagged rows</h2>", _image(image, "Removal and adequacy by method")]
    if report.sweep:
        parts += ["<h2>The paper's update on the flagged rows as one setting varies, beside the default method</h2>"]
        parts += [_image(sweep_plot(report), "Toxicity and quality against each setting")]
    if report.examples:
        legend = "<p>Offensive words are hidden until you click them. New words are <mark>green</mark>.</p>"
        parts += ["<h2>Before and after</h2>", legend, *map(_example, report.examples)]
    rows = (f"<tr><th>{escape(name)}<td><code>{escape(line)}</code>" for name, line in report.signatures.items())
    return "\n".join([*parts, "<h2>Signatures</h2><table>", *rows, "</table></html>\n"])


def _sheet(sheet: Sheet) -> str:
    head, *rows = ([escape(cell) for cell in row] for row in sheet.cells())
    body = "".join(f"<tr><th>{name}<td>{'<td>'.join(cells)}" for name, *cells in rows)
    return f'<h2>{escape(sheet.title)}</h2><div class="wide"><table><tr><th>{"<th>".join(head)}{body}</table></div>'


def _example(example: Example) -> str:
    plain = next(iter(example.outputs.values())).text
    rows = [("source", _marked(example.source, example.source.text))]
    rows += [(name, _marked(output, plain)) for name, output in example.outputs.items()]
    rows += [(name, _marked(note, note.text)) for name, note in example.notes.items()]
    cells = "".join(f'<tr><th>{escape(name)}<td dir="auto">{text}' for name, text in rows)
    return f'<table class="example">{cells}</table>'


def _marked(marked: Marked, plain: str) -> str:
    text, ours = marked.text, words_of(marked.text)
    styles = ["{}"] * len(text)
    changes = Indel.opcodes([word.bare for word in words_of(plain)], [word.bare for word in ours])
    for change in changes:
        if change.tag == "insert":
            start, end = ours[change.dest_start].start, ours[change.dest_end - 1].end
            styles[start:end] = ["<mark>{}</mark>"] * (end - start)
    for start, end in marked.offensive:
        styles[start:end] = ['<label><input type="checkbox" aria-label="show"><span>{}</span></label>'] * (end - start)
    runs = groupby(zip(styles, text, strict=True), lambda pair: pair[0])
    return "".join(style.format(escape("".join(char for _, char in run))) for style, run in runs)


def _image(svg: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
