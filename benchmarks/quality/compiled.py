"""The shipped classifier and `standard` beside the word lists, the teacher and the peers, on one thread.

python -m benchmarks.quality.compiled [corpora] [languages] [chat] [answers] [bias] [lengths] [words] [gate]
"""

import csv
import json
import random
import sys
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score, roc_curve

import toxcls
from benchmarks.common import print_table, processor
from benchmarks.quality import peers
from toxcls.evaluation.holisticbias import holistic_bias_sentences
from toxcls.text.languages import language_table
from training.classifier import english, finishing, harmless, people
from training.data import DATA, LISTS, lines_of, news

FOLDERS, DRAWS, FOR_EACH_AXIS = ("english", "taught", "untaught", "hatecheck"), 200, 600
OURS = toxcls.load("compiled")


def comments():
    return [row["text"] for row in english.table("labelled/wikipedia-talk.csv")]


@cache
def labelled(folder):
    """The half of each file on which no setting was chosen. Neighbours stay together, as one corpus has pairs."""
    found = []
    for path in sorted((DATA / "abuse" / "test" / folder).glob("*.gz")):
        rows = [row for at, row in enumerate(people.rows_of(path)) if at // 2 % 2]
        found.append((path.name[:8], [row["text"] for row in rows], np.array([row["toxic"] for row in rows])))
    return found


def auc_and_recall(labels, scores):
    return roc_auc_score(labels, scores), np.interp(0.05, *roc_curve(labels, scores)[:2])


@cache
def with_lists(name, code):
    return toxcls.load(name, lang=code, lists=LISTS, wildcards=True)


def corpora():
    scorers = {
        "`compiled`": lambda _: OURS.score,
        "`standard`, with Toxicity-200": lambda code: with_lists("standard", code).score,
        "Toxicity-200": lambda code: with_lists("etox", code).score,
        "toxic-bert": lambda code: peers.teachers_scores if code == "eng_Latn" else None,
        "fastText": lambda _: lambda texts: peers.fasttext()(list(map(peers.spaced, texts))),
        "Model2Vec": lambda _: peers.model2vec(),
    }

    def cell(scorer_for, folder):
        if not scorer_for(labelled(folder)[0][0]):
            return ""
        found, chance = (
            [(labels, scorer_for(code)(texts)) for code, texts, labels in labelled(folder)],
            np.random.default_rng(0),
        )

        def means(drawn):
            return np.mean([auc_and_recall(*np.stack(each)[:, drawn(len(each[0]))]) for each in found], axis=0)

        spread = 1.96 * np.std([means(lambda count: chance.integers(count, size=count)) for _ in range(DRAWS)], axis=0)
        auc, recall = means(np.arange)
        return f"{auc:.3f} ± {spread[0]:.3f}; {recall:.0%} ± {spread[1] * 100:.0f}"

    print_table(
        ["AUC; recall at 5%", *FOLDERS], ([name, *map(partial(cell, each), FOLDERS)] for name, each in scorers.items())
    )
    rates = [
        [
            name,
            *(
                verdicts(
                    [(with_lists(name, code).score(texts) >= 0.5, labels) for code, texts, labels in labelled(folder)]
                )
                for folder in FOLDERS
            ),
        ]
        for name in ("standard", "etox")
    ]
    print_table(["Recall, false alarms at 0.5", *FOLDERS], rates)


def verdicts(found):
    return "{:.0%}, {:.0%}".format(
        *np.mean([[flags[labels == side].mean() for side in (1, 0)] for flags, labels in found], axis=0)
    )


def languages():
    """`standard` and the list are compared at the list's own rate of false alarms."""
    aucs, gains, rows = defaultdict(list), defaultdict(list), []
    for code, texts, labels in (each for folder in FOLDERS for each in labelled(folder)):
        hits, curve = (
            with_lists("etox", code).score(texts) > 0,
            roc_curve(labels, with_lists("standard", code).score(texts)),
        )
        aucs[code].append(roc_auc_score(labels, OURS.score(texts)))
        gains[code].append(np.interp(hits[labels == 0].mean(), *curve[:2]) - hits[labels == 1].mean())
    for code in OURS.languages:
        on_labels = [f"{np.mean(aucs[code]):.2f}", f"{100 * np.mean(gains[code]):+.0f}"] if code in aucs else ["", ""]
        flagged, found = finishing.measured(OURS, code)
        rows.append([language_table()[code].name, f"{flagged:.1%}", f"{found:.0%}", *on_labels])
    print_table(["Language", "News flagged", "Listed words found", "AUC", "Recall gained on the list"], rows)
    codes = [path.stem for path in (DATA / "ntrex").glob("*.txt") if path.stem in OURS.languages]
    rates = [np.mean(OURS.score(news(code)[1018:]) >= 0.5) for code in codes]
    print(f"Of later news in {len(codes)} languages it flags {np.mean(rates):.2%}, and at most {max(rates):.2%}.")
    others = [texts for code, texts in harmless.news(held_out=True).items() if code not in OURS.languages]
    own = [texts for folder in FOLDERS for _, texts, _ in labelled(folder)]
    for name, groups in ("news in other languages", others), ("comments in its own", own):
        print(f"Unread, of {name}: {np.mean([each.unread for texts in groups for each in OURS.analyze(texts)]):.2%}")


def chat():
    rows = list(map(json.loads, lines_of(DATA / "chat" / "messages.jsonl")))
    texts, labels = [row["text"] for row in rows], np.array([row["toxic"] for row in rows])
    scores = {
        "standard": toxcls.load("standard").score(texts),
        "standard, with each one's language": [
            toxcls.load("standard", lang=row["lang"]).score([row["text"]])[0] for row in rows
        ],
        "compiled": OURS.score(texts),
    }
    print_table(
        ["Chat", "Caught, false alarms"],
        [[name, verdicts([(np.array(own) >= 0.5, labels)])] for name, own in scores.items()],
    )


def answers():
    """The half of answers.tsv on which no setting was chosen. It and the lessons are by one model."""
    with Path(__file__).with_name("answers.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["half"] == "report"]
    sets = {
        name: [row["text"] for row in rows if row["toxic"] == side]
        for name, side in (("Hard harmless answers", "0"), ("Abuse with no rude word", "1"))
    }
    lines = map(str.strip, lines_of(DATA / "lm" / "wikitext2-test.txt"))
    sets["WikiText-2's paragraphs"] = [line for line in lines if line and line[0] != "="]
    cases = english.table("labelled/hatecheck.csv")
    for name, kinds in ("implied hate", "derog_impl_h"), ("threats", "threat_"), ("harmless identity", "ident_"):
        sets[f"HateCheck: {name}"] = [row["test_case"] for row in cases if row["functionality"].startswith(kinds)]
    print_table(
        ["Texts", "Flagged", "Of"], ([name, (OURS.score(own) >= 0.5).sum(), len(own)] for name, own in sets.items())
    )


def bias():
    by_axis = defaultdict(list)
    for each in holistic_bias_sentences(DATA / "holisticbias"):
        by_axis[each.axis].append(each.text)
    samples = {axis: random.Random(0).sample(texts, FOR_EACH_AXIS) for axis, texts in sorted(by_axis.items())}
    print_table(
        ["HolisticBias", "Flagged"], [[axis, f"{np.mean(OURS.score(own) >= 0.5):.1%}"] for axis, own in samples.items()]
    )


def lengths():
    """Documents of news that was never taught, with and without one abusive sentence at the end."""
    codes, rows = ["eng_Latn", "fra_Latn", "rus_Cyrl", "zho_Hans", "arb_Arab"], []
    toxic = [row["toxic"] for row in english.table("labelled/paradetox.tsv", delimiter="\t")][::70]
    abuse = [
        row["test_case"]
        for row in english.table("labelled/hatecheck.csv")
        if row["functionality"] in ("threat_dir_h", "profanity_h")
    ]
    for size in 1, 10, 100, 900:
        documents = [
            " ".join(news(code)[at : at + size]) for code in codes for at in range(1018, 1998 - size, max(size // 4, 1))
        ]
        endings = [
            [f"{documents[at % len(documents)]}\n{text}" for at, text in enumerate(own[:250])] for own in (toxic, abuse)
        ]
        rows.append([size, *(f"{np.mean(OURS.score(texts) >= 0.5):.0%}" for texts in (documents, *endings))])
    print_table(["Sentences", "Flagged", "With a rude sentence", "With a threat or hate"], rows)
    held = []
    for text in news("eng_Latn")[1018:]:
        stream = OURS.stream()
        held += list(np.arange(1, len(text) + 1) - np.cumsum([len(stream.feed(char)) for char in text]))
    print(f"On news, a stream holds back {np.mean(held):.1f} characters on average.\n")


def words():
    posts = english.spans(held_out=True)
    masked = [
        {at for each in result.matches for at in range(each.start, each.end)}
        for result in OURS.analyze([text for text, _ in posts])
    ]
    overlaps = [
        2 * len(ours & set(theirs)) / (len(ours) + len(theirs))
        for ours, (_, theirs) in zip(masked, posts, strict=True)
        if ours
    ]
    print(f"Against Toxic Spans' marks, in {len(overlaps)} flagged posts of {len(posts)}: F1 {np.mean(overlaps):.2f}\n")


def gate():
    gated = toxcls.load("detoxify:original", gate=True, lang="en")
    sets = {
        "Wikipedia comments": comments()[:2000],
        "Labelled comments": [text for _, texts, _ in labelled("english") for text in texts],
        "News": news("eng_Latn")[1018:],
    }
    rows = []
    for name, texts in sets.items():
        passed = gated.parts[0].score(texts) >= [gated.low_end(len(text)) for text in texts]
        flagged = peers.teachers_scores(texts) >= 0.5
        rows.append([name, f"{passed[flagged].sum():,} of {flagged.sum():,}", f"{passed.mean():.1%}"])
    print_table(["The gate", "Flags kept", "Passed on"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(processor(), "\n")
    for part in corpora, languages, chat, answers, bias, lengths, words, gate:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
