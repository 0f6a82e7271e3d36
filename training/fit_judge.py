"""Fits the judge, and writes lists/judge.json. It takes about an hour on one core, and goes on after a stop.

python -m training.fit_judge

Probes read LaBSE's vectors, and three small networks weigh them with all other evidence: the gate, which sees only the
classifier's scores, and one each for sentences and words. Languages are held out in four folds. A row's features come
from probes that never saw its fold, and the networks are calibrated on their verdicts for folds that they never saw.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

import toxcls
from toxcls.compare import opinion
from toxcls.compare.faithfulness import Case
from toxcls.compare.finding import Flagged
from toxcls.compare.senses import Senses
from toxcls.compare.weights import Network, Weights
from toxcls.text.languages import BUNDLED
from training.data import LISTS, news
from training.judge import networks, probes
from training.judge.encodings import meaning, save_encodings
from training.judge.news_pairs import ENGLISH, LANGUAGES, Pair, pairs_into
from training.judge.twin_pairs import sentence_pairs, twins, word_pairs

_ONLY_IN_NEWS = ["ibo_Latn", "tam_Taml"], ["mya_Mymr"], ["yor_Latn"], ["tha_Thai"]
FOLDS = [{*twins(at)[0].first, *others} - {ENGLISH} for at, others in enumerate(_ONLY_IN_NEWS)]
FITTED_NEWS = range(1020, 1500)  # the classifier learnt from earlier lines, and later ones are for measuring
LEAST_NEWS_SCORE = 0.15  # a line below it seldom passes the gate, and would only cost time


# The weight of each group of rows: faithful and invented news, then faithful and invented twins. A chance is calibrated
# for this mix. It leans to invention where a word stands in news, so that few get through.
MIXES = {"gate": (88, 0, 10, 2), "sentence": (25, 0, 60, 15), "word": (6, 46, 28, 20)}
# Unlisted words only teach that a rare word can be faithful. Made-up swaps are easy and many, and interjections few.
KIND_WEIGHTS = {"ordinary": 0.1, "escalated": 0.4, "confused": 0.3, "misread": 0.7, "interjection": 4.0, "sense": 1.5}


class Row(NamedTuple):
    pair: Pair
    is_news: bool
    features: list[float]


def fold_of(pair):
    code = pair.source_language if pair.language == ENGLISH else pair.language
    return next(at for at, fold in enumerate(FOLDS) if code in fold)


@cache
def probe_numbers(fold=None):
    left_out = set() if fold is None else FOLDS[fold]
    return {"severity": probes.severity_layer(left_out), "traits": probes.traits_layers(left_out)}


@cache
def probes_without(fold):
    return Weights({"encoder": meaning().shape} | probe_numbers(fold) | dict.fromkeys(MIXES, ()))


@cache
def judge_for(source, target, is_news, is_unknown):
    """A judge that `is_unknown` has no severity list and no harmless senses for the target, as with most languages."""
    judge = toxcls.Comparer(src_lang=source, tgt_lang=target, **{"lists": LISTS} if is_news else {}).judge
    judge.encoder.meaning = meaning()
    if is_unknown:
        judge.faithfulness.severity.target.words, judge.faithfulness.target_senses = {}, Senses("none")
    return judge


@cache
def listed_news():
    return [pair for code in LANGUAGES for pair in pairs_into(code)]


def word_rows():
    of_twins = [(pair, False) for fold in range(len(FOLDS)) for pair in word_pairs(fold)]
    for pair, is_news in [(each, True) for each in listed_news()] + of_twins:
        for is_unknown in False, True:
            judge, weights = (
                judge_for(pair.source_language, pair.language, is_news, is_unknown),
                probes_without(fold_of(pair)),
            )
            judge.encoder.weights = weights
            row = Flagged(pair.source, judge.swearing_in(pair.source), pair.target, [toxcls.Match("", *pair.span)])
            [[case]] = judge.faithfulness.cases([row])
            if isinstance(case, Case) and case.measured:
                yield Row(pair, is_news, judge.faithfulness.features(case, case.measured, weights))


@cache
def read_pairs():
    """Each sentence of the twins and of ordinary news, with what the classifier made of it."""
    pairs = [(pair, False) for fold in range(len(FOLDS)) for pair in sentence_pairs(fold)]
    for code in sorted(set(LANGUAGES) - {ENGLISH} & set(opinion.classifier().languages)):
        pairs += [(Pair("news", ENGLISH, code, news(ENGLISH)[at], news(code)[at], None), True) for at in FITTED_NEWS]
    pairs += [(each, True) for each in listed_news() if each.kind == "faithful"]
    found = []
    for pair, is_news in pairs:
        [parts] = opinion.read([pair.source], [pair.target], (pair.source_language, pair.language))
        found += [(pair, is_news, part) for part in parts if pair.is_faithful or len(parts) == 1]
    return found


def gate_rows():
    """Everyday sentences count as news here: both are the ordinary text that must cost nothing."""
    rows = ((pair, is_news or pair.kind == "everyday", part.scores) for pair, is_news, part in read_pairs())
    return [Row(*each) for each in rows if each[0].kind != "faithful"]


def sentence_rows():
    asked = [each for each in read_pairs() if each[0].kind != "news" or each[2].ours.score >= LEAST_NEWS_SCORE]
    meaning().encode([text for *_, part in asked for text in (part.text, *part.sources)])
    for pair, is_news, part in asked:
        source = opinion.origin_of(meaning(), part)
        yield Row(pair, is_news, opinion.features(meaning(), probes_without(fold_of(pair)), source, part))


@cache
def rows_of(name):
    rows = list({"gate": gate_rows, "sentence": sentence_rows, "word": word_rows}[name]())
    save_encodings()
    return rows


def table(name, rows):
    """Features, labels and weights."""
    labels = np.array([not row.pair.is_faithful for row in rows])
    groups = labels + 2 * np.array([not row.is_news for row in rows])
    weights = np.array([KIND_WEIGHTS.get(row.pair.kind, 1.0) for row in rows])
    weights *= np.array(MIXES[name])[groups] / np.bincount(groups, weights)[groups]
    return np.array([row.features for row in rows]), labels, weights


def without(rows, fold):
    return [row for row in rows if fold is None or FOLDS[fold].isdisjoint(row.pair[1:3])]


@cache
def layers(name, fold=None):
    return networks.fitted(*table(name, without(rows_of(name), fold)))


def held_out(name):
    """Each row, with the log-odds of the network that never saw its language."""
    for fold in range(len(FOLDS)):
        rows = [row for row in rows_of(name) if fold_of(row.pair) == fold]
        yield from zip(rows, Network(layers(name, fold))([row.features for row in rows])[:, 0], strict=True)


def numbers(fold=None):
    found = {"encoder": meaning().shape} | probe_numbers(fold)
    for name in MIXES:
        rows, log_odds = zip(*(each for each in held_out(name) if fold_of(each[0].pair) != fold), strict=True)
        found[name] = networks.stored(networks.calibrated(layers(name, fold), log_odds, *table(name, rows)[1:]), 5)
    return found


if __name__ == "__main__":
    (BUNDLED / "judge.json").write_text(json.dumps(numbers(), separators=(",", ":")) + "\n")
