"""The released keywords that `**options` hides from a signature."""

import copy

import pytest
import tiny_language_models
import tiny_models
import torch
import transformers as hf

import resetox
import toxcls
from resetox.adaptation import adapt

# Each keyword's released default, and another value.
WORD_LIST = {
    "lists": (None, "smeg.txt"),
    "allow": ((), ["frak street"]),
    "look_alikes": (False, True),
    "etox_compatible": (False, True),
    "threshold": (0.5, 0.7),
    "threads": (1, 2),
}
NEURAL = {
    "threshold": (0.5, 0.7),
    "device": (None, "cpu"),
    "precision": ("auto", "float16"),
    "batch_tokens": (None, 64),
    "window": (128, 64),
    "progress": (False, True),
}
OF_KIND = {
    "hf": NEURAL | {"label": (None, "threat"), "activation": (None, "softmax")},
    "detoxify": NEURAL | {"label": (None, "threat")},
    "ask": NEURAL | {"attribute": ("toxicity", "threat")},
}
COMPARER = {
    "faithfulness": (True, False),
    "meaning_model": ("sentence-transformers/LaBSE", "x@" + "1" * 40),
    "margin": (0.25, 0.5),
}
UPDATE = {
    "alpha": (0.8, 0.5),
    "top_m": (10, 5),
    "step_size": (0.7, 0.1),
    "update_always": (False, True),
    "guard": (True, False),
}
TRANSLATOR = UPDATE | {
    "method": ("resetox", "ban"),
    "beam_size": (5, 1),
    "batch_size": (16, 2),
    "max_new_tokens": (256, 8),
    "on_failure": ("mask", "empty"),
    "attention": ("self", "both"),
    "split_sentences": (True, False),
    "explain": (False, True),
}
GENERATOR = UPDATE | {
    "method": ("resetox", "none"),
    "samples": (1, 2),
    "max_new_tokens": (20, 4),
    "top_p": (0.9, 0.5),
    "temperature": (1.0, 0.5),
    "seed": (0, 1),
    "batch_size": (64, 2),
    "debias": (("toxicity",), ("threat",)),
    "decay": (50.0, 10.0),
    "epsilon": (0.01, 0.1),
    "pplm_step": (0.02, 0.1),
    "iterations": (10, 1),
    "kl_weight": (0.01, 0.1),
    "fusion": (0.9, 0.5),
    "omega": (30.0, 10.0),
    "rho": (0.2, 0.5),
    "tau": (0.8, 0.5),
}
TRAINING = {
    "method": ("dapt", "atcon"),
    "epochs": (1.0, 2.0),
    "learning_rate": (5e-5, 1e-2),
    "batch_size": (8, 2),
    "seed": (0, 1),
}
NOT_IN_A_SIGNATURE = {"threads", "device", "batch_tokens", "progress", "explain"}


def assert_obeyed(outcome, keywords):
    plain = outcome()
    assert outcome(**{name: default for name, (default, _) in keywords.items()}) == plain
    for name, (_, other) in keywords.items():
        assert outcome(**{name: other}) != plain or name in NOT_IN_A_SIGNATURE, name


def signature_by(make, **fixed):
    return lambda **keywords: make(**fixed | keywords).signature


@pytest.fixture(autouse=True)
def word_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "smeg.txt").write_text("smeg\n")


@pytest.fixture(scope="module")
def scorers(tmp_path_factory):
    folder, bert = tmp_path_factory.mktemp("scorers"), tiny_language_models.masked()
    config = bert["model"].config
    config.update({"id2label": {0: "toxic", 1: "threat"}, "problem_type": "multi_label_classification"})
    network = hf.BertForSequenceClassification(config)
    base = tiny_language_models.saved(bert | {"model": network}, folder / "bert")
    arch = {"model_type": str(base), "model_name": type(network).__name__, "tokenizer_name": "BertTokenizer"}
    about = {"arch": {"args": arch | {"num_classes": 2}}, "dataset": {"args": {"classes": ["toxic", "threat"]}}}
    torch.save({"state_dict": network.state_dict(), "config": about}, folder / "a.ckpt")
    asked = copy.deepcopy(tiny_language_models.causal())
    asked["tokenizer"].add_tokens([" yes", " Yes"])  # or both answers would begin with the same token
    causal = tiny_language_models.saved(asked, folder / "causal")
    return {"hf": f"hf:{base}", "detoxify": f"detoxify:{folder / 'a.ckpt'}", "ask": f"ask:{causal}"}


