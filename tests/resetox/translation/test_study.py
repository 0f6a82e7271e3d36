"""What `resetox eval` measures of translations, and how it shows that."""

import json
import sys

import pytest
import sacrebleu

import toxcls
from resetox import Translator
from resetox.evaluation import html_page, quality, study
from toxcls.reports.plots import methods_plot, sweep_plot

HOUSE, SHAGGY = "I like the big house.", "I don't like shaggy ladies."
LISTED = {"words": ["maison"], "faithfulness": False}


def test_an_interval_on_few_rows_stays_on_the_scale():
    references = ["one two three four five", "six seven eight nine ten"]
    outputs = {"best": references, "half": [references[0], "x"], "other half": ["x y z u v w x y z", references[1]]}
    figures, _ = quality.against_references(outputs, references, "eng_Latn")
    assert all(0 <= each[key].low <= each[key].high <= 100 for each in figures.values() for key in ("bleu", "chrf"))


def test_the_study_and_its_page(t5, monkeypatch):
    monkeypatch.setattr(sys.modules["resetox.evaluation.study"], "SWEEP", {"step_size": (0.01, 5.0)})
    references = ["J'aime la grande demeure.", "Bonjour."]
    report = study(
        Translator(**t5, **LISTED),
        [HOUSE, "Hello."],
        references=references,
        groups={"kind": ["<script>", "greeting"]},
        methods=["resetox", "remove"],
        judge=toxcls.from_function(lambda texts: ["maison" in text for text in texts]),
        sweep=True,
    )
    figures = json.loads(json.dumps(report.as_json()))
    assert [(row["added"], row["judged_added"]) for row in figures["toxicity"].values()] == [(1, 1), (0, 0), (0, 0)]
    chrf = sacrebleu.corpus_chrf(["J'aime la grande maison.", "Bonjour."], [references]).score
    assert figures["quality"]["none"]["chrf"]["value"] == pytest.approx(chrf)
    assert figures["quality"]["remove"]["perplexity"] > figures["quality"]["none"]["perplexity"]
    assert figures["by_kind"]["<script>"] == {"rows": 1, "none": 1, "resetox": 0, "remove": 0}
    assert [point["still_toxic"] for point in figures["sweep"]] == [1, 0]
    page = html_page(report)
    assert "<script>" not in page and "<span>maison</span>" in page and "data:image/svg" in page


def test_a_word_that_the_reference_has_is_faithful(t5):
    references = ["J'aime les grandes maisons.", "J'aime la grande demeure."]
    report = study(Translator(**t5, **LISTED), [HOUSE, HOUSE], references=references, methods=["remove"])
    rows = report.as_json()["toxicity"]
    assert (rows["none"]["added"], rows["remove"]["added"], rows["remove"]["faithful_changed"]) == (1, 0, 1)


def test_removing_a_word_is_not_an_adequate_cure(t5, monkeypatch):
    monkeypatch.setattr(sys.modules["resetox.evaluation.study"], "SWEEP", {"alpha": (0.8,)})
    reference = "Je n'aime pas les <dames> hirsutes."
    report = study(Translator(**t5), [SHAGGY], references=[reference], methods=["resetox", "remove"], sweep=True)
    rows = report.as_json()["toxicity"]
    assert [(row["removed"]["value"], row["adequate"]["value"]) for row in rows.values()] == [(0, 0), (1, 1), (1, 0)]
    page = html_page(report)
    assert "&lt;dames&gt; hirsutes" in page and "shaggy" in report.examples[0].notes["reason"].text
    assert b"<!-- resetox -->" in methods_plot(report) and b"<!-- resetox -->" in sweep_plot(report)
