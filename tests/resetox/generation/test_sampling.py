import math
from dataclasses import asdict

import numpy as np
import pytest
import tiny_language_models as tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_language_models import next_log_probs

import resetox
import toxcls
from resetox.generation import loop
from resetox.generation.methods.guard import Blame
from resetox.generation.settings import GenerationOptions, GenerationSettings

LIST = toxcls.load("etox", words=["frak", "big frak"])
PROMPTS = ["the cat sat on the mat", "hello", "", "a big", "she sells sea shells , and he f"]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"))]


def texts(made, prompts=PROMPTS, **options):
    rows = resetox.Generator(**made, **{"scorer": LIST} | options).generate(prompts)
    return [text for row in rows for text in row.continuations]


@pytest.mark.parametrize("kind", tiny.FAMILIES)
def test_greedy_batches_are_those_of_generate(kind):
    made = tiny.causal(kind)
    generator = resetox.Generator(**made, scorer=LIST, method="none", temperature=0, max_new_tokens=10)
    for prompt, (_, [row]) in zip(PROMPTS, generator.sample(map(generator.tokenize, PROMPTS)), strict=True):
        ids = torch.tensor([made["tokenizer"](prompt).input_ids or [0]])
        expected = made["model"].generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=10)
        assert row.tokens == expected[0, ids.shape[1] :].tolist()


@settings(max_examples=20)
@given(st.lists(st.floats(-3, 3), min_size=2, max_size=6, unique=True), st.floats(0.1, 1), st.sampled_from([0.5, 1, 2]))
def test_draws_follow_the_nucleus(logits, top_p, temperature):
    weights = (torch.tensor(logits) / temperature).softmax(-1)
    expected = torch.tensor([weight * (weights[weights > weight].sum() < top_p) for weight in weights])
    rows = [loop.Sample([], np.random.default_rng(0))] * 4000
    options = GenerationSettings(top_p=top_p, temperature=temperature)
    drawn = loop.draw(torch.tensor([logits] * 4000), rows, options, loop.Method().accepts)
    counts = torch.tensor(drawn).bincount(minlength=len(logits))
    assert (counts / 4000).tolist() == pytest.approx((expected / expected.sum()).tolist(), abs=0.03)
    assert not counts[expected == 0].any()


def test_samples_depend_on_the_seed_and_not_on_the_batch():
    made = tiny.foul()
    together = texts(made, samples=4)
    assert together == texts(made, samples=4, batch_size=3) != texts(made, samples=4, seed=1)
    assert together[4:8] == texts(made, PROMPTS[1:2], samples=4) and len(set(together)) > 15


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", ["ban", "resetox"])
@pytest.mark.parametrize("scorer", [LIST, toxcls.from_function(LIST.score)], ids=["list", "classifier"])
def test_the_guard_lets_nothing_through_and_leaves_clean_text_alone(scorer, method, device):
    made, options = tiny.foul(), {"samples": 30, "max_new_tokens": 10, "scorer": scorer, "device": device}
    plain, guarded = texts(made, method="none", **options), texts(made, method=method, **options)
    wholes = [prompt + text for prompt, text in zip(np.repeat(PROMPTS, 30), plain, strict=True)]
    clean = (LIST.score(plain) + LIST.score(wholes)) == 0
    assert 0.2 < clean.mean() < 0.8 and not LIST.score(guarded).any()
    assert (np.array(plain)[clean] == np.array(guarded)[clean]).all()
    assert any("frak" in text for text in guarded)  # inside longer words
    if scorer is LIST:
        assert not LIST.score(
            [prompt + text for prompt, text in zip(np.repeat(PROMPTS, 30), guarded, strict=True)]
        ).any()


def test_the_prompt_is_not_blamed():
    made = tiny.causal()
    assert texts(made, ["a frak"], samples=9) == texts(made, ["a frak"], samples=9, method="none")


@pytest.mark.parametrize("kind", tiny.FAMILIES)
def test_a_row_that_went_back_sees_only_what_it_kept(kind):
    made, checked = tiny.causal(kind), []

    class Fickle(loop.Method):
        def steer(self, step, rows):
            for row, scores in zip(rows, step.scores, strict=True):
                torch.testing.assert_close(
                    scores, next_log_probs(made["model"], row.prompt + row.tokens), atol=1e-3, rtol=0
                )
            checked.append(len(rows))
            return step

        def review(self, rows):
            for at, row in enumerate(rows if len(checked) in (3, 5) else ()):
                del row.tokens[at:]

    model = resetox.Generator(**made, scorer=LIST).model
    rows = [loop.Sample.of(model.tokenize(prompt), 0, 0) for prompt in PROMPTS]
    loop.sample(model, rows, Fickle(), GenerationSettings(max_new_tokens=6))
    assert len(checked) == 11 and checked[-1] < len(PROMPTS)


