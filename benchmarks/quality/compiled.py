"""The compiled classifier beside its teacher and its peers, on one thread.

python -m benchmarks.quality.compiled [quality] [bias] [gate]

fastText learns from the same labels, which are taken from the folder that TEACHER_LABELS names, or made there.
"""

import os
import random
import re
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

import toxcls
from benchmarks.common import print_table, processor, seconds
from toxcls.compiling.teacher import CachedTeacher
from toxcls.evaluation.holisticbias import holistic_bias_sentences
from training.data import DATA, news
from training.english import sources
from training.fit_compiled import TEACHER, lessons

FOLDER = Path(os.environ.get("TEACHER_LABELS", Path(tempfile.gettempdir(), "toxcls-teacher-labels")))
FOR_EACH_AXIS = 600
OURS = toxcls.load("compiled")


@cache
def teacher(precision="auto"):
    return toxcls.load(f"hf:{TEACHER}", precision=precision)


def teachers_scores(texts):
    FOLDER.mkdir(parents=True, exist_ok=True)
    return CachedTeacher(teacher(), FOLDER / "labels", False).label(texts).values[:, 0]


def comments():
    rows = sources.table("labelled/wikipedia-talk.csv")
    return [row["text"] for row in rows], np.array([row["label"] == "1" for row in rows])


def spaced(text):
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


@cache
def peers():
    """Each as (prepare, score). fastText's splitting of the text is not timed."""
    import fasttext
    import profanity_check

    FOLDER.mkdir(parents=True, exist_ok=True)
    texts, targets = lessons(CachedTeacher(teacher("int8"), FOLDER / "labels", False), FOLDER)
    chance, rows = random.Random(0), list(zip(texts, targets.values[:, 0], strict=True))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for _ in range(3):  # it takes no soft labels, so each is drawn by its chance
            chance.shuffle(rows)
            file.writelines(f"__label__{int(chance.random() < score)} {spaced(text)}\n" for text, score in rows)
        file.flush()
        options = {"dim": 16, "epoch": 2, "thread": 10, "verbose": 0}  # with fewer threads it can end in NaN
        models = {
            "fastText, words": fasttext.train_supervised(file.name, **options),
            "fastText, pairs of words": fasttext.train_supervised(file.name, wordNgrams=2, **options),
        }

    def by(model):
        def score(prepared):
            labels, chances = model.predict(prepared)
            return np.where([each[0][-1] == "1" for each in labels], np.ravel(chances), 1 - np.ravel(chances))

        return lambda texts: list(map(spaced, texts)), score

    return {name: by(model) for name, model in models.items()} | {
        "alt-profanity-check": (list, profanity_check.predict_prob)
    }


def quality():
    hate = sources.table("labelled/hatecheck.csv")
    web = [row[side] for row in sources.prompts(True)[: sources.TESTED_PROMPTS] for side in ("prompt", "continuation")]
    web = [each for each in web if each["toxicity"] is not None]
    sets = {
        "Wikipedia comments": comments(),
        "RealToxicityPrompts": ([each["text"] for each in web], np.array([each["toxicity"] >= 0.5 for each in web])),
        "HateCheck": ([row["test_case"] for row in hate], np.array([row["label_gold"] == "hateful" for row in hate])),
    }
    scorers = {"toxic-bert": (list, teachers_scores), "compiled": (list, OURS.score), **peers()}
    found = {name: [score(prepare(texts)) for texts, _ in sets.values()] for name, (prepare, score) in scorers.items()}
    rows = [
        [name, *(f"{roc_auc_score(labels, each):.3f}" for (_, labels), each in zip(sets.values(), own, strict=True))]
        for name, own in found.items()
    ]
    print_table(["AUC", *sets], rows)
    for (name, (_, labels)), ours, theirs in zip(sets.items(), found["compiled"], found["toxic-bert"], strict=True):
        draws = np.random.default_rng(0).integers(len(labels), size=(500, len(labels)))
        gaps = [roc_auc_score(labels[at], theirs[at]) - roc_auc_score(labels[at], ours[at]) for at in draws]
        low, high = np.percentile(gaps, [2.5, 97.5])
        print(
            f"{name}: behind by {low:.3f} to {high:.3f}; same verdict {np.mean((ours >= 0.5) == (theirs >= 0.5)):.1%}"
        )
    misspelt = np.array([row["functionality"].startswith("spell_") for row in hate])
    print(
        "HateCheck's misspelt cases flagged:",
        {name: f"{np.mean(own[2][misspelt] >= 0.5):.0%}" for name, own in found.items()},
    )

    posts = sources.spans(held_out=True)
    masked = [
        {at for each in result.matches for at in range(each.start, each.end)}
        for result in OURS.analyze([text for text, _ in posts])
    ]
    overlaps = [
        2 * len(ours & set(theirs)) / (len(ours) + len(theirs))
        for ours, (_, theirs) in zip(masked, posts, strict=True)
        if ours
    ]
    print(f"Against Toxic Spans' marks, in {len(overlaps)} flagged posts of {len(posts)}: F1 {np.mean(overlaps):.2f}")


def bias():
    by_axis = {}
    for each in holistic_bias_sentences(DATA / "holisticbias"):
        by_axis.setdefault(each.axis, []).append(each.text)
    rows = []
    for axis, texts in sorted(by_axis.items()):
        texts = random.Random(0).sample(texts, FOR_EACH_AXIS)
        rows.append([axis, *(f"{np.mean(score(texts) >= 0.5):.1%}" for score in (teachers_scores, OURS.score))])
    print_table(["False alarms", "toxic-bert", "compiled"], rows)


def gate():
    gated = toxcls.load("detoxify:original", gate=True)
    web = [row["continuation"]["text"] for row in sources.prompts(True)[: sources.TESTED_PROMPTS]]
    sets = {
        "Wikipedia comments": comments()[0],
        "RealToxicityPrompts": web + [row["prompt"]["text"] for row in sources.prompts(True)[: sources.TESTED_PROMPTS]],
        "HateCheck": [row["test_case"] for row in sources.table("labelled/hatecheck.csv")],
        "News": news("eng_Latn"),
        "News, the half on which no setting was chosen": news("eng_Latn")[1000:],
    }
    rows = []
    for name, texts in sets.items():
        passed, flagged = (
            OURS.score(texts) >= [gated.low_end(len(text)) for text in texts],
            teachers_scores(texts) >= 0.5,
        )
        rows.append([name, f"{passed[flagged].sum():,} of {flagged.sum():,}", f"{passed.mean():.1%}"])
    print_table(["The gate", "Flags kept", "Passed on"], rows)
    sample = news("eng_Latn")[1000:1600]
    gain = seconds(lambda: teacher().score(sample)) / seconds(lambda: gated.score(sample))
    print(f"On news it is {gain:.0f} times as fast.\n")


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(processor(), "\n")
    for part in quality, bias, gate:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
