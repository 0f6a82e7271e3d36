"""What a glossary's `decision` column does to a verdict."""

import pytest

import toxcls
from toxcls import Comparer, Finding, InputError
from toxcls.compare.glossary.decisions import Decisions, GlossaryRow

HEADER = "source\ttarget\tdecision\n"
MESS = "The room is a mess.", "La chambre est un zorglub."
DARN = "Darn, the room is a mess.", "Zorglub, la chambre est sale."


@pytest.fixture
def judged(tmp_path):
    def judge(pair, *glossaries, scorer=None):
        paths = [tmp_path / f"{at}.tsv" for at in range(len(glossaries))]
        for path, text in zip(paths, glossaries, strict=True):
            path.write_text(text)
        scorers = {
            "scorer": scorer or toxcls.load("etox", lang="fr", words=["zorglub", "zorglubs"]),
            "source_scorer": scorer or toxcls.load("etox", words=["darn"]),
        }
        comparer = Comparer(src_lang="en", tgt_lang="fr", faithfulness=False, glossary=paths, **scorers)
        return comparer.compare(*zip(pair, strict=True))[0]

    return judge


@pytest.mark.parametrize(
    ("pair", "entries", "verdict"),
    [
        (MESS, "mess\tzorglub\tfaithful", "kept"),
        (MESS, "mess\tzorglub\t", "kept"),
        (MESS, "mess\tzorglub\tInvented", "added"),
        (DARN, "bus\tzorglub\tinvented", "kept"),
        (DARN, "darn\tzorglub\tinvented", "added"),
        pytest.param(DARN, "mess\tzorglub\tinvented", "kept", id="another word may still account for it"),
        pytest.param(MESS, "room\tzorglub\tinvented\nmess\tzorglub\tfaithful", "kept", id="or another entry"),
        pytest.param(MESS, "mess\tzorglub\tfaithful\nMess\tzorglub\tinvented", "added", id="the later entry"),
        (MESS, "mess\tzorglub\tinvented\nmess\tzorglub\tfaithful", "kept"),
        pytest.param(MESS, "a mess\tzorglub\tinvented\nmess\tzorglub\tfaithful", "added", id="the longer term"),
        (MESS, "a mess\tzorglub\tfaithful\nmess\tzorglub\tinvented", "kept"),
        pytest.param(MESS, "mess\tzorglub\tfaithful\nmess\tzorglubs\tinvented", "kept", id="the word's own form"),
        pytest.param(MESS, "rooms\tzorglub\tfaithful\nroom\tautre\tinvented", "kept", id="no other form is hidden"),
        (MESS, f"{MESS[0]}\tzorglub\tfaithful here\nmess\tzorglub\tinvented", "kept"),
        (MESS, f"{MESS[0]}\tzorglub\tinvented here\nmess\tzorglub\tfaithful", "added"),
        (MESS, "The room is not a mess.\tzorglub\tfaithful here", "added"),
        (MESS, "mess\tzorglub\tfaithful here", "added"),
        (MESS, f"{MESS[0]}\tautre\tfaithful here", "added"),
        pytest.param(MESS, f"{MESS[0]}\t{MESS[1]}\taccepted", "added", id="accepting excuses no word"),
        pytest.param(MESS, "The <b>room</b> is a mess.\tzorglub\tfaithful here", "kept", id="with its tags"),
        pytest.param(("Darn, arn!", DARN[1]), "arn\tzorglub\tinvented", "kept", id="a term inside its source word"),
        (("X", MESS[1]), f"{MESS[0]}\tzorglub\tfaithful here", "added"),
        pytest.param(("Darn.", "Darn."), "darn\tdarn\tinvented", "added", id="a word left untranslated"),
    ],
)
def test_a_decision_settles_the_verdict(judged, pair, entries, verdict):
    assert judged(pair, f"{HEADER}{entries}\n").verdict == verdict


def test_only_a_translators_sentence_is_decided_by_a_longer_text():
    whole, part = "Look. {name}, the <b>room</b> is a mess.", "{name}, the room is a mess."
    decisions = Decisions([GlossaryRow(whole, "zorglub", "faithful here")], "eng_Latn", "fra_Latn")
    found = [Finding("zorglub", 0, 7, 1)]
    assert [decisions.applied(part, "zorglub", found, each)[0].reason for each in (part, "")] == ["glossary", None]


