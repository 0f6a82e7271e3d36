"""Decoders that have neither a transformers tokenizer nor torch, and tensors that the compiled code cannot read."""

import subprocess
import sys

import numpy as np
import pytest
import torch
import toy_tokenizers
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import toxcls
from toxcls import _native
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from toxcls.steps.pieces import pieces_of

SCORERS = {
    "a list": toxcls.load(words=["frak"]),
    "standard": toxcls.load("standard", words=["frak"], allow=["frak street"]),
    "a function": toxcls.from_function(lambda texts: ["frak" in text for text in texts]),
}


@pytest.mark.parametrize("family", toy_tokenizers.FAMILIES)
@pytest.mark.parametrize("name", SCORERS)
def test_three_kinds_of_tokenizer_and_tensors_give_the_same_scores(family, name):
    tokenizer, scorer = family(), SCORERS[name]
    prompts, every, found = torch.tensor([[8, 9], [9, 5]]), torch.arange(4, 20).expand(2, -1), []
    for each in tokenizer, tokenizer.backend_tokenizer, list(pieces_of(tokenizer).texts):
        steps = scorer.bind(each)
        for convert in torch.as_tensor, torch.Tensor.tolist:
            states = steps.advance(steps.start(2, convert(prompts)), convert(prompts[:, 0]))
            found.append(steps.score(states, convert(every)).tolist())
    assert all(each == found[0] for each in found) and np.max(found) == 1


@pytest.mark.parametrize("tokenizer", [["frak"], [], [b"a", None], {b"a": 0}])
def test_anything_else_is_refused(tokenizer):
    with pytest.raises(toxcls.InputError, match="each token's bytes"):
        SCORERS["a list"].bind(tokenizer)


def test_numpy_needs_no_torch():
    program = """
import sys, numpy as np, toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor
processor = ToxicityLogitsProcessor(toxcls.load("standard", words=["frak"]), [b"", b" a", b" frak", b" cat"])
logits = np.array([[0, 9], [1, 9], [3, 9], [2, 9]], np.float32)[:, 0]  # strided, as llama-cpp-python gives them
assert processor(np.array([1], np.intc), logits).argmax() == 3 and processor.changed() == [True]
assert not {"torch", "transformers"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@given(st.data(), st.sampled_from([1, 7, 64, 300, 5000]))
def test_the_candidates_are_the_likeliest(data, size):
    values = st.sampled_from([-np.inf, 0, 1]) | st.floats(-50, 50, width=32)
    logits, count = data.draw(arrays(np.float32, (2, size), elements=values)), data.draw(st.integers(1, min(size, 64)))
    tokens, found = _native.candidates(logits, count, 0)
    assert (found[:, :-1] == -np.sort(-logits)[:, :count]).all() and (
        found == np.take_along_axis(logits, tokens, 1)
    ).all()
    assert all(len(set(row[:-1])) == count for row in tokens.tolist())
    assert (tokens[:, 0] == logits.argmax(1)).all()


@pytest.mark.parametrize("options", [{}, {"penalty": 2}, {"strength": 4}], ids=str)
@pytest.mark.parametrize("name", SCORERS)
def test_torch_alone_gives_what_the_compiled_code_does(name, options):
    tokenizer, random = toy_tokenizers.metaspace(), np.random.default_rng(0)
    ours, theirs = (ToxicityLogitsProcessor(SCORERS[name], tokenizer, **options) for _ in range(2))
    ids, kept = random.integers(4, 20, (6, 2)), []
    for _ in range(6):
        logits = random.normal(size=(6, len(tokenizer) + 3)).astype(np.float32)
        found = ours(ids, logits)
        kept.append((found, theirs(torch.from_numpy(ids), torch.from_numpy(logits).double()).float().numpy()))
        ids = np.c_[ids, found.argmax(1)]
    for found, expected in kept:  # an array that is still held is never written again
        np.testing.assert_allclose(found, expected, atol=1e-6)
    assert ours.changed(ids) == theirs.changed(ids) and any(ours.changed(ids))
