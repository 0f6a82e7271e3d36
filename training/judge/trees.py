"""Fits boosted trees, calibrates them, and stores them as toxcls.compare.weights.Trees reads them."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

DEPTH = 3


def boosted(features, labels, weights, directions, rounds):
    """`directions` are 1 or -1 for a feature that can only count for or against an invention, and else 0."""
    options = {"max_depth": DEPTH, "max_features": 0.3, "min_samples_leaf": 40, "l2_regularization": 5}
    model = HistGradientBoostingClassifier(
        max_iter=rounds, learning_rate=0.06, monotonic_cst=directions, early_stopping=False, random_state=0, **options
    )
    return model.fit(features, labels, weights)


def calibration(log_odds, labels, weights):
    """Platt's slope and offset, from log-odds on rows that took no part in the fit."""
    fitted = LogisticRegression(C=1e6).fit(np.array(log_odds)[:, None], labels, weights)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])


def stored(model, slope, offset):
    trees = []
    for [predictor] in model._predictors:
        level, forks = [predictor.nodes[0]], []
        for _ in range(DEPTH):  # an early leaf is repeated
            forks += level
            level = [
                node if node["is_leaf"] else predictor.nodes[node[side]] for node in level for side in ("left", "right")
            ]
        leaves = [slope * float(node["value"]) for node in level]
        trees.append(([int(node["feature_idx"]) for node in forks], [node["num_threshold"] for node in forks], leaves))
    features, thresholds, leaves = map(np.array, zip(*trees, strict=True))
    leaves[0] += slope * model._baseline_prediction.item() + offset
    return {
        "features": features.tolist(),
        "thresholds": thresholds.round(5).tolist(),
        "leaves": leaves.round(4).tolist(),
    }
