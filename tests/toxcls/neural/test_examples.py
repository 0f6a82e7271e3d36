"""Nothing is trained or calibrated on a text that its teacher did not read."""

import pytest
import tiny_language_models as tiny

import toxcls
from resetox.adaptation import adapt
from toxcls import compiling
from toxcls.files import calibrate
from toxcls.training import train

ENGLISH = [f"{word} {number}" for word in ("you frak", "hello there") for number in range(30)]
RUSSIAN = [f"ты просто фрак {number}" for number in range(100)]
TRAINERS = {
    "train": (tiny.masked, lambda *given, base: train(*given, base=base)),
    "compile": (tiny.masked, lambda *given, base: compiling.compile(*given, base=base, epochs=1)),
    "adapt": (tiny.causal, lambda *given, base: adapt(*given, model=base, method="head")),
}


@pytest.mark.parametrize("name", TRAINERS)
def test_unread_texts_are_left_out_and_a_corpus_of_them_is_refused(name, tmp_path):
    (make, teach), teacher = TRAINERS[name], toxcls.load("etox", words=["frak"], lang="en")
    base = str(tiny.saved(make(), tmp_path / "base"))
    for _ in range(2):  # the second time, `compile` has its stored labels
        with pytest.raises(toxcls.InputError, match="cannot read 100 of the 160 texts"):
            teach(RUSSIAN + ENGLISH, teacher, tmp_path / "out", base=base)
    with pytest.warns(UserWarning, match="cannot read 3 of the 63 texts"):
        assert teach(RUSSIAN[:3] + ENGLISH, teacher, tmp_path / "out", base=base).rows == 60


@pytest.mark.filterwarnings("ignore:a map of only")
def test_a_calibration_leaves_them_out_and_keeps_them_unread(tmp_path):
    rows = [f"{text},{0.1 if 'hello' in text else 0.9}\n" for text in ENGLISH + RUSSIAN]
    (tmp_path / "old.csv").write_text("text,toxicity\n" + "".join(rows), "utf-8")
    options = {"words": ["frak"], "lang": "en"}
    assert calibrate(tmp_path / "old.csv", output=tmp_path / "map.json", **options) == {"toxicity": 60}
    scorer = toxcls.load("etox", calibration=tmp_path / "map.json", **options)
    clean, unread = scorer.analyze(["hello", RUSSIAN[0]])
    assert (clean.score, clean.unread, unread.unread) == (pytest.approx(0.1), False, True)
    assert scorer.scripts == {"Latin"} and "Cyrillic" in scorer.why_unread(RUSSIAN[0])
