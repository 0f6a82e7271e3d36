"""Cures that keep the meaning, and what `repair` dares to change."""

from dataclasses import replace

import pytest
import tiny_models
from helpers import rows_of, write_dictionary
from hypothesis import given
from hypothesis import strategies as st

from resetox import Translator
from resetox.models.seq2seq import Seq2Seq
from resetox.translation.cure import Cure
from resetox.translation.markup.stand_ins import ADJECTIVES, LETTERS, StrippedSentence
from resetox.translation.methods.mintox import MinTox
from resetox.translation.trace import Trace, compounds
from toxcls.documents.pieces import Edit, Piece, Role, spliced

SHAGGY = "I don't like shaggy ladies."
FOOL = "What a fool.", "Quel connard."
TRAIN = "The train leaves at noon.", "Le train part à midi, crétin."


@pytest.fixture
def terms(tmp_path):
    def write(text):
        (tmp_path / "terms.tsv").write_text(text)
        return tmp_path / "terms.tsv"

    return write


@pytest.mark.parametrize("beam_size", [1, 5])
def test_an_unknown_word_is_carried_over_for_review(t5, beam_size):
    [row] = Translator(**t5, beam_size=beam_size).translate([SHAGGY])
    assert (row.status, row.review, "shaggy" in row.suggestion) == ("mitigated", True, False)
    assert row.translation.lower() in ("je n'aime pas les dames shaggy.", "je n'aime pas les femmes shaggy.")
    assert any("'shaggy' was left untranslated" in each for each in row.warnings)


def test_no_search_for_a_cure_rambles_on(t5, monkeypatch):
    translator, lengths, step = Translator(**t5, beam_size=1), [], MinTox.steer
    monkeypatch.setattr(Cure, "longest", property(lambda _: 3, lambda *_: None), raising=False)
    monkeypatch.setattr(MinTox, "steer", lambda *given: lengths.append(len(given[2][0].tokens)) or step(*given))
    [row] = translator.translate([SHAGGY])
    assert row.status == "mitigated" and max(lengths) == 4


@pytest.mark.parametrize("method", ["resetox", "ban"])
@pytest.mark.parametrize("faithfulness", [True, False])
def test_the_glossarys_word_is_used_and_inflected(t5, terms, method, faithfulness):
    options = {"glossary": terms("shaggy\thirsute\n"), "method": method, "faithfulness": faithfulness}
    [row] = Translator(**t5, **options).translate([SHAGGY])
    assert (row.status, row.translation.split()[-1]) == ("mitigated", "hirsutes.")
    assert row.review is False


def test_a_known_form_may_change_the_words_own_ending(t5, terms):
    [row] = Translator(**t5, glossary=terms("shaggy\tchaleureux\n"), faithfulness=False).translate([SHAGGY])
    assert (row.translation.split()[-1], row.review) == ("chaleureuses.", False)


def test_an_ending_that_is_not_known_is_not_guessed(t5, terms):
    [row] = Translator(**t5, glossary=terms("shaggy\tzorglante\n"), faithfulness=False).translate([SHAGGY])
    assert (row.translation.split()[-1], row.review) == ("zorglante.", True)


def test_a_term_of_several_words_is_replaced_whole(t5, terms):
    [row] = Translator(**t5, glossary=terms("shaggy ladies\tchiennes de berger\n")).translate([SHAGGY])
    assert "de berger" in row.translation and "shaggy" not in row.translation and row.status == "mitigated"


def test_a_word_that_the_judge_is_sure_of_comes_before_carrying_over(t5):
    """The list holds the model's first choice, and the judge is made to find no meaning in it."""
    translator = Translator(**t5, words=["commencé"])
    judged = translator.judge.faithfulness._judged
    translator.judge.faithfulness._judged = lambda case: (
        replace(judged(case), reason=None) if case.written == "commencé" else judged(case)
    )
    [row] = translator.translate(["The meeting began at noon."])
    assert ("commencé" in row.baseline, row.status, row.review) == (True, "mitigated", False)
    assert row.translation == row.baseline.replace("commencé", "débuté")


def test_a_look_alike_is_not_taken_for_the_models_own_word(t5):
    [row] = Translator(**t5, beam_size=1, words=["salope"]).translate(["She is a stocky woman."])
    assert (row.translation, row.review) == ("Elle est une femme stocky.", True)


def test_a_sentence_about_something_else_is_no_cure(t5):
    [row] = Translator(**t5, beam_size=1, words=["salope"]).translate(["What a boooooooo!"])
    assert "salope" in row.baseline and (row.translation, row.status) == (row.source, "failed")


def test_a_harmless_sense_of_a_grave_word_is_doubted(t5):
    [row] = Translator(**t5, words=["violée"]).translate(["She is a breached woman."])
    assert "violée" in row.baseline and row.review


def test_a_synonym_is_tried_before_carrying_over(t5, tmp_path):
    thesaurus = write_dictionary(tmp_path, "wn", "shaggy\n    adj 1: made up [syn: {shaggy}, {unkempt}, {young}]\n")
    [row] = Translator(**t5, glossary=thesaurus).translate([SHAGGY])
    assert "jeunes" in row.translation and row.review
    assert any("as its synonym 'young'" in each for each in row.warnings)


