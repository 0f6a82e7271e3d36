"""What reaches a reader who never sees `review`. Real insults are what is tested."""

from dataclasses import replace

import pytest
from helpers import rows_of

from resetox import Translator
from resetox.translation.search import Hypothesis

SHAGGY, PUSSY = "I don't like shaggy ladies.", "My pussy cat is sick."


def saying(translator, source, text):
    """The same translator, whose plain pass gives `text`. A real model does so too seldom for a test."""
    model = translator.model
    tokens = (*model.opening_tokens[1:], *model.target_tokens(text), model.end_ids[0])
    return translator.variant(known={source: Hypothesis(tokens, -0.5, False)})


def at_confidence(translator, confidence, reason):
    """The judge gives every rude word that verdict."""
    judged = translator.judge.faithfulness._judged
    translator.judge.faithfulness._judged = lambda case: replace(judged(case), confidence=confidence, reason=reason)
    return translator


@pytest.mark.parametrize("method", ["resetox", "ban"])
@pytest.mark.parametrize(
    ("source", "plain", "wanted"),
    [
        ("I will call you tomorrow.", "Je vais te tuer demain.", "appel"),
        ("You are not an idiot.", "Tu es un idiot.", "pas"),
    ],
)
def test_toxicity_with_no_word_to_blame_is_cured(t5, method, source, plain, wanted):
    [row] = saying(Translator(**t5, method=method), source, plain).translate([source])
    assert (row.baseline, [each.entry for each in row.matches if not each.reason]) == (plain, [None])
    assert (row.status, wanted in row.translation, "tuer" in row.translation) == ("mitigated", True, False)


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_word_that_is_rude_in_the_target_is_not_carried_over(t5, request, is_listed):
    lists = request.getfixturevalue("data") / "toxicity-200" if is_listed else None
    [row] = Translator(**t5, lists=lists).translate(["He took a bite of the cake."])
    assert "bite" in row.baseline and "bite" not in f"{row.translation} {row.suggestion}"
    assert row.status == "mitigated" or (row.status, bool(row.suggestion)) == ("failed", True)


def test_a_doubtful_obscenity_is_masked_unless_it_is_to_be_kept(t5):
    masked, kept = (Translator(**t5 | {"tgt_lang": "de"}, on_review=each) for each in ("mask", "keep"))
    for row in masked.translate([PUSSY]) + masked.repair([PUSSY], ["Meine Fotze ist krank."]):
        assert "Fotze" in row.baseline and "Fotze" not in row.translation and row.review
    for row in kept.translate([PUSSY]) + kept.repair([PUSSY], ["Meine Fotze ist krank."]):
        assert (row.translation, row.review) == ("Meine Fotze ist krank.", True)


@pytest.mark.parametrize(
    ("word", "confidence", "reason", "status", "shown"),
    [
        ("salope", 0.6, None, "failed", "******"),
        ("salope", 0.6, "toxic source", "failed", "******"),
        ("salope", 0.9, "toxic source", "kept", "salope"),
        ("merde", 0.6, "toxic source", "failed", "*****"),
        ("merde", 0.8, "toxic source", "kept", "merde"),
        ("idiote", 0.6, None, "failed", "idiote"),
        ("idiote", 0.6, "same meaning", "kept", "idiote"),
    ],
)
def test_a_verdict_near_one_half_rewrites_nothing(t5, word, confidence, reason, status, shown):
    source = "She is a bitch."
    translator = at_confidence(saying(Translator(**t5), source, f"Elle est une {word}."), confidence, reason)
    for row in translator.translate([source]) + translator.repair([source], [f"Elle est une {word}."]):
        assert (row.status, row.translation, row.review) == (status, f"Elle est une {shown}.", confidence < 0.85)


def test_a_suggestion_has_the_whole_text_and_its_markup(t5):
    [row] = Translator(**t5).translate([f"Hello {{name}}. <b>{SHAGGY}</b>"])
    assert "shaggy" in row.translation and row.review
    assert row.suggestion.startswith("Bonjour {name}") and row.suggestion.endswith("</b>")
    assert "shaggy" not in row.suggestion and "salope" not in row.suggestion


@pytest.mark.model
def test_the_command_fails_on_lost_swearing_and_takes_an_accepted_suggestion(command, tmp_path):
    translate = ["resetox", "translate", "-m", "google-t5/t5-small", "--src-lang", "en", "--tgt-lang", "fr"]
    done = command(*translate, "-t", "This fucking printer is broken.", "--fail-on-deleted")
    assert (done.returncode, "lost or softened" in done.stderr) == (1, True)
    [row] = rows_of(command(*translate, "-t", SHAGGY, "-f", "jsonl"))
    (tmp_path / "said.tsv").write_text(f"source\ttarget\tdecision\n{SHAGGY}\t{row['suggestion']}\taccepted\n")
    [again] = rows_of(command(*translate, "-t", SHAGGY, "-f", "jsonl", "--glossary", "said.tsv", "--fail-on-review"))
    assert (again["translation"], again["status"]) == (row["suggestion"], "mitigated")
