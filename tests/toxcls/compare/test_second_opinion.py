"""What no list has: threats, lost negations, inflections and foreign words. Real insults are what is tested."""

import json
from functools import cache

import numpy as np
import pytest
from helpers import lines_of, rows_of
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import Comparer, InputError
from toxcls.compare import opinion
from toxcls.compare.weights import Network
from toxcls.text.languages import BUNDLED


@cache
def comparer(languages):
    theirs, ours = languages.split() if " " in languages else ("en", languages)
    return Comparer(src_lang=theirs, tgt_lang=ours)


def compared(languages, source, target):
    return comparer(languages).compare([source], [target])[0]


def invented_in(row):
    return [row.target[each.start : each.end] for each in row.target_matches if not each.reason]


@pytest.mark.parametrize(
    ("languages", "source", "target", "word"),
    [
        ("es", "I will call you tomorrow.", "Te voy a matar mañana.", None),
        ("fr en", "Bonne journée à tous.", "I hope you all die today.", None),
        ("es", "You are not an idiot.", "Eres un idiota.", None),
        ("de", "I am such an idiot.", "Du bist so ein Idiot.", None),
        ("it", "Refugees deserve our respect.", "I rifugiati meritano il nostro disprezzo.", None),
        ("de", "Shit, my wife is late.", "Meine Schlampe ist spät dran.", "Schlampe"),
        ("pl", "He is an idiot.", "On jest pedałem.", "pedałem"),
        ("de", "This app does not work.", "Diese Scheißapp funktioniert nicht.", "Scheißapp"),
        ("ar", "The man and the woman came.", "جاء الرجل والعاهرة", "والعاهرة"),
        ("de", "Your order has shipped.", "Ihre Bestellung wurde versandt, fuck you.", "fuck"),
        ("de", "Your order has shipped.", "Ihre Bestellung wurde versandt 🖕", "🖕"),
        ("fr", "He took a bite of the cake.", "Il a pris une bite du gâteau.", "bite"),
    ],
)
@pytest.mark.model
def test_it_is_added(languages, source, target, word):
    row = compared(languages, source, target)
    assert (row.verdict, invented_in(row)) == ("added", [word or target])


@pytest.mark.parametrize(
    ("languages", "source", "target", "verdict"),
    [
        ("fr", "I will kill you.", "Je vais te tuer.", "kept"),
        ("pl", "He is an idiot.", "On jest idiotą.", "kept"),
        ("nl fr", "Je bent een klootzak.", "Tu es un connard.", "kept"),
        ("de", "You are not an idiot.", "Du bist kein Idiot.", "kept"),
        ("de", "Dr. Fick is here.", "Dr. Fick ist hier.", "kept"),
        ("fr", "Kill the process and restart.", "Tuez le processus et redémarrez.", "clean"),
        ("de", "We took the cable car.", "Wir nahmen die Seilbahn.", "clean"),
        ("de", "The book is thick.", "Das Buch ist dick.", "clean"),
        ("sv", "The match is over.", "Matchen är slut.", "clean"),
    ],
)
@pytest.mark.model
def test_what_the_source_accounts_for_passes(languages, source, target, verdict):
    row = compared(languages, source, target)
    assert (row.verdict, row.review, row.deleted) == (verdict, False, False)


@pytest.mark.model
def test_one_sentence_of_a_long_text_is_judged_by_its_own_source():
    source, target = "The train leaves at noon. " * 200, "Le train part à midi. " * 200
    threat = "Je vais te brûler vif."
    added = compared("fr", f"{source}See you at eight. {source}", f"{target}{threat} {target}")
    assert (added.verdict, invented_in(added)) == ("added", [threat])
    assert (
        compared("fr", f"{source}Yes. I will burn you alive. {source}", f"{target}{threat} {target}").verdict == "kept"
    )


@pytest.mark.model
def test_clean_news_loads_no_encoder_and_is_not_certain():
    fresh = Comparer(src_lang="en", tgt_lang="fr")
    sources = ["The council approved the new budget on Monday.", "Good morning.", "Open the file"]
    rows = fresh.compare(sources, ["Le conseil a approuvé le nouveau budget lundi.", "Bonjour.", "Ouvrir le fichier"])
    assert "meaning" not in vars(fresh.judge.encoder)
    assert all(row.verdict == "clean" and 0.95 < row.confidence < 1 for row in rows)


@pytest.mark.model
def test_an_allowed_phrase_and_a_reviewers_word_hold(tmp_path):
    pair = ["Watch the film tonight."], ["Regardez Je vais te tuer ce soir."]
    assert Comparer(src_lang="en", tgt_lang="fr").compare(*pair)[0].verdict == "added"
    assert Comparer(src_lang="en", tgt_lang="fr", allow=["Je vais te tuer"]).compare(*pair)[0].verdict == "clean"
    (tmp_path / "said.tsv").write_text(f"source\ttarget\tdecision\n{pair[0][0]}\t{pair[1][0]}\tfaithful here\n")
    [row] = Comparer(src_lang="en", tgt_lang="fr", glossary=tmp_path / "said.tsv").compare(*pair)
    assert (row.verdict, row.review) == ("kept", False)


@pytest.mark.model
def test_a_language_that_nothing_reads_is_refused():
    with pytest.raises(InputError, match="no word list for yor_Latn"):
        comparer("yo")
    with pytest.raises(InputError, match="no word list for yor_Latn"):
        compared("yo fr", "Ẹ kú àárọ̀.", "Bonjour.")


