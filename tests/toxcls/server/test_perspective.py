import json

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from servers import ask

from toxcls.text.detection import language_of


@pytest.fixture
def comments(port):
    url = f"http://127.0.0.1:{port}/$discovery/rest?version=v1alpha1"
    options = {"discoveryServiceUrl": url, "static_discovery": False, "http": httplib2.Http(proxy_info=None)}
    return discovery.build("commentanalyzer", "v1alpha1", developerKey="sesame", **options).comments()


@pytest.fixture
def analyze(comments):
    usual = {"comment": {"text": "Nice 🙂 day. You moron."}, "requestedAttributes": {"TOXICITY": {}}}
    return lambda **body: comments.analyze(body=usual | body).execute()


def test_googles_own_client(analyze):
    toxic = {"value": 1, "type": "PROBABILITY"}
    assert analyze(clientToken="t", doNotStore=True) == {
        "attributeScores": {
            "TOXICITY": {"summaryScore": toxic, "spanScores": [{"begin": 0, "end": 23, "score": toxic}]}
        },
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "t",
    }
    strict = {"TOXICITY": {"scoreThreshold": 0.5}}
    reply = analyze(spanAnnotations=True, requestedAttributes=strict, languages=["en-US"])
    assert reply["attributeScores"]["TOXICITY"]["spanScores"] == [{"begin": 13, "end": 23, "score": toxic}]
    assert "attributeScores" not in analyze(comment={"text": "Hello."}, requestedAttributes=strict)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"comment": {"text": ""}}, "COMMENT_EMPTY"),
        ({"comment": {"text": "a" * 20_479 + "é"}}, "COMMENT_TOO_LONG"),
        ({"languages": ["nl"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        ({"requestedAttributes": {"THREAT": {}}}, "UNKNOWN_ATTRIBUTE"),
    ],
)
def test_perspectives_errors(analyze, body, kind):
    with pytest.raises(HttpError) as caught:
        analyze(**body)
    assert (caught.value.status_code, caught.value.error_details[0]["errorType"]) == (400, kind)


def test_an_unstated_language_is_detected_and_refused(analyze):
    french = {"text": "Je ne suis pas du tout d'accord avec vous."}
    with pytest.raises(HttpError) as caught:
        analyze(comment=french)
    facts = caught.value.error_details[0]["languageNotSupportedByAttributeError"]
    assert facts == {"detectedLanguages": ["fr"], "attribute": "TOXICITY"}
    assert analyze(comment=french, dropUnsupportedAttributes=True) == {"languages": ["fr"], "detectedLanguages": ["fr"]}
    stated = analyze(comment=french, languages=["en"])
    assert (stated["languages"], stated["detectedLanguages"], "attributeScores" in stated) == (["en"], ["fr"], True)


def test_only_a_clear_language_counts():
    for chat in (
        "lol",
        "hi there",
        "thx m8",
        "hahahaha",
        "🙂🙂🙂",
        "https://example.com/a/b",
        "1234 5678 90",
        "Déjà vu!",
        " ",
    ):
        assert language_of(chat, ["eng_Latn"]) == "eng_Latn", chat
    assert [language_of(chat, ["rus_Cyrl"]) for chat in ("ok", "lol")] == ["rus_Cyrl"] * 2
    assert language_of("Привет", ["eng_Latn"])[-4:] == "Cyrl"
    assert language_of("Das ist doch wirklich nicht wahr.", ["eng_Latn", "deu_Latn"]) == "deu_Latn"
    assert language_of("這是一個很好的問題。", ["zho_Hant"]) == "zho_Hant"
    texts = "This is plain English.", "Maayong buntag kaninyong tanan, kumusta ka?", "Я знаю, где ты живёшь."
    assert [language_of(text, ["eng_Latn", "ceb_Latn"]) for text in texts] == ["eng_Latn", "ceb_Latn", "rus_Cyrl"]


def test_a_suggested_score_is_accepted(comments):
    body = {"comment": {"text": "Good morning to you."}, "clientToken": "t", "communityId": "c", "languages": ["en"]}
    scores = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
    reply = comments.suggestscore(body=body | scores).execute()
    assert reply == {"detectedLanguages": ["en"], "requestedLanguages": ["en"], "clientToken": "t"}
    with pytest.raises(HttpError, match="Missing attribute_scores"):
        comments.suggestscore(body=body).execute()


def test_a_threat_passes_the_old_threshold(calibrated_port):
    wanted = {name: {"scoreThreshold": 0.7} for name in ("THREAT", "PROFANITY", "IDENTITY_ATTACK")}
    body = {"comment": {"text": "I will shoot you tomorrow."}, "requestedAttributes": wanted}
    assert list(json.loads(ask(calibrated_port, "/v1alpha1/comments:analyze", body)[1])["attributeScores"]) == [
        "THREAT"
    ]
