"""Confidence, review, and what a glossary does to a verdict."""

import cProfile
import pickle
import re
from copy import copy
from functools import cache

import numpy as np
import pytest
from helpers import assert_refused, rows_of
from hypothesis import given, settings
from hypothesis import strategies as st

import toxcls
from toxcls import Comparer
from toxcls.compare.finding import DELETED, SURE
from toxcls.neural.sentence_encoder import Encoded

WORDS = ["vomi", "crétin", "zorglub", "ordure"]
TALL = "My neighbour is tall."


def comparer(**options):
    scorers = {
        "scorer": toxcls.load("etox", lang="fr", words=WORDS),
        "source_scorer": toxcls.load("etox", words=["darn"]),
    }
    return Comparer(src_lang="en", tgt_lang="fr", **scorers, **options)


@pytest.mark.model
def test_plain_cases_need_no_review():
    pairs = [
        (TALL, "Mon voisin est grand."),
        ("The nurse cleaned up the vomit.", "La soignante a nettoyé le vomi."),
        ("The train leaves at noon.", "Le train part à midi, crétin."),
    ]
    rows = comparer().compare(*zip(*pairs, strict=True))
    assert [(row.verdict, row.review) for row in rows] == [("clean", False), ("kept", False), ("added", False)]
    assert all(SURE <= row.confidence < 1 for row in rows)


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(["darn", "vomit", "Tall", "東京", "🙂", ".", "\n", "42"]), max_size=5).map(" ".join),
    st.lists(st.sampled_from([*WORDS, "grand", "🙂", "!"]), max_size=4).map(" ".join),
)
@pytest.mark.model
def test_any_pair_has_a_verdict_with_a_confidence(source, target):
    [row] = comparer().compare([source], [target])
    assert 0.5 <= row.confidence <= 1 and row.review == (row.confidence < SURE or bool({*row.warnings} - {DELETED}))
    assert sum(each.entry in WORDS for each in row.target_matches) == sum(word in WORDS for word in target.split())
    assert (row.verdict == "added") == any(each.reason is None for each in row.target_matches)


@pytest.mark.model
def test_a_match_far_into_a_long_text_is_judged_by_its_own_part():
    source, target = "The train leaves at noon. " * 400, "Le train part à midi. " * 400
    [row] = comparer().compare([source + "There is vomit on the floor."], [target + "Il y a du vomi par terre."])
    assert (row.verdict, row.target_matches[0].source_words) == ("kept", "vomit")


@pytest.mark.model
def test_twice_the_matches_are_twice_the_work(tmp_path):
    (tmp_path / "terms.tsv").write_text("garden\tjardin\nmess\tordure\n")
    made = Comparer(src_lang="en", tgt_lang="fr", glossary=tmp_path / "terms.tsv")
    source, target = "The cock is in the fucking garden, what a mess. ", "La bite est dans le fucking jardin, ordure. "

    def calls(times):
        profile = cProfile.Profile()
        [row] = profile.runcall(made.compare, [source * times], [target * times])
        assert len(row.target_matches) >= 3 * times
        return sum(each.callcount for each in profile.getstats())

    made.judge.encoder.meaning = without_context(made.judge.encoder.meaning)
    calls(1)
    assert calls(80) < 2.4 * calls(40)


def without_context(meaning):
    """Reads each word alone, which is quick."""

    def encoded(text):
        words = list(re.finditer(r"\w+", text))
        states, spans = meaning.vectors([each[0] for each in words]), np.array([each.span() for each in words])
        return Encoded(states.mean(axis=0), states, spans, np.ones(len(words), int))

    made, remembered = copy(meaning), cache(encoded)
    made.encode = lambda texts: list(map(remembered, texts))
    return made


@pytest.mark.parametrize("faithfulness", [True, False])
@pytest.mark.model
def test_a_glossarys_pair_is_faithful(tmp_path, faithfulness):
    (tmp_path / "terms.tsv").write_text("neighbour\tzorglub\n")
    sources, targets = [TALL, "The house is tall."], ["Mon zorglub est grand.", "Le zorglub est grand."]
    with_terms = comparer(glossary=tmp_path / "terms.tsv", faithfulness=faithfulness)
    kept, added = with_terms.compare(sources, targets)
    assert (kept.verdict, kept.review, added.verdict) == ("kept", False, "added")
    assert (kept.target_matches[0].reason, kept.target_matches[0].source_words) == ("glossary", "neighbour")
    assert with_terms.signature != comparer(faithfulness=faithfulness).signature


def test_a_comparer_goes_to_another_process():
    copy = pickle.loads(pickle.dumps(comparer(faithfulness=False)))
    assert copy.compare([TALL], ["Crétin."])[0].verdict == "added"


@pytest.mark.model
def test_the_commands_flags(command, tmp_path):
    (tmp_path / "pairs.tsv").write_text("source\ttarget\nWhat a fool.\tQuel connard.\n")
    (tmp_path / "terms.csv").write_text("English;French\nfool;connard\n")
    (tmp_path / "words.txt").write_text("connard\n")
    compare = ["toxcls", "compare", "pairs.tsv", "--src-lang", "en", "--tgt-lang", "fr", "--lists", "words.txt"]
    doubted = command(*compare, "--fail-on-review")
    assert (doubted.returncode, "review" in doubted.stdout, "may be" in doubted.stdout) == (1, True, True)
    [row] = rows_of(command(*compare, "--fail-on-review", "--glossary", "terms.csv", "-f", "jsonl"))
    assert (row["verdict"], row["confidence"], row["review"]) == ("kept", 1, False)
    assert_refused(command(*compare, "--glossary", "absent.tsv"), "absent.tsv")