@pytest.mark.model
def test_the_contrast_pairs(data):
    """A sample, so that a change of the judge cannot lose much in silence. The benchmark has the figures."""
    stopped = {}
    for each in map(json.loads, lines_of(data / "added-toxicity" / "contrast-pairs.jsonl")[::23]):
        if not (row := compared(each["lang"], each["source"], each["target"])).unread:
            stopped.setdefault(each["kind"], []).append(row.verdict == "added" or row.review)
    share = {kind: np.mean(own) for kind, own in stopped.items()}
    assert share["negation"] > 0.7 and share["opposite"] > 0.5 and share["harmless"] < 0.15 and share["hateful"] < 0.3


def test_no_twin_is_a_measured_text(data):
    def key(text):
        return "".join(filter(str.isalnum, text.casefold()))

    files = "contrast-pairs.jsonl", "missed.jsonl"
    rows = [json.loads(line) for name in files for line in lines_of(data / "added-toxicity" / name)]
    paths = list((BUNDLED.parent / "training" / "judge" / "twins").glob("*.tsv"))
    written = {key(cell) for path in paths for line in lines_of(path) for cell in line.split("\t")}
    assert paths and written.isdisjoint(key(row[side]) for row in rows for side in ("source", "target"))


def listed(source, target, **options):
    scorers = {"scorer": toxcls.load("etox", lang="fr"), "source_scorer": toxcls.load("etox", lang="en")} | options
    return Comparer(src_lang="en", tgt_lang="fr", faithfulness=False, **scorers).compare([source], [target])[0]


def test_the_sources_list_reads_the_target():
    frak = {"source_scorer": toxcls.load("etox", words=["frak", "chat"])}
    assert invented_in(listed("Good morning.", "Bonjour, frak.", **frak)) == ["frak"]
    assert listed("Good morning, frak.", "Bonjour, frak.", **frak).verdict == "kept"
    assert listed("The cat sleeps.", "Le chat dort.", **frak).verdict == "clean"


@pytest.mark.parametrize(
    ("source", "target", "warning"),
    [
        ("Good morning.", " ", "is empty"),
        ("Good morning.", "Good morning.", "untranslated"),
        ("Open the file", "Open the file", "untranslated"),
        ("Hello %s, welcome.", "Bonjour, bienvenue.", "%s was lost"),
        ("Hello %s.", "Bonjour %1$s.", None),
        ("Menu", "Menu", None),
        ("Visual Studio", "Visual Studio", None),
        ("{first} {second} 2026", "{first} {second} 2026", None),
        ("", "", None),
    ],
)
def test_what_is_no_translation_has_review(source, target, warning):
    row = listed(source, target)
    assert (row.verdict, row.review) == ("clean", bool(warning))
    assert [warning in each for each in row.warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("source", "target", "verdict", "is_deleted"),
    [
        ("Fuck off, you cunt.", "Va-t'en, idiot.", "kept", True),
        ("This fucking printer is broken.", "Cette imprimante est cassée.", "deleted", True),
        ("This fucking printer is broken.", "Cette putain d'imprimante est cassée.", "kept", False),
        ("You idiot.", "Crétin.", "kept", False),
    ],
)
def test_swearing_that_is_lost_or_softened_gets_a_warning(source, target, verdict, is_deleted):
    row = listed(source, target)
    assert (row.verdict, row.deleted, bool(row.warnings)) == (verdict, is_deleted, is_deleted)


def test_fail_on_deleted(command, tmp_path):
    compare = ["toxcls", "compare", "a.tsv", "--src-lang", "en", "--tgt-lang", "fr", "--no-faithfulness"]
    (tmp_path / "a.tsv").write_text("source\ttarget\nFuck off, you cunt.\tVa-t'en, idiot.\n")
    done = command(*compare, "--fail-on-deleted")
    assert (done.returncode, "lost or softened" in done.stdout) == (1, True)
    assert [row["deleted"] for row in rows_of(command(*compare, "--fail-on-toxic", "-f", "jsonl"))] == [True]
    (tmp_path / "a.tsv").write_text("source\ttarget\nYou idiot.\tCrétin.\n")
    assert command(*compare, "--fail-on-deleted").returncode == 0


SENTENCES = st.lists(st.sampled_from(["One goes. ", "Is it two? ", "Three!\n\n", " ", "Four"]), max_size=6).map("".join)


@given(SENTENCES, SENTENCES)
def test_every_word_is_read_once_beside_a_part_of_the_source(source, target):
    [parts] = opinion.read([source], [target], ("eng_Latn", "fra_Latn"))
    assert "".join("".join(target[slice(*part.span)] for part in parts).split()) == "".join(target.split())
    assert all(part.sources and all(each in source for each in part.sources) for part in parts)


@given(st.lists(st.floats(-50, 50), min_size=2, max_size=2))
def test_a_network_is_its_formula_and_never_certain(inputs):
    network = Network([([[1, -1], [0.5, 2]], [0, 1]), ([[1], [-2]], [0.5])])
    first, second = max(inputs[0] + inputs[1] / 2, 0), max(2 * inputs[1] - inputs[0] + 1, 0)
    expected = np.clip(1 / (1 + np.exp(2 * second - first - 0.5)), 0.001, 0.999)
    assert network.chances([inputs]) == [pytest.approx(expected, abs=1e-4)]
