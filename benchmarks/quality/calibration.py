"""How well calibrated scores stand in for Perspective's.

python -m benchmarks.quality.calibration
"""

import numpy as np

import toxcls
from benchmarks.common import print_table
from toxcls.calibration.maps import fit_map
from toxcls.text.labels import attribute_name
from training.fit_calibration import ROWS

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
        mapped = np.concatenate(
            [fit_map(ours[folds != at], theirs[folds != at]).of_all(ours[folds == at]) for at in range(FOLDS)]
        )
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


if __name__ == "__main__":
    texts = [row["text"] for row in ROWS]
    print_table(
        ["Scorer", "Attribute", "Perspective", "Raw", "Calibrated", "Overlap", "Error in each quarter"],
        [
            row
            for name, options in SCORERS.items()
            for row in held_out(name, toxcls.load(name, **options).analyze(texts))
        ],
    )
