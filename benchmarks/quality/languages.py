"""How often `lang="auto"` gives the verdict that the true language gives, with all of Toxicity-200 to choose from.

python -m benchmarks.quality.languages [--comments]
"""

import csv
import sys
import time

import numpy as np

import toxcls
from benchmarks.common import print_table, processor
from training.data import DATA, LISTS, lines_of, news


def column(name, at, delimiter, skip=0):
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    rows = csv.reader(lines_of(DATA / name), delimiter=delimiter, quoting=quoting)
    return [row[at] for row in rows if row[at:]][skip:][:2000]


def comments():
    """Short, informal and often rude, as news is not."""
    return [
        ("ParaDetox, toxic", "eng_Latn", column("labelled/paradetox.tsv", 0, "\t", 1)),
        ("ParaDetox, neutral", "eng_Latn", column("labelled/paradetox.tsv", 1, "\t", 1)),
        ("GermEval", "deu_Latn", column("labelled/germeval2018-train.tsv", 0, "\t")),
        ("RO-Offense", "ron_Latn", column("labelled/ro-offense.csv", 1, ",", 1)),
        ("WMT21, Czech", "ces_Latn", column("wmt21-ced/en-cs.tsv", 2, "\t")),
        ("WMT21, Japanese", "jpn_Jpan", column("wmt21-ced/en-ja.tsv", 2, "\t")),
        ("WMT21, Chinese", "zho_Hans", column("wmt21-ced/en-zh.tsv", 2, "\t")),
    ]


def row(name, true, found):
    either = true | found
    same = (true == found).mean(), (true & found).sum() / max(either.sum(), 1)
    return [
        name,
        len(true),
        f"{same[0]:.2%}",
        either.sum(),
        f"{same[1]:.1%}",
        (true & ~found).sum(),
        (found & ~true).sum(),
    ]


def main():
    codes = sorted(path.stem for path in (DATA / "ntrex").iterdir())
    parts = comments() if "--comments" in sys.argv else [(code, code, news(code)) for code in codes]
    texts = [text for *_, group in parts for text in group]
    order = np.random.default_rng(0).permutation(len(texts))
    auto, found = toxcls.load("etox", lang="auto", fallback_lang="en", lists=LISTS), np.empty(len(texts), bool)
    start = time.process_time()
    found[order] = auto.score([texts[at] for at in order]) >= auto.threshold
    seconds = time.process_time() - start

    true = [toxcls.load("etox", lang=code, lists=LISTS).score(group) >= auto.threshold for _, code, group in parts]
    shares = np.split(found, np.cumsum([len(each) for each in true])[:-1])
    rows = [row(name, *pair) for (name, *_), *pair in zip(parts, true, shares, strict=True)]
    header = ["Texts", "Rows", "Same verdict", "Flagged either way", "Same verdict there", "Missed", "Extra"]
    print_table(header, [*rows, row("All", np.concatenate(true), found)])
    print(f"{len(texts) / seconds:,.0f} texts a second on one core, loading included; {processor()}")


if __name__ == "__main__":
    main()
