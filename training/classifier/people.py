"""The comments that people labelled. ../shared/data/abuse/README.md says what each corpus's labels mean."""

import gzip
import html
import json
import re
from functools import cache
from typing import NamedTuple

from training.data import DATA

# In these, 0 only means "not hate", and is often rude.
ON_HATE = {"gahd", "dynahate", "edos", "foxnews", "hatemoji", "measuring_hate", "hatexplain", "cold"}
_KINDS = {"PROFANITY": "obscene", "INSULT": "insult", "threat": "threat", ";HS": "hate", "hate=1": "hate"}
_PLACEHOLDER = re.compile(r"@user|<url>|<user>|<number>|\bRT\b:?|\|LBR\|", re.IGNORECASE)


class Comment(NamedTuple):
    text: str
    toxic: int
    kind: str  # of a toxic one, where its label says


def rows_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


@cache
def corpora():
    """By language and name."""
    found = {}
    for path in sorted((DATA / "abuse" / "train").glob("*.jsonl.gz")):
        code, name = path.name.split(".")[:2]
        texts = ((html.unescape(_PLACEHOLDER.sub("", row["text"])).strip(), row) for row in rows_of(path))
        found[code, name] = [Comment(text, row["toxic"], _kind(name, str(row["label"]))) for text, row in texts if text]
    return found


def _kind(corpus, label):
    usual = "hate" if corpus in ON_HATE and label != "offensive" else "toxic"
    return next((kind for sign, kind in _KINDS.items() if sign in label), usual)
