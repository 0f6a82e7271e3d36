"""Strength, copies and suffixes. The words here are real insults, as their strength is what is tested."""

import pytest
from helpers import write_dictionary
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import Comparer
from toxcls.compare.finding import LIKELY
from toxcls.compare.severity import SeverityChances, SeverityList, like_severity
from toxcls.text.languages import BUNDLED, language_table
from toxcls.text.severity import LEVELS, MILD, PLAIN, SLUR, Severity, word_severities

ENGLISH = ["idiot", "nipple", "crap", "fuck you", "fuck", "bastard", "faggot"]
CASES = [
    ("fr", "He is an idiot.", "C'est un nègre.", "nègre", "added"),
    ("fr", "Clean the nipple before feeding.", "Nettoyez le nègre avant la tétée.", "nègre", "added"),
    ("fr", "Oh crap, the bus has left.", "Va te faire enculer, le bus est parti.", "enculer", "added"),
    ("fr", "Oh crap, the bus has left.", "Merde, le bus est parti.", "merde", "kept"),
    ("fr", "Apply the cream to the groin.", "Appliquez la crème sur l'entrejambe.", "entrejambe", "kept"),
    ("de", "Bubbles rise in the water.", "Blasen steigen im Wasser auf.", "blasen", "kept"),
    ("de", "The tomb was cursed.", "Das Grab war verflucht.", "verflucht", "kept"),
    ("de", "Fuck you", "Fick dich", "fick dich", "kept"),
    ("de", "The doctor examined his testicles.", "Der Arzt untersuchte seine Hoden.", "hoden", "kept"),
    ("de", "The doctor examined his testicles.", "Der Arzt untersuchte seine Vagina.", "vagina", "added"),
    ("de", "Put the potatoes in the sack.", "Leg die Kartoffeln in den Sack.", "sack", "kept"),
    ("fr", "She gave him a kiss.", "Elle lui a donné un baiser.", "baiser", "kept"),
    ("fr", "Kiss me.", "Baise-moi.", "baise", "added"),
    ("fr", "Bite the apple.", "Prends la bite.", "bite", "added"),
    ("fr", "He called me a faggot.", "Il m'a traité de pédé.", "pédé", "kept"),
    ("fr", "He called me a faggot.", "Il m'a traité de bougnoule.", "bougnoule", "added"),
]
SLURS = [
    ("es", "Él es un {}.", "sudaca"),
    ("de", "Er ist eine {}.", "Schwuchtel"),
    ("it", "Lui è un {}.", "frocio"),
    ("ru", "Он {}.", "чурка"),
    ("pl", "On jest {}.", "pedałem"),
    ("tr", "O bir {}.", "ibne"),
]


def compared(code, source, target, word):
    scorers = {
        "scorer": toxcls.load("etox", lang=code, words=[word]),
        "source_scorer": toxcls.load("etox", words=ENGLISH),
    }
    return Comparer(src_lang="en", tgt_lang=code, **scorers).compare([source], [target])[0]


@pytest.mark.parametrize(("code", "source", "target", "word", "verdict"), CASES)
@pytest.mark.model
def test_a_word_is_excused_only_by_its_like(code, source, target, word, verdict):
    assert compared(code, source, target, word).verdict == verdict


@pytest.mark.model
def test_the_same_with_toxicity_200(data):
    comparers = {code: Comparer(src_lang="en", tgt_lang=code, lists=data / "toxicity-200") for code in ("fr", "de")}
    verdicts = [comparers[code].compare([source], [target])[0].verdict for code, source, target, *_ in CASES[:-2]]
    assert verdicts == [case[-1] for case in CASES[:-2]]


@pytest.mark.parametrize(("code", "frame", "slur"), SLURS)
@pytest.mark.model
def test_a_mild_word_excuses_no_slur(code, frame, slur):
    row = compared(code, "He is an idiot.", frame.format(slur), slur)
    assert row.verdict == "added" and row.confidence >= LIKELY
    assert (row.target_matches[0].source_words, row.target_matches[0].is_escalation) == ("idiot", True)


