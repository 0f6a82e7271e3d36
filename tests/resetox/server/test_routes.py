import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
from libretranslate_aio import BadRequestError, LibreTranslate
from libretranslatepy import LibreTranslateAPI
from servers import ask, tried_examples

from resetox import Translator
from resetox.server.languages import language_named, name_of
from toxcls.text.languages import language_table

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data; boundary=cut"
INTO_FRENCH = {"source": "en", "target": "fr"}
INVENTING = "I don't like shaggy ladies."


def posted(port, body, kind="application/json", path="/translate"):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("POST", path, body.encode() if isinstance(body, str) else body, {"content-type": kind})
        response = connection.getresponse()
        return response.status, json.load(response)


def translated(port, q, **fields):
    status, reply = posted(port, json.dumps({"q": q, "api_key": "sesame"} | INTO_FRENCH | fields))
    assert status == 200, reply
    return reply


@pytest.fixture
def address(port, monkeypatch):
    """Both clients default to a public host, and obey a proxy."""
    monkeypatch.setenv("no_proxy", "*")
    return f"http://127.0.0.1:{port}"


def test_libretranslatepy_needs_only_the_address(address):
    client = LibreTranslateAPI(address, "sesame")
    assert client.translate("The house is blue.", "en", "fr") == "La maison est bleue."
    assert client.translate("The house is blue.", "auto", "de") == "Das Haus ist blau."
    [found] = client.detect("La maison de mon père est bleue.")
    assert found["language"] == "fr" and 50 < found["confidence"] <= 100
    targets = {each["code"]: sorted(each["targets"]) for each in client.languages()}
    assert targets == {"en": ["de", "fr", "ro"], "fr": [], "de": [], "ro": []}
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(address, "wrong").translate("Hello.", "en", "fr")


def test_a_client_that_sends_lists_and_reads_errors(address):
    with LibreTranslate(base_url=address, api_key="sesame") as client:
        reply = client.translate(["The house is blue.", ""], source="auto", target="fr", alternatives=2)
        assert (reply.translated_text, reply.alternatives) == (["La maison est bleue.", ""], [[], []])
        assert [each.language for each in reply.detected_language] == ["en", "en"]
        assert client.languages()[0].name == "English"
        with pytest.raises(BadRequestError, match=r"does not translate English \(en\) into Spanish \(es\)"):
            client.translate("Hello.", source="en", target="es")


def test_every_way_to_send_a_request_gives_the_same(port):
    fields = {"q": "A café: 100%", "api_key": "sesame"} | INTO_FRENCH
    parts = (f'--cut\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{fields[name]}\r\n' for name in fields)
    usual = posted(port, json.dumps(fields | {"format": None}))
    assert re.search("(?i)café.*100", usual[1]["translatedText"])
    assert usual == posted(port, json.dumps(fields), FORM) == posted(port, urlencode(fields), FORM)
    assert usual == posted(port, urlencode(fields).replace("%C3%A9", "é"), FORM)
    assert usual == posted(port, "".join(parts) + "--cut--\r\n", MULTIPART)
    assert usual == posted(port, "", path=f"/translate?{urlencode(fields)}")


def test_clients_at_once_get_the_rows_of_a_translator(port, t5):
    asked, expected = {"fr": [INVENTING, "Good night.\nThank you.", "Hello {name} 👍"], "de": ["Thank you."]}, {}
    for target, texts in asked.items():
        for row in Translator(**t5 | {"tgt_lang": target}, faithfulness=False).translate(texts):
            fields = {name: getattr(row, name) for name in ("status", "review", "confidence", "warnings")}
            expected[row.source, target] = {"translatedText": row.translation} | fields
    with ThreadPoolExecutor(len(expected)) as pool:
        replies = list(pool.map(lambda each: translated(port, each[0], target=each[1]), expected))
    assert replies == list(expected.values())
    assert [expected[INVENTING, "fr"][name] for name in ("status", "review")] == ["mitigated", True]


def test_html_keeps_its_markup_and_is_as_bad_as_its_worst_text(port):
    page = f'<p class="a"><b>The house is blue.</b></p><script>let good = "morning"</script><p>{INVENTING}</p>'
    reply = translated(port, [page, "<br>", "<i>Thank you.</i>"], format="html")
    start = '<p class="a"><b>La maison est bleue.</b></p><script>let good = "morning"</script><p>Je '
    assert reply["translatedText"][0].startswith(start) and reply["translatedText"][1] == "<br>"
    assert (reply["status"], reply["review"]) == (["mitigated", "clean", "clean"], [True, False, False])


def test_a_text_in_the_target_language_stays_and_is_not_called_clean_unread(port):
    reply = translated(port, text := "Ce garçon est vraiment un crétin.", source="auto")
    assert (reply["translatedText"], reply["status"], reply["detectedLanguage"]["language"]) == (text, "kept", "fr")


def test_a_text_in_another_language_than_the_rest_is_for_review(port):
    texts = [
        "The children are playing in the garden behind the house.",
        "It is raining.",
        "Das ist nicht gut für mich.",
    ]
    reply = translated(port, texts, source="auto")
    assert reply["review"] == [False, False, True] and "seems to be in German" in reply["warnings"][2][-1]
    assert translated(port, [], source="auto")["translatedText"] == []
    assert translated(port, "42", source="auto")["translatedText"] == "42"


