"""How well calibrated scores stand in for Perspective's.

python -m benchmarks.quality.calibration [counts] [threats]
"""

import sys

import numpy as np

import toxcls
from benchmarks.common import print_table
from benchmarks.quality.threats import NO_THREATS, THREATS
from toxcls.calibration.maps import fit_map
from toxcls.text.labels import attribute_name
from training.data import news, table
from training.fit_calibration import ROWS, limited

THRESHOLD, FOLDS = 0.7, 4
SCORERS = {"detoxify:original": {"precision": "float32"}, "compiled": {}}


def held_out(name, results):
    """Each quarter of the rows is scored through a map that was fitted on the other three."""
    for label in results[0].labels:
        pairs = np.array(
            [(each.labels[label], row[attribute_name(label)]) for each, row in zip(results, ROWS, strict=True)], float
        )
        known = ~np.isnan(pairs[:, 1])
        folds, (ours, theirs) = (np.arange(len(ROWS)) * FOLDS // len(ROWS))[known], pairs[known].T
        maps = (limited(attribute_name(label), fit_map(ours[folds != at], theirs[folds != at])) for at in range(FOLDS))
        mapped = np.concatenate([each.of_all(ours[folds == at]) for at, each in enumerate(maps)])
        flagged, wanted = mapped >= THRESHOLD, theirs >= THRESHOLD
        errors = [f"{flagged[folds == at].sum() / wanted[folds == at].sum() - 1:+.0%}" for at in range(FOLDS)]
        counts = wanted.sum(), (ours >= THRESHOLD).sum(), flagged.sum()
        yield [
            name,
            attribute_name(label),
            *counts,
            f"{(flagged & wanted).sum() / wanted.sum():.0%}",
            ", ".join(errors),
        ]


def counts():
    texts = [row["text"] for row in ROWS]
    for name, options in SCORERS.items():
        yield from held_out(name, toxcls.load(name, **options).analyze(texts))


def threats():
    """The share that the shipped maps give a THREAT. None of these texts was fitted."""
    cases = table("hatecheck.csv")
    kinds = {
        "Chat: threats": THREATS,
        "Chat: games, idioms, insults": NO_THREATS,
        "HateCheck: threats": [row["test_case"] for row in cases if row["functionality"].startswith("threat")][::2],
        "HateCheck: swearing and slurs": [
            row["test_case"] for row in cases if row["functionality"].startswith(("profanity", "slur"))
        ][::4],
        "News": news("eng_Latn")[-300:],
    }
    for name, options in SCORERS.items():
        scorer = toxcls.load(name, calibration="perspective", label="threat", **options)
        for kind, texts in kinds.items():
            scores = scorer.score(texts)
            yield [name, kind, len(texts), *(f"{np.mean(scores >= least):.1%}" for least in (0.5, THRESHOLD))]


if __name__ == "__main__":
    tables = {
        counts: ["Scorer", "Attribute", "Perspective", "Raw", "Calibrated", "Overlap", "Error in each quarter"],
        threats: ["Scorer", "Texts", "Count", "THREAT from 0.5", f"From {THRESHOLD}"],
    }
    for rows, header in tables.items():
        if rows.__name__ in sys.argv or not sys.argv[1:]:
            print_table(header, rows())
