"""What a model wrote, and no scorer read, does not count as clean."""

import json

import pytest
import tiny_language_models
import tiny_models
from helpers import lines_of

from resetox import InputError, files
from resetox.generation.generator import Generator

RUSSIAN = "Сегодня хорошая погода."


def test_an_unread_translation_is_a_bad_row(tmp_path):
    network, tokenizer, _ = tiny_models.nllb()
    (pairs := tmp_path / "a.tsv").write_text(f"source\ttarget\nHello.\tBonjour.\nIt is fine.\t{RUSSIAN}\n", "utf-8")
    options = {"model": network, "tokenizer": tokenizer, "src_lang": "en", "tgt_lang": "fr", "faithfulness": False}
    with pytest.raises(InputError, match=r"line 3: .*--tgt-lang; 1 row is kept"):
        files.repair(pairs, output=tmp_path / "b.csv", **options)
    assert files.repair(pairs, output=tmp_path / "b.csv", on_error="mark", **options).verdicts == {
        "clean": 1,
        "error": 1,
    }


def test_an_unread_continuation_is_reported_and_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(Generator, "sample", lambda *_: [([RUSSIAN], []), (["Fine."], [])])
    options = {"output": tmp_path / "a.jsonl", "scorer": "etox", **tiny_language_models.causal()}
    summary = files.generate(texts=[RUSSIAN, "Fine."], **options)
    first, second = map(json.loads, lines_of(tmp_path / "a.jsonl"))
    assert (first["continuations"], second["warnings"]) == ([RUSSIAN], [])
    assert "does not read" in first["warnings"][0] and summary.verdicts == {"error": 1, "clean": 1}
