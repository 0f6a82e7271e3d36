import pytest

from resetox import checks
from resetox.respellings import Respellings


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
    respellings = Respellings(["fraktur"])
    respellings.flag("frakette")
    assert bool(respellings.find(text)) == respelt


def test_a_short_word_does_not_take_long_ones_with_it():
    respellings = Respellings([])
    respellings.flag("con")
    assert [respellings.includes(word) for word in ("cons", "conne", "content")] == [True, True, False]
    assert not respellings.is_doomed("con")


def test_loops():
    assert checks.loops("non non non non non", "no")
    assert checks.loops("je suis à la maison et je suis à la maison et je suis à la maison et", "I am home")
    assert not checks.loops("non non non non", "no no no no")
    assert not checks.loops("1 000 000 000 000 000 .....", "a quadrillion")


@pytest.mark.parametrize(
    ("text", "cut"),
    [("Je n'aime pas les dames.", False), ("Je n'aime pas les,", True), ("Je.", True), (".", True)],
)
def test_cut_offs(text, cut):
    assert checks.is_cut_off(text, "Je n'aime pas les .") == cut
