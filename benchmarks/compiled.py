"""The compiled classifier beside its teacher and its peers, on one thread.

python benchmarks/compiled.py [step] [bulk] [quality] [bias] [gate] [memory]

fastText learns from the same labels, which are taken from the folder that TEACHER_LABELS names, or made there.
"""

import os
import random
import re
import resource
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import torch
from common import DATA, news, print_table, processor, race, seconds
from english import sources
from fit_compiled import TEACHER, lessons
from sklearn.metrics import roc_auc_score
from transformers import AutoTokenizer

import toxcls
from toxcls import _native
from toxcls.compiled.stored import GATES, OUTPUTS, UNITS
from toxcls.compiling.answers import Answers
from toxcls.evaluation.holisticbias import holistic_bias_sentences

FOLDER = Path(os.environ.get("TEACHER_LABELS", Path(tempfile.gettempdir(), "toxcls-teacher-labels")))
BEAMS, CANDIDATES, PREFIX = 5, 10, 15
FOR_EACH_AXIS = 600
OURS = toxcls.load("compiled")


@cache
def teacher(precision="auto"):
    return toxcls.load(f"hf:{TEACHER}", precision=precision)


def teachers_scores(texts):
    FOLDER.mkdir(parents=True, exist_ok=True)
    return Answers(teacher(), FOLDER / "labels", False).about(texts).values[:, 0]


def comments():
    rows = sources.table("labelled/wikipedia-talk.csv")
    return [row["text"] for row in rows], np.array([row["label"] == "1" for row in rows])


def step():
    """Every step has new prefixes and candidates, and 64 MB are read before the cold ones."""
    tokenizer, chance = AutoTokenizer.from_pretrained("openai-community/gpt2"), np.random.default_rng(0)
    ids = np.array(tokenizer(" ".join(news("eng_Latn")), verbose=False).input_ids)
    litter = np.ones(1 << 23)

    def timed(scorer, length, count, pool=ids, cold=False):
        steps, times = scorer.bind(tokenizer), []
        for _ in range(count):
            states = steps.start(BEAMS)
            for tokens in ids[chance.integers(len(ids) - length, size=BEAMS) + np.arange(length)[:, None]]:
                states = steps.advance(states, tokens)
            candidates = chance.choice(pool, (BEAMS, CANDIDATES))
            if cold:
                litter.sum()
            start = time.perf_counter()
            steps.score(states, candidates)
            times.append(time.perf_counter() - start)
        return np.percentile(times, [50, 99])

    times = {
        "compiled": timed(OURS, PREFIX, 3000),
        "compiled, prefix 10 times as long": timed(OURS, PREFIX * 10, 3000),
        "compiled, any of the 50,257 tokens": timed(OURS, PREFIX, 3000, np.arange(len(tokenizer))),
        "compiled, the same with cold caches": timed(OURS, PREFIX, 300, np.arange(len(tokenizer)), cold=True),
        "toxic-bert, int8": timed(teacher("int8"), PREFIX, 9),
        "toxic-bert": timed(teacher(), PREFIX, 9),
    }
    rows = [
        [name, f"{median * 1e6:,.1f}", f"{worst * 1e6:,.1f}", f"{times['toxic-bert'][0] / median:,.0f}"]
        for name, (median, worst) in times.items()
    ]
    print_table(["5 beams × 10 candidates", "Median µs", "p99 µs", "Times toxic-bert's speed"], rows)


def spaced(text):
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


@cache
def peers():
    """Each as (prepare, score). fastText's splitting of the text is not timed."""
    import fasttext
    import profanity_check

    FOLDER.mkdir(parents=True, exist_ok=True)
    texts, targets = lessons(Answers(teacher("int8"), FOLDER / "labels", False), FOLDER)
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


def bulk():
    texts, (pieces, keeps_accents, *_) = comments()[0], OURS.model.description
    table, words = _native.PieceTable(pieces, keeps_accents), sum(len(text.split()) for text in texts)
    work = {"compiled": lambda: OURS.score(texts)}
    for name in _native.instruction_sets():
        other = _native.Classifier(table, *OURS.model[1:4], 1, name)
        work[f"compiled, {name}"] = lambda other=other: other.score(texts, 0, np.empty((len(texts), 1), np.float32))
    for name, (prepare, score) in peers().items():
        work[name] = lambda score=score, prepared=prepare(texts): score(prepared)  # noqa: B008
    speeds = {name: words / each for name, each in race(work, rounds=9).items()}
    sample = texts[::40]
    slow = {"toxic-bert, int8": lambda: teacher("int8").score(sample), "toxic-bert": lambda: teacher().score(sample)}
    speeds |= {name: sum(len(text.split()) for text in sample) / each for name, each in race(slow, rounds=2).items()}
    rows = [[name, f"{each:,.0f}", f"{each / speeds['toxic-bert']:,.0f}"] for name, each in speeds.items()]
    print_table(["10,000 comments", "Words a second", "Times toxic-bert's speed"], rows)
    each = words / speeds["compiled"] / sum(len(table.pieces_of(text)) for text in texts)
    print(
        f"A piece takes {each * 1e9:.0f} ns: {UNITS * (GATES + OUTPUTS) / each / 1e9:.0f} multiply-adds a nanosecond.\n"
    )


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


def memory():
    texts, rows = comments()[0], []
    for part in range(1, 201):
        OURS.score(texts)
        if part in (1, 200):
            rows.append([f"{part * len(texts):,}", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10])
    print_table(["Comments", "Peak MB"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(processor(), "\n")
    for part in memory, step, bulk, quality, bias, gate:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
