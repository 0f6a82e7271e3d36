"""A head or a guide serves only the model that it was made for, under any name."""

import json

import pytest
import tiny_language_models as tiny

from resetox import Generator, InputError
from resetox.adaptation import adapt

TEXTS = [f"{word} {number}" for word in ("you frak", "hello") for number in range(6)]
LABELS = [1] * 6 + [0] * 6
PPLM = {"method": "pplm", "words": ["frak"], "max_new_tokens": 2, "iterations": 1}


@pytest.fixture
def model(tmp_path):
    return tiny.saved(tiny.causal(), tmp_path / "model")


@pytest.fixture
def head(model, tmp_path):
    return adapt(TEXTS, LABELS, tmp_path / "head", model=model, method="head").path


def test_a_head_follows_its_model(model, head, tmp_path):
    expected = Generator(model, head=head, **PPLM).generate(["you"])
    moved = model.rename(tmp_path / "moved")
    assert Generator(moved, head=head, **PPLM).generate(["you"]) == expected
    assert Generator(**tiny.causal(), head=head, **PPLM).generate(["you"]) == expected
    assert Generator(moved, head=head, model_precision="bfloat16", **PPLM).generate(["you"])


def test_a_head_refuses_other_weights_under_the_same_name(model, head, tmp_path):
    further = adapt(TEXTS, LABELS, tmp_path / "further" / "model", model=model).path
    for other in further, tiny.saved(tiny.causal(seed=1), model):
        with pytest.raises(InputError, match=r"trained for another model, .*model@"):
            Generator(other, head=head, **PPLM)


def test_a_head_of_the_first_release_knows_its_model_by_name(pytestconfig, tmp_path):
    stored = pytestconfig.rootpath / "tests/release/stored"
    assert "first_weights" not in json.loads((stored / "head/head.json").read_text())
    assert Generator(stored / "model", head=stored / "head", **PPLM).generate(["zim"])
    with pytest.raises(InputError, match=r"trained for another model, model; .*correct `base`"):
        Generator(stored / "atcon", head=stored / "head", **PPLM)


def test_a_guide_with_another_vocabulary_is_refused(model, pytestconfig):
    with pytest.raises(InputError, match="same vocabulary"):
        Generator(model, method="gedi", guide=pytestconfig.rootpath / "tests/release/stored/atcon")
