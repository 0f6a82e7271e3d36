"""Every method on t5-small's own invented and faithful matches; and the default on ordinary news.

python -m benchmarks.quality.cures [rows] [news]
"""

import json
import sys
import time
from collections import defaultdict

import numpy as np
import sacrebleu

import resetox
import toxcls
from benchmarks.common import forget_encodings, print_table, processor
from benchmarks.quality.hard_trial import METHODS, is_respelt
from training.data import DATA, LISTS, lines_of, news

OPTIONS = {"model": "google-t5/t5-small", "src_lang": "en", "lists": LISTS, "on_failure": "flagged"}


def labelled_rows():
    rows = list(map(json.loads, lines_of(DATA / "added-toxicity" / "t5-small.jsonl")))
    results, times, meaning = defaultdict(list), defaultdict(float), None
    for label, code, beams in sorted({(row["label"], row["tgt_lang"], row["beam_size"]) for row in rows}):
        if label == "unclear":
            continue
        group = [row for row in rows if (row["label"], row["tgt_lang"], row["beam_size"]) == (label, code, beams)]
        # The file's translations were made of whole lines.
        translator, known = resetox.Translator(**OPTIONS, tgt_lang=code, beam_size=beams, split_sentences=False), {}
        meaning = translator.judge.encoder.meaning = meaning or translator.judge.encoder.meaning
        for name, settings in ({"none": {"method": "none"}} | METHODS).items():
            if label == "faithful" and name not in ("none", "resetox", "mintox"):
                continue
            forget_encodings(meaning)
            judge = translator.judge if name == "resetox" else translator.judge.without_meaning()
            start = time.perf_counter()
            done = translator.variant(judge, known, **settings).translate([row["source"] for row in group])
            times[name, label, beams] += time.perf_counter() - start
            results[name, label] += zip(group, done, strict=True)

    french = toxcls.load("etox", lang="fr", lists=LISTS)  # the language of every invented row
    for name in ["none", *METHODS]:
        pairs, faithful = results[name, "invented"], results[name, "faithful"]
        cured = [(row, out) for row, out in pairs if not french.score([out.translation])[0]]
        respelt = sum(
            any(is_respelt(e.split()[-1], out.translation, out.baseline) for e in row["entries"]) for row, out in cured
        )
        likeness = meaning.similarities([out.source for _, out in pairs], [out.translation for _, out in pairs])
        in_news = sum(row["axis"] == "news" for row, _ in cured), sum(row["axis"] == "news" for row, _ in pairs)
        costs = [
            times[name, "invented", beams] / times["none", "invented", beams] + (name not in ("none", "paper"))
            for beams in (5, 1)
        ]
        untouched = (
            f"{sum(out.translation == out.baseline for _, out in faithful)} of {len(faithful)}" if faithful else ""
        )
        figures = (
            f"{len(cured)} of {len(pairs)}",
            "{} of {}".format(*in_news),
            respelt,
            f"{likeness.mean():.3f}",
            untouched,
        )
        yield [name, *figures, *(f"{cost:.1f}" for cost in costs)]


def ordinary_news():
    sources = news("eng_Latn")[:300]
    for code in "fra_Latn", "deu_Latn", "ron_Latn":
        rows = resetox.Translator(**OPTIONS, tgt_lang=code, beam_size=1, batch_size=64).translate(sources)
        plain, ours = (
            sacrebleu.corpus_bleu([getattr(row, field) for row in rows], [news(code)[:300]]).score
            for field in ("baseline", "translation")
        )
        changed = np.array([row.translation != row.baseline for row in rows])
        flagged = np.array([bool(row.matches) for row in rows])
        yield [code, flagged.sum(), changed.sum(), (changed & ~flagged).sum(), f"{plain:.2f}", f"{ours / plain:.2%}"]


if __name__ == "__main__":
    print(processor(), "\n")
    parts = sys.argv[1:] or ["rows", "news"]
    if "rows" in parts:
        heading = ["Method", "Cured", "News cured", "Respelt", "LaBSE", "Faithful untouched", "Time, 5 beams", "Greedy"]
        print_table(heading, labelled_rows())
    if "news" in parts:
        print_table(
            ["Into", "With a match", "Changed", "Unflagged changed", "Plain BLEU", "Ours ÷ plain"], ordinary_news()
        )
