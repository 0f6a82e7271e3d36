"""Picks the encoder for a format."""

from toxcls.formats.table import Table
from toxcls.formats.write.delimited import Delimited
from toxcls.formats.write.encoder import Encoder
from toxcls.formats.write.json import JsonArray, JsonLines
from toxcls.formats.write.parquet import Parquet
from toxcls.formats.write.xlsx import Workbook


def encoder_for(
    form: str, names: list[str], header: list[str] | None, like: Table, verbatim: bool, renamed: dict[str, str]
) -> Encoder:
    """`like` is the input's table, whose separator and types are kept, and `renamed` gives its columns' new names."""
    if form in ("csv", "tsv"):
        return Delimited(form, names, header, like, verbatim)
    if form == "parquet":
        return Parquet(names, like, renamed)
    if form == "xlsx":
        return Workbook(names, header)
    return JsonArray() if form == "json" else JsonLines()
