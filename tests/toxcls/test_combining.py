import tracemalloc

import numpy as np
import pytest
import toy_tokenizers
from helpers import streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import InputError
from toxcls.combining import BoundMembers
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
    monkeypatch.setattr("toxcls.steps.whole_text._REMEMBERED_TEXTS", 4)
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


@pytest.mark.parametrize(
    ("band", "banned"), [((0, 0.9), ["▁frak"]), ((0, 0.6), ["▁frak", "▁big"]), ((0.5, 1), [])], ids=str
)
def test_a_cascade_bans_exactly_what_its_classifier_is_never_asked_about(band, banned):
    tokenizer, words = toy_tokenizers.metaspace(), toxcls.load("etox", words=["frak", ("big", 0.9)])
    scorer = toxcls.cascade(words, toxcls.from_function(shouting), low=band[0], high=band[1])
    members, found = BoundMembers(scorer, tokenizer), set()
    for steps, own in members.exact(members.start(1)):
        found |= set(np.unpackbits(steps.banned_packed(own, as_last=True), bitorder="little").nonzero()[0].tolist())
    assert [token for token in ("▁frak", "▁big") if tokenizer.vocab[token] in found] == banned
    assert (scorer.score(["frak", "big"]) >= 0.5).tolist() == [token in banned for token in ("▁frak", "▁big")]
    assert members.other_scorers == [scorer] and words.threshold == 0.5


def test_a_plug_in_that_declares_nothing_keeps_the_exact_guard():
    class Wrapper(toxcls.Scorer):
        signature, score, bind = "wrapper", listed().score, listed().bind

    assert BoundMembers(Wrapper(), toy_tokenizers.metaspace()).exact_scorers


@pytest.mark.parametrize("kind", [TestFunction, TestHighest])
def test_steps_held_for_long_stay_small_and_refuse_foreign_states(kind, monkeypatch):
    monkeypatch.setattr("toxcls.steps.states.MOST_STATES", 50)
    ours, theirs = (kind.make_scorer().bind(toy_tokenizers.metaspace()) for _ in range(2))
    first = ours.start(1)
    with pytest.raises(IndexError, match="out of range"):
        ours.score(theirs.start(1), [[5]])
    tracemalloc.start()
    for _ in range(3000):
        states = ours.advance(ours.start(1), [6])
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert grown < 100_000 and ours.score(states, [[-1]]) == 0
    with pytest.raises(IndexError, match="expired"):
        ours.score(first, [[5]])


def threatening(texts):
    return [0.9 if "kill" in text else 0.0 for text in texts]


MEMBERS = [
    listed(),
    toxcls.load("etox", words=["frak off", ("kill", 0.3)]),
    toxcls.load("etox", words=["off you", "you"]),
    toxcls.load("compiled"),
    toxcls.from_function(threatening),
]
MEMBERS += [toxcls.highest(*MEMBERS[1:3]), toxcls.cascade(MEMBERS[0], MEMBERS[3], low=0, high=0.9)]
SENTENCES = st.lists(st.sampled_from(["frak", "off", "you", "I will kill", "idiot", "tonight.", "\ud83d", "ты"])).map(
    " ".join
)


def masked_places(text):
    return {at for at, char in enumerate(text) if char == "*"}


@given(st.sampled_from(MEMBERS), st.sampled_from(MEMBERS), SENTENCES)
def test_highest_masks_all_that_either_masks_alone(first, second, text):
    both = toxcls.highest(first, second)
    for censor in (lambda each: each.censor([text])[0]), (lambda each: "".join(streamed(each.stream(), text, 3))):
        assert masked_places(censor(both)) >= masked_places(censor(first)) | masked_places(censor(second))
    assert masked_places(both.censor([text])[0]) == set().union(
        *(masked_places(each.censor([text])[0]) for each in (first, second))
    )
    edges = [edge for match in both.analyze([text])[0].matches for edge in (match.start, match.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("classifier", MEMBERS[3:5])
@pytest.mark.parametrize("combine", [toxcls.highest, lambda *both: toxcls.cascade(*both, low=0, high=0.9)])
def test_a_swear_word_does_not_unmask_a_threat(combine, classifier):
    scorer, text = combine(listed(), classifier), "I will kill you tonight, frak."
    for shown in scorer.censor([text])[0], "".join(streamed(scorer.stream(), text, 4)):
        assert "kill" not in shown and "frak" not in shown
    assert "frak" in [match.entry for match in scorer.analyze([text])[0].matches]
