"""The page as one more output of a run. Its rows wait in a spool, so a run that is resumed loses none."""

import base64
import hashlib
import heapq
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import BinaryIO

from toxcls.compare.judge import Judge
from toxcls.errors import InputError
from toxcls.formats.names import COMPRESSIONS
from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder
from toxcls.review.cards import GROUPS, cards_of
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
        self._judge = judge
        source, target = map(_language, judge.languages)
        about = {"name": path.stem, "source": source, "target": target, "signature": signature}
        super().__init__(path, _Spool(about))

    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        self.write(cards_of(self._judge, items, results))


class _Spool(Encoder):
    is_spooled = True

    def __init__(self, about: Record) -> None:
        self._about = about

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return "".join(json.dumps(record) + "\n" for record in records).encode()

    def finish(self, spool: Path, file: BinaryIO) -> None:
        verdicts: Counter[str] = Counter()
        totals = {"toReview": 0}

        def counted(lines: BinaryIO) -> Iterator[Record]:
            for card in map(json.loads, lines):
                verdicts[card["verdict"]] += 1
                totals["toReview"] += "review" in card
                yield card

        with spool.open("rb") as lines:
            cards = heapq.nsmallest(MAX_ROWS, counted(lines), key=lambda card: card["rank"])
        for card in cards:
            card["group"] = GROUPS[card.pop("rank")[0]]
        file.write(_page(self._about | totals | {"verdicts": verdicts, "rows": cards}))


def _language(code: str) -> Record:
    script = code[-4:]
    direction = "rtl" if script in _RIGHT_TO_LEFT else "ltr"
    return {"name": language_table()[code].name, "tag": f"{short_code(code)}-{script}", "direction": direction}


def _page(content: Record) -> bytes:
    """One file of all the parts. Users' texts travel as JSON, which the script only ever sets as text."""
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    style = _part("page.css")
    script = "\n".join(map(_part, ["elements.js", "decisions.js", "rows.js", "page.js"]))
    policy = f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; img-src data:"
    page = Template(_part("page.html")).substitute(
        policy=policy, style=style, script=script, data=data, fingerprint=_hash(data)
    )
    return _encoded(page)


def _part(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _encoded(text: str) -> bytes:
    """A lone surrogate, as in a file's name, becomes its escape in JSON."""
    return text.encode(errors="backslashreplace")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(_encoded(text)).digest()).decode()}"
