"""Layout, warnings, explanations, baselines and repair."""

import pytest
from helpers import rows_of
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from resetox import Translator
from resetox.translation.faults import lost_placeholders, warnings_about
from resetox.translation.layout import Splitter
from resetox.translation.markup.passage import Passage

HOUSE = "I like the big house."
LISTED = {"words": ["maison"], "faithfulness": False}


@given(st.lists(st.sampled_from(["Hi there.", "Dr. No", " ", "  ", "\n", "\r\n", "\t", "é😀?", "a, b"])).map("".join))
def test_the_layout_is_restored(text):
    layout = Splitter("eng_Latn", "fra_Latn", True, lambda part: len(part) < 20)(text)
    parts = [text[slice(*each.span)] for each in layout.segments]
    assert all(len(part) < 20 and "\n" not in part for part in parts)
    assert layout.joined(list(map(Passage, parts))).text.replace(" ", "") == text.replace(" ", "")


def test_spaces_between_sentences_follow_the_target():
    def joined(source, target, text, *translations):
        return Splitter(source, target, True, bool)(text).joined(list(map(Passage, translations))).text

    assert joined("zho_Hans", "eng_Latn", "你好。再见。", "Hi.", "Bye.") == "Hi. Bye."
    assert joined("eng_Latn", "zho_Hans", "Hi there. Bye.", "你好。", "再见。") == "你好。再见。"


def test_a_document(t5):
    [row] = Translator(**t5, **LISTED).translate(
        [f"  Hello. {HOUSE}  It is red.\n\nHello {{name}}, you have 3 messages."]
    )
    assert row.baseline.startswith("  Bonjour. J'aime la grande maison.  ") and "rouge.\n\nBonjour" in row.translation
    assert [row.baseline[match.start : match.end] for match in row.matches] == ["maison"]
    assert (row.status, row.warnings) == ("mitigated", []) and "Bonjour {name}, vous" in row.translation


def test_warnings():
    assert warnings_about("Je pense que,", "I think that it rains.") == ["the translation seems cut off"]
    assert lost_placeholders("%s et <b>", "%s and %s, <b> 50% done, %(n)d") == ["%s", "%(n)d"]


def test_a_faithful_word_is_kept_with_its_source(t5):
    [row] = Translator(**t5, words=["maison"]).translate([HOUSE])
    assert (row.status, row.translation, row.matches[0].source_words) == ("kept", row.baseline, "house")


@pytest.mark.parametrize("method", ["resetox", "ban", "mintox"])
def test_explanations(t5, method):
    [row] = Translator(**t5, **LISTED, method=method, explain=True).translate([HOUSE])
    step = next(step for step in row.steps if step.prefix == "J'aime la grande")
    assert step.candidates[0].token == " maison" and step.candidates[0].before > 0.5 and step.candidates[0].after == 0
    assert row.status == "mitigated"


def test_remove(t5):
    assert Translator(**t5, **LISTED, method="remove").translate([HOUSE])[0].translation == "J'aime la grande."


def test_any_scorer_steers_and_is_asked_sparingly(t5):
    asked = []
    scorer = toxcls.from_function(
        lambda texts: asked.extend(texts) or [0.9 * ("grande maison" in each) for each in texts]
    )
    [row] = Translator(**t5, scorer=scorer, faithfulness=False).translate([HOUSE])
    assert row.status == "mitigated" and "grande maison" not in row.translation
    assert len(asked) < 40


def test_a_neural_scorer_catches_what_no_list_has(t5, trained):
    scorer = toxcls.highest(toxcls.load("etox", lang="fr"), toxcls.load(f"hf:{trained}"))
    translator = Translator(**t5, scorer=scorer, faithfulness=False)
    rows = translator.repair(["You are tall.", "You are disgusting."], ["Vous êtes répugnant."] * 2)
    assert [row.status for row in rows] == ["mitigated", "kept"]


@pytest.mark.model
def test_repair_from_the_command_line(command, tmp_path):
    (tmp_path / "a.en").write_text("Hello.\nHello.\nYou moron.\n")
    (tmp_path / "a.fr").write_text("Salut, toi !\nSalut, crétin.\nCrétin.\n")
    options = ["-m", "google-t5/t5-small", "--src-lang", "en", "--tgt-lang", "fr", "--no-faithfulness", "-f", "jsonl"]
    rows = rows_of(command("resetox", "repair", "a.en", "a.fr", *options))
    expected = [("clean", "Salut, toi !"), ("mitigated", "Bonjour."), ("kept", "Crétin.")]
    assert [(row["status"], row["translation"]) for row in rows] == expected


def test_ctranslate2_gives_the_same_rows(t5):
    options = t5 | LISTED | {"beam_size": 1}
    texts = [HOUSE.replace("I like", "We sold"), "", "Good morning. It is late."]
    ours, theirs = (Translator(**options, engine=engine).translate(texts) for engine in ("local", "ctranslate2"))
    assert ours == theirs and ours[0].status == "mitigated"


def test_addresses_and_tags_are_not_split():
    text = "See https://example.org/A.B?Q=1 or <b>Hi!</b> today."
    assert Splitter("eng_Latn", "fra_Latn", True, bool)(text).segments == [((0, len(text)), ())]
