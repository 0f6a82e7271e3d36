"""fastText and Model2Vec, trained on the lessons of the shipped classifier, and its teacher.

WORK names the folder that `training.fit_compiled` worked in. Without it, that work is done again, which takes an hour.
"""

import os
import random
import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import torch

import toxcls
from toxcls.compiling.teacher import CachedTeacher
from toxcls.compiling.vocabulary import principal_parts
from training import fit_compiled
from training.classifier import english, lessons, vectors

FOLDER = Path(os.environ.get("WORK", Path(tempfile.gettempdir(), "toxcls-classifier")))
FOLDER.mkdir(parents=True, exist_ok=True)
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[\w\u0300-\u0dff]+|\S")


@cache
def teacher(precision="int8"):
    return toxcls.load(fit_compiled.TEACHER, precision=precision)


def teachers_scores(texts):
    return CachedTeacher(teacher(), FOLDER / "labels", False).label(texts).values[:, 0]


@cache
def rows():
    """Of two epochs. Neither peer takes a soft label, so each is drawn by its chance."""
    labels, chance = fit_compiled.teacher(FOLDER).label(english.for_the_teacher()).values[:, 1:], random.Random(0)
    every = {each.text: each.targets[0] for seed in (0, 1) for each in lessons.lessons(seed, labels)}
    found = [(text, int(chance.random() < target)) for text, target in every.items() if target >= 0]
    return chance.sample(found, len(found))


def spaced(text):
    return " ".join(_WORD.findall(text.lower()))


@cache
def fasttext(subwords=True):
    """A function of texts that are `spaced`."""
    import fasttext

    if not (path := FOLDER / f"fasttext-{subwords}.bin").exists():
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.writelines(f"__label__{label} {spaced(text)}\n" for text, label in rows())
            file.flush()
            # With fewer threads it can end in NaN.
            options = {"dim": 16, "epoch": 5, "lr": 0.2, "wordNgrams": 2, "thread": 10, "verbose": 0}
            fasttext.train_supervised(
                file.name, **options | {"minn": 3, "maxn": 5} if subwords else options
            ).save_model(str(path))
    model = fasttext.load_model(str(path))

    def score(texts):
        labels, chances = model.predict(texts)
        return np.where([each[0][-1] == "1" for each in labels], np.ravel(chances), 1 - np.ravel(chances))

    return score


@cache
def model2vec():
    """Distilled from LaBSE, as Model2Vec does it: each token, in lower case, through the encoder, and then PCA."""
    from model2vec import StaticModel
    from model2vec.train import StaticModelForClassification

    tokenizer = vectors.LABSE.tokenizer()
    ids = tokenizer.vocab
    encoded = vectors.encoded([[ids.get(token.lower(), ids[token])] for token in sorted(ids, key=ids.get)], FOLDER)
    static = StaticModel(
        principal_parts(torch.from_numpy(encoded).float(), 128).numpy(), tokenizer.backend_tokenizer, normalize=True
    )
    model = StaticModelForClassification.from_static_model(model=static)
    texts, labels = map(list, zip(*rows(), strict=True))
    model.fit(texts, labels, learning_rate=1e-2, batch_size=2048, max_epochs=2, test_size=5000, device="cpu")
    return lambda texts: model.predict_proba(texts)[:, 1]
