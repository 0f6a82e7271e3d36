"""How many texts are unread under their own language, and under one with another script.

python -m benchmarks.quality.unread
"""

import gzip
import json
from collections import defaultdict

from benchmarks.common import print_table
from toxcls.text.languages import find_language
from toxcls.text.scripts import foreign_places, scripts_of_languages
from training.data import DATA, news

OTHERS = "eng_Latn", "rus_Cyrl", "zho_Hans"


def rows_of(path):
    with gzip.open(path) as file:
        return list(map(json.loads, file))


def wide():
    """In those of its languages that the table has."""
    texts = defaultdict(list)
    for row in rows_of(DATA / "ntrex-wide.jsonl.gz"):
        for name, text in row.items():
            if code := find_language(name):
                texts[code].append(text)
    return texts.items()


def scripts_of(code):
    return scripts_of_languages([code])


def count(texts, code):
    return len(foreign_places(texts, scripts_of(code)))


def measured(name, sets):
    total = sum(len(texts) for _, texts in sets)
    own = [(count(texts, code), code) for code, texts in sets]
    row = [
        name,
        len({code for code, _ in sets}),
        f"{total:,}",
        sum(each for each, _ in own),
        "{} ({})".format(*max(own)),
    ]
    for other in OTHERS:
        foreign = [text for code, texts in sets if scripts_of(code) != scripts_of(other) for text in texts]
        row.append(f"{count(foreign, other) / len(foreign):.1%}")
    return row


if __name__ == "__main__":
    comments = (DATA / "abuse" / "test").glob("*/*.jsonl.gz")
    sources = {
        "NTREX's news": [(path.stem, news(path.stem)) for path in (DATA / "ntrex").iterdir()],
        "NTREX's news, 900 sentences": list(wide()),
        "Comments": [(path.name[:8], [row["text"] for row in rows_of(path)]) for path in comments],
    }
    heading = [
        "Texts",
        "Languages",
        "Rows",
        "Unread in their own",
        "Most in one set",
        *(f"Unread as {each}" for each in OTHERS),
    ]
    print_table(heading, [measured(*each) for each in sources.items()])
