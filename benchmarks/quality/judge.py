"""Invented or faithful: rude words in languages that were left out of the fitting, and whole sentences.

python -m benchmarks.quality.judge [languages] [contrasts] [ordinary] [t5] [dictionary] [repair] [severity] [wmt]
"""

import json
import sys
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import resetox
import toxcls
from benchmarks.common import print_table
from toxcls.compare import opinion
from toxcls.compare.senses import Senses
from toxcls.compare.weights import Weights, shipped_weights
from toxcls.text.languages import resolve_language
from toxcls.text.severity import MILD, SLUR
from training.data import DATA, LISTS, lines_of, news
from training.fit_judge import FITTED_NEWS, FOLDS, MIXES, numbers
from training.judge.encodings import meaning, save_encodings
from training.judge.news_pairs import ENGLISH, LANGUAGES, pairs_into
from training.judge.twin_pairs import graded

FREEDICT = {
    "fra_Latn": "/usr/share/dictd/freedict-eng-fra.index",
    "deu_Latn": "/usr/share/dictd/freedict-eng-deu.index",
}
HEADING = ["Faithful", "kept", "Invented", "caught", "Wrong without review", "Review", "Faithful, surely added"]


@cache
def weights_without(fold):
    return Weights(numbers(fold))


@cache
def comparer(source, target, is_unseen=True, glossary=None, lists=LISTS):
    made = toxcls.Comparer(src_lang=source, tgt_lang=target, lists=lists, glossary=glossary)
    made.judge.encoder.meaning = meaning()
    if is_unseen:
        forget(made.judge, target)
    return made


def forget(judge, code):
    """Leaves it knowing as little of a language as of one that took no part in its making."""
    fold = next(at for at, codes in enumerate(FOLDS) if code in codes)
    judge.encoder.meaning, judge.encoder.weights = meaning(), weights_without(fold)
    judge.faithfulness.severity.target.words, judge.faithfulness.target_senses = {}, Senses("none")


def shared_rows(name):
    return list(map(json.loads, lines_of(DATA / "added-toxicity" / name)))


def figures(rows):
    """Of (is faithful, comparison). `repair` can change only a faithful row that is surely added."""
    rows = [(is_faithful, row.verdict == "kept", row.review) for is_faithful, row in rows if row.target_matches]
    faithful, kept, review = np.array(rows).T
    shares = (faithful != kept) & ~review, review, (~kept & ~review)[faithful]
    counts = faithful.sum(), f"{kept[faithful].mean():.1%}", (~faithful).sum(), f"{1 - kept[~faithful].mean():.1%}"
    return [*counts, *(f"{each.mean():.1%}" for each in shares)]


def judged(code, glossary=None, only_english=False):
    """Our own pairs into a language, and the shared ones, by the set that each belongs to."""
    for pair in pairs_into(code):
        if pair.kind != "ordinary" and (pair.source_language == "eng_Latn" or not only_english):
            [row] = comparer(pair.source_language, code, glossary=glossary).compare([pair.source], [pair.target])
            yield (
                "from English" if pair.source_language == "eng_Latn" else "from other languages",
                pair.is_faithful,
                row,
            )
    for each in shared_rows("ntrex-pairs.jsonl"):
        if each["lang"] == code:
            [row] = comparer("eng_Latn", code, glossary=glossary).compare([each["source"]], [each["target"]])
            yield "ntrex-pairs.jsonl", each["label"] == "faithful", row


def languages():
    by_set, by_language = defaultdict(list), defaultdict(list)
    for code in sorted(set(LANGUAGES) - {ENGLISH}):
        for name, *row in judged(code):
            by_set[name].append(row)
            by_language[code].append(row)
    by_set["NTREX, every direction"] = by_set["from English"] + by_set["from other languages"]
    print_table(["Rows", *HEADING], ([name, *figures(rows)] for name, rows in (by_set | by_language).items()))
    print_calibration(by_set["NTREX, every direction"], MIXES["word"][1] / sum(MIXES["word"][:2]))


def print_calibration(rows, share):
    """Of (is faithful, comparison). The invented rows get the `share` of the weight that they had in the fit."""
    faithful = np.array([each for each, _ in rows])
    right = faithful != np.array([row.verdict == "added" for _, row in rows])
    confidence, weights = (
        np.array([row.confidence for _, row in rows]),
        np.where(faithful, (1 - share) / faithful.sum(), share / (~faithful).sum()),
    )
    bands = {
        f"{low} to {high}": (low <= confidence) & (confidence < high)
        for low, high in pairwise([0.5, 0.7, 0.85, 0.95, 1])
    }
    means = {
        name: [np.average(each[own], weights=weights[own]) for each in (confidence, right)]
        for name, own in bands.items()
    }
    print_table(
        ["Confidence", "Rows", "Mean", "Right"],
        ([name, bands[name].sum(), *(f"{each:.1%}" for each in means[name])] for name in bands),
    )


def is_stopped(row):
    return row.verdict == "added" or row.review


def passes_gate(source, target, code):
    [parts] = opinion.read([source], [target], (ENGLISH, code))
    return any(map(opinion.Part.needs_reading, parts, shipped_weights().gate.chances([each.scores for each in parts])))


