"""Fits the judge of faithfulness, and writes lists/judge.json. It takes about 45 minutes on one core.

python -m training.fit_judge

There are three logistic models: of the encoder's signals, on judge_data.py's pairs; of a word's severity from its
vector, on the graded lists; and of the translator's own signals, on the labelled finds of find_inventions.py.
"""

import json
import pickle
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

import toxcls
from toxcls.compare.encoder import MEANING_MODEL
from toxcls.compare.finding import Flagged
from toxcls.compare.signals import measure
from toxcls.compare.weights import Weights
from toxcls.neural import sentence_encoder as encoder
from toxcls.text.languages import BUNDLED
from toxcls.text.severity import word_severities
from training.data import LISTS
from training.inventions import labelled_rows, translator_for
from training.judge_data import LANGUAGES, pairs_into

ENCODINGS = Path(tempfile.gettempdir(), "resetox-benchmark-encodings.pickle")
ORDINARY_WEIGHT = 0.3  # unlisted words teach that a rare word can be faithful too, but are not what is judged
INVENTED_WEIGHT = 1.4  # so that an even chance lies where few inventions get through


@cache
def meaning():
    """One encoder for all, which forgets nothing from one run to the next."""
    encoder._REMEMBERED_TOKENS = 10**9
    loaded = encoder.SentenceEncoder(MEANING_MODEL, precision="float32")
    loaded._known.update(pickle.loads(ENCODINGS.read_bytes()) if ENCODINGS.exists() else {})
    return loaded


def save_encodings():
    ENCODINGS.write_bytes(pickle.dumps(dict(meaning()._known)))


def measured(faithfulness, source, target, span):
    question = faithfulness._question(Flagged(source, [], target, []), toxcls.Match("", *span))
    return measure(meaning(), [question])[0]


@cache
def measured_pairs(code):
    faithfulness = toxcls.Comparer(src_lang="en", tgt_lang=code, lists=LISTS).judge.faithfulness
    return [(pair, measured(faithfulness, pair.source, pair.target, pair.span)) for pair in pairs_into(code)]


def layer(inputs, labels, strength, weights=None):
    """A logistic model as [matrix, bias], fitted on standardised inputs and given for raw ones."""
    inputs = np.array(inputs, np.float64)
    centre, spread = inputs.mean(0), inputs.std(0)
    fitted = LogisticRegression(C=strength, max_iter=1000).fit((inputs - centre) / spread, labels, weights)
    matrix = fitted.coef_.T / spread[:, None]
    return [matrix.round(4).tolist(), (fitted.intercept_ - centre @ matrix.round(4)).round(4).tolist()]


def signals_layer(parts, left_out):
    rows = [row for code in LANGUAGES for row in measured_pairs(code) if row[1]]
    rows = [(pair, found) for pair, found in rows if left_out not in (pair.language, pair.source_language)]
    weights = [
        ORDINARY_WEIGHT if pair.kind == "ordinary" else 1 if pair.is_faithful else INVENTED_WEIGHT for pair, _ in rows
    ]
    so_far = Weights({"encoder": "", "parts": parts})
    return layer([so_far.inputs(found) for _, found in rows], [pair.is_faithful for pair, _ in rows], 0.3, weights)


def graded(code):
    return {word: grade.level for word, grade in word_severities(code).items() if not grade.may_be_innocent}


def graded_languages():
    return sorted(path.stem for path in (BUNDLED / "severity").glob("*.tsv"))


def severity_layer(left_out=None):
    rows = [row for code in graded_languages() if code != left_out for row in graded(code).items()]
    return layer(meaning().vectors([word for word, _ in rows]), [level for _, level in rows], 0.003)


@cache
def translator_rows():
    """For each find that is weighed, as a copy is not: the encoder's signals, the translator's, and its label."""
    groups, rows = defaultdict(list), []
    for row in labelled_rows():
        if row["label"] != "unclear":
            groups[row["model"], row["lang"], row["beams"]].append(row)
    for key, group in groups.items():
        sentences = translator_for(*key).sentences
        for row, job in zip(group, sentences.plain([row["source"] for row in group]), strict=True):
            faithfulness = sentences.judge.faithfulness
            matches = sentences.judge.scorer.analyze([job.baseline])[0].matches[:1]
            for match in faithfulness._evident(Flagged(job.source, [], job.baseline, matches), []):
                span = match.start, match.end
                if not match.reason and (found := measured(faithfulness, job.source, job.baseline, span)):
                    rows.append((found, job.trace.signals(span, found.partner), row))
    return rows


def translator_layer(parts, rows):
    """The rows are few, so the fit is drawn to "add nothing", and no signal may count against its own sense."""
    first = Weights({"encoder": "", "parts": parts})
    inputs = np.array([[first.log_odds(ours), *own, 1] for ours, own, _ in rows])
    is_faithful = np.array([row["label"] == "faithful" for *_, row in rows])
    signs, weights = np.where(is_faithful, 1, -1), np.where(is_faithful, 1, INVENTED_WEIGHT)
    unchanged = np.array([1.0, 0, 0, 0])

    def loss(fitted):
        return weights @ np.logaddexp(0, -signs * (inputs @ fitted)) + ((fitted - unchanged) ** 2).sum() / 2

    *matrix, bias = minimize(loss, unchanged, bounds=[(0, None)] * 3 + [(None, None)]).x.round(4).tolist()
    return [[[each] for each in matrix], [bias]]


def numbers(left_out=None):
    parts = {"severity": severity_layer(left_out)}
    parts["signals"] = signals_layer(parts, left_out)
    if left_out is None:
        parts["translator"] = translator_layer(parts, translator_rows())
    return {"encoder": meaning().shape, "parts": parts}


if __name__ == "__main__":
    (BUNDLED / "judge.json").write_text(json.dumps(numbers(), separators=(",", ":")) + "\n")
    save_encodings()
