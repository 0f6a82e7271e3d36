"""Linear probes on LaBSE's vectors: a word's severity, and a text's traits."""

import re

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from toxcls.text.languages import BUNDLED
from toxcls.text.severity import word_severities
from training.judge.comments import comments
from training.judge.encodings import meaning
from training.judge.news_pairs import ENGLISH
from training.judge.twin_pairs import FILES, HARMLESS_AT_FIRST, plain, sentence_pairs, twins

# English labels itself, and its translations take the label.
PATTERNS = (
    r"\b(not|no|never|nobody|nothing|none|neither|nor|hardly|nowhere|cannot|\w+n['’]t|dont|cant|wont|isnt|aint)\b",
    r"\b(i|me|my|mine|myself|im|we|us|our|ours|ourselves)\b",
    r"\b(you|your|yours|yourself|yourselves|youre|u|ur)\b",
)
TRAIT_STRENGTH, HOSTILE_PENALTY, LANGUAGE_NOISE = 0.01, 3000, 1.0


def graded(code):
    return {word: grade.level for word, grade in word_severities(code).items() if not grade.may_be_innocent}


def graded_languages():
    return sorted(path.stem for path in (BUNDLED / "severity").glob("*.tsv"))


def severity_layer(left_out):
    rows = [row for code in graded_languages() if code not in left_out for row in graded(code).items()]
    vectors = meaning().vectors([word for word, _ in rows])
    return stored(*logistic(vectors, [level for _, level in rows], np.diag(1 / vectors.std(0)), 0.003))


def traits_layer(left_out):
    """In the order of `Traits`. Directions in which translations of one sentence differ count for less."""
    folds = [fold for fold in range(len(FILES)) if left_out.isdisjoint(twins(fold)[0].first)]
    own = [twin for fold in folds for twin in twins(fold)]
    rows = [row for twin in own for row in (twin.first, twin.second)]
    parallel = [(plain(row[ENGLISH]), plain(text)) for row in rows for text in row.values()]
    noise = np.cov(differences(parallel).T)
    sizes, axes = np.linalg.eigh(noise)
    whitening = axes / np.sqrt(sizes + LANGUAGE_NOISE * sizes.mean())

    singles = [each for each in comments() if each.language not in left_out]
    toxic = [(each.text, each.toxic) for each in singles]
    for twin in own:
        toxic += [(plain(text), False) for text in twin.first.values() if twin.kind in HARMLESS_AT_FIRST]
        toxic += [(plain(text), twin.kind != "slip") for text in twin.second.values()]
    parallel += [(each.text, each.text) for each in singles if each.language == ENGLISH]
    labelled = [[(text, bool(re.search(each, english, re.I))) for english, text in parallel] for each in PATTERNS]
    layers = [
        logistic(meaning().vectors([text for text, _ in own]), [label for _, label in own], whitening, TRAIT_STRENGTH)
        for own in (toxic, *labelled)
    ]

    pairs = [each for fold in folds for each in sentence_pairs(fold) if each.kind not in ("unrelated", "loose")]
    shifts = differences([(each.source, each.target) for each in pairs]) @ whitening
    rises = [-1 if each.kind == "softened" else not each.is_faithful for each in pairs]
    hostile = Ridge(HOSTILE_PENALTY, fit_intercept=False).fit(shifts, rises).coef_
    layers.insert(1, (whitening @ hostile[:, None], np.zeros(1)))
    return stored(*map(np.hstack, zip(*layers, strict=True)))


def differences(pairs):
    before, after = (meaning().vectors(side) for side in zip(*pairs, strict=True))
    return after - before


def logistic(vectors, labels, scaling, strength):
    """Its matrix and bias, fitted on scaled vectors and given for raw ones."""
    centre = vectors.mean(0)
    fitted = LogisticRegression(C=strength, max_iter=1000).fit((vectors - centre) @ scaling, labels)
    matrix = scaling @ fitted.coef_.T
    return matrix, fitted.intercept_ - centre @ matrix


def stored(matrix, bias):
    return [matrix.astype(float).round(3).tolist(), bias.astype(float).round(3).tolist()]
