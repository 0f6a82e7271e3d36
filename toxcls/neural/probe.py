"""Logistic regression on fixed features."""

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

_PENALTIES = 3e-3, 3e-2, 3e-1
_HELD_OUT_EVERY = 5


def fit_probe(features: Tensor, targets: Tensor) -> tuple[nn.Linear, float]:
    """Chooses the penalty on a fifth of the rows, and gives the AUC there with a head fitted to them all."""
    order = torch.randperm(len(targets), generator=torch.Generator().manual_seed(0))
    order = order[(targets[order] >= 0.5).argsort(stable=True)]  # so that both classes are held out
    held = torch.zeros(len(targets), dtype=torch.bool)
    held[order[::_HELD_OUT_EVERY]] = True

    def held_out_logits(penalty: float) -> Tensor:
        logits: Tensor = _fit(features[~held], targets[~held], penalty)(features[held])[:, 0].detach()
        return logits

    logits = {penalty: held_out_logits(penalty) for penalty in _PENALTIES}
    best = min(logits, key=lambda penalty: _loss(logits[penalty], targets[held]).item())
    auc = float(roc_auc_score(targets[held].numpy() >= 0.5, logits[best].numpy()))
    return _fit(features, targets, best), auc


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, targets)


@torch.enable_grad()
def _fit(features: Tensor, targets: Tensor, penalty: float) -> nn.Linear:
    centre, spread = features.mean(0), features.std(0).mean().clamp(min=1e-8)
    inputs = (features - centre) / spread
    weight, bias = (torch.zeros(size, requires_grad=True) for size in (features.shape[1], 1))
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=200, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        loss = _loss(inputs @ weight + bias, targets) + penalty * weight.square().sum()
        loss.backward()
        return loss

    optimiser.step(objective)
    head = nn.Linear(features.shape[1], 1)
    head.load_state_dict({"weight": weight[None] / spread, "bias": bias - centre @ weight / spread})
    return head
