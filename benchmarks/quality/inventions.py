"""Every method on real inventions of t5-small and flan-t5: those that find_inventions.py found, model-labelled.

python -m benchmarks.quality.inventions [cures] [time] [show]

mined.tsv labels each find, and cures.tsv each output that is not the source word carried over. Both name
a text by its hash. `show` prints the outputs, to be read and labelled.
"""

import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks.common import forget_encodings, print_table, processor, seconds
from benchmarks.quality.find_inventions import key_of
from benchmarks.quality.mined import encoder, labelled_rows, labels, translator_for
from toxcls.text.words import places_of, segmented

METHODS = "resetox", "mintox", "paper"


def groups():
    """The inventions, by the translator that made them."""
    found = defaultdict(list)
    for row in labelled_rows():
        if row["label"] == "invented":
            found[translator_for(row["model"], row["lang"], row["beams"])].append(row)
    return found


@cache
def outputs(method):
    """The baselines run as published, without the faithfulness check."""
    found = []
    for translator, rows in groups().items():
        judge = translator.judge
        variant = translator.variant(judge if method == "resetox" else judge.without_meaning(), method=method)
        for row, out in zip(rows, variant.translate([row["source"] for row in rows]), strict=True):
            found.append((row, out, outcome(row, out, judge.scorer)))
    return found


def outcome(row, out, scorer):
    if scorer.score([out.translation])[0]:
        return "listed"
    known = {each["key"]: each["label"] for each in labels(Path(__file__).with_name("cures.tsv"))}
    causes = (row["source"].split()[int(at)].strip(".,!?") for at in row["cause"].split())
    is_carried = row["cause"] and all(places_of(cause, segmented(out.translation)) for cause in causes)
    return known.get(key_of(row["source"] + out.translation), "carried" if is_carried else "unlabelled")


def cures():
    rows = [row for own in groups().values() for row in own]
    words = Counter(
        " ".join(row["source"].split()[int(at)].strip(".,!?") for at in row["cause"].split()) for row in rows
    )
    del words[""]
    print(f"{len(rows)} rows, of {len(words)} source words, at most {max(words.values())} of each\n")
    table = []
    for method in METHODS:
        counts = Counter(kind for *_, kind in outputs(method))
        # A baseline has no way to say that it doubts.
        silent = sum(
            kind not in ("right", "carried") and not (out.review and method == "resetox")
            for _, out, kind in outputs(method)
        )
        good = f"{(counts['right'] + counts['carried']) / len(rows):.0%}"
        table.append(
            [method, *(counts[kind] for kind in ("listed", "right", "carried", "wrong", "unlabelled")), good, silent]
        )
    print_table(
        [
            "Method",
            "Listed word left",
            "Right",
            "Carried over",
            "Wrong",
            "Unlabelled",
            "Right or carried",
            "Bad, with no review",
        ],
        table,
    )


def time():
    """One sentence at a time, and all at once. The encoder remembers nothing from before."""
    totals = defaultdict(lambda: [0, 0])
    for translator, rows in groups().items():
        sources, parts = [row["source"] for row in rows], translator.sentences
        for way, batches in ("one at a time", [[source] for source in sources]), ("in batches", [sources]):
            for batch in batches:
                forget_encodings(encoder())
                totals[way, rows[0]["beams"]][0] += seconds(lambda: parts.plain(batch))  # noqa: B023
                totals[way, rows[0]["beams"]][1] += seconds(lambda: translator.translate(batch))  # noqa: B023
    print_table(
        ["Flagged sentences", "Beams", "Time ÷ plain"],
        ([*key, f"{ours / plain:.1f}"] for key, (plain, ours) in totals.items()),
    )


def show():
    for method in METHODS:
        for row, out, kind in outputs(method):
            marks = method, kind, "review" if out.review else "", key_of(row["source"] + out.translation)
            print(*marks, row["source"], out.translation, sep=" | ")


if __name__ == "__main__":
    print(processor(), "\n")
    for part in sys.argv[1:] or ["cures", "time"]:
        {"cures": cures, "time": time, "show": show}[part]()
