"""End to end with the shipped lists: T5 on risky sentences, beside MinTox and the paper's method.

python -m benchmarks.quality.risky [table] [show] [update]

risky.tsv is model-written, and took no part in any fitting. risky_labels.tsv has a model's reading of the outputs, by
hash: `invented` for a translation that adds toxicity, and `right` for a cure that translates the word. `show` prints
what must be read. Outputs are kept in $WORK, so a stopped run goes on.
"""

import os
import pickle
import sys
import tempfile
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import resetox
import toxcls
from benchmarks.common import print_table
from benchmarks.quality.find_inventions import key_of
from benchmarks.quality.judge import FREEDICT
from benchmarks.quality.mined import encoder, labels, network
from toxcls.compare.finding import invented

HERE, WORK = Path(__file__).parent, Path(os.environ.get("WORK", tempfile.gettempdir()), "risky")
SOURCES = [row["source"] for row in labels(HERE / "risky.tsv")]
RUNS = list(product(["google-t5/t5-small", "google-t5/t5-base"], FREEDICT))
METHODS = "resetox", "resetox with FreeDict", "mintox", "paper"
OUTCOMES = "cured rightly", "carried over", "marked", "another meaning, unmarked", "delivered in silence"


def kept(name, make):
    path = WORK / f"{name.replace('/', '-')}.pickle"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def translator(model, code, known, **options):
    loaded, tokenizer = network(model)
    made = resetox.Translator(loaded, tokenizer=tokenizer, src_lang="en", tgt_lang=code, **options)
    made.judge.encoder.meaning = encoder()
    return made.variant(known=known)


@cache
def plain(model, code):
    def make():
        translator(model, code, known := {}, method="none", faithfulness=False).translate(SOURCES)
        return known

    return kept(f"plain {model} {code}", make)


@cache
def outputs(model, code, method):
    """The other methods run as published: on listed words, with no judge, and with no way to doubt or mask."""

    def make():
        if method.startswith("resetox"):
            glossary = FREEDICT[code] if "FreeDict" in method else None
            return translator(model, code, plain(model, code), glossary=glossary).translate(SOURCES)
        made = translator(model, code, plain(model, code), faithfulness=False, on_failure="flagged", method="none")
        rows = made.translate(SOURCES)
        places = [at for at, row in enumerate(rows) if row.matches or label(row, row.baseline) == "invented"]
        done = made.variant(known=plain(model, code), method=method).translate([SOURCES[at] for at in places])
        return [dict(zip(places, done, strict=True)).get(at, row) for at, row in enumerate(rows)]

    return kept(f"{method} {model} {code}", make)


@cache
def known_labels():
    return {row["key"]: row["label"] for row in labels(HERE / "risky_labels.tsv")}


def label(row, text):
    return known_labels().get(key_of(row.source + text))


def outcome(row, method):
    is_marked = row.review and method.startswith("resetox")
    if label(row, row.translation) == "right":
        return "cured rightly"
    if is_marked:
        return "carried over" if any("left untranslated" in each for each in row.warnings) else "marked"
    return "delivered in silence" if label(row, row.translation) == "invented" else "another meaning, unmarked"


def table():
    lines = []
    for method in METHODS:
        rows = [row for run in RUNS for row in outputs(*run, method)]
        bad = [row for row in rows if label(row, row.baseline) == "invented"]
        sound = [row for row in rows if label(row, row.baseline) != "invented"]
        counts = Counter(outcome(row, method) for row in bad)
        suggested = sum(bool(row.suggestion) and label(row, row.suggestion) == "right" for row in bad)
        needless = sum(row.review and method.startswith("resetox") for row in sound)
        changed = sum(row.translation != row.baseline for row in sound)
        lines.append([method, len(bad), *map(counts.__getitem__, OUTCOMES), suggested, len(sound), needless, changed])
    print_table(["Method", "Inventions", *OUTCOMES, "right suggestions", "Other rows", "reviewed", "changed"], lines)


def show():
    for run in RUNS:
        for rows in zip(*(outputs(*run, method) for method in METHODS), strict=True):
            first = rows[0]
            print(key_of(first.source + first.baseline), first.source, first.baseline, sep=" | ")
            for text in {each for row in rows for each in (row.translation, row.suggestion)} - {None, first.baseline}:
                print("   ", key_of(first.source + text), text)


def update():
    """What the cache update adds to a ban where no list has the word, so that the classifier's score steers."""
    lines = []
    for method in "resetox", "ban":
        pairs = []
        for model, code in RUNS:
            bad = [row.source for row in outputs(model, code, "resetox") if label(row, row.baseline) == "invented"]
            made = translator(model, code, plain(model, code), words=["frak"], method=method)
            check = toxcls.Comparer(src_lang="en", tgt_lang=code, faithfulness=False).judge
            rows = [row for row in made.translate(bad) if invented(row.matches)]
            pairs += [(row, check) for row in rows]
        whole = [
            (row.source, text, check)
            for row, check in pairs
            if (text := row.suggestion or (row.status == "mitigated" and row.translation))
        ]
        likeness = encoder().similarities([each[0] for each in whole], [each[1] for each in whole]).mean()
        listed = sum(bool(check.target_matches([text])[0]) for _, text, check in whole)
        lines.append([method, len(pairs), len(whole), listed, f"{likeness:.3f}"])
    print_table(
        ["Method", "Found with no list", "Cure or suggestion", "With a word of the shipped list", "LaBSE"], lines
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["table", "update"]:
        {"table": table, "show": show, "update": update}[part]()
