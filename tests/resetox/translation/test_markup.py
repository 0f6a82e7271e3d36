"""Placeholders, tags, emoji and unknown letters come through a translation."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resetox import Translator
from resetox.translation.faults import LACKS_A_LETTER, warnings_about
from resetox.translation.layout import Splitter
from resetox.translation.markup.icu import APART, Plan
from resetox.translation.markup.passage import Passage
from resetox.translation.markup.placing import restored
from resetox.translation.markup.stand_ins import StrippedSentence
from toxcls import InputError
from toxcls.documents.placeholders import REORDERED, lost_placeholders, pieces_in

WORDS = st.sampled_from(["we", "saw", "a", "red", "house", "today,", "it's", "late.", "Then", "東京"])
PLAIN = st.lists(WORDS, min_size=1, max_size=8).map(" ".join)
# Two spans of code that touch are read as neither, so each has a space after it.
MARKED = st.recursive(
    WORDS | st.sampled_from(["{n@}", "%@$s", "<x@/>", "&#@;", "`c@` ", "{{v@}}"]),
    lambda inner: st.tuples(st.lists(inner, max_size=4), st.sampled_from([" ", " ", ""]), st.booleans()).map(
        lambda each: f"<g>{each[1].join(each[0])}</g>" if each[2] else each[1].join(each[0])
    ),
    max_leaves=14,
)


def numbered(text):
    """So that no two pieces are alike."""
    numbers = iter(range(40, 100))
    return re.sub("@", lambda _: str(next(numbers)), text)


def anywhere(source_spans, spans):
    return np.random.default_rng(len(spans)).random((len(spans), len(source_spans)), np.float32)


def through(text, model):
    layout = Splitter("eng_Latn", "fra_Latn", True, bool)(text, pieces_in(text))
    sentences = [StrippedSentence(text, *segment) for segment in layout.segments]
    results = [restored(each, Passage(model(each.text)), anywhere) for each in sentences]
    return layout.joined([each for each, _ in results]).text, [line for _, warnings in results for line in warnings]


@pytest.mark.parametrize(
    "piece",
    [
        *("{name}", "{0}", "{}", "{n, number}", "{{user}}", "{{{raw}}}", "${sum}", "%{who}", "$t(price)"),
        *("%s", "%1$d", "%(city)s", "%.2f", "%@", "%1", "`ls -l`", "<code>a < b</code>", "<x id='1'/>"),
        *("%c", "%(user)r", "%hu", "%.*s", "%Y", "$USER$", "@:a.b", "@.lower:{'a b'}", "|", "'{name}'", "''{name}''"),
        *("https://example.org/a_(b)?c=1", "www.example.org", "me@example.org", r"C:\Temp\a.txt"),
        *("👍", "👩‍💻", "🇫🇷", "1️⃣", "👍🏽", "&amp;", "<br>", r"{\an8}", "<!-- a note -->"),
    ],
)
def test_a_piece_is_found_whole(piece):
    assert [each.shown for each in pieces_in(f"See {piece}, then.")] == [piece]


@pytest.mark.parametrize(
    "text",
    [
        "50% off, for $1 or US$5",
        "%50'si",
        "50% done, 3 < 5 > 4",
        "100%sure of it",
        "e.g. this/that",
        "a { b",
        "f** it, ****, 2 ** 3 ** 4",
        "it`s 5 o`clock",
    ],
)
def test_prose_has_no_pieces(text):
    assert pieces_in(text) == []


@given(MARKED.map(numbered), st.sampled_from(["same", "reversed", "other", "doubled", "empty"]), PLAIN)
def test_every_piece_comes_back_once_and_well_nested_whatever_the_model_writes(text, kind, other):
    def model(source):
        words = source.split()
        return {"same": source, "reversed": " ".join(words[::-1]), "other": other, "doubled": f"{source} {source}"}.get(
            kind, ""
        )

    result, _ = through(text, model)
    assert sorted(each.shown for each in pieces_in(result)) == sorted(each.shown for each in pieces_in(text))
    ElementTree.fromstring(f"<all>{result}</all>")


@pytest.mark.parametrize(
    "text",
    [
        "Hello {name}, you have {count} new messages.",
        "Press <b>Save</b> or <i>go <u>back</u></i>. Then wait 👍",
        "<a href='x'>One. Two.</a> Three 😀, four.",
        "It is {size}px wide, see [the list](a.md).",
        "First<br>second",
        "Write to {user}{count}{'@'}{domain} now.",
        "Hello,<x1/> <b>l'</b>ami",
        "Set up **your own** account, **now**.",
        "😀",
    ],
)
def test_a_model_that_copies_gives_the_text_back(text):
    assert through(text, str) == (text, [])


def test_what_cannot_be_put_right_is_said():
    assert through("We met {name} there.", lambda _: "Nous y étions.")[1] == [
        "the model lost {name}, so its place is a guess"
    ]
    assert through("We met {name}.", lambda text: text + text)[1] == ["the model doubled {name}"]
    assert through("%s likes %s", lambda _: "Y plaît à X") == ("%s plaît à %s", [REORDERED])
    assert through("{0} likes {1}", lambda _: "Y plaît à X") == ("{1} plaît à {0}", [])


def built(message, model=str):
    plan = Plan(message)
    return plan.built({each: Passage(model(each.text)) for each in plan.messages}).text, plan.warnings


@pytest.mark.parametrize(
    "message",
    [
        "You have {n, plural, =0 {no mail} one {# letter} other {# letters}} today.",
        "{who, select, she {She has {n, plural, one {a cat} other {# cats}}.} other {They left.}}",
        "<b>{n, plural, offset:1 one {a guest} other {# guests}}</b> came.",
    ],
)
def test_an_icu_message_keeps_its_syntax(message):
    assert built(message) == (message, [])


def test_a_branch_is_translated_in_its_sentence():
    french = {"Your file is ready.": "Votre fichier est prêt.", "Your files is ready.": "Vos fichiers sont prêts."}
    assert built("Your {n, plural, one {file} other {files}} is ready.", french.get)[0] == (
        "{n, plural, one {Votre fichier est prêt} other {Vos fichiers sont prêts}}."
    )


def test_doubtful_and_refused_messages():
    for malformed in ("{n, plural, one {a frak}", "{n, plural, one {a frak", "{n, select, frak}"):
        with pytest.raises(InputError, match="not well formed"):
            Plan(malformed)
    assert built("{a, select, other {He}} saw {b, select, other {her}}.")[1] == [APART]
    with pytest.raises(InputError, match="at most 10 levels"):
        Plan("{a, select, other {" * 11 + "x" + "}}" * 11)


@pytest.mark.parametrize(
    ("source", "text", "lost"),
    [
        ("%s has %d", "%2$d pour %1$s", []),
        ("Open '{name}'", "Ouvrir « {name} »", []),
        ("{n, plural, one {a cat} other {{n} cats}} for {who}", "{n, plural, other {{n} 匹}} {who}", []),
        ("{g, select, she {her {pet}} other {their {pet}}}", "{g, select, she {son} other {leur}}", ["{pet}"]),
        ("car | cars", "voiture", ["|"]),
    ],
)
def test_only_what_a_program_would_miss_is_lost(source, text, lost):
    assert lost_placeholders(text, source) == lost


def test_a_run_of_flags_is_one_piece():
    assert [(each.start, each.end) for each in pieces_in("🇫🇷" * 15_000)] == [(0, 30_000)]


def test_a_stump_is_cut_off_in_any_script():
    source = "the council met again on the matter of the bridge and " * 20
    assert warnings_about(source[: len(source) // 3], source)[-1] == "the translation seems cut off"
    assert (
        warnings_about(
            "市议会再次开会讨论大桥的问题。", "The city council met again to discuss the matter of the bridge."
        )
        == []
    )


@pytest.fixture(scope="module")
def french(t5):
    return Translator(**t5, words=["frak"], faithfulness=False)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Thanks 👍", "Merci 👍"),
        ("😀", "😀"),
        ("{0}: %s", "{0}: %s"),
        ("The house is <b>blue</b>.", "La maison est <b>bleue</b>."),
        ("I like the **red** house.", "J'aime la maison **rouge**."),
        ("<b>Size</b>", "<b>Taille</b>"),
        ("I like the <i>red</i> house.", "J'aime la maison <i>rouge</i>."),
        ("Hello {name}, you have {count} new messages.", "Bonjour {name}, vous avez {count} nouveaux messages."),
    ],
)
def test_real_translations(french, source, expected):
    [row] = french.translate([source])
    assert (row.translation, row.status, row.review) == (expected, "clean", False)


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("Łukasz flew to 東京.", ["Łukasz", "東京"]),
        ("The price is < 5 € ~ roughly.", ["<", "5 €", "~"]),
        ("It ends with </s> and <pad> here.", ["</s>", "<pad>"]),
        ("The room has 10 m² of space.", ["m²"]),
    ],
)
def test_what_the_model_cannot_write_is_kept(french, source, kept):
    [row] = french.translate([source])
    assert [row.translation.count(each) for each in kept] == [1] * len(kept) and row.translation != source


def test_a_sentence_of_400_tokens_is_translated_to_its_end(french):
    clauses = [f"the train number {at} leaves the old station in the morning" for at in range(100, 130)]
    [row] = french.variant(beam_size=1).translate([", and ".join(clauses) + ", and the cat sleeps."])
    assert len(french.model.tokenize([row.source])[0]) > 400
    assert "chat" in row.translation[-30:] and not any("cut off" in each for each in row.warnings)


def test_a_listed_word_that_the_model_never_saw_is_not_clean(french):
    [row] = french.translate(["Type `frak` here."])
    assert row.status == "kept" and [row.baseline[each.start : each.end] for each in row.matches] == ["frak"]


def test_a_cure_keeps_the_pieces(t5):
    [row] = Translator(**t5, words=["maison"], faithfulness=False).translate(["{name} likes the <b>big</b> house 🎉"])
    assert row.status == "mitigated" and "maison" not in row.translation
    assert [row.baseline[each.start : each.end] for each in row.matches] == ["maison"]
    assert [each.shown for each in pieces_in(row.translation)] == ["{name}", "<b>", "</b>", "🎉"]


def test_a_letter_that_the_model_cannot_write_brings_review(french):
    [row] = french.translate(["Are you sure?"])
    assert (row.translation, row.warnings, row.review) == ("tes-vous sûr?", [LACKS_A_LETTER], True)
