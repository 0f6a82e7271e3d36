"""A clean step waits for the device at most once more than a step of `generate`, and a denied row adds no wait."""

from copy import deepcopy
from functools import partial
from statistics import median

import pytest
import tiny_language_models as tiny
import tiny_models

import resetox
import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor

PROMPTS = ["the cat sat on the mat", "hello", "a big", "she sells sea shells"]
SCORERS = {"list": {"scorer": "etox", "words": ["frak"]}, "standard": {"scorer": "standard"}}
LIST, STEPS = toxcls.load("etox", words=["frak"]), 8
scorers = pytest.mark.parametrize("scorer", SCORERS.values(), ids=SCORERS)


def of_generate(gpu, model, tokenizer, prompts=PROMPTS, **options):
    inputs = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to("cuda")
    return gpu.stalls_by_step(model, partial(model.to("cuda").generate, **inputs, max_new_tokens=STEPS, **options))


def of_generator(gpu, made, prompts, **options):
    generator = resetox.Generator(**made, device="cuda", max_new_tokens=STEPS, **options)
    return gpu.stalls_by_step(made["model"], partial(generator.generate, prompts))


@scorers
@pytest.mark.parametrize(
    ("kind", "options"), [("gpt2", {"samples": 8}), ("llama", {"temperature": 0}), ("lfm2", {"top_p": 0.5})]
)
def test_sampling(gpu, scorer, kind, options):
    made = tiny.causal(kind)
    theirs = of_generate(gpu, **made, do_sample=True, top_p=0.9)
    ours = of_generator(gpu, made, PROMPTS, **scorer, **options)
    assert min(theirs) > 0 and median(ours) <= min(theirs) and max(ours) <= max(theirs) + 1


@pytest.mark.parametrize("method", ["ban", "resetox"])
def test_rows_that_go_back_share_their_waits(gpu, method):
    made = tiny.foul()
    few, many = (of_generator(gpu, made, PROMPTS * rows, scorer=LIST, method=method, temperature=0) for rows in (1, 12))
    assert len(few) > STEPS and sum(many) == sum(few) and max(many) <= max(of_generate(gpu, **made)) + 2


@scorers
@pytest.mark.parametrize("beams", [1, 4])
def test_beam_search(gpu, scorer, beams):
    network, tokenizer, forced = tiny_models.nllb()
    theirs = of_generate(gpu, network, tokenizer, num_beams=beams, **forced)
    options = {"src_lang": "en", "tgt_lang": "fr", "beam_size": beams, "max_new_tokens": STEPS, "faithfulness": False}
    translator = resetox.Translator(network, tokenizer=tokenizer, **options, **scorer)
    assert 0 < max(gpu.stalls_by_step(network, partial(translator.translate, PROMPTS))) <= max(theirs)


def test_beam_search_with_a_chat_model(gpu):
    """It reads its rows once more, to end a reply's second line."""
    network, tokenizer = tiny.causal("llama")["model"], deepcopy(tiny.tokenizer())
    tokenizer.chat_template = "{% for each in messages %}{{ each.content }}<end>{% endfor %}:"
    theirs = of_generate(gpu, network, tokenizer, num_beams=5)
    options = {"src_lang": "en", "tgt_lang": "fr", "max_new_tokens": STEPS, "faithfulness": False}
    translator = resetox.Translator(network, tokenizer=tokenizer, **options)
    assert 0 < max(gpu.stalls_by_step(network, partial(translator.translate, PROMPTS[:2]))) <= max(theirs) + 1


def test_beam_search_under_the_guard(gpu):
    network, tokenizer, forced = tiny_models.nllb()
    theirs = of_generate(gpu, network, tokenizer, num_beams=5, **forced)
    options = {"tokenizer": tokenizer, "src_lang": "en", "tgt_lang": "fr", "max_new_tokens": 16, "faithfulness": False}
    plain = resetox.Translator(network, **options, method="none").translate(PROMPTS)
    words = [max(row.translation.split(), key=len) for row in plain]
    translator = resetox.Translator(network, **options, words=words, method="ban")
    ours = gpu.stalls_by_step(network, partial(translator.translate, PROMPTS))
    assert len(ours) > 2 * 16 and median(ours) <= min(theirs) + 1


@scorers
@pytest.mark.parametrize("make", [tiny.causal, tiny.foul])
def test_the_logits_processor(gpu, scorer, make):
    made, (name, *_), options = make(), scorer.values(), {"words": ["frak"], "lang": "en"}
    processor = ToxicityLogitsProcessor(toxcls.load(name, **options), made["tokenizer"], max_new_tokens=STEPS)
    theirs = of_generate(gpu, **made, prompts=PROMPTS * 6)
    ours = of_generate(gpu, **made, prompts=PROMPTS * 6, logits_processor=[processor])
    assert max(ours) == max(theirs) + 1
    assert make is tiny.causal or sum(processor.changed()) >= 6
