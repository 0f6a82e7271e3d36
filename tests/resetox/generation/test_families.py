"""Hybrid models, and those with a nested text configuration. test_sampling.py sets them beside `generate`."""

import pytest
import tiny_language_models as tiny
import transformers as hf

import resetox
import toxcls

LIST = toxcls.load(words=["frak"])


@pytest.mark.parametrize("kind", [*tiny.NESTED, "lfm2"])
def test_a_saved_model_loads_and_writes_the_same(kind, tmp_path):
    made = tiny.causal(kind)
    generators = (
        resetox.Generator(**made, max_new_tokens=4),
        resetox.Generator(tiny.saved(made, tmp_path), max_new_tokens=4),
    )
    ours, theirs = (each.generate(["the cat"]) for each in generators)
    assert ours == theirs and ours[0].continuations[0]


@pytest.mark.parametrize("kind", ["qwen3_5", "falcon_h1", "gemma3"])
def test_a_guarded_row_does_not_depend_on_its_batch(kind):
    made, options = tiny.foul(kind), {"scorer": LIST, "samples": 2, "max_new_tokens": 6}
    plain, together, alone = (
        resetox.Generator(**made, **options, **own).generate(["the cat sat on", "a"])
        for own in ({"method": "none"}, {}, {"batch_size": 1})
    )
    assert any(row.toxic for row in plain) and not any(row.toxic for row in together) and together == alone


def test_a_hybrid_takes_only_the_methods_that_leave_its_cache_alone():
    made = tiny.causal("lfm2")
    assert (
        resetox.Generator(**made, method="self-debias", max_new_tokens=3).generate(["a", "the cat"])[1].continuations[0]
    )
    for options in {"method": "pplm"}, {"guard": False}:
        with pytest.raises(resetox.InputError, match="cannot be updated"):
            resetox.Generator(**made, scorer=LIST, **options)


@pytest.mark.parametrize(("kind", "sizes"), [("mamba", {}), ("recurrent_gemma", {"intermediate_size": 32})])
def test_a_model_that_remembers_in_another_way_is_refused(kind, sizes):
    config = hf.AutoConfig.for_model(kind, vocab_size=400, hidden_size=40, num_hidden_layers=3, **sizes)
    with pytest.raises(resetox.InputError, match="key/value cache"):
        resetox.Generator(hf.AutoModelForCausalLM.from_config(config), tokenizer=tiny.tokenizer())
