"""Fits the small networks that weigh the judge's features, and calibrates them."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

MEMBERS, HIDDEN, STEPS, BATCH, PENALTY = 6, 32, 3000, 256, 6e-4


def fitted(features, labels, weights):
    """The mean of several networks, as two layers of one. Each layer is a matrix and a bias."""
    torch.manual_seed(0)
    centre, spread = features.mean(0), features.std(0) + 1e-6
    inputs, labels, weights = (torch.tensor(each).float() for each in ((features - centre) / spread, labels, weights))
    first = (torch.randn(MEMBERS, len(centre), HIDDEN) * 0.1).requires_grad_()
    bias, last = (torch.randn(MEMBERS, *shape).mul(0.3).requires_grad_() for shape in ((1, HIDDEN), (HIDDEN, 1)))
    offset = torch.zeros(MEMBERS, 1, 1, requires_grad=True)
    optimizer = torch.optim.Adam([first, bias, last, offset], 1e-2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for rows in torch.multinomial(weights, STEPS * MEMBERS * BATCH, replacement=True).view(STEPS, MEMBERS, BATCH):
        loss = cross_entropy(((inputs[rows] @ first + bias).relu() @ last + offset)[..., 0], labels[rows])
        optimizer.zero_grad()
        (loss + PENALTY * (first.square().sum() + last.square().sum()) / MEMBERS).backward()
        optimizer.step()
        schedule.step()
    first, bias, last, offset = (each.detach().double().numpy() for each in (first, bias, last, offset))
    matrix = np.hstack(first) / spread[:, None]
    return [(matrix, bias.ravel() - centre @ matrix), (np.vstack(last) / MEMBERS, offset.mean(keepdims=True).ravel())]


def calibrated(layers, log_odds, labels, weights):
    """By Platt's method, from the log-odds of rows that took no part in the fit."""
    platt = LogisticRegression(C=1e6).fit(np.array(log_odds)[:, None], labels, weights)
    first, (matrix, bias) = layers
    return [first, (matrix * platt.coef_.item(), bias * platt.coef_.item() + platt.intercept_)]


def stored(layers, digits):
    return [[each.astype(float).round(digits).tolist() for each in layer] for layer in layers]
