"""Opens a list, tells its form, and hands it to the reader for that."""

import csv
import io
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from toxcls.corpus.formats import ending_of, format_of
from toxcls.corpus.read.formats import open_table
from toxcls.corpus.read.text_file import TextFile
from toxcls.corpus.table import Reading
from toxcls.errors import InputError
from toxcls.wordlist.entries import MAX_LIST_BYTES, Entry
from toxcls.wordlist.read.gathered import Gathered
from toxcls.wordlist.read.nested import NotParsedError, from_json, from_yaml, read_nested
from toxcls.wordlist.read.suspects import doubts_about
from toxcls.wordlist.read.tables import read_column, read_table, separator_of
from toxcls.wordlist.read.typed import Line, is_comment, read_typed, without_comment

TEXT_SUFFIXES = "", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".yaml", ".yml"
SUFFIXES = *TEXT_SUFFIXES, ".xlsx", ".parquet"
_ARRAY = re.compile(r"\s*+(?:[\w .]{1,60}+=\s*+)?([\[{].*[\]}]);?\s*+", re.DOTALL)  # as a program has it, too


def read_list(path: Path) -> str:
    """The text of a list. A workbook becomes TSV, and Parquet JSON."""
    if format_of(path) in ("xlsx", "parquet"):
        return _text_of_table(str(path))
    file = TextFile(str(path.absolute() if str(path) == "-" else path), None)
    text = decode_list(file.read(MAX_LIST_BYTES + 1), str(path), file.encoding)
    # Any eight-bit text passes for Windows-1252, and its entries would then never match.
    if file.encoding == "cp1252" and 2 * len(re.findall("[A-Za-z]", text)) < sum(map(str.isalpha, text)):
        raise _not_text(str(path))
    return text


def decode_list(data: bytes, origin: str, encoding: str = "utf-8") -> str:
    if len(data) > MAX_LIST_BYTES:
        raise _too_large(origin)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise _not_text(origin) from None
    if "\0" in text:
        raise _not_text(origin)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str, origin: str, turkic: bool = False, *, is_allow_list: bool = False) -> Gathered:
    """`origin` names the list in messages, and its ending says something of its form."""
    found = Gathered(origin, turkic, is_allow_list)
    if (values := _nested_values(text, origin)) is not None:
        read_nested(found, values)
    else:
        _read_lines(found, text, format_of(origin) in ("csv", "tsv", "xlsx"))
    if not is_allow_list and not is_toxicity_200(origin):
        found.doubts += (f"{origin}: {doubt}" for doubt in doubts_about([entry.text for entry in found.entries]))
    return found


def is_toxicity_200(origin: str) -> bool:
    """It has a few entries that look like syntax or wildcards, which its users can do nothing about."""
    return origin.lower().endswith("_twl.txt")


def warn_of(doubts: Sequence[str]) -> None:
    """One line for a list, however many of its entries are in doubt."""
    if doubts:
        warnings.warn(doubts[0] + (f" (and {len(doubts) - 1} more doubts)" if doubts[1:] else ""), stacklevel=2)


def as_tsv(entries: Iterable[Entry]) -> str:
    """A form that reads back the same under any name."""
    return _tsv([("entry", "weight", "category"), *(entry[:3] for entry in entries)])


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


def _read_lines(found: Gathered, text: str, is_table: bool) -> None:
    lines = [
        Line(number, line if is_table else without_comment(line))
        for number, line in enumerate(text.split("\n"), 1)
        if (bare := line.strip()) and not is_comment(bare)
    ]
    if separator := separator_of(found, lines, is_table):
        read_table(found, lines, separator, is_table)
    else:
        (read_column if is_table else read_typed)(found, [Line(number, line.strip()) for number, line in lines])


def _text_of_table(name: str) -> str:
    table, records, size = open_table(name, [], Reading(header=False)), [], 0
    for row in table.rows:
        if row.error:
            raise InputError(f"{table.place(row.line)}: {row.error}")
        records.append(row.record)
        if (size := size + len(str(row.record))) > MAX_LIST_BYTES:
            raise _too_large(name)
    if table.kind == "parquet":
        return json.dumps(records, default=str)
    return _tsv(["" if cell is None else cell for cell in record.values()] for record in records)


def _tsv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _not_text(origin: str) -> InputError:
    return InputError(f"{origin} is not UTF-8 text; save it as UTF-8")


def _too_large(origin: str) -> InputError:
    return InputError(f"{origin} is larger than {MAX_LIST_BYTES >> 20} MB, the limit for a word list")