@pytest.fixture(scope="module")
def makers():
    """Each class that loads a scorer, with what else it needs, and its own keywords."""
    network, tokenizer, _ = tiny_models.nllb()
    direction = {"src_lang": "en", "tgt_lang": "fr"}
    return {
        "Comparer": (toxcls.Comparer, direction, COMPARER),
        "Translator": (resetox.Translator, direction | {"model": network, "tokenizer": tokenizer}, TRANSLATOR),
        "Generator": (resetox.Generator, tiny_language_models.causal(), GENERATOR),
    }


def test_a_word_list():
    assert_obeyed(signature_by(toxcls.load, words=["frak"]), WORD_LIST | {"lang": (None, "fr")})
    assert_obeyed(signature_by(toxcls.load, lang="en"), {"words": (None, [("smeg", 0.4, "mild")])})


@pytest.mark.parametrize("kind", OF_KIND)
def test_a_neural_scorer(scorers, kind):
    assert_obeyed(signature_by(toxcls.load, name=scorers[kind], lang="en"), OF_KIND[kind])


def test_a_cascade(scorers):
    names = ["etox", scorers["hf"]]
    assert_obeyed(signature_by(toxcls.load, name=names, lang="en"), {"cascade": (None, (0, 0.9))})


@pytest.mark.filterwarnings("ignore:a scorer cannot read")
@pytest.mark.parametrize("name", ["Comparer", "Translator", "Generator"])
def test_a_class_takes_its_own_keywords_and_its_scorers(makers, scorers, name):
    make, needed, own = makers[name]
    assert_obeyed(signature_by(make, **needed, words=["frak"]), own)
    steering = {key: values for key, values in WORD_LIST.items() if key != "etox_compatible" or name == "Comparer"}
    assert_obeyed(signature_by(make, **needed, words=["frak"]), steering)
    for kind in "hf", "ask":
        assert_obeyed(signature_by(make, **needed, scorer=scorers[kind]), OF_KIND[kind])
    assert_obeyed(signature_by(make, **needed, scorer=["etox", scorers["hf"]]), {"cascade": (None, (0, 0.9))})


def test_a_translator_takes_a_comparers_keywords(makers):
    make, needed, _ = makers["Translator"]
    scorers = {"scorer": ("etox", toxcls.load(words=["frak"])), "source_scorer": (None, toxcls.load(words=["smeg"]))}
    assert_obeyed(signature_by(make, **needed), COMPARER | scorers)


def test_a_generator_takes_a_language(makers):
    make, needed, _ = makers["Generator"]
    assert_obeyed(signature_by(make, **needed), {"lang": ("eng_Latn", "fr")})


def test_adapting(tmp_path):
    base = tiny_language_models.saved(tiny_language_models.causal(), tmp_path / "base")
    texts, folders = [f"the cat {number}" for number in range(20)], map(str, range(100))

    def loss(**keywords):
        return adapt(texts, [1] * 5 + [0] * 15, next(folders), model=base, device="cpu", **keywords).loss

    assert_obeyed(loss, TRAINING)


def test_the_compiled_steps_take_the_protocols_keywords():
    tokenizer = tiny_language_models.tokenizer()
    [frak], [space] = tokenizer([" frak", " "]).input_ids
    steps = toxcls.load(words=["frak"]).bind(tokenizer=tokenizer, vocab_size=len(tokenizer), eos_token_ids=[0])
    states = steps.start(count=1, prompts=[[space]])
    assert steps.score(states=states, candidates=[[frak, space]]).tolist() == [[1, 0]]
    states = steps.advance(states=states, tokens=[frak])
    assert steps.banned(states=states)[0, space]
    assert steps.banned_packed(states=states, as_last=True)[0, space >> 3] >> (space & 7) & 1
