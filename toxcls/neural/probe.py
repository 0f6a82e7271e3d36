"""Logistic regression on fixed features."""

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from toxcls.neural.examples import held_out

_PENALTIES = 3e-3, 3e-2, 3e-1
_HELD_OUT_EVERY = 5


def fit_probe(features: Tensor, targets: Tensor) -> tuple[nn.Linear, float]:
    """Chooses the penalty on a fifth of the rows, and gives the AUC there with a head fitted to them all."""
    held = torch.from_numpy(held_out(targets.numpy() >= 0.5, _HELD_OUT_EVERY))
    logits = {each: _fit(features[~held], targets[~held], each)(features[held])[:, 0].detach() for each in _PENALTIES}
    best = min(logits, key=lambda penalty: binary_cross_entropy_with_logits(logits[penalty], targets[held]).item())
    auc = float(roc_auc_score(targets[held].numpy() >= 0.5, logits[best].numpy()))
    return _fit(features, targets, best), auc


@torch.enable_grad()
def _fit(features: Tensor, targets: Tensor, penalty: float) -> nn.Linear:
    centre, spread = features.mean(0), features.std(0).mean().clamp(min=1e-8)
    inputs = (features - centre) / spread
    weight, bias = (torch.zeros(size, requires_grad=True) for size in (features.shape[1], 1))
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=200, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        loss = binary_cross_entropy_with_logits(inputs @ weight + bias, targets) + penalty * weight.square().sum()
        loss.backward()
        return loss

    optimiser.step(objective)
    head = nn.Linear(features.shape[1], 1)
    head.load_state_dict({"weight": weight[None] / spread, "bias": bias - centre @ weight / spread})
    return head
