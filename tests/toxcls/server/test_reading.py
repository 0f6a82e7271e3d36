"""Which scorer reads a comment, and what moderation says of text that none reads."""

import asyncio
import gzip
import json

import pytest

import toxcls
from toxcls.loading import Loader
from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError
from toxcls.server.moderations import ModerationRequest, moderate
from toxcls.server.perspective import AnalyzeRequest, analyze
from toxcls.server.scorers import Scorers
from toxcls.text.languages import find_language

SIX = {name: {} for name in ("TOXICITY", "SEVERE_TOXICITY", "PROFANITY", "THREAT", "INSULT", "IDENTITY_ATTACK")}
ENGLISH = "The committee met on Tuesday, and it agreed on the budget for next year. " * 5
WELSH = "Mae'r trên yn gadael am hanner dydd bob dydd Llun, ac mae'n cyrraedd y ddinas cyn iddi nosi. "
AMHARIC = "ባቡሩ እኩለ ቀን ላይ ይነሳል"


@pytest.fixture(scope="module")
def default():
    return Scorers(Loader().load)


def scores(scorers, text, **fields):
    request = AnalyzeRequest.model_validate({"comment": {"text": text}, "requestedAttributes": SIX} | fields)
    reply = asyncio.run(analyze(request, scorers, Batcher(100)))
    return {name: each["summaryScore"]["value"] for name, each in reply.get("attributeScores", {}).items()}


def moderated(scorers, given):
    return asyncio.run(moderate(ModerationRequest(input=given), scorers, Batcher(100)))


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize("options", [{}, {"lang": "en"}, {"lang": "auto"}, {"calibration": "perspective"}])
def test_every_attribute_in_every_language_of_the_classifier(options):
    scorers, claimed = Scorers(Loader(**options).load), toxcls.load("compiled").languages
    for code in claimed:
        assert scores(scorers, "12:30", languages=[code]).keys() == SIX.keys(), code


def test_news_in_every_language_of_the_classifier_is_answered(data):
    scorers = Scorers(Loader(lang="en").load)
    row = json.loads(gzip.decompress((data / "ntrex-wide.jsonl.gz").read_bytes()).splitlines()[410])
    texts = [text for name, text in row.items() if find_language(name) in scorers.languages]
    assert len(moderated(scorers, texts)["results"]) > 55
    assert all(scores(scorers, text).keys() == SIX.keys() for text in texts)


@pytest.mark.parametrize("lang", ["auto", "pl,am"])
def test_where_a_list_decides_the_classifier_adds_only_what_it_read(tmp_path, lang):
    (tmp_path / "pol_Latn.txt").write_text("frak\n")
    (tmp_path / "amh_Ethi.txt").write_text("ፍራክ\n")
    scorers = Scorers(Loader("standard", lang=lang.split(","), lists=tmp_path).load)
    polish = scores(scorers, "Dzisiaj jest bardzo ładna pogoda, frak.")
    assert (polish.keys(), polish["TOXICITY"]) == (SIX.keys(), 1)
    assert scores(scorers, AMHARIC, dropUnsupportedAttributes=True) == {"TOXICITY": 0}
    with pytest.raises(ApiError, match="SEVERE_TOXICITY does not support"):
        scores(scorers, AMHARIC)


def test_the_english_list_spares_swedish_but_the_operators_words_hold():
    assert scores(Scorers(Loader(lang="en").load), "matchen är slut")["TOXICITY"] < 0.5
    own = Scorers(Loader("standard", lang="en", words=["frak"], threshold={"threat": 0.4}).load)
    assert scores(own, "Das Wetter ist heute wirklich sehr schön, frak.")["TOXICITY"] == 1


def test_nothing_stands_in_for_a_score_of_another_kind():
    with pytest.raises(ApiError, match="does not support request languages: de"):
        scores(
            Scorers(Loader("etox", lang="en").load), "Das Wetter ist heute schön.", requestedAttributes={"TOXICITY": {}}
        )


@pytest.mark.model
@pytest.mark.parametrize("names", [["detoxify:original"], ["detoxify:original", "standard"]])
def test_an_english_model_does_not_answer_for_other_languages(names):
    scorers = Scorers(Loader(names, calibration="perspective").load)
    for text in "Du bist ein dummes Arschloch.", "Arschloch", "you are a real мудак", ENGLISH + "Eres un hijo de puta.":
        for stated in [], ["en"]:
            assert scores(scorers, text, languages=stated)["TOXICITY"] > 0.7, text
    assert scores(scorers, "Die Hauptstadt ist schön.")["TOXICITY"] < 0.5
    assert scores(scorers, "gg wp, your aim is insane")["THREAT"] < 0.3
    assert moderated(scorers, "Du bist ein dummes Arschloch.")["model"].startswith("calibrated(compiled")
    assert " + " not in moderated(scorers, ENGLISH)["model"]


@pytest.mark.parametrize(
    ("given", "place"),
    [
        (WELSH, 0),
        ([ENGLISH, ENGLISH + WELSH + ENGLISH], 1),
        (ENGLISH.replace(" on Tuesday", f" {AMHARIC} on Tuesday", 1), 0),
        ((ENGLISH + WELSH * 5 + ENGLISH).replace(".", ""), 0),
        (parts(ENGLISH, "ሰላም"), 1),
    ],
    ids=["whole", "a sentence", "inside a sentence", "no stops", "a part"],
)
def test_what_nothing_read_is_not_clean(default, given, place):
    with pytest.raises(ApiError, match=f"input.{place}: "):
        moderated(default, given)


def test_what_was_read_is_not_refused(default):
    texts = [
        "",
        "ok",
        "🙂",
        ENGLISH + "She said ሰላም.",
        ENGLISH + "Сегодня хорошая погода. 今天天气很好。",
        "Wie geht's?",
    ]
    assert [each["flagged"] for each in moderated(default, texts)["results"]] == [False] * len(texts)


def test_a_flag_stands_beside_what_was_not_read(default):
    for given in "You stupid idiot. " + WELSH, parts("You stupid idiot.", WELSH):
        [row] = moderated(default, given)["results"]
        assert (row["flagged"], row["unsupported_language"]) == (True, "cy")
        assert "violence" in row["unsupported_categories"]


@pytest.mark.parametrize("lang", [None, "en", "auto"])
def test_a_category_obeys_the_threshold_of_its_label(default, lang):
    texts = ["Ich kriege dich noch.", "This weather is shit.", "Fuck!"]
    scorers = Scorers(Loader(lang=lang, threshold={"threat": 0.1, "obscene": None}).load)
    for own, expected in (default, [False, True, True]), (scorers, [True, False, False]):
        rows = moderated(own, texts)["results"]
        assert [each["flagged"] for each in rows] == expected
        assert rows[0]["categories"]["violence"] == expected[0]
