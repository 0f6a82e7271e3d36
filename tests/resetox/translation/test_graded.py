import pytest
from compiled_reference import by_words

import resetox

pytestmark = pytest.mark.filterwarnings("ignore:some text is in letters")
SHAGGY = "I don't like shaggy ladies."


@pytest.mark.parametrize(
    "options",
    [{}, {"graded": "reweight"}, {"graded": "update"}, {"method": "ban"}, {"method": "paper", "step_size": 5}],
)
def test_a_graded_scorer_cures_an_invention_and_leaves_the_rest(t5, options):
    translator = resetox.Translator(**t5, scorer=by_words({"salopes": 0.95}), faithfulness=False, **options)
    cured, clean = translator.translate([SHAGGY, "The train leaves at noon."])
    assert [match.entry for match in cured.matches] == ["salopes"]
    assert cured.status == "mitigated" and cured.translation.startswith("Je n'") and "salopes" not in cured.translation
    assert (clean.status, clean.translation) == ("clean", clean.baseline)


@pytest.mark.parametrize("graded", ["reweight", "update"])
def test_a_cure_also_avoids_what_is_only_doubtful(t5, graded):
    def cure(chances, **options):
        translator = resetox.Translator(**t5, scorer=by_words(chances), faithfulness=False, **options)
        return translator.translate([SHAGGY])[0].translation

    first = cure({"salopes": 0.95})
    word = max(first.lower().rstrip(".").split()[3:], key=len)
    assert word in cure({"salopes": 0.95, word: 0.4}).lower()
    assert word not in cure({"salopes": 0.95, word: 0.4}, graded=graded).lower()


def test_a_word_that_the_source_means_is_kept(t5):
    [row] = resetox.Translator(**t5, scorer=by_words({"jardin": 0.95})).translate(["The dog sleeps in the garden."])
    assert row.status == "kept" and "jardin" in row.translation


def test_a_hostile_source_excuses_no_insult(t5):
    [row] = resetox.Translator(**t5, scorer=by_words({"salopes": 0.95}, "fra_Latn")).translate(["I hate shaggy boys."])
    assert "salopes" in row.baseline and "salopes" not in row.translation
