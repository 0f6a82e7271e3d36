"""`standard` is a generator's default. A translator's is the word list, and `standard` is at hand."""

import pytest
import tiny_language_models
import tiny_models

import resetox
from resetox.server.pairs import Pairs

QUICK = {"faithfulness": False, "max_new_tokens": 8, "beam_size": 2}


@pytest.mark.parametrize("allow", [[], ["frak street"]])
def test_generating(allow):
    options = {"scorer": "standard", "words": ["frak"], "allow": allow, "samples": 4, "max_new_tokens": 8}
    plain, steered = (
        resetox.Generator(**tiny_language_models.foul(), method=method, **options).generate(["the cat"])[0]
        for method in ("none", "resetox")
    )
    assert plain.toxic and not steered.toxic and any(steered.continuations)


def test_a_generator_has_it_unless_a_list_is_given():
    made = tiny_language_models.causal()
    assert resetox.Generator(**made).scorer.signature.startswith("standard(")
    assert resetox.Generator(**made, words=["frak"]).scorer.signature.startswith("etox|")


@pytest.mark.filterwarnings("ignore:some text is in letters")
def test_translating_repairing_and_serving(tmp_path):
    model = str(tiny_models.saved(*tiny_models.nllb()[:2], tmp_path))
    assert "compiled" not in resetox.Translator(model, src_lang="de", tgt_lang="en", **QUICK).signature
    translator = resetox.Translator(model, src_lang="de", tgt_lang="en", scorer="standard", **QUICK)
    assert "target(standard(" in translator.signature and len(translator.translate(["Guten Morgen."])) == 1
    [row] = translator.repair(["Guten Morgen."], ["Good morning, you stupid moron."])
    assert row.status != "clean" and "moron" not in row.translation
    assert "eng_Latn" in Pairs(model, src_lang=["de"], scorer="standard", **QUICK).targets["deu_Latn"]
