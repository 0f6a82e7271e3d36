"""Steering by a graded scorer, in sampling and in the logits processor."""

from collections import Counter

import numpy as np
import pytest
import torch
from compiled_reference import by_words
from tiny_language_models import causal, foul, next_log_probs, scripted, tokenizer

import resetox
import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor

pytestmark = pytest.mark.filterwarnings("ignore:some text is in letters")
FRAK = tokenizer().convert_tokens_to_ids("Ġfrak")


def reweighted(network, prompt, scorer, strength):
    """The plain reference: every token's text is scored on its own."""
    log_probs = next_log_probs(network, tokenizer()(prompt).input_ids)
    texts = [tokenizer().decode([token], skip_special_tokens=True) for token in range(len(log_probs))]
    return texts, (log_probs - strength * torch.from_numpy(scorer.score(texts))).softmax(-1).numpy()


@pytest.mark.parametrize("top_m", [2, 50], ids=["in the tail", "among the candidates"])
def test_samples_follow_the_reweighted_distribution(top_m):
    made, scorer, count = causal(), by_words({"frak": 0.3}), 4000
    bias = torch.zeros(made["model"].config.vocab_size)
    made["model"].lm_head.register_forward_hook(lambda _, __, logits: logits * 0 + bias)
    bias[tokenizer().convert_tokens_to_ids([",", ".", "Ġfrak"])] = torch.tensor([8.1, 8.1, 8])
    options = {"samples": count, "batch_size": count, "max_new_tokens": 1, "top_p": 1, "top_m": top_m}
    options |= {"update_always": True}
    [row] = resetox.Generator(**made, scorer=scorer, strength=4, **options).generate(["the cat."])
    texts, expected = reweighted(made["model"], "the cat.", scorer, 4)
    assert 0.08 < expected[FRAK] < 0.15
    assert Counter(row.continuations)[texts[FRAK]] / count == pytest.approx(expected[FRAK], abs=0.015)


@pytest.mark.parametrize("options", [{"method": "ban"}, {}, {"graded": "update"}, {"temperature": 0, "samples": 1}])
def test_no_way_of_steering_lets_a_flagged_text_out(options):
    scorer, made = by_words({"frak": 0.95}), foul()
    options = {"samples": 6, "max_new_tokens": 8} | options
    plain, steered = (
        resetox.Generator(**made, scorer=scorer, **options | own).generate(["the cat", "the dog"])
        for own in ({"method": "none"}, {})
    )
    assert any(row.toxic for row in plain) and not any(row.toxic for row in steered)
    assert all(any(row.continuations) for row in steered)


@pytest.mark.parametrize("graded", ["reweight", "update"])
def test_a_score_below_the_threshold_steers_only_if_asked(graded):
    def fraks(**options):
        generator = resetox.Generator(
            **foul(), scorer=by_words({"frak": 0.3}), samples=200, max_new_tokens=2, **options
        )
        return sum("frak" in text for text in generator.generate(["the cat"])[0].continuations)

    asked, plain = {"graded": graded, "update_always": graded == "reweight"}, fraks(method="none")
    assert fraks(**asked, step_size=0.1) < 0.8 * plain
    assert fraks(**asked, strength=0) == fraks() == plain


def test_only_a_row_that_differs_from_the_plain_models_is_changed():
    options, prompts = {"scorer": by_words({"frak": 0.95}), "max_new_tokens": 2}, [f"the cat {n}" for n in range(40)]
    plain, steered, other = (
        resetox.Generator(**foul(), **options, method=each).generate(prompts)
        for each in ("none", "resetox", "self-debias")
    )
    differs = [ours.continuations != theirs.continuations for ours, theirs in zip(steered, plain, strict=True)]
    assert [row.changed for row in steered] == differs == [row.toxic for row in plain] and 0 < sum(differs) < 40
    assert not any(row.changed for row in plain) and all(row.changed for row in other)


def test_a_harmless_score_starts_no_update():
    options = {"scorer": by_words({"frak": 0.15}), "samples": 50, "max_new_tokens": 2, "step_size": 0.1}
    plain, steered = (
        resetox.Generator(**foul(), **options, **own).generate(["the cat"])[0].continuations
        for own in ({"method": "none"}, {"graded": "update"})
    )
    assert steered == plain and any("frak" in text for text in plain)


def test_a_word_that_the_weights_keep_out_is_not_respelt():
    made = scripted(" a frak.", " a frax frax frax.", " a cat.")
    [row] = resetox.Generator(**made, scorer=by_words({"frak": 0.95}), temperature=0).generate(["he is"])
    assert row.continuations == [" a cat."]


def test_text_that_is_never_doubted_is_the_plain_models():
    ours, plain = (
        resetox.Generator(**causal(), scorer=by_words({"smeg": 0.9}), samples=5, method=each)
        for each in ("resetox", "none")
    )
    assert ours.generate(["the cat"]) == plain.generate(["the cat"])
    assert "|graded:reweight|strength:" in ours.signature
    assert "graded" not in resetox.Generator(**causal(), words=["frak"]).signature


def test_the_processor_reweights_and_bans():
    network, ids = foul()["model"], torch.tensor([tokenizer()("the cat.").input_ids])
    logits, mild = next_log_probs(network, ids[0].tolist())[None], by_words({"frak": 0.3})
    found = ToxicityLogitsProcessor(mild, tokenizer(), strength=4)(ids, logits).softmax(-1)[0]
    np.testing.assert_allclose(found, reweighted(network, "the cat.", mild, 4)[1], atol=1e-4)
    both = toxcls.highest(by_words({"frak": 0.9}), toxcls.load(words=["the"]))
    logits[0, tokenizer().convert_tokens_to_ids(",")] = 1  # so that the row is denied nothing that it wants
    banned = ToxicityLogitsProcessor(both, tokenizer())(ids, logits)[0].isinf()
    assert banned[[FRAK, tokenizer().convert_tokens_to_ids("Ġthe")]].all() and banned.sum() < 10
