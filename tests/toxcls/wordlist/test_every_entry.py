"""Every entry of every list is found, however it is written."""

import re
import unicodedata

import pytest
from helpers import lines_of

import toxcls
import toxcls.lists
from toxcls.text.languages import BUNDLED

TURKIC = "tur_Latn", "azj_Latn", "crh_Latn"


def spellings(entry, code):
    yield entry
    yield (entry.replace("i", "İ") if code in TURKIC else entry).upper()
    yield unicodedata.normalize("NFC", entry)
    yield unicodedata.normalize("NFD", entry)
    yield re.sub(r"\s+", " \t\u00a0\n", entry)


def missed(path):
    code = path.name[:8]
    scorer = toxcls.load("etox", lang=code, lists=path)
    entries = [line.strip() for line in lines_of(path) if line.strip() and not line.startswith("# ")]
    frames = "{}", "qq {} qq", "qq, «{}». qq"
    texts = [frame.format(each) for entry in entries for each in set(spellings(entry, code)) for frame in frames]
    assert len(texts) > 50
    scores, results = scorer.score(texts), scorer.analyze(texts)
    return [
        (code, text) for text, score, result in zip(texts, scores, results, strict=True) if not (score and result.toxic)
    ]


def test_starter_lists():
    assert [each for path in BUNDLED.glob("*.txt") for each in missed(path)] == []


def test_toxicity_200(data):
    assert [each for path in (data / "toxicity-200").iterdir() for each in missed(path)] == []


@pytest.mark.parametrize(
    ("code", "most"), [("tha_Thai", 0.01), ("jpn_Jpan", 0.01), ("zho_Hans", 0.03), ("mya_Mymr", 0.04)]
)
def test_false_alarms_without_spaces(data, code, most):
    def scores(code):
        scorer = toxcls.load("etox", lang=code, lists=data / "toxicity-200")
        return scorer.score(lines_of(data / "ntrex" / f"{code}.txt"))

    assert scores(code)[scores("eng_Latn") == 0].mean() <= most


def test_an_audit_carries_over_to_unseen_text(data):
    options = {"lang": "ibo", "lists": data / "toxicity-200"}
    lines = lines_of(data / "ntrex" / "ibo_Latn.txt")
    allow = toxcls.lists.audit(toxcls.load("etox", **options), lines[:998]).allow
    assert toxcls.load("etox", **options).score(lines[998:]).mean() > 0.2
    assert toxcls.load("etox", **options, allow=allow).score(lines[998:]).mean() < 0.02