def test_compare_takes_any_pair_that_has_lists(port):
    def compared(*values):
        fields = dict(zip(("sources", "targets", "src_lang", "tgt_lang"), values, strict=True))
        status, reply = ask(port, "/v1/compare", fields)
        return json.loads(reply)["results" if status == 200 else "error"]

    sources, targets = ["Hello.", "Hello.", "You idiot.", "You idiot."], ["Hola.", "Hola, idiota.", "Idiota.", "Tú."]
    rows = compared(sources * 10, targets * 10, "en", "Spanish")
    assert [row["verdict"] for row in rows] == ["clean", "added", "kept", "deleted"] * 10
    assert [rows[1]["target_matches"][0][name] for name in ("entry", "start", "end")] == ["idiota", 6, 12]
    assert compared("Bonjour.", "Hello, moron.", "fr", "en")[0]["verdict"] == "added"
    assert "must be aligned" in compared(sources, targets[:1], "en", "es")
    for pair in ("en", "nl"), ("nl", "en"):
        assert compared(["a"], ["b"], *pair) == "this server has no word list for nld_Latn (Dutch)"


@pytest.mark.parametrize(
    ("body", "kind", "code", "cause"),
    [
        ({"api_key": None}, None, 403, "api_key"),
        ({"api_key": ["sesame"]}, None, 403, "api_key"),
        ({"q": None}, None, 400, "q: Field required"),
        ({"q": [1]}, None, 400, "q: "),
        ({"q": ["a"] * 10_001}, None, 400, "at most 10,000"),
        ({"q": "a" * 100_000}, None, 413, "at most 100000 bytes"),
        ({"format": "pdf"}, None, 400, "'text' or 'html'"),
        ({"target": "auto"}, None, 400, "'auto' is not a known language"),
        ({"source": "de"}, None, 400, "German (de) into French (fr)"),
        ("[]", "application/json", 400, "JSON object"),
        ("[" * 9000, "application/json", 400, "not valid JSON"),
        ("q=caf%E9", FORM, 400, "UTF-8"),
        ("q=a&" * 11_000, FORM, 400, "at most 10,000 texts"),
        ("no boundary", MULTIPART, 400, "cannot be read"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_refusals(port, body, kind, code, cause):
    usual = {"q": "Hello.", "api_key": "sesame"} | INTO_FRENCH
    status, reply = posted(port, body, kind) if kind else posted(port, json.dumps(usual | body))
    assert status == code and cause in reply["error"]


def test_half_an_emoji_is_read_as_a_replacement_character(port):
    status, reply = posted(port, json.dumps({"q": "Hello \ud800", "api_key": "sesame", "source": "fr", "target": "fr"}))
    assert (status, reply["translatedText"]) == (200, "Hello \ufffd")


def test_the_pages_that_every_server_has(port):
    assert list(tried_examples(port).values()) == [200] * 7
    assert ask(port, "/health", key="") == (200, '{"status":"ok"}')
    assert 'resetox_request_seconds_count{code="200",route="/translate"}' in ask(port, "/metrics")[1]
    assert [ask(port, path, key="")[0] for path in ("/healthz", "/languages", "/metrics")] == [200, 200, 403]
    assert ask(port, "/translate_file", {}) == (404, '{"error":"Not Found"}')


def test_each_language_is_listed_by_a_name_that_means_it():
    assert [language_named(name_of(code)) for code in language_table()] == list(language_table())
    assert [name_of(language_named(name)) for name in ("zh", "zt", "pt-BR", "EN")] == ["zh-Hans", "zh-Hant", "pt", "en"]


def test_an_unknown_field_is_refused_and_half_an_emoji_is_read(port):
    pair = {
        "sources": "Hello \ud83d",
        "targets": "Bonjour \ud83d",
        "src_lang": "en",
        "tgt_lang": "fr",
        "api_key": "sesame",
    }
    assert posted(port, json.dumps(pair), path="/v1/compare")[1]["results"][0]["verdict"] == "clean"
    assert translated(port, "Hello \ud83d", target="en")["translatedText"] == "Hello \ufffd"
    for path, body in ("/v1/compare", pair), ("/translate", {"q": "Hello.", "api_key": "sesame"} | INTO_FRENCH):
        status, reply = posted(port, json.dumps(body | {"threshold": 0.1}), path=path)
        assert status == 400 and reply["error"].startswith("threshold: There is no such field")


def test_unread_text_that_is_passed_through_is_for_review(port):
    reply = translated(port, "ты идиот", target="en")
    assert reply["review"] and "Cyrillic" in reply["warnings"][0]


def test_an_unread_target_is_refused(port):
    pair = {"sources": "Hello.", "targets": "ты идиот", "src_lang": "en", "tgt_lang": "fr", "api_key": "sesame"}
    status, reply = posted(port, json.dumps(pair), path="/v1/compare")
    assert status == 400 and reply["error"].startswith("targets.0: ")
