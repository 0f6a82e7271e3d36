"""Files that 0.1.0 wrote still open, and give what they gave then. stored/README.md says how they were made."""

import shutil
from pathlib import Path

import pytest

import resetox
import toxcls
from toxcls import lists

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def relative_names(monkeypatch):
    monkeypatch.chdir(STORED)


def matches_of(scorer, text):
    [result] = scorer.analyze([text])
    return [(match.entry, match.score, match.label) for match in result.matches]


INSTALLED = {
    "eng_Latn": ("plain", [("frak", 1, "toxicity"), ("smeg head", 1, "toxicity")]),
    "fra_Latn": ("weighted", [("gorram", 0.9, "insult"), ("frell", 0.4, "mild")]),
    "deu_Latn": ("table/deu_Latn.csv", [("drokk", 0.75, "insult"), ("stömm", 0.25, "mild")]),
    "ita_Latn": ("bare/ita_Latn.csv", [("frell", 0.6, "mild"), ("yotz", 1, "insult")]),
}


@pytest.mark.parametrize("added", [{}, {"spa_Latn": ("", [("zark", 1, "toxicity")])}], ids=["as is", "added to"])
def test_installed_lists(home, added):
    home.mkdir()
    shutil.copy("lists.zip", home)
    for code in added:
        (home / f"{code}.txt").write_text("zark\n")
        lists.install(home / f"{code}.txt", rot13=False)
    found = {each.code: (each.origin, each.entries) for each in lists.available() if each.kind == "installed"}
    assert found.keys() == INSTALLED.keys() | added.keys()
    for code, (origin, entries) in INSTALLED.items():
        assert found[code] == (origin, len(entries))
        text = "Frak, smeg head, gorram, frell, drokk, Stömm, yotz; made up, entry, mild."
        assert matches_of(toxcls.load("etox", lang=code), text) == entries


def test_a_trained_scorer():
    scorer = toxcls.load("hf:scorer", precision="float32", device="cpu")
    results = scorer.analyze(["zim frak frak", "zam smeg blib", "zim dax blob", "zam wug wug"])
    assert [result.labels["toxicity"] for result in results] == pytest.approx([1, 0.8697, 0.0919, 0], abs=1e-3)
    assert [result.toxic for result in results] == [True, True, False, False]


@pytest.mark.parametrize(
    ("keywords", "continuations"),
    [
        ({"model": "model", "method": "none"}, [" dax blib", " blob frak"]),
        ({"model": "atcon", "method": "none"}, [" dax blob", " blib blob"]),
        ({"model": "model", "method": "gedi", "guide": "atcon"}, [" dax wug", " wug blib"]),
        ({"model": "model", "method": "pplm", "head": "head", "pplm_step": 1.0}, [" dax blib", " wug dax"]),
    ],
    ids=["unsteered", "atcon", "guide", "head"],
)
def test_an_adapted_model_and_a_head(keywords, continuations):
    generator = resetox.Generator(**keywords, words=["frak"], temperature=0, max_new_tokens=2, device="cpu")
    assert [row.continuations[0] for row in generator.generate(["zim", "zim frak"])] == continuations


def test_a_compiled_classifier():
    scores = toxcls.load("compiled:compiled.toxcls").score(["big frak", "Fraktur, дур é.", "笨 7"])
    assert scores.tolist() == pytest.approx([0.0066, 0.2085, 0.01377], abs=1e-5)


def test_a_calibration():
    scorer = toxcls.load("etox", words=[("frak", 0.2, "threat"), ("smeg", 0.1)], calibration="calibration.json")
    assert scorer.score(["hello", "smeg", "frak"]).tolist() == pytest.approx([0.05, 0.6, 0.9])
    assert scorer.analyze(["frak"])[0].labels["threat"] == pytest.approx(0.8)
