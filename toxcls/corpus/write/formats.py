"""Picks the encoder for a format."""

from toxcls.corpus.table import Table
from toxcls.corpus.write.delimited import Delimited
from toxcls.corpus.write.encoder import Encoder
from toxcls.corpus.write.json import JsonArray, JsonLines
from toxcls.corpus.write.parquet import Parquet
from toxcls.corpus.write.xlsx import Workbook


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
