"""NTREX's news in 128 languages. A third of its lines are never taught, so that they can measure false alarms."""

import gzip
import json
from functools import cache

from toxcls.text.languages import find_language
from training.data import DATA

_CODES = {"zho-TW": "zho_Hant", "srp-Latn": "bos_Latn", "mey": "arb_Arab"}


@cache
def news(held_out=False):
    """By language. The held-out lines are the last, as neighbours are of one article."""
    with gzip.open(DATA / "ntrex-wide.jsonl.gz", "rt", encoding="utf-8") as file:
        rows, found = list(map(json.loads, file)), {}
    for name in sorted(rows[0].keys() - {"line"}, key=lambda name: (len(name), name)):
        code = _CODES.get(name) or find_language(name) or name
        if not (held_out and code in found):
            found.setdefault(code, []).extend(row[name] for row in (rows[600:] if held_out else rows[:600]))
    return found