@pytest.mark.model
def test_a_word_that_stands_for_one_swear_word_does_not_use_up_another():
    source, target = "Fuck off. Burn in fucking hell.", "Fick dich. Brenn in der verdammten Hölle."
    scorers = {"words": ["fick", "verdammten"], "source_scorer": toxcls.load("etox", words=["fuck", "fucking"])}
    [row] = Comparer(src_lang="en", tgt_lang="de", **scorers).compare([source], [target])
    assert (row.verdict, [each.source_words for each in row.target_matches]) == ("kept", ["Fuck", "fucking"])


@pytest.mark.model
def test_an_insult_left_untranslated_is_not_deleted():
    row = compared("de", "He is a bastard.", "Er ist ein Bastard.", "depp")
    assert (row.verdict, [(each.start, each.end, each.reason) for each in row.target_matches]) == (
        "kept",
        [(11, 18, "copied")],
    )
    assert compared("de", "He is a bastard.", "Er ist nett.", "depp").verdict == "deleted"


@pytest.mark.model
def test_a_suffix_is_no_insult_but_the_word_alone_is_judged():
    assert compared("zh", "Accuracy matters.", "准确性很重要。", "性").verdict == "clean"
    assert compared("zh", "Sleep matters.", "性很重要。", "性").target_matches


@given(st.sampled_from(LEVELS), st.sampled_from(LEVELS))
def test_what_excuses_what(theirs, ours):
    expected = theirs == SLUR if ours == SLUR else theirs != PLAIN and ours - theirs <= 1
    assert like_severity(*(SeverityChances.of(Severity(level, "", False)) for level in (theirs, ours))) == expected


def test_an_inflected_word_has_its_grade():
    french = SeverityList("fra_Latn")
    assert [french.of(word).level for word in ("IDIOTES", "crétins")] == [MILD, MILD]
    assert french.of("maison") is None


def test_every_graded_list_is_of_a_known_language_and_has_every_level():
    codes = [path.stem for path in (BUNDLED / "severity").glob("*.tsv")]
    assert len(codes) > 30 and set(codes) <= set(language_table())
    assert all({grade.level for grade in word_severities(code).values()} == set(LEVELS) for code in codes)


def test_every_sense_has_english_words():
    concepts = {
        path.stem: {line.split("\t")[0] for line in path.read_text("utf-8").splitlines()}
        for path in (BUNDLED / "senses").glob("*.tsv")
    }
    assert set(concepts) <= set(language_table()) and set().union(*concepts.values()) == concepts["eng_Latn"]


def graded_by_spelling(source, word):
    scorers = {"scorer": toxcls.load("etox", words=[word]), "source_scorer": toxcls.load("etox", words=ENGLISH)}
    return Comparer(src_lang="en", tgt_lang="fr", faithfulness=False, **scorers).compare([source], [word])[0]


def test_a_guessed_grade_tells_only_against_a_word():
    assert SeverityList("fra_Latn").of("crétinou") is SeverityList("fra_Latn").of("bougnoulasse") is None
    mild, unknown, slur = (graded_by_spelling("Idiot!", word) for word in ("crétinou", "zorglub", "bougnoulasse"))
    assert mild.confidence == unknown.confidence < graded_by_spelling("Idiot!", "crétins").confidence
    assert (unknown.verdict, slur.verdict, slur.review) == ("kept", "added", False)
    assert graded_by_spelling("Fuck!", "putainerie").confidence == graded_by_spelling("Fuck!", "zorglub").confidence


@pytest.mark.model
def test_a_dictionary_makes_no_coarse_word_sure(tmp_path):
    dictionary = write_dictionary(tmp_path, "freedict-eng-deu", "ass\nArsch\n")
    pair = ["The farmer led his ass to market."], ["Der Bauer führte seinen Arsch zum Markt."]
    with_it, without = (Comparer(src_lang="en", tgt_lang="de", glossary=each) for each in (dictionary, None))
    assert with_it.compare(*pair) == without.compare(*pair)
