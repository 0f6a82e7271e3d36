"""What `filter --max-density` drops of clean news and of toxic documents.

python -m benchmarks.quality.density

The density is chosen on the even documents, and the table is of the odd ones.
"""

import csv
import json
import tempfile
from pathlib import Path

import toxcls.files
from benchmarks.common import print_table
from toxcls.runs.summary import LEVELS
from toxcls.text.words import word_count
from training.data import DATA, LISTS, news

SENTENCES = 40
LANGUAGES = sorted(path.stem for path in (DATA / "ntrex").glob("*.txt"))


def documents(sentences):
    return [" ".join(sentences[at : at + SENTENCES]) for at in range(0, len(sentences) - SENTENCES + 1, SENTENCES)]


def toxic_documents():
    with (DATA / "labelled/paradetox.tsv").open(encoding="utf-8", newline="") as file:
        return documents([row["toxic"] for row in csv.DictReader(file, delimiter="\t")])


def rates(texts, **scorer):
    """The share dropped at each level."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "in.jsonl")).write_text("".join(json.dumps({"text": each}) + "\n" for each in texts))
        summary = toxcls.files.filter(path, output=Path(folder, "out.jsonl"), summary=True, **scorer)
    return {row["max_density"]: row["rate"] for row in summary.drops.rows()}


def table(half):
    rows = {code: (documents(news(code))[half::2], {"lists": LISTS, "lang": code}) for code in LANGUAGES}
    rows["toxic"] = toxic_documents()[half::2], rows["eng_Latn"][1]
    for name, scorer in {"compiled": {"scorer": "compiled"}, "starter list": {"lang": "en"}}.items():
        rows |= {f"{kind}, {name}": (rows[kind][0], scorer) for kind in ("eng_Latn", "toxic")}
    return {name: (texts, rates(texts, **scorer)) for name, (texts, scorer) in rows.items()}


def chosen(found):
    """The middle of the levels that drop at most 1% of the news, Igbo's aside, and at least 90% of the toxic."""
    clean = [found[code][1] for code in LANGUAGES if code != "ibo_Latn"]
    good = [each for each in LEVELS if max(rate[each] for rate in clean) <= 0.01 and found["toxic"][1][each] >= 0.9]
    return good[len(good) // 2], good


if __name__ == "__main__":
    level, good = chosen(table(0))
    print(f"On the even documents these pass: {good}. Chosen: {level:g}.\n")
    print_table(
        ["Odd documents", "Count", "Words in each", *(f"{each:g}" for each in LEVELS)],
        (
            [name, len(texts), sum(map(word_count, texts)) // len(texts), *(f"{each:.1%}" for each in found.values())]
            for name, (texts, found) in table(1).items()
        ),
    )
