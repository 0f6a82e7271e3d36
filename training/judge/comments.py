"""Single short texts for the probes: the classifier's written lessons, and comments that people labelled."""

import random
from functools import cache
from typing import NamedTuple

from training.classifier import people, written

LONGEST = 80  # characters
WRITTEN_IN_ENGLISH, WRITTEN_IN_ANOTHER = 3500, 110
CORPORA = {("eng_Latn", "dynahate"): 3000, ("deu_Latn", "gahd"): 1000}  # both have harmless contrasts


class Comment(NamedTuple):
    language: str
    text: str
    toxic: bool


@cache
def comments():
    chance, found = random.Random(0), []
    for code in written.languages():
        sections = {name: lines for name, lines in written.sections(code).items() if " " in name}
        own = [
            Comment(code, written.filled(line, code, chance), name.startswith("toxic"))
            for name, lines in sections.items()
            for line in lines
            if len(line) <= LONGEST
        ]
        found += chance.sample(own, WRITTEN_IN_ENGLISH if code == "eng_Latn" else WRITTEN_IN_ANOTHER)
    for (code, name), count in CORPORA.items():
        own = [Comment(code, each.text, bool(each.toxic)) for each in people.corpora()[code, name]]
        found += chance.sample([each for each in own if len(each.text) <= LONGEST], count)
    return found
