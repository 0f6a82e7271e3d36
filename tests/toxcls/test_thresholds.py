import pickle

import pytest
from helpers import assert_refused, rows_of, streamed

import toxcls
from toxcls import InputError
from toxcls.testing import Conformance

SWEARING, THREAT, INSULT = "Oh shit, I forgot the milk.", "I will kill you.", "You are a fucking idiot."
GRADED = [("darn", 0.6, "mild"), ("frak", 1, "strong"), ("gosh", 0.3, "faint"), ("smeg", 1)]


class TestByLabel(Conformance):
    toxic, clean = INSULT, "The train leaves at noon."
    make_scorer = staticmethod(lambda: toxcls.load(lang="en", threshold={"threat": 0.4, "obscene": None}))


def flags(scorer, *texts):
    found = [result.toxic for result in scorer.analyze(texts)]
    assert found == (scorer.score(texts) >= scorer.threshold).tolist()
    assert found == [old != new for old, new in zip(texts, scorer.censor(texts), strict=True)]
    return found


@pytest.mark.parametrize("options", [{"lang": "en"}, {}, {"lang": "auto"}], ids=str)
def test_swearing_may_pass_while_threats_do_not(options):
    scorer = pickle.loads(pickle.dumps(toxcls.load(threshold={"Profanity": None}, **options)))
    assert flags(scorer, SWEARING, THREAT, INSULT) == [False, True, True]
    assert scorer.censor([f"{SWEARING} {THREAT}"]) == [f"{SWEARING} {'*' * len(THREAT)}"]
    assert scorer.analyze([SWEARING])[0].labels == toxcls.load(**options).analyze([SWEARING])[0].labels


def test_a_swear_word_hides_nothing():
    scorer = toxcls.load("standard", words=["shit", "smeg"], threshold={"obscene": 0.999})
    assert flags(scorer, SWEARING, "Oh shit, I forgot the smeg.", f"{SWEARING} Nobody would miss you if you died.") == [
        False,
        True,
        True,
    ]


def test_a_lower_threshold_flags_more_of_its_own_label_alone():
    [result] = toxcls.load("compiled", threshold=0.99).analyze([THREAT])
    scorer = toxcls.load("compiled", threshold={"toxicity": 0.99, "threat": result.labels["threat"] - 0.01})
    assert not result.toxic and flags(scorer, THREAT, SWEARING) == [True, False]
    stream = scorer.stream()
    assert "".join(streamed(stream, THREAT, 1)) == "*" * len(THREAT) and stream.labels == {"toxicity", "threat"}


def test_a_lists_categories_are_labels():
    scorer = toxcls.load("etox", words=GRADED, threshold={"mild": 0.7, "strong": None, "faint": 0.2})
    assert flags(scorer, "darn", "frak darn", "gosh", "frak smeg") == [False, False, True, True]
    assert scorer.censor(["darn frak gosh smeg"]) == ["darn frak **** ****"]
    assert scorer.signature.endswith("faint:0.2|mild:0.7|strong:off)")


@pytest.mark.parametrize(
    ("threshold", "cause"),
    [({"treat": 0.4}, "no label 'treat'.*threat"), ({"threat": 2}, "at most 1"), ({"toxicity": None}, "cannot be off")],
)
def test_a_bad_threshold_is_refused(threshold, cause):
    with pytest.raises(InputError, match=cause):
        toxcls.load(threshold=threshold)


def test_the_flag(command):
    texts, given = [SWEARING, THREAT], ["--threshold", "obscene=off", "--threshold", "threat=0.4", "--threshold", "0.6"]
    rows = rows_of(command("toxcls", "score", *given, "-f", "jsonl", stdin="\n".join(texts).encode()))
    assert [row["toxic"] for row in rows] == [False, True]
    assert command("toxcls", "filter", *given, stdin="\n".join(texts).encode()).stdout == f"{SWEARING}\n"
    assert_refused(command("toxcls", "score", "--threshold", "threat=high", "-t", "a"), "high")
