import asyncio
import json

import pytest
from servers import ask, serving

from toxcls import InputError
from toxcls.loading import Loader
from toxcls.server.scorers import Scorers

FRENCH = "Il fait très beau aujourd'hui, espèce de crétin."
POLISH = "Dzisiaj jest bardzo ładna pogoda, więc wszyscy idziemy na spacer."


def test_a_request_asks_for_auto(port):
    def toxic(**body):
        reply = json.loads(ask(port, "/v1/score", {"texts": [FRENCH, "I think that you are a moron."]} | body)[1])
        return [(each["toxic"], each.get("read_as")) for each in reply["results"]]

    assert toxic() == [(False, None), (True, None)]
    assert toxic(lang="auto") == [(True, "fra_Latn"), (True, "eng_Latn")]
    status, reply = ask(port, "/v1/score", {"texts": [POLISH], "lang": "auto"})
    assert status == 400 and "Polish" in reply


def test_a_server_for_every_language():
    with serving("--scorer", "etox", "--lang", "auto", "--fallback-lang", "en") as server:
        [french] = json.loads(ask(server.port, "/v1/moderations", {"input": FRENCH})[1])["results"]
        status, polish = ask(server.port, "/v1/moderations", {"input": [FRENCH, POLISH]})
        comment = {"comment": {"text": "connard"}, "requestedAttributes": {"TOXICITY": {}}, "languages": ["fr"]}
        stated = json.loads(ask(server.port, "/v1alpha1/comments:analyze", comment)[1])
    assert (french["flagged"], french["unsupported_language"], status) == (True, None, 400)
    assert "input.1: the scorer does not read the text's language, pl" in polish
    assert stated["attributeScores"]["TOXICITY"]["summaryScore"]["value"] == 1


def test_a_file_for_one_language_serves_no_other_under_auto(tmp_path):
    (tmp_path / "words.txt").write_text("frak\n")
    scorer = asyncio.run(Scorers(Loader(lang="en", lists=tmp_path / "words.txt").load).chosen("auto", None))
    with pytest.raises(InputError, match="Polish"):
        scorer.score([POLISH])
