import json
import re

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given
from hypothesis import strategies as st
from servers import ask, serving

from toxcls.server.comments import parts_of
from toxcls.text.detection import language_of

SIX = {name: {} for name in ("TOXICITY", "SEVERE_TOXICITY", "PROFANITY", "THREAT", "INSULT", "IDENTITY_ATTACK")}
MARKUP = "<p>,</p>,<b>,</b>,<br>,<rt>,<!--,-->,<![CDATA[,<script>,&amp;,&nGt;,Hi.,<img alt=".split(",")  # noqa: SIM905
PATH = "/v1alpha1/comments:analyze"


def google(port, key="sesame"):
    url = f"http://127.0.0.1:{port}/$discovery/rest?version=v1alpha1"
    options = {"discoveryServiceUrl": url, "static_discovery": False, "http": httplib2.Http(proxy_info=None)}
    return discovery.build("commentanalyzer", "v1alpha1", developerKey=key, **options)


def batched(client, *requests):
    """Each one's reply, or its error."""
    answers = {}
    batch = client.new_batch_http_request(lambda name, reply, error: answers.update({name: error or reply}))
    names = [f"a name that is long enough for its header to be folded {at}" for at in range(len(requests))]
    for name, request in zip(names, requests, strict=True):
        batch.add(request, request_id=name)
    batch.execute()
    return [answers[name] for name in names]


def body_of(text, attributes=SIX):
    return {"comment": {"text": text}, "requestedAttributes": attributes}


def values(reply):
    return {name: each["summaryScore"]["value"] for name, each in reply["attributeScores"].items()}


@pytest.fixture
def comments(port):
    return google(port).comments()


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


def test_a_batch_in_five_languages_to_a_server_for_english():
    insults = {
        "en": "You are a stupid idiot.",
        "de": "Du bist ein dummer Idiot.",
        "es": "Eres un idiota y nadie te quiere aquí.",
        "ru": "Ты тупой идиот, и все это знают.",
        "zh": "你这个白痴，滚出去。",
    }
    with serving("--lang", "en", "--calibration", "perspective", "--api-key", "sesame") as server:
        client = google(server.port)
        texts = [*insults.values(), "Die Hauptstadt von Deutschland ist Berlin.", "ባቡሩ እኩለ ቀን ላይ ይነሳል።"]
        *rude, calm, unread = batched(client, *(client.comments().analyze(body=body_of(text)) for text in texts))
    assert [each["languages"] for each in rude] == [[code] for code in insults]
    assert all(each.keys() == SIX.keys() and each["INSULT"] > 0.7 > each["THREAT"] for each in map(values, rude))
    assert max(values(calm).values()) < 0.5
    assert unread.error_details[0]["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
    assert server.log == ""


def test_each_part_of_a_batch_needs_the_key(port):
    body, client = body_of("You moron.", {"TOXICITY": {}}), google(port)
    requests = [google(port, key).comments().analyze(body=body) for key in ("sesame", "wrong", None)]
    right, *wrong = batched(client, *requests)
    assert (values(right), [each.status_code for each in wrong]) == ({"TOXICITY": 1}, [401, 401])


def send_batch(port, *parts, end="--b--", kind="multipart/mixed; boundary=b"):
    body = "".join(f"--b\r\n{part}\r\n" for part in parts) + end
    return ask(port, "/batch", body.encode(), kind=kind)


def test_a_bad_part_fails_alone(port):
    good = f"Content-ID: <é>\r\n\r\nPOST {PATH}\r\n\r\n{json.dumps(body_of('Hi', {'TOXICITY': {}}))}"
    others = [good.replace(PATH, path) for path in ("/batch", "/v1/score")]
    status, reply = send_batch(port, good, *others, good[:-1], "no head", good)
    assert (status, re.findall(r"HTTP/1.1 (\d+)", reply)) == (200, ["200", "404", "404", "400", "400", "200"])


@pytest.mark.parametrize(
    ("parts", "options"), [(0, {}), (1001, {}), (1, {"end": ""}), (1, {"kind": "multipart/mixed"}), (1, {"kind": None})]
)
def test_a_bad_batch_is_refused(port, parts, options):
    status, reply = send_batch(port, *["\r\n"] * parts, **options)
    assert (status, json.loads(reply)["error"]["message"][:7]) == (400, "A batch")


def test_html_is_read_as_it_is_shown(analyze):
    def flagged(html):
        wanted = {"TOXICITY": {"scoreThreshold": 0.5}}
        reply = analyze(comment={"text": html, "type": "HTML"}, requestedAttributes=wanted, spanAnnotations=True)
        scores, units = reply.get("attributeScores", {}).get("TOXICITY", {}), html.encode("utf-16-le")
        spans = [
            units[2 * each["begin"] : 2 * each["end"]].decode("utf-16-le") for each in scores.get("spanScores", ())
        ]
        return "summaryScore" in scores, spans

    assert flagged("<p>Nice 🙂 &amp; calm. You m&#111;<b>ro</b>n.</p><p>Bye.</p>") == (True, ["You m&#111;<b>ro</b>n."])
    assert flagged('<p>Hello <img alt="a moron"> there.') == (True, ["a moron"])
    assert flagged("Hi. <!-- moron -->") == (True, ["moron"])
    assert flagged("<p>Hello</p>you<b>moron</b>")[0]
    assert flagged('<a class="moron" href="/moron">Hello.</a>') == (False, [])
    with pytest.raises(HttpError, match="COMMENT_EMPTY"):
        flagged("<p><br></p>")


@given(st.lists(st.sampled_from([*"<>&\"' \n\r\0.🙂a", *MARKUP])).map("".join))
def test_the_sentences_of_any_html_lie_within_it(html):
    whole, *sentences = parts_of(html, True, "en")
    assert all(0 <= each.begin < each.end <= whole.end and each.text in whole.text for each in sentences)


def test_an_unsupported_attribute_is_dropped_on_request(analyze):
    wanted = {"TOXICITY": {}, "THREAT": {}, "FLIRTATION": {}}
    assert values(analyze(requestedAttributes=wanted, dropUnsupportedAttributes=True)) == {"TOXICITY": 1}


def test_a_mixed_comment_is_scored(analyze):
    text = "What a moron you are. Сегодня очень хорошая погода, и мы идём гулять в парк."
    reply = analyze(comment={"text": text}, spanAnnotations=True)
    assert (values(reply), reply["detectedLanguages"]) == ({"TOXICITY": 1}, ["ru", "en"])
    assert [each["end"] for each in reply["attributeScores"]["TOXICITY"]["spanScores"]] == [22]  # not the unread one
    assert values(analyze(languages=["nl", "en"])) == {"TOXICITY": 1}


@pytest.mark.parametrize("text", ["gg wp, your aim is insane", "That boss killed me twice", "Du bist ein Idiot"])
def test_a_trace_of_a_threat_is_not_stretched_into_one(calibrated_port, text):
    assert values(json.loads(ask(calibrated_port, PATH, body_of(text))[1]))["THREAT"] < 0.3
