"""Rows laid out for people: a table, or one text on each line."""

from collections.abc import Callable, Sequence

from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder, well_formed
from toxcls.text.display import printable


class Printed(Encoder):
    def __init__(self, render: Callable[[Record], str], heading: str = "") -> None:
        self._render, self._heading = render, heading

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        heading = self._heading if is_first else ""
        return bytes(well_formed(heading + "".join(map(self._render, records))).encode())


def field_on_each_line(field: str, terminal: bool) -> Printed:
    """A bad row is an empty line, so that the output stays aligned with the input."""
    return Printed(lambda row: (printable if terminal else str)(row[field] or "") + row["_ending"])
