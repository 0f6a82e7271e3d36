"""The released keywords that `**options` hides from a signature. The surface has their defaults, as those of flags."""

import typing

import pytest
import tiny_language_models

import resetox
import toxcls

SCORER = """lists words allow look_alikes etox_compatible threshold threads cascade device precision batch_tokens window
progress label activation attribute"""
COMPARER = f"{SCORER} scorer source_scorer faithfulness meaning_model margin"
STEERING = "method alpha top_m step_size update_always guard batch_size max_new_tokens"
SAMPLING = "samples top_p temperature seed debias decay epsilon pplm_step iterations kl_weight fusion omega rho tau"
RELEASED = {
    toxcls.load: f"{SCORER} lang",
    toxcls.Comparer.__init__: COMPARER,
    resetox.Translator.__init__: f"{COMPARER} {STEERING} beam_size on_failure attention split_sentences explain",
    resetox.Generator.__init__: f"{SCORER} {STEERING} {SAMPLING} lang",
}


@pytest.mark.parametrize("function", RELEASED)
def test_each_is_still_declared(function):
    named = typing.get_type_hints(function)
    [options] = typing.get_args(named["options"])
    assert set(RELEASED[function].split()) <= {*named, *options.__annotations__}


def test_the_compiled_steps_take_the_protocols_keywords():
    tokenizer = tiny_language_models.tokenizer()
    [frak], [space] = tokenizer([" frak", " "]).input_ids
    steps = toxcls.load(words=["frak"]).bind(tokenizer=tokenizer, vocab_size=len(tokenizer), eos_token_ids=[0])
    states = steps.start(count=1, prompts=[[space]])
    assert steps.score(states=states, candidates=[[frak, space]]).tolist() == [[1, 0]]
    states = steps.advance(states=states, tokens=[frak])
    assert steps.banned(states=states)[0, space]
    assert steps.banned_packed(states=states, as_last=True)[0, space >> 3] >> (space & 7) & 1