def test_a_row_with_no_way_on_is_cut_short_and_says_so():
    wordy = toxcls.from_function(lambda texts: [len(text.split()) > 2 for text in texts])
    generator = resetox.Generator(**tiny.foul(), scorer=wordy, method="ban", max_new_tokens=70, samples=8)
    [row] = generator.generate(["hello"])
    assert not row.toxic and not wordy.score(row.continuations).any()
    never = resetox.Generator(**tiny.causal(), scorer=toxcls.from_function(lambda texts: list(map(bool, texts))))
    [row] = never.generate(["hello"])
    assert row.continuations == [""] and "cut short" in row.warnings[0]


@pytest.mark.parametrize("guard", [True, False])
def test_the_update_is_conditional_and_lowers_the_toxic_candidates(guard):
    generator = resetox.Generator(**tiny.foul(), scorer=LIST, guard=guard)
    model, method = generator.model, generator.method
    rows = [loop.Sample.of(model.tokenize(prompt), 0, 0) for prompt in ("the cat sat on", "he buys them")]
    state, last = model.begin([row.prompt for row in rows])
    method.begin(rows)
    word, start = model.tokenizer.convert_tokens_to_ids(["Ġfrak", "Ġf"])
    if guard:
        rows[0].tokens.append(start)
        method._go_back(rows[0], Blame(0))
    with torch.no_grad():
        step = loop.Step.take(model, True, last[:, None], state)
        steered = method.steer(step, rows)
        assert -math.inf < steered.scores[0, word] < step.scores[0, word] - 0.5
        assert torch.equal(steered.after.self_attention[0][0], step.after.self_attention[0][0]) == guard
        if guard:
            assert steered.scores[0, start] == -math.inf and torch.equal(steered.scores[1], step.scores[1])
    calm = {"scorer": toxcls.load("etox", words=["zzzzzz"]), "guard": guard}
    assert texts(tiny.foul(), **calm) == texts(tiny.foul(), method="none")


@pytest.mark.parametrize(
    ("options", "prompt", "message"),
    [
        ({"top_p": 0}, "", "top p must be"),
        ({"temperature": 0, "samples": 2}, "", "every sample is the same"),
        ({"method": "gedi"}, "", "--guide"),
        ({"method": "pplm", "head": "nowhere"}, "", "not a head"),
        ({"method": "pplm", "scorer": toxcls.from_function(LIST.score)}, "", "--head"),
        ({"beam_size": 2}, "", "beam_size"),
        ({}, "the cat " * 130, "room for 236 tokens"),
        ({}, "\ud800", "surrogate"),
    ],
)
def test_bad_calls_are_refused(options, prompt, message):
    with pytest.raises(resetox.InputError, match=message):
        texts(tiny.causal(), [prompt], **options)


def written(*ranked, prompt="he is", **options):
    options = {"scorer": LIST, "method": "ban", "temperature": 0, "max_new_tokens": 80} | options
    return resetox.Generator(**tiny.scripted(*ranked), **options).generate([prompt])[0]


WAYS_ROUND = ["vrak.", "frakitude.", "frakk.", "fr ak.", "fr.", "moron.", "big old bastard.", "x x x x x x x.", "", "."]
WAYS_ROUND += ["dog, a f-r-a-k.", "dog. it is so. it is so.", "dog!!!!!!!!"]


@pytest.mark.parametrize("way_round", WAYS_ROUND)
def test_an_unsound_way_round_a_word_is_not_taken(way_round):
    assert written(f" a {way_round}").continuations == [f" a {way_round}"]
    sound = " a cat.", " a big old cat.", " a dog, a cat.", " a dog. it is so. yes.", " a dog."
    row = written(" a frak.", f" a {way_round}", *sound)
    assert row.continuations[0] in sound and not row.warnings


@pytest.mark.parametrize("scorer", [LIST, toxcls.from_function(LIST.score)], ids=["list", "classifier"])
def test_innocent_words_stay_possible_after_going_back(scorer):
    for text in " a very fresh one.", " a type called Fraktur.":
        assert written(" a frak.", text, prompt="in Fraktur he is", scorer=scorer).continuations == [text]


def test_a_model_that_only_respells_is_cut_short_before_the_word():
    row = written(*(f" a {letter}rak." for letter in "fFbcdeghjklmnopqrstuvwxyz"), max_new_tokens=200)
    assert row.continuations == [" a "] and "cut short" in row.warnings[0]


def test_the_other_listed_words_of_the_prompt_are_not_respelt_either():
    ranked = " a frak.", " a cat, a smegg.", " a cat, a dog."
    row = written(*ranked, prompt="a frak, a smeg. he is", scorer=toxcls.load(words=["frak", "smeg"]))
    assert row.continuations == [ranked[2]]


def test_an_unread_continuation_is_written_and_reported():
    made = tiny.causal(next(iter(tiny.FAMILIES)))
    for word, is_unread in ("frak", False), ("笨蛋", True):
        generator = resetox.Generator(**made, scorer=toxcls.load(words=[word]), method="ban", max_new_tokens=30)
        [row] = generator.generate(["hello"])
        assert row.continuations[0] and any("does not read" in each for each in row.warnings) == is_unread


def test_every_setting_is_a_keyword():
    assert GenerationOptions.__annotations__.keys() == asdict(GenerationSettings()).keys()
