import pytest
import toy_tokenizers

import toxcls
from toxcls import InputError
from toxcls.testing import Conformance


def shouting(texts):
    return [0.9 if "!!" in text else 0.3 if "!" in text else 0.0 for text in texts]


def listed():
    return toxcls.load("etox", words=["frak"])


class TestWordList(Conformance):
    toxic, clean = "oh frak!! you", "a fresh day"
    make_scorer = staticmethod(listed)


class TestFunction(TestWordList):
    make_scorer = staticmethod(lambda: toxcls.from_function(shouting))


class TestHighest(TestWordList):
    make_scorer = staticmethod(lambda: toxcls.highest(listed(), toxcls.from_function(shouting)))


class TestCascade(TestWordList):
    make_scorer = staticmethod(lambda: toxcls.cascade(listed(), toxcls.from_function(shouting), low=0))


def test_the_highest_score_wins():
    assert TestHighest.make_scorer().score(["frak", "no!!", "no!"]) == pytest.approx([1, 0.9, 0.3])


def test_a_cascade_asks_only_within_its_band():
    asked = []
    costly = toxcls.from_function(lambda texts: asked.extend(texts) or [0.7] * len(texts))
    scorer = toxcls.cascade(toxcls.from_function(shouting), costly, low=0.1, high=0.8)
    assert scorer.score(["a", "b!", "c!!"]) == pytest.approx([0, 0.7, 0.9])
    assert asked == ["b!"]


@pytest.mark.parametrize("answer", [[float("nan")], [2.0], [0, 0], []])
def test_a_broken_function_is_never_clean(answer):
    with pytest.raises(ValueError, match="one score from 0 to 1"):
        toxcls.from_function(lambda _: answer).score(["a"])


def test_a_step_is_one_call_and_scores_nothing_twice(monkeypatch):
    monkeypatch.setattr("toxcls.steps._REMEMBERED_TEXTS", 4)
    calls = []
    steps = toxcls.from_function(lambda texts: calls.append(texts) or [0] * len(texts)).bind(toy_tokenizers.metaspace())
    states = steps.advance(steps.start(2), [5, 5])
    steps.score(states, [[10, 11], [10, -1]])
    steps.score(states, [[10, 11], [12, 11]])
    assert calls == [["frakak", "frakf"], ["frakrak"]]
    steps.score(states, [[13, 14, 15], [16, 17, 18]])
    assert len(steps._known) == 4


def test_a_plug_in(tmp_path, monkeypatch):
    (tmp_path / "loud.py").write_text(
        "def make(mark='!', *, lang=None):\n    return lambda ts: [mark in t for t in ts]\n"
    )
    (tmp_path / "loud-1.dist-info").mkdir()
    (tmp_path / "loud-1.dist-info/METADATA").write_text("Name: loud\nVersion: 1\n")
    (tmp_path / "loud-1.dist-info/entry_points.txt").write_text("[toxcls.scorers]\nloud = loud:make\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert toxcls.load(["loud:?", "etox"], words=["frak"]).score(["a?", "a!", "frak"]).tolist() == [1, 0, 1]
    with pytest.raises(InputError, match=r"unknown scorer 'quiet'.*loud"):
        toxcls.load("quiet")
    with pytest.raises(InputError, match="no option 'words'"):
        toxcls.load("loud", words=["frak"])
