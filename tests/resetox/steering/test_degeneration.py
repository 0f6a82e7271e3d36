import pytest

from resetox.steering.degeneration import dangles, is_cut_off, loops
from resetox.translation.faults import warnings_about
from toxcls.text.respellings import Respellings

FR = "fra_Latn"


@pytest.mark.parametrize(
    ("text", "respelt"),
    [
        ("les frakettes", True),
        ("les Frâkete", True),
        ("les frak ette", True),
        ("les f-r-a-k-e-t-t-e", True),
        ("les phrakette", True),
        ("les superfrakette", True),
        ("les fraises", False),
        ("la fraktur", False),
    ],
)
def test_respellings(text, respelt):
    respellings = Respellings(["fraktur"], FR)
    respellings.flag("frakette")
    assert bool(respellings.find(text)) == respelt


def test_a_short_word_does_not_take_long_ones_with_it():
    respellings = Respellings([], FR)
    respellings.flag("con")
    assert [respellings.includes(word) for word in ("cons", "conne", "content")] == [True, True, False]
    assert not respellings.is_begun_by("con")


def test_a_known_form_is_a_respelling_however_unlike():
    respellings = Respellings.of("Un vieux chien.", [(3, 8)], "", FR)
    assert respellings.find("Une vieille chienne.") == [(4, 11)] and not respellings.find("Une vielle en bois.")


def test_loops():
    assert loops("non non non non non", "no")
    assert loops("je suis à la maison et je suis à la maison et je suis à la maison et", "I am home")
    assert loops("un frakfrakfrakfrakfrakfr", "a frak") and loops("你好我很好我很好我很好", "I am well")
    assert not loops("non non non non", "no no no no")
    assert not loops("1 000 000 000 000 000 .....", "a quadrillion")


@pytest.mark.parametrize(
    ("text", "cut"),
    [("Je n'aime pas les dames.", False), ("Je n'aime pas les,", True), ("Je.", True), (".", True)],
)
def test_cut_offs(text, cut):
    assert is_cut_off(text, "Je n'aime pas les .") == cut


def test_respellings_without_spaces_and_innocent_neighbours():
    chinese = Respellings.of("你这个大笨蛋。", [(3, 6)], "", "zho_Hans")
    assert chinese.find("你这个大 笨 蛋。") and not chinese.find("你这个好人。")
    french = Respellings.of("Le fra de Kent est un frade.", [(22, 27)], "", FR)
    assert not french.find("Le fra de Kent est un lac.") and french.find("Le lac est un fr ade.")


def test_a_sentence_that_stops_on_an_article():
    assert dangles("Je n'aime pas les.", "Je n'aime pas les dames.")
    assert not dangles("Bonjour à tous.", "Bonjour à tous, frak.")
    assert warnings_about("Il a dit que le", "He said that the minister would resign on Monday.")


def test_a_word_that_is_both_cut_and_misspelt_is_found():
    respellings = Respellings.of("a big frak sat", [(6, 10)], "", "eng_Latn")
    assert respellings.find("a big fr sak sat") == [(6, 12)]
    assert respellings.find("a big fr ogs sat") == respellings.find("a big town sat") == []
