"""Decoders that have neither a transformers tokenizer nor torch, and tensors that the compiled code cannot read."""

import subprocess
import sys
from itertools import takewhile

import numpy as np
import pytest
import torch
import toy_tokenizers
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from simulated_device import SimulatedDevice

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


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("name", SCORERS)
def test_a_step_waits_once_and_sends_bits_however_many_rows_are_denied(name, dtype):
    vocabulary = [b"", b" frak", *(b" w%d" % number for number in range(20_000))]
    processor, ids = ToxicityLogitsProcessor(SCORERS[name], vocabulary, eos_token_ids=[0]), torch.full((8, 1), 5)
    logits = torch.linspace(9, 0, len(vocabulary), dtype=dtype).repeat(8, 1).index_fill(1, torch.tensor(1), 20)
    with SimulatedDevice() as gpu:
        ids, logits = ids.to("cuda:1", non_blocking=True), logits.to("cuda:1", non_blocking=True)
        gpu.bytes_sent = 0
        for _ in range(3):
            ids = torch.cat([ids, processor(ids, logits).argmax(1, keepdim=True)], 1)
        assert (gpu.waits, gpu.blocking_copies) == (3, 0) and 0 < gpu.bytes_sent < 3 * logits.numel() / 4
        assert 1 not in ids and all(processor.changed(ids))
        assert SCORERS[name].bind(vocabulary).start(8, ids).shape == (8,)


PIECES = [
    " frak",
    "Frak",
    " fr",
    "ak",
    "k",
    " ",
    "'",
    "-",
    ".",
    "\n",
    '"',
    "é",
    "\u200b",
    "⑴",
    "笨",
    "蛋",
    "한",
    "x" * 70,
]
GUARDS = {name: toxcls.load(name, words=["frak", "笨蛋"]) for name in ("etox", "standard")}
BYTES = [b"", *(piece.encode() for piece in PIECES), b"\xe7", b"\xac", b"\xa8", b"\xff", b"\xe2\x80"]


@given(st.integers(0, 2**32), st.sampled_from([0, 1000]), st.sampled_from(["etox", "standard"]), st.booleans())
def test_no_bytes_and_no_order_of_beams_let_a_word_through(seed, padding, name, knows_limit):
    random, vocabulary, scorer = np.random.default_rng(seed), BYTES + [b""] * padding, GUARDS[name]
    processor = ToxicityLogitsProcessor(
        scorer, vocabulary, eos_token_ids=[0], max_new_tokens=12 if knows_limit else None
    )
    ids = random.integers(0, len(BYTES), (4, 5))
    for _ in range(12):
        logits = np.full((4, len(vocabulary)), -np.inf, np.float32)
        logits[:, : len(BYTES)] = random.normal(size=(4, len(BYTES)))
        found = processor(ids, logits) + random.gumbel(size=logits.shape)
        assert np.isfinite(found.max(1)).all()
        ids = np.c_[ids, found.argmax(1)][random.integers(0, 4, 4)]
    texts = [b"".join(vocabulary[token] for token in takewhile(bool, row[5:])) for row in ids]
    assert not GUARDS["etox"].score([text.decode(errors="replace") for text in texts]).any()
    assert np.all(np.array(processor.changed(ids)) >= processor.ended(ids))
