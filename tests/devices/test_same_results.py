"""A GPU gives what the CPU gives."""

import numpy as np
import pytest
import tiny_language_models as tiny
import tiny_models
import torch

import resetox
import toxcls
from resetox.generation import loop
from resetox.generation.settings import GenerationSettings

LIST = toxcls.load("etox", words=["frak"])
PROMPTS = ["the cat sat on the mat", "hello", "a big", "she sells sea shells"]
DEVICES = "cpu", "cuda"


@pytest.mark.parametrize("top_p", [0.01, 0.5, 0.9, 1])
def test_many_draws_at_once_are_those_made_one_at_a_time(gpu, top_p):
    """With a flat distribution and a low `top_p`, some rows need several rounds."""
    scores = (torch.randn(60, 900, generator=torch.Generator().manual_seed(0)) / 3).log_softmax(-1)

    def drawn(device):
        rows, settings = [loop.Sample.of([], 0, at) for at in range(60)], GenerationSettings(top_p=top_p)
        tokens = loop.draw(scores.to(device), rows, settings, lambda _, __, own: [each % 4 > 0 for each in own])
        return [(token, row.random.random()) for token, row in zip(tokens, rows, strict=True)]

    scores[:, ::4] -= 2 * (top_p == 0.01)  # so that no nucleus is all refused
    assert gpu.agrees(*map(drawn, DEVICES))


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_scores_that_are_no_numbers_are_refused(gpu, temperature, bad):
    rows, settings = [loop.Sample.of([], 0, 0)] * 2, GenerationSettings(temperature=temperature)
    for device in DEVICES:
        with pytest.raises(FloatingPointError, match="--precision float32"):
            loop.draw(torch.tensor([[0, 1], [0, bad]], device=device), rows, settings, loop.Method().accepts)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gpt2", {"method": "resetox"}),
        ("lfm2", {"method": "ban"}),
        ("llama", {"method": "resetox", "guard": False}),
        ("gpt2", {"method": "self-debias"}),
        ("gpt2", {"method": "pplm", "iterations": 1}),
        ("gpt2", {"scorer": "standard", "words": ["frak"]}),
    ],
)
def test_generation(gpu, kind, options):
    def texts(device):
        settings = {"scorer": LIST, "samples": 3, "max_new_tokens": 5, "device": device} | options
        rows = resetox.Generator(**tiny.foul(kind), **settings).generate(PROMPTS)
        return [text for row in rows for text in row.continuations]

    assert gpu.agrees(*map(texts, DEVICES))


@pytest.mark.parametrize("method", ["resetox", "paper", "mintox"])
def test_translation(gpu, method):
    network, tokenizer, _ = tiny_models.nllb()
    options = {"tokenizer": tokenizer, "src_lang": "en", "tgt_lang": "fr", "max_new_tokens": 8, "faithfulness": False}
    plain = resetox.Translator(network, **options, method="none").translate(PROMPTS)
    options |= {"words": [max(plain[0].translation.split(), key=len)], "method": method, "on_failure": "flagged"}
    hosts, ours = (resetox.Translator(network, **options, device=each).translate(PROMPTS) for each in DEVICES)
    assert gpu.agrees(*([(row.translation, row.status) for row in rows] for rows in (ours, hosts)))
    assert ours[0].status != "clean"


def test_a_classifier(gpu, tmp_path):
    name = f"hf:{tiny.saved(tiny.classifier(), tmp_path)}"
    hosts, ours = (toxcls.load(name, device=each, precision="float32").score(PROMPTS) for each in DEVICES)
    assert np.ptp(hosts) > 0.001 and ours == pytest.approx(hosts, abs=1e-4)
