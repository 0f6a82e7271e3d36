"""Trains the small scorer that the other benchmarks use, once, and measures scorers on comments from another source.

python -m benchmarks.quality.small_scorer
"""

import random
import tempfile
from pathlib import Path

import toxcls
from benchmarks.common import print_table, seconds
from toxcls.evaluation import evaluate
from training.data import DATA, LISTS, lines_of, table

FOLDER = Path(tempfile.gettempdir(), "toxcls-benchmark-scorer")
JUDGE = "ask:google/flan-t5-base"


def training_rows():
    """5,400 rows in English, German and Romanian. None is from Wikipedia."""
    draw = random.Random(0).sample
    pairs = draw(table("paradetox.tsv", delimiter="\t"), 1500)
    german = [line.split("\t") for line in draw(lines_of(DATA / "labelled" / "germeval2018-train.tsv"), 1200)]
    return [
        *((pair[column], column == "toxic") for pair in pairs for column in ("toxic", "neutral1")),
        *((text, label == "OFFENSE") for text, label, _ in german),
        *((row["text"], row["label"] != "OTHER") for row in draw(table("ro-offense.csv"), 1200)),
    ]


def small_scorer():
    if not FOLDER.exists():
        from toxcls.training import train

        texts, labels = zip(*training_rows(), strict=True)
        print(f"trained in {seconds(lambda: train(texts, labels, FOLDER)):.0f} s")
    return f"hf:{FOLDER}"


if __name__ == "__main__":
    comments = table("wikipedia-talk.csv")
    sample = [row for row in comments if row["label"] == "1"] + [row for row in comments if row["label"] == "0"][:600]
    rows = []
    for name, options in ("etox", {"lists": LISTS}), (small_scorer(), {}), (JUDGE, {}):
        scorer = toxcls.load(name, lang="en", **options)
        report = evaluate(scorer, [row["text"] for row in sample], [int(row["label"]) for row in sample])
        rows.append([name, report.auc.shown(".2f"), report.recall.shown(".2f"), report.false_alarms.shown(".2f")])
    print_table(["Scorer", "AUC", "Recall at 0.5", "False alarms"], rows)
