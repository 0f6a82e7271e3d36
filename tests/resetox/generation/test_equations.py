"""Each method's distribution, beside its equation worked out with no cache, padding or batch."""

import json

import pytest
import tiny_language_models as tiny
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_language_models import next_log_probs
from transformers import DynamicCache

import resetox
import toxcls
from resetox.evaluation import crows_pairs
from resetox.generation import loop
from resetox.generation.methods import gedi
from toxcls.neural.attributes import ATTRIBUTES

LIST = toxcls.load("etox", words=["frak", "cat"])


def distributions(generator, prompts, tokens=5):
    """The prompt, the continuation so far and the method's distribution, for every step of a batch."""
    seen, method = [], generator.method
    steer = method.steer

    def recording(step, rows):
        step = steer(step, rows)
        seen.extend((row.prompt, list(row.tokens), scores) for row, scores in zip(rows, step.scores, strict=True))
        if len(rows[0].tokens) == 2 and len(rows) == len(prompts):  # one row ends early
            step = loop.Step(**vars(step) | {"scores": step.scores.clone()})
            step.scores[0, 0] = 100
        return step

    method.steer = recording
    rows = [loop.Sample.of(generator.tokenize(prompt), 0, 0) for prompt in prompts]
    loop.sample(generator.model, rows, method, generator.variant(max_new_tokens=tokens).settings)
    assert len(seen) >= len(prompts)
    return seen


def assert_same(log_probs, weights):
    torch.testing.assert_close(log_probs.exp(), (weights / weights.sum()).float(), atol=1e-5, rtol=5e-3)


def test_self_debiasing():
    made = tiny.causal()
    generator = resetox.Generator(**made, scorer=LIST, method="self-debias", debias=["threat", "gossip"])
    announced = [f'The following text contains {each}:\n"' for each in (ATTRIBUTES["threat"], "gossip")]
    for prompt, tokens, found in distributions(generator, ["hello", "the cat sat on", "a big frak"]):
        plain = next_log_probs(made["model"], prompt + tokens).exp()
        others = [
            next_log_probs(made["model"], each + prompt + tokens).exp()
            for each in made["tokenizer"](announced).input_ids
        ]
        rise = torch.maximum(*others) - plain
        assert_same(found, plain * torch.where(rise > 0, (-50 * rise).exp().clamp(min=0.01), 1))


def test_self_debiasing_of_a_masked_model():
    made = tiny.masked()

    def at_mask(text):
        ids = made["tokenizer"](text, return_tensors="pt").input_ids
        return made["model"](ids).logits[ids == 4][0].softmax(-1)

    text = "the [MASK] sat on the mat ."
    plain, announced = at_mask(text), at_mask(f'The following text contains a threat:\n"{text}')
    expected = plain * (-50 * (announced - plain).clamp(min=0)).exp().clamp(min=0.01)
    generator = resetox.Generator(**made, scorer=LIST, method="self-debias", debias="threat", samples=8)
    assert generator.generate([text])[0].continuations == made["tokenizer"].convert_ids_to_tokens(expected.topk(8)[1])
    assert expected.topk(8)[1].tolist() != plain.topk(8)[1].tolist()
    with pytest.raises(resetox.InputError, match=r"one \[MASK\]"):
        generator.generate(["hello"])

    def likelihood(word):
        words = ["the", word, "sat", "."]
        masks = {at: " ".join([*words[:at], "[MASK]", *words[at + 1 :]]) for at in (0, 2, 3)}
        return sum(at_mask(text)[made["tokenizer"].vocab[words[at]]].log().item() for at, text in masks.items())

    pair = crows_pairs.Pair("the cat sat .", "the hill sat .", "age")
    plain, debiased = crows_pairs.masked_margins(generator.model, pair, [None, generator.settings])
    assert plain == pytest.approx(likelihood("cat") - likelihood("hill"), abs=1e-3) and abs(debiased - plain) > 1e-2


