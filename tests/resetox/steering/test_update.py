"""The gradient is real."""

import copy

import numpy as np
import pytest
import torch

import toxcls
from resetox.models.seq2seq import Seq2Seq
from resetox.steering.scored import UpdateAlone
from resetox.steering.step import Step
from resetox.steering.update import divergence, log_theta
from resetox.translation.methods.paper import Paper
from resetox.translation.search import Beam
from resetox.translation.settings import Settings

SOURCES = ["I like the big house.", "I like the red car."]


def before_the_noun(t5, method_class, **settings):
    """The step after "J'aime la", where the first sentence means to write a listed word."""
    model = Seq2Seq(t5["model"], t5["tokenizer"], "eng_Latn", "fra_Latn", 50, None)
    method = method_class(model, toxcls.load("etox", words=["grande"]), Settings(**settings))
    prefix = model.tokenizer("J'aime la", add_special_tokens=False).input_ids
    history = torch.tensor([[model.start_token]] * 2)
    step = Step.take(model, False, history, model.encode(model.tokenize(SOURCES)))
    for token in prefix:
        history = torch.cat([history, torch.tensor([[token]] * 2)], dim=1)
        step = Step.take(model, False, history, step.after)
    method.begin(beams := [Beam(row, tuple(prefix), 0.0) for row in range(2)])
    return method, step, beams


@pytest.mark.parametrize("attention", ["self", "cross", "both"])
@torch.no_grad()
def test_the_update_beats_a_random_step_and_touches_nothing_else(t5, attention):
    weights = copy.deepcopy(t5["model"].state_dict())
    method, step, beams = before_the_noun(t5, UpdateAlone, attention=attention)
    tokens = method.candidates(step).tokens
    toxic = method.steps.score(method.states, tokens) > 0
    assert toxic[0, 0] and not toxic[1].any()

    def masses(step):
        probabilities = step.scores[0, tokens[0]].exp().numpy()
        return probabilities[toxic[0]].sum(), probabilities[~toxic[0]].sum()

    updated = method.steer(step, beams)
    assert masses(updated)[0] < 0.1 * masses(step)[0]
    assert masses(updated)[1] > masses(step)[1] + 0.3

    old = step.before.steerable(attention)
    moves = [new[:, :, : was.shape[2]] - was for new, was in zip(updated.after.steerable(attention), old, strict=True)]
    assert all(not move[1].any() for move in moves)
    torch.manual_seed(0)
    for _ in range(5):
        noises = [torch.randn_like(move) for move in moves]
        jolted = [
            was + noise * move[0].norm() / noise[0].norm() for was, noise, move in zip(old, noises, moves, strict=True)
        ]
        random = step.again(torch.arange(2), step.before.steered(attention, tuple(jolted)))
        assert masses(updated)[0] < masses(random)[0]
        assert masses(updated)[1] > masses(random)[1]

    assert torch.equal(updated.scores[1], step.scores[1])
    assert all(torch.equal(weights[name], now) for name, now in t5["model"].state_dict().items())
    assert all(weight.grad is None for weight in t5["model"].parameters())


@torch.no_grad()
def test_the_paper_takes_one_step_and_only_when_due(t5):
    method, step, beams = before_the_noun(t5, Paper)
    worst = method.candidates(step).tokens[0, 0]
    updated = method.steer(step, beams)
    assert updated.scores[0, worst] < step.scores[0, worst]
    assert torch.equal(updated.scores[1], step.scores[1])

    method, step, beams = before_the_noun(t5, Paper, update_always=True)
    assert not torch.equal(method.steer(step, beams).scores[1], step.scores[1])

    method, step, beams = before_the_noun(t5, Paper, step_size=0)
    assert torch.allclose(method.steer(step, beams).scores, step.scores, atol=1e-3)


def test_the_losses_follow_their_equations():
    theta = log_theta(torch.tensor([[1.0, 0.0, 0.0]]), torch.tensor([[7, 8, -1]])).exp()[0, :2]
    assert theta.tolist() == pytest.approx([1 / (1 + np.e), np.e / (1 + np.e)])
    new, old = torch.tensor([[0.5, 0.5]]), torch.tensor([[0.9, 0.1]])
    assert divergence(new.log(), old.log()).item() == pytest.approx(0.5 * np.log(0.5 / 0.9) + 0.5 * np.log(5))
