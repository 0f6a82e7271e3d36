"""Plain text, a row on each line."""

from itertools import count

from toxcls.formats.read.text_file import TextFile
from toxcls.formats.table import Row, Table


def read_text(file: TextFile) -> Table:
    return Table(file.origin, "text", ["text"], map(_row, count(1), file.lines()), layout={"file": file})


def _row(number: int, line: str) -> Row:
    text = line.rstrip("\r\n")
    return Row(number, {"text": text}, None, line[len(text) :] or "\n")