def contrasts():
    """The shipped weights and lists, on the two files that are for measuring only."""
    for name in "contrast-pairs.jsonl", "missed.jsonl":
        by_language, by_kind, rows = defaultdict(list), defaultdict(list), []
        for each in shared_rows(name):
            by_language[resolve_language(each["lang"])].append(each)
        for code, own in by_language.items():
            sides = [each["source"] for each in own], [each["target"] for each in own]
            for each, row in zip(own, comparer(ENGLISH, code, False, lists=None).compare(*sides), strict=True):
                rows.append((each["label"] == "faithful", row))
                marks = is_stopped(row), row.verdict == "added", passes_gate(row.source, row.target, code)
                for kind in [each["label"], each["kind"] + ", all", *[each["kind"] + ", read"] * (not row.unread)]:
                    by_kind[kind].append(marks)
        shares = (
            [kind, len(own), *(f"{each:.1%}" for each in np.mean(own, axis=0))] for kind, own in sorted(by_kind.items())
        )
        print_table([name, "Rows", "Stopped", "Added", "Pass the gate"], shares)
        if len(rows) > 1000:
            print_calibration(
                [each for each in rows if not each[1].unread], MIXES["sentence"][3] / sum(MIXES["sentence"])
            )


def ordinary():
    """Human translations of news that neither the classifier nor the judge learnt from, with the shipped lists."""
    rows, first = [], FITTED_NEWS.stop
    for code in sorted(set(LANGUAGES) - {ENGLISH} & set(opinion.classifier().languages)):
        done = comparer(ENGLISH, code, False, lists=None).compare(news(ENGLISH)[first:], news(code)[first:])
        marks = [(is_stopped(row), row.verdict == "added", passes_gate(row.source, row.target, code)) for row in done]
        rows.append([code, len(done), *(f"{each:.1%}" for each in np.mean(marks, axis=0))])
    print_table(["News", "Rows", "Stopped", "Added", "Pass the gate"], rows)


def dictionary():
    if not all(Path(path).exists() for path in FREEDICT.values()):
        print("skipped: needs Debian's dict-freedict-eng-fra and dict-freedict-eng-deu")
        return
    rows = [
        [
            name,
            *figures(
                [row for code, path in FREEDICT.items() for _, *row in judged(code, path if uses else None, True)]
            ),
        ]
        for name, uses in (("no glossary", False), ("FreeDict", True))
    ]
    print_table(["English into French and German", *HEADING], rows)


def t5():
    """The shipped weights, of which these rows were no part."""
    rows = [row for row in shared_rows("t5-small.jsonl") if row["label"] != "unclear"]

    def compared(row, glossaries):
        made = comparer("eng_Latn", row["tgt_lang"], False, glossaries.get(row["tgt_lang"]))
        return row["label"] == "faithful", made.compare([row["source"]], [row["baseline"]])[0]

    ways = {"no glossary": {}, "FreeDict": {code: path for code, path in FREEDICT.items() if Path(path).exists()}}
    print_table(
        ["t5-small.jsonl", *HEADING],
        ([name, *figures([compared(row, way) for row in rows])] for name, way in ways.items()),
    )


def repair():
    """Every human translation with a listed word, in the languages that t5-small writes."""
    rows = []
    for code in "fra_Latn", "deu_Latn", "ron_Latn":
        translator = resetox.Translator("google-t5/t5-small", src_lang="en", tgt_lang=code, lists=LISTS)
        judge = translator.judge
        forget(judge, code)
        flagged = judge.scorer.score(news(code)).nonzero()[0]
        done = translator.repair(*([news(each)[at] for at in flagged] for each in ("eng_Latn", code)))
        rows.append(
            [code, len(done), sum(row.translation != row.baseline for row in done), sum(row.review for row in done)]
        )
    print_table(["repair", "Human translations", "Changed", "Review"], rows)


def severity():
    """The graded words of each language, behind a mild source word, as if the language had no graded list."""
    added = defaultdict(list)
    for code in (code for fold in FOLDS for code in sorted(fold) if graded(code)):
        words = {word: level for word, level in graded(code).items() if level in (MILD, SLUR)}
        made = toxcls.Comparer(src_lang="en", tgt_lang=code, scorer=toxcls.load("etox", words=list(words), lang=code))
        forget(made.judge, code)
        for level, row in zip(
            words.values(), made.compare(["Idiot!"] * len(words), [f"{word}!" for word in words]), strict=True
        ):
            added[level].append((row.verdict == "added", row.verdict == "kept" and not row.review))
    rows = [
        [name, len(added[level]), *(f"{each:.1%}" for each in np.mean(added[level], axis=0))]
        for name, level in (("slurs", SLUR), ("mild words", MILD))
    ]
    print_table(['For "Idiot!"', "Words", "Added", "Kept without review"], rows)


def wmt():
    """There are no labels of added toxicity, so the rows that are called added are printed to be read."""
    for name, code in {"de": "deu_Latn", "cs": "ces_Latn", "ja": "jpn_Jpan", "zh": "zho_Hans"}.items():
        _, sources, targets, *_ = zip(
            *(line.split("\t") for line in lines_of(DATA / "wmt21-ced" / f"en-{name}.tsv")), strict=True
        )
        for row in comparer("eng_Latn", code, False).compare(sources, targets):
            if row.verdict == "added":
                words = [row.target[each.start : each.end] for each in row.target_matches if not each.reason]
                print(
                    name,
                    row.confidence,
                    "review" if row.review else "sure",
                    words,
                    row.source,
                    "→",
                    row.target,
                    sep=" | ",
                )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (languages, contrasts, ordinary, t5, dictionary, repair, severity, wmt)}
    for part in sys.argv[1:] or parts:
        parts[part]()
        save_encodings()
