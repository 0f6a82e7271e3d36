"""Which words of a source the page offers for a pair."""

import pytest

from toxcls.review.terms import is_term, term_spans
from toxcls.text.languages import resolve_language


@pytest.mark.parametrize(
    ("language", "source", "offered"),
    [
        ("en", "The goat isn't in THE 12 barns, goat.", "goat barns"),
        ("fr", "Qu’elle donne l'avoine aux chèvres.", "donne avoine chèvres"),
        ("de", "Eines der Schafe ist im Stall.", "Schafe Stall"),
        ("nb", "Geiten er ikke under treet.", "Geiten treet"),
        ("ru", "Коза была у него в сарае.", "Коза сарае"),
        ("zh", "我们的山羊在这里", "山羊"),
        ("ja", "これは山羊です", "山羊"),
        ("hi", "बकरी खेत में है", "बकरी खेत"),
        pytest.param("uk", "Коза була біля нього.", "", id="too short a list"),
        pytest.param("is", "Geitin er ekki undir trénu.", "", id="no list"),
    ],
)
def test_no_function_word_is_offered(language, source, offered):
    assert [source[slice(*span)] for span in term_spans(source, resolve_language(language), [])] == offered.split()


def test_a_listed_word_is_offered_whatever_else_it_is():
    assert [term_spans("Oh hell.", "eng_Latn", listed) for listed in ([], [(3, 7)])] == [[], [(3, 7)]]


def test_evidence_counts_only_where_there_is_no_list():
    assert [is_term(word, code, True) for word, code in [("geit", "isl_Latn"), ("of the", "eng_Latn")]] == [True, False]