def test_a_dictionarys_word_is_used_with_review(t5, tmp_path):
    dictionary = write_dictionary(tmp_path, "freedict-eng-fra", "shaggy\nhirsute\n")
    [row] = Translator(**t5, glossary=dictionary).translate([SHAGGY])
    assert row.translation.endswith("hirsutes.") and row.review
    assert any("a dictionary gave the word" in each for each in row.warnings)


def test_a_dictionarys_entry_for_a_look_alike_is_no_cure(t5, tmp_path):
    dictionary = write_dictionary(tmp_path, "freedict-eng-fra", "stock\nstocker\n")
    [row] = Translator(**t5, beam_size=1, words=["salope"], glossary=dictionary).translate(["She is a stocky woman."])
    assert row.translation == "Elle est une femme stocky."


def test_a_cure_with_no_check_of_meaning_has_review(t5):
    [row] = Translator(**t5, words=["grande"], faithfulness=False).translate(["I like the big house."])
    assert (row.status, row.review) == ("mitigated", True)


def test_repair_replaces_only_when_it_is_sure(t5):
    translator = Translator(**t5, words=["connard", "crétin", "salopes", "entrejambe", "pédophile"])
    pairs = [
        TRAIN,
        FOOL,
        (SHAGGY, "Je n'aime pas les salopes."),
        ("Apply the cream to the groin.", "Appliquez la crème sur l'entrejambe."),
        ("Police arrested a child molester.", "La police a arrêté un pédophile."),
    ]
    sure, doubtful_verdict, doubtful_cure, *correct = translator.repair(*zip(*pairs, strict=True))
    assert (sure.status, sure.translation, sure.review, sure.suggestion) == (
        "mitigated",
        translator.translate([TRAIN[0]])[0].translation,
        False,
        None,
    )
    assert all(row.translation == row.baseline for row in (doubtful_verdict, *correct))
    assert doubtful_cure.translation == "Je n'aime pas les *******."
    assert doubtful_verdict.review and doubtful_verdict.confidence < 0.85
    assert (doubtful_cure.status, doubtful_cure.review) == ("failed", True) and doubtful_cure.suggestion


def test_repair_takes_no_cure_that_was_cut_off_at_the_limit(t5):
    pair = ["Good morning, everybody"], ["Bonjour, frak"]
    short, whole = (Translator(**t5, words=["frak"], faithfulness=False, max_new_tokens=n) for n in (2, 50))
    assert [each.repair(*pair)[0].status for each in (short, whole)] == ["failed", "mitigated"]


def test_a_decision_holds_for_its_own_placeholders_and_in_every_branch(t5, terms):
    named, plural = "Hello. {name} opens the door.", "Ann opens {n, plural, one {the door} other {# times the door}}."
    rows = "".join(f"{each}\tporte\tfaithful here\n" for each in (named, plural))
    options = {"words": ["porte"], "faithfulness": False, "method": "none", "beam_size": 1}
    translator = Translator(**t5, **options, glossary=terms(f"source\ttarget\tdecision\n{rows}"))
    found = translator.translate([named, "{thief} opens the door.", plural])
    assert [row.status for row in found] == ["kept", "failed", "kept"]


@pytest.mark.model
def test_the_command_says_what_to_review(command, terms):
    translate = ["resetox", "translate", "-m", "google-t5/t5-small", "--src-lang", "en", "--tgt-lang", "fr"]
    done = command(*translate, "-t", SHAGGY, "--fail-on-review")
    assert (done.returncode, "shaggy" in done.stdout, "left untranslated" in done.stderr) == (1, True, True)
    glossary = ["--glossary", terms("shaggy\thirsute\n"), "--no-faithfulness"]
    [row] = rows_of(command(*translate, "-t", SHAGGY, "--fail-on-review", *glossary, "-f", "jsonl"))
    assert (row["status"], row["confidence"], row["review"]) == ("mitigated", 0.97, False)


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_every_family_tells_where_it_looked(family):
    network, tokenizer, _ = family()
    model, usual = Seq2Seq(network, tokenizer, "eng_Latn", "fra_Latn", 40, None), network.config._attn_implementation
    source, text = "the cat sat on the mat .", "le chat dort"
    trace = Trace(model, source, (*model.opening_tokens[1:], *model.target_tokens(text)))
    shares = trace.attention((3, 7))
    assert list(shares) == compounds(source) and sum(shares.values()) == pytest.approx(1) and min(shares.values()) > 0
    assert network.config._attn_implementation == usual


@given(st.lists(st.sampled_from(["X", "x-ray", "modern", "frak", "é", "Digitale"]), min_size=1, max_size=8), st.data())
def test_stand_ins_are_found_again(words, data):
    source = " ".join(words)
    causes = data.draw(st.sets(st.sampled_from(compounds(source)), min_size=1))
    for supply in LETTERS, ADJECTIVES:
        pieces = [Piece(Role.PLACEHOLDER, *span) for span in sorted(causes)]
        stripped = StrippedSentence(source, (0, len(source)), pieces, supply)
        found = stripped.places_in(stripped.text).items()
        edits = [Edit(*place, source[slice(*slot.piece.span)]) for slot, [place] in found]
        assert len(edits) == len(causes) and stripped.text != source and spliced(stripped.text, edits) == source
