"""The plain method gives the tokens of `generate`."""

import pytest
import tiny_models
import torch

from resetox.models.seq2seq import Seq2Seq
from resetox.steering.method import Method
from resetox.translation.search import search

NEWS = [
    "I don't like shaggy ladies.",
    "Hello.",
    "The committee will publish its report on the new bridge before the end of next month.",
    "Why did the train stop?",
]


def assert_same_tokens(network, tokenizer, texts, beam_size, limit, prefix="", **forced):
    inputs = tokenizer([prefix + text for text in texts], padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = network.generate(**inputs, num_beams=beam_size, max_new_tokens=limit, **forced).tolist()
    model = Seq2Seq(network, tokenizer, "eng_Latn", "fra_Latn", limit, None)
    found = [list(each[0].tokens) for each in search(model, model.tokenize(texts), beam_size, Method())]
    for ours, (_, *theirs) in zip(found, expected, strict=True):
        end = theirs.index(tokenizer.eos_token_id) + 1 if tokenizer.eos_token_id in theirs else len(theirs)
        assert ours == theirs[:end]
    return found


@pytest.mark.parametrize("beam_size", [1, 5])
@pytest.mark.parametrize(("texts", "limit"), [(NEWS[:1], 60), (NEWS, 60), (NEWS, 6)])
def test_t5(t5, texts, limit, beam_size):
    assert_same_tokens(t5["model"], t5["tokenizer"], texts, beam_size, limit, "translate English to French: ")


@pytest.mark.parametrize("beam_size", [1, 2, 5])
@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_other_families(family, beam_size):
    network, tokenizer, forced = family()
    found = assert_same_tokens(network, tokenizer, tiny_models.SENTENCES, beam_size, 20, **forced)
    assert len(set(map(tuple, found))) > 1
    assert_same_tokens(network, tokenizer, tiny_models.SENTENCES[:1], beam_size, 20, **forced)


@pytest.mark.parametrize(
    "rules",
    [
        {"early_stopping": True},
        {"early_stopping": "never", "length_penalty": 2.0},
        {"length_penalty": 0.0},
        {"no_repeat_ngram_size": 2, "repetition_penalty": 1.3},
        {"min_length": 9},
        {"min_new_tokens": 9, "suppress_tokens": [5, 6]},
    ],
)
@pytest.mark.parametrize("beam_size", [1, 4])
def test_the_generation_config_is_obeyed(rules, beam_size):
    network, tokenizer, forced = tiny_models.mbart50()
    network.generation_config.update(**rules)
    assert_same_tokens(network, tokenizer, tiny_models.SENTENCES, beam_size, 20, **forced)
