"""The page as one more output of a run. Its rows wait in a spool, so a run that is resumed loses none."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from toxcls.compare.judge import Judge
from toxcls.errors import InputError
from toxcls.formats.names import COMPRESSIONS
from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder
from toxcls.review.cards import GROUPS, Cards
from toxcls.review.page import review_page
from toxcls.runs.inputs import Item
from toxcls.runs.output import Output
from toxcls.storage import Location
from toxcls.text.languages import language_table, short_code

MAX_ROWS = 50_000
_RIGHT_TO_LEFT = "Arab", "Hebr"


class ReviewPage(Output):
    def __init__(self, path: Location, judge: Judge, signature: str) -> None:
        path = Path(path)
        if str(path) == "-" or path.suffix.lower() in COMPRESSIONS:
            raise InputError(f"--html needs the name of a plain file, such as review.html, not {path}")
        self._cards = Cards(judge)
        source, target = map(_language, judge.languages)
        about = {"name": path.stem, "source": source, "target": target, "signature": signature}
        super().__init__(path, _Spool(about))

    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        self.write(self._cards.of(items, results))


class _Spool(Encoder):
    is_spooled = True

    def __init__(self, about: Record) -> None:
        self._about = about

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return "".join(json.dumps(record) + "\n" for record in records).encode()

    def finish(self, spool: Path, file: BinaryIO) -> None:
        verdicts: Counter[str] = Counter()

        def counted(lines: BinaryIO) -> Iterator[Record]:
            for card in map(json.loads, lines):
                verdicts[card["verdict"]] += 1
                yield card

        with spool.open("rb") as lines:
            cards = heapq.nsmallest(MAX_ROWS, counted(lines), key=lambda card: card["rank"])
        for card in cards:
            card["group"] = GROUPS[card.pop("rank")[0]]
        file.write(review_page(self._about | {"verdicts": verdicts, "rows": cards}))


def _language(code: str) -> Record:
    script = code[-4:]
    direction = "rtl" if script in _RIGHT_TO_LEFT else "ltr"
    return {"name": language_table()[code].name, "tag": f"{short_code(code)}-{script}", "direction": direction}