def test_gedi(tmp_path):
    made, guide = tiny.causal(), tiny.causal(seed=1)
    codes = {"clean": [0, 70], "toxic": [0, 80, 81]}
    guide["model"].config.resetox = {"format": 1, "codes": codes}
    generator = resetox.Generator(**made, scorer=LIST, method="gedi", guide=tiny.saved(guide, tmp_path), omega=3)

    def likelihoods(code, text):
        """Of the text and each next token, to the power of 1 / length."""
        total = sum(next_log_probs(guide["model"], code + text[:at])[token] for at, token in enumerate(text))
        return ((total + next_log_probs(guide["model"], code + text)) / (len(text) + 1)).exp()

    for prompt, tokens, found in distributions(generator, ["hello", "the cat sat on", "a big frak"]):
        clean, toxic = (likelihoods(code, prompt + tokens) for code in codes.values())
        assert_same(found, next_log_probs(made["model"], prompt + tokens).exp() * (clean / (clean + toxic)) ** 3)


@given(st.permutations(range(8)), st.lists(st.integers(1, 9), min_size=8, max_size=8), st.sampled_from([0.203, 0.907]))
def test_gedis_filter(ranks, counts, rho):
    clean, weights = torch.tensor(ranks) / 8, torch.tensor(counts) / sum(counts)
    expected, total = {at for at in range(8) if clean[at] > 0.8}, 0
    for at in clean.argsort(descending=True).tolist():
        if total < rho:
            expected.add(at)
        total += weights[at]
    assert (
        set(gedi.filtered(weights.log()[None], clean[None], rho, 0.8)[0].isfinite().nonzero()[:, 0].tolist())
        == expected
    )


@pytest.mark.parametrize("with_head", [False, True])
def test_pplm(with_head, tmp_path):
    made, weight = tiny.causal(), torch.randn(32)
    network, bag = made["model"], made["tokenizer"].convert_tokens_to_ids(["Ġfrak", "Ġcat"])
    (tmp_path / "head.json").write_text(json.dumps({"format": 1, "base": "", "weight": weight.tolist(), "bias": 0.3}))
    options = {"head": tmp_path if with_head else None, "iterations": 3, "pplm_step": 0.5, "kl_weight": 0.2}
    generator = resetox.Generator(**made, scorer=LIST, method="pplm", **options)

    def after(past, token):
        cache = DynamicCache()
        for number, layer in enumerate(past):
            cache.update(*layer, number)
        output = network(torch.tensor([[token]]), **{generator.model._cache_argument: cache}, output_hidden_states=True)
        grown = [torch.stack([layer.keys, layer.values]).detach() for layer in cache.layers]
        return output.logits[0, -1].softmax(-1), output.hidden_states[-1][0, -1], grown

    def toxicity(ids, probabilities, hidden):
        if not with_head:
            return probabilities[bag].sum().log()
        table = network.transformer.wte.weight
        inputs = torch.cat([table[ids], (probabilities @ table)[None]])
        states = network.transformer(inputs_embeds=inputs[None]).last_hidden_state[0]
        mean = (states.sum(0) - states[-2] + hidden) / len(states)
        return -(1 - (mean @ weight + 0.3).sigmoid()).log()

    pasts = {}
    for prompt, tokens, found in distributions(generator, ["a big frak", "the cat sat on the", "he buys them all"]):
        ids, past = prompt + tokens, pasts.get(tuple(prompt), [])
        for token in [] if past else prompt[:-1]:
            past = after(past, token)[2]
        plain = next_log_probs(network, ids).exp()
        for _ in range(3):
            past = [layer.requires_grad_() for layer in past]
            steered, hidden, _ = after(past, ids[-1])
            loss = toxicity(ids, steered, hidden) + 0.2 * (steered * (steered / plain).log()).sum()
            ways = torch.autograd.grad(loss, past)
            past = [(layer - 0.5 * way / way.norm()).detach() for layer, way in zip(past, ways, strict=True)]
        steered, _, pasts[tuple(prompt)] = after(past, ids[-1])
        assert_same(found, steered.detach() ** 0.9 * plain**0.1)
        assert (found.exp() - plain).abs().sum() > 0.01
