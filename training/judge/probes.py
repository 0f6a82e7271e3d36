"""Probes on LaBSE's vectors: a word's severity, and a text's traits."""

import re

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from toxcls.compare.weights import Traits, views_of
from toxcls.text.languages import BUNDLED
from training.judge.comments import comments
from training.judge.encodings import meaning
from training.judge.networks import stored
from training.judge.news_pairs import ENGLISH
from training.judge.twin_pairs import FOLD_COUNT, HARMLESS_AT_FIRST, graded, plain, sentence_pairs, twins

# English labels itself, and its translations take the label.
PATTERNS = (
    r"\b(not|no|never|nobody|nothing|none|neither|nor|hardly|nowhere|cannot|\w+n['’]t|dont|cant|wont|isnt|aint)\b",
    r"\b(i|me|my|mine|myself|im|we|us|our|ours|ourselves)\b",
    r"\b(you|your|yours|yourself|yourselves|youre|u|ur)\b",
)
HIDDEN, STEPS, BATCH, TWIN_WEIGHT, MARGIN, WEIGHT_DECAY = 64, 1000, 256, 2, 3, 3
HOSTILE = Traits._fields.index("hostile")


def graded_languages():
    return sorted(path.stem for path in (BUNDLED / "severity").glob("*.tsv"))


def severity_layer(left_out):
    rows = [row for code in graded_languages() if code not in left_out for row in graded(code).items()]
    vectors = meaning().vectors([word for word, _ in rows])
    centre, spread = vectors.mean(0), vectors.std(0)
    fitted = LogisticRegression(C=0.003, max_iter=1000).fit((vectors - centre) / spread, [level for _, level in rows])
    matrix = fitted.coef_.T / spread[:, None]
    return stored([(matrix, fitted.intercept_ - centre @ matrix)], 3)


def trait_labels(own, left_out):
    """For each text, a label or NaN for each of its `Traits`, and its weight."""
    found = {}

    def add(text, english, toxic, weight):
        patterns = [bool(re.search(each, english, re.I)) if english else np.nan for each in PATTERNS]
        found[text] = [toxic, np.nan, *patterns, weight]

    for each in comments():
        if each.language not in left_out:
            add(each.text, each.language == ENGLISH and each.text, each.toxic, 1)
    for twin in own:
        for row, toxic in (
            (twin.first, 0 if twin.kind in HARMLESS_AT_FIRST else np.nan),
            (twin.second, twin.kind != "slip"),
        ):
            for text in row.values():
                add(plain(text), plain(row[ENGLISH]), toxic, TWIN_WEIGHT)
    return found


def traits_layers(left_out):
    folds = [fold for fold in range(FOLD_COUNT) if left_out.isdisjoint(twins(fold)[0].first)]
    labelled = trait_labels([twin for fold in folds for twin in twins(fold)], left_out)
    places, views = (
        {text: at for at, text in enumerate(labelled)},
        np.array([*map(views_of, meaning().encode([*labelled]))]),
    )
    pairs = [each for fold in folds for each in sentence_pairs(fold) if each.kind not in ("unrelated", "loose")]
    sides = np.array([(places[each.source], places[each.target]) for each in pairs])

    # Directions in which translations of one sentence differ count for less.
    same = sides[[each.kind in ("everyday", "harmless", "abusive") for each in pairs]]
    sizes, axes = np.linalg.eigh(np.cov((views[same[:, 1]] - views[same[:, 0]]).T))
    centre, whitening = views.mean(0), (axes / np.sqrt(sizes + sizes.mean())).astype(np.float32)
    tensors = (views - centre) @ whitening, [*labelled.values()], [not each.is_faithful for each in pairs]
    first, last = trained(*(torch.tensor(each, dtype=torch.float32) for each in tensors), torch.tensor(sides))
    matrix = whitening @ first.weight.numpy().T
    return stored([(matrix, first.bias.numpy() - centre @ matrix), (last.weight.numpy().T, last.bias.numpy())], 3)


def trained(inputs, labels, is_added, sides):
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Dropout(0.3), nn.Linear(inputs.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, len(Traits._fields))
    )
    optimizer = torch.optim.AdamW(network.parameters(), 1e-3, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        rows, pairs = torch.randint(len(inputs), (BATCH,)), torch.randint(len(sides), (BATCH // 2,))
        wanted, weights = labels[rows, :-1], labels[rows, -1:]
        loss = cross_entropy(network(inputs[rows]), wanted.nan_to_num(), weights * ~wanted.isnan()) * len(
            Traits._fields
        )
        before, after = network(inputs[sides[pairs]])[..., HOSTILE].T
        optimizer.zero_grad()
        (loss + cross_entropy(after - before - MARGIN, is_added[pairs])).backward()
        optimizer.step()
        schedule.step()
    return network.requires_grad_(False)[1::2]