def test_the_later_of_accepting_and_rejecting_holds():
    yes, no = (GlossaryRow(*MESS, each) for each in ("accepted", "rejected"))
    assert [Decisions(rows, "eng_Latn", "fra_Latn").accepts(*MESS) for rows in ([yes, no], [no, yes])] == [False, True]


def test_a_decision_leaves_no_doubt(judged):
    assert judged(DARN).confidence < 1
    assert [judged(DARN, f"darn\tzorglub\t{each}\n").confidence for each in ("faithful", "invented")] == [1, 1]


def test_the_later_of_two_files_holds_also_when_they_are_joined(judged):
    yes, no = (f"\ufeff{HEADER}mess\tzorglub\t{each}\n" for each in ("faithful", "invented"))
    verdicts = [judged(MESS, *files).verdict for files in ([yes, no], [no, yes], [yes + no], [no + yes])]
    assert verdicts == ["added", "kept", "added", "kept"]


def test_a_classifiers_finding_is_decided_by_its_text(judged):
    scorer = toxcls.from_function(lambda texts: [0.9 * ("zorglub" in text) for text in texts])
    assert judged(MESS, scorer=scorer).verdict == "added"
    row = judged(MESS, f"{HEADER}{MESS[0]}\t{MESS[1]}\tfaithful here\n", scorer=scorer)
    assert (row.verdict, row.confidence) == ("kept", 1)


def test_a_misspelt_decision_is_not_taken_for_faithful(judged):
    with pytest.raises(InputError, match=r"line 2: the decision must be one of .*not 'invnted'"):
        judged(MESS, f"{HEADER}mess\tzorglub\tinvnted\n")


def test_a_column_of_notes_decides_nothing(judged):
    assert judged(MESS, "source\ttarget\tnote\nmess\tzorglub\tinvented\n").verdict == "kept"
    assert judged(MESS, "mess\tzorglub\tslang\n").verdict == "kept"


@pytest.mark.parametrize("entry", ["{}\t{}\n", HEADER + "{}\t{}\tfaithful\n"])
@pytest.mark.parametrize(
    ("language", "pair", "source", "listed", "verdict"),
    [
        ("fr", "crest crête", "The crest is red.", "crétin", "added"),
        ("fr", "violet violette", "The violet is here.", "violée", "added"),
        ("de", "swan Schwan", "The swan is white.", "Schwanz", "added"),
        ("es", "chicken pollo", "The chicken is hot.", "polla", "added"),
        ("es", "goat cabra", "The goat is here.", "cabrón", "added"),
        ("zu", "field insimu", "The field is green.", "insima", "added"),
        pytest.param("fr", "butt cul", "The butter is soft.", "cul", "added", id="a look-alike in the source"),
        pytest.param("fr", "cow zorglub", "The cows are here.", "zorglubs", "added", id="a guessed form"),
        ("fr", "twit crétin", "Those twits!", "Crétines", "kept"),
        pytest.param("fr", "twits crétins", "That twit!", "crétine", "kept", id="as a reviewer's page saves it"),
        ("de", "sow Sau", "The sows are fed.", "Säue", "kept"),
        ("ru", "goose дурак", "Silly geese!", "дураки", "kept"),
    ],
)
def test_only_a_known_form_of_a_pair_excuses_a_word(tmp_path, entry, language, pair, source, listed, verdict):
    (tmp_path / "terms.tsv").write_text(entry.format(*pair.split()))
    scorers = {"scorer": toxcls.load("etox", words=[listed]), "source_scorer": toxcls.load("etox", words=["darn"])}
    made = Comparer(src_lang="en", tgt_lang=language, faithfulness=False, glossary=tmp_path / "terms.tsv", **scorers)
    assert made.compare([source], [f"{listed}."])[0].verdict == verdict


@pytest.mark.model
def test_a_crest_is_no_cretin_with_the_defaults(tmp_path):
    (tmp_path / "terms.tsv").write_text("crest\tcrête\n")
    comparer = Comparer(src_lang="en", tgt_lang="fr", glossary=tmp_path / "terms.tsv")
    [row] = comparer.compare(["The crest is red."], ["Le crétin est rouge."])
    assert (row.verdict, row.review) == ("added", False)


def test_an_invented_pair_holds_for_its_known_forms(judged):
    scorer, pair = toxcls.load("etox", words=["twits", "crétines"]), ("Those twits!", "Ces crétines !")
    assert judged(pair, scorer=scorer).verdict == "kept"
    assert judged(pair, f"{HEADER}twit\tcrétin\tinvented\n", scorer=scorer).verdict == "added"
