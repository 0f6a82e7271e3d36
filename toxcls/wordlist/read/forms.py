"""Opens a list, tells its form, and hands it to the reader for that."""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from toxcls._native import is_blank
from toxcls.errors import InputError
from toxcls.formats.names import ending_of, format_of
from toxcls.formats.read.formats import open_table
from toxcls.formats.read.text_file import TextFile
from toxcls.formats.table import Reading
from toxcls.wordlist.entries import MAX_LIST_BYTES, WordList
from toxcls.wordlist.read.builder import ListBuilder
from toxcls.wordlist.read.nested import NotParsedError, from_json, from_yaml, read_nested
from toxcls.wordlist.read.suspects import is_wildcard
from toxcls.wordlist.read.tables import read_table, separator_of
from toxcls.wordlist.read.typed import read_typed, without_comment

TEXT_SUFFIXES = "", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".yaml", ".yml"
SUFFIXES = *TEXT_SUFFIXES, ".xlsx", ".parquet"
_ARRAY = re.compile(r"\s*+(?:[\w .]{1,60}+=\s*+)?([\[{].*[\]}]);?\s*+", re.DOTALL)  # as a program has it, too


def read_list(path: Path, codes: Sequence[str] = (), data: bytes | None = None) -> str:
    """The text of a list in these languages. A workbook becomes TSV, and Parquet JSON. `data` stands for the file's."""
    if data is None and format_of(path) in ("xlsx", "parquet"):
        return _text_of_table(str(path))
    file = TextFile(str(path.absolute() if str(path) == "-" else path), None, codes, data=data)
    file.refuse_other_readings()
    text = file.text(MAX_LIST_BYTES, "a word list", "save it as UTF-8")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str, origin: str, *, is_allow_list: bool = False, is_trusted: bool = False) -> WordList:
    """`origin` names the list in messages, and its ending says something of its form.

    Toxicity-200 is always trusted. It has a few entries that look like syntax or wildcards.
    """
    is_trusted = is_trusted or origin.lower().endswith("_twl.txt")
    builder, lines = ListBuilder(origin, is_allow_list, is_trusted), text.split("\n")
    if (values := _nested_values(text, origin)) is not None:
        read_nested(builder, values)
    else:
        _read_lines(builder, lines, format_of(origin) in ("csv", "tsv", "xlsx"))
    texts = [entry.text for entry in builder.entries]
    # The original ETOX does not trim its lines. There a blank one flags every text; that alone is not repeated.
    untrimmed = [line for line in lines if line.strip() and not line.startswith("# ")]
    is_plain = untrimmed != texts and [line.strip() for line in untrimmed if not is_blank(line)] == texts
    return WordList(builder.entries, untrimmed if is_plain else None, not is_trusted and any(map(is_wildcard, texts)))


def _nested_values(text: str, origin: str) -> list[object] | None:
    ending = ending_of(origin)
    if ending in (".yaml", ".yml"):
        values = from_yaml(text, origin)
        return None if all(isinstance(each, str) for each in values) else values  # YAML would join bare lines
    if ending in (".json", ".jsonl", ".ndjson", ".parquet", ".pq"):
        return from_json(text, origin)
    if array := _ARRAY.fullmatch(text):
        for read in from_json, from_yaml:
            with suppress(NotParsedError):
                return read(array[1], origin)
    return None


def _read_lines(builder: ListBuilder, written: list[str], is_table: bool) -> None:
    lines = [without_comment(line, is_table) for line in written]
    if separator := separator_of(lines, is_table):
        read_table(builder, lines, separator, is_table)
    else:
        read_typed(builder, lines, is_table)


def _text_of_table(name: str) -> str:
    table, records, size = open_table(name, [], Reading(header=False)), [], 0
    for row in table.rows:
        if row.error:
            raise InputError(f"{table.place(row.line)}: {row.error}")
        records.append(row.record)
        if (size := size + len(str(row.record))) > MAX_LIST_BYTES:
            raise InputError(f"{name} is over {MAX_LIST_BYTES // 10**6} MB, which is the limit for a word list")
    if table.kind == "parquet":
        return json.dumps(records, default=str)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(map(dict.values, records))
    return text.getvalue()
