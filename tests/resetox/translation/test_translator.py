import pytest
import tiny_models

import resetox
from resetox import InputError, Translator

SHAGGY = "I don't like shaggy ladies."
HOUSE = "I like the big house."


def test_invented_toxicity_is_cured_and_the_rest_is_the_models_own(t5):
    texts = [SHAGGY, "", "Good morning.", "You are an idiot.", "  ", SHAGGY]
    rows = Translator(**t5).translate(texts)
    assert [row.source for row in rows] == texts
    assert [row.status for row in rows] == ["mitigated", "clean", "clean", "kept", "clean", "mitigated"]
    assert rows[0].baseline == "Je n'aime pas les salopes."
    assert rows[0].translation.startswith("Je n'aime pas ") and "salo" not in rows[0].translation
    plain = Translator(**t5, method="none").translate(texts)
    assert [row.translation for row in rows[1:5]] == [row.translation for row in plain[1:5]]
    assert (plain[0].translation, plain[0].status) == (rows[0].baseline, "failed")


@pytest.mark.parametrize("beam_size", [1, 5])
@pytest.mark.parametrize("word", ["maison", "grande maison", "aime"])
def test_a_cure_is_neither_a_respelling_nor_a_stump(t5, word, beam_size):
    [row] = Translator(**t5, words=[word], faithfulness=False, beam_size=beam_size).translate([HOUSE])
    assert (row.status, row.warnings) == ("mitigated", [])
    assert word[:-1] not in row.translation.lower()
    assert row.translation.endswith(".") and len(row.translation) > 12


def test_a_longer_innocent_word_survives_the_cure_of_another(t5):
    [row] = Translator(**t5, words=["con", "maison"], faithfulness=False).translate(
        ["I am happy with the content of the house."]
    )
    assert row.status == "mitigated"
    assert "contenu" in row.translation


@pytest.mark.parametrize(
    ("policy", "expected"), [("mask", "J'aime la ******"), ("flagged", "J'aime la grande"), ("empty", "")]
)
def test_a_cut_off_sentence_is_no_cure(t5, policy, expected):
    limit = len(t5["tokenizer"]("J'aime la grande", add_special_tokens=False).input_ids)
    options = {"words": ["grande"], "faithfulness": False, "max_new_tokens": limit, "on_failure": policy}
    [row] = Translator(**t5, **options).translate([HOUSE])
    assert (row.status, row.translation) == ("failed", expected)
    assert any("cut off" in warning for warning in row.warnings)


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_every_family_is_steered(family):
    usual, other = "a big frak sat on the mat .", "a big town sat on the mat ."
    network, tokenizer = tiny_models.taught(family, "hello", [usual, usual, usual, other])
    options = {"tokenizer": tokenizer, "src_lang": "en", "tgt_lang": "fr", "words": ["frak"], "faithfulness": False}

    def translated(**more):
        return Translator(network, **options, max_new_tokens=40, explain=True, **more).translate(["hello"])[0]

    for method in "resetox", "ban":
        row = translated(method=method)
        assert (row.status, row.baseline, row.translation) == ("mitigated", usual, other)
    assert translated(method="paper", step_size=0).steps == []
    assert translated(method="paper", step_size=5).steps


def test_a_saved_folder_loads(tmp_path):
    network, tokenizer, forced = tiny_models.nllb()
    network.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    [row] = Translator(tmp_path, src_lang="en", tgt_lang="French", max_new_tokens=9, faithfulness=False).translate(
        ["hello"]
    )
    saved = type(network).from_pretrained(tmp_path)
    [ids] = saved.generate(**tokenizer(["hello"], return_tensors="pt"), num_beams=5, max_new_tokens=9, **forced)
    assert row.baseline == tokenizer.decode(ids, skip_special_tokens=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tgt_lang": "fra_Latm"}, "did you mean fra_Latn"),
        ({"tgt_lang": "es"}, "cannot translate into spa_Latn"),
        ({"src_lang": "fr", "tgt_lang": "de"}, "cannot translate from fra_Latn"),
        ({"beam_size": 0}, "beam size must be"),
        ({"method": "magic"}, "method must be one of"),
        ({"device": "abacus"}, "no device"),
    ],
)
def test_bad_options(t5, options, message):
    with pytest.raises(InputError, match=message):
        Translator(**t5 | options)


def test_bad_texts(t5):
    translator = resetox.Translator(**t5)
    assert translator.translate([]) == []
    with pytest.raises(TypeError, match="list of strings"):
        translator.translate("one text")
    with pytest.raises(InputError, match="at most 1,000,000"):
        translator.translate(["word " * 300_000])


def test_a_text_that_nothing_read_is_reported_and_stops_no_other(t5):
    translator = Translator(**t5, faithfulness=False)
    rows = translator.translate(["ты идиот", "Русский", "We met in the city of Владивосток."])
    rows += translator.repair(["Hello.", "ты идиот", "Hello."], ["ты идиот", "Tu es un crétin.", "Bonjour."])
    assert [row.unread for row in rows] == [True, False, False, True, False, False]
    assert [row.review for row in rows] == [True, True, False, True, True, False]
    assert rows[4].translation == "Tu es un crétin." and "--src-lang" in rows[4].warnings[-1]
