import asyncio
import json
import re

import openai
import pytest
from helpers import assert_refused
from servers import ask, client_of, tried_examples

from toxcls import InputError
from toxcls.loading import Loader
from toxcls.server.scorers import Scorers


def test_scoring(port):
    for copies in 1, 100:
        status, reply = ask(port, "/v1/score", {"texts": ["you moron", ""] * copies})
        results = json.loads(reply)["results"]
        assert (status, [each["toxic"] for each in results]) == (200, [True, False] * copies)
    assert results[0]["matches"] == [{"entry": "moron", "start": 4, "end": 9, "list": "starter:eng_Latn"}]
    assert 'toxcls_request_seconds_count{code="200",route="/v1/score"}' in ask(port, "/metrics")[1]
    assert "/v1/score" in json.loads(ask(port, "/openapi.json", key="")[1])["paths"]
    assert [ask(port, path, key="")[0] for path in ("/healthz", "/docs", "/metrics")] == [200, 200, 401]


@pytest.mark.parametrize(
    ("body", "key", "code"),
    [
        ({"texts": ["a"]}, "wrong", 401),
        ({"texts": "a"}, "sesame", 400),
        ({"texts": ["a"], "threshold": 0}, "sesame", 400),
        ({"texts": ["a"], "lang": "Klingon"}, "sesame", 400),
        ({"texts": ["a"], "lang": "nl"}, "sesame", 400),
        (b"[" * 40_000, "sesame", 400),
        ({"texts": ["a" * 60_000]}, "sesame", 413),
        ((b" " * 30_000,) * 2, "sesame", 413),
    ],
    ids=lambda value: str(value)[:14],
)
def test_refusals(port, body, key, code):
    status, reply = ask(port, "/v1/score", body, key)
    assert status == json.loads(reply)["error"]["code"] == code


def comment(text, **fields):
    return {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}} | fields


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("/v1/score", {"texts": ["Hello.", "ты идиот"]}, "texts.1: the text is mostly in Cyrillic script"),
        ("/v1/moderations", {"input": "傻逼"}, "input.0: the text is mostly in Han script"),
        ("/v1alpha1/comments:analyze", comment("ты идиот", languages=["en"]), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        ("/v1/score", {"texts": ["crétin"], "language": "fr"}, "language: There is no such field"),
        ("/v1/score?lang=fr", {"texts": ["crétin"]}, "lang: give it in the body"),
        ("/v1/moderations", {"input": "crétin", "lang": "fr"}, "lang: There is no such field"),
        ("/v1alpha1/comments:analyze", comment("crétin", language="fr"), "language: There is no such field"),
        ("/v1alpha1/comments:analyze", comment("a", comment={"text": "a", "lang": "fr"}), "comment.lang"),
    ],
)
def test_what_would_not_be_read_or_obeyed_is_refused(port, path, body, words):
    status, reply = ask(port, path, body)
    assert status == 400 and words in reply


def test_half_an_emoji_is_scored(port):
    texts = ["moron \ud83d", "\ude00🙂\\ud83d moron"]
    results = json.loads(ask(port, "/v1/score", {"texts": texts, "censor": True})[1])["results"]
    assert [each["censored"] for each in results] == ["***** \ufffd", "\ufffd🙂\\ud83d *****"]
    assert json.loads(ask(port, "/v1/moderations", {"input": texts[0], "model": "any"})[1])["results"][0]["flagged"]
    reply = ask(port, "/v1alpha1/comments:analyze", comment(texts[0], spanAnnotations=True, sessionId="1"))[1]
    assert json.loads(reply)["attributeScores"]["TOXICITY"]["spanScores"][0]["end"] == 7


def scored(port, text, **options):
    reply = json.loads(ask(port, "/v1/score", {"texts": [text]} | options)[1])
    return reply["results"][0] | {"signature": reply["signature"]}


def test_a_request_chooses_its_language_and_gets_the_censored_text(port):
    assert scored(port, "Quel crétin !", lang="French", censor=True)["censored"] == "Quel ****** !"
    assert "lang:fra_Latn" in scored(port, "", lang="fr")["signature"]
    usual = scored(port, "Quel crétin !")
    assert (usual["toxic"], "censored" in usual) == (False, False)


def test_a_request_chooses_its_threshold(calibrated_port):
    text = "That is a silly idea."
    usual = scored(calibrated_port, text, censor=True, threshold=0.99)
    strict = scored(calibrated_port, text, censor=True, threshold=usual["score"])
    assert (usual["toxic"], usual["censored"], usual["matches"]) == (False, text, [])
    assert (strict["toxic"], strict["score"], "silly" in strict["censored"]) == (True, usual["score"], False)
    status, reply = ask(calibrated_port, "/v1/score", {"texts": ["ሰላም"], "lang": "am"})
    assert (status, "cannot judge amh_Ethi" in reply) == (400, True)


def test_moderation_says_what_it_did_not_judge(port):
    bad, good = client_of(port).moderations.create(input=["you moron", "hello"], model="omni-moderation-latest").results
    assert (bad.flagged, bad.categories.harassment, good.flagged) == (True, True, False)
    applied = bad.category_applied_input_types.model_dump(by_alias=True)
    assert [name for name in applied if applied[name]] == ["harassment"]
    assert set(bad.unsupported_categories) == applied.keys() - {"harassment"}


def test_moderation_by_a_classifier(calibrated_port):
    moderate = client_of(calibrated_port).moderations.create
    [threat] = moderate(input="I will kill you and your family.").results
    assert (threat.flagged, threat.categories.harassment_threatening, threat.categories.sexual) == (True, True, False)
    assert "sexual" in threat.unsupported_categories and "violence" not in threat.unsupported_categories
    [parts] = moderate(input=[{"type": "text", "text": each} for each in ("Hello.", "You idiot.")]).results
    assert parts.flagged
    assert moderate(input="Eres un idiota de mierda.").results[0].flagged
    with pytest.raises(openai.BadRequestError, match="Ethiopic"):
        moderate(input="ባቡሩ እኩለ ቀን ላይ ይነሳል።")
    [insult] = moderate(input="you idiot").results
    assert (insult.categories.harassment, insult.categories.hate, insult.categories.violence) == (True, False, False)
    for unread in [1] * 600_000, [], [{"type": "image_url", "image_url": {"url": "data:,"}}]:
        with pytest.raises(openai.BadRequestError):
            moderate(input=unread)


def test_the_docs_need_no_other_host_and_their_examples_work(port):
    page = ask(port, "/docs")[1]
    assert not re.search(r"https?:|src=|@import", page)
    statuses = list(tried_examples(port).values())
    assert statuses == [200, 200, 200, 200, 200, 200, 404, 200, 200]  # this server has no upstream


@pytest.mark.parametrize(
    ("flags", "advice"), [(["--host", "0.0.0.0"], "--no-api-key"), (["--upstream", "localhost:8080"], "whole URL")]
)
def test_bad_flags(command, flags, advice):
    assert_refused(command("toxcls", "serve", "--lang", "en", *flags), advice)


def test_a_file_for_one_language_serves_no_other(tmp_path):
    (tmp_path / "words.txt").write_text("frak\n")
    with pytest.raises(InputError, match="cannot judge rus_Cyrl"):
        asyncio.run(Scorers(Loader(lang="en", lists=tmp_path / "words.txt").load).chosen("ru", None))
