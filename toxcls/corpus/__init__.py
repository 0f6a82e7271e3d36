"""Users' files: `read` makes rows of them, `write` makes files of rows, and `pipeline` runs a task between the two.

Nothing here knows what a scorer is. The names here are those that resetox uses.
"""

from toxcls.corpus.documents.document import Change, Document
from toxcls.corpus.documents.html import parse_html
from toxcls.corpus.home import data_folder
from toxcls.corpus.pipeline import Run, as_names, side_inputs
from toxcls.corpus.read.holisticbias import holistic_bias_sentences
from toxcls.corpus.read.inputs import Input, Item, expanded, open_pairs
from toxcls.corpus.read.labelled import read_labelled
from toxcls.corpus.read.units import Purpose
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import TEXT_NAMES, Column, Location, Reading, Record, optional_column
from toxcls.corpus.task import Recipe, Texts, uses_models
from toxcls.corpus.write.atomic import new_folder, replacing
from toxcls.corpus.write.document import WrittenDocument, asks_for_document, doubts_about
from toxcls.corpus.write.layouts import RowsWithResults
from toxcls.corpus.write.output import open_output
from toxcls.corpus.write.printed import Printed, field_on_each_line

__all__ = [
    "TEXT_NAMES",
    "Change",
    "Column",
    "Document",
    "Input",
    "Item",
    "Location",
    "Printed",
    "Purpose",
    "Reading",
    "Recipe",
    "Record",
    "RowsWithResults",
    "Run",
    "Summary",
    "Texts",
    "WrittenDocument",
    "as_names",
    "asks_for_document",
    "data_folder",
    "doubts_about",
    "expanded",
    "field_on_each_line",
    "holistic_bias_sentences",
    "new_folder",
    "open_output",
    "open_pairs",
    "optional_column",
    "parse_html",
    "read_labelled",
    "replacing",
    "side_inputs",
    "uses_models",
]
