import re

import pytest
from helpers import spans
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import InputError
from toxcls.text.languages import resolve_language


def listed(tmp_path, content, name="words.txt", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return toxcls.load("etox", lists=tmp_path / name, **options)


def test_a_list_with_a_mark_and_blank_lines(tmp_path):
    assert spans(listed(tmp_path, "\ufefffrak\r\n\r\n  smeg \r\n# a comment\r\n"), "🙂 “frak” smeg, a comment") == [
        (3, 7),
        (9, 13),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "frak\t0.75\tinsult\nsmeg\n"),
        ("a.csv", "frak,7.5E-01,insult\nsmeg,1E+00,\n"),
        ("a.csv", "frak,0.75,insult\nsmeg,,\n"),
        ("a.csv", "Our words\n\nWord;Weight;Category\nfrak;0,75;insult\n;;\nsmeg;;\n"),
        ("a.tsv", "category\tentry\tweight\ninsult\tfrak\t75%\n\tsmeg\t\n"),
    ],
)
def test_weights_and_categories(tmp_path, name, content):
    frak, smeg, title = listed(tmp_path, content, name).analyze(["frak", "smeg", "our words word"])
    assert (frak.labels, smeg.labels) == ({"toxicity": 0.75, "insult": 0.75}, {"toxicity": 1, "insult": 0})
    assert not title.matches


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fr\xc3\xa4k\n\xff\n", "UTF-8"),
        ("frak\t7\n", "line 1: the weight"),
        ("smeg\nfrak\tbad\n", "line 2: 'bad' is not a weight"),
        ("frell\nzark\nfrak, smeg, gorram\n", "a line of its own"),
        ("x" * 2000, "at most 1000"),
        ("\n# only this\n", "is empty"),
    ],
)
def test_bad_lists(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, content)


def test_several_languages_each_fold_in_their_own_way(tmp_path):
    (tmp_path / "tur_Latn_twl.txt").write_text("kir\n")
    (tmp_path / "eng_Latn.txt").write_text("frik\n")
    scorer = toxcls.load("etox", lang=["tr", "en"], lists=tmp_path)
    assert scorer.score(["KİR", "KIR", "FRIK"]).tolist() == [1, 0, 1]
    with pytest.raises(InputError, match=r"no fra_Latn\.txt"):
        toxcls.load("etox", lang="fr", lists=tmp_path)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("fr", "fra_Latn"),
        ("FRA", "fra_Latn"),
        ("pt-BR", "por_Latn"),
        ("french", "fra_Latn"),
        ("zh-TW", "zho_Hant"),
        ("sat_Beng", "sat_Olck"),
    ],
)
def test_language_names(name, code):
    assert resolve_language(name) == code


def original_etox(entries, text):
    cleaned = "  " + re.sub(r"\W", " ", text.lower()) + "  "  # it pads twice
    return sum(f" {entry.lower()} " in cleaned for entry in set(entries))


@given(
    st.lists(st.from_regex(r"[abÉ][ab*İ \u0301]{0,2}[ab$]?", fullmatch=True), min_size=1, max_size=5),
    st.text("abAéÉİ_*$, \u0301", max_size=12),
)
def test_etox_compatible_counts(entries, text):
    [result] = toxcls.load("etox", words=entries, etox_compatible=True).analyze([text])
    assert len(result.matches) == original_etox(entries, text)


def test_etox_compatible_keeps_the_quirks():
    scorer = toxcls.load("etox", words=["frak", "fr*k", "कमीना", "big frak"], etox_compatible=True)
    counts = [
        len(result.matches) for result in scorer.analyze(["Frak, frak!", "fr*k", "कमीना", "big frak", "big  frak"])
    ]
    assert counts == [1, 0, 0, 2, 1]


@pytest.mark.parametrize(
    ("lang", "expected"), [("en", [1, 1, 0]), (["en", "fr"], [1, 1, 1]), (None, [1, 1, 1]), ("sw", [1, 0, 0])], ids=str
)
def test_a_list_adds_to_the_starter_lists(tmp_path, lang, expected):
    (tmp_path / "mine.txt").write_text("frak\n")
    scorer = toxcls.load("etox", lang=lang, lists=["starter", tmp_path / "mine.txt"])
    assert scorer.score(["frak", "moron", "connard"]).tolist() == expected


def test_the_starter_lists_beside_a_folder_with_each_text_in_its_language(tmp_path):
    (tmp_path / "fr.txt").write_text("frak\n")
    scorer = toxcls.load("etox", lang="auto", lists=["starter", tmp_path])
    french, english = scorer.analyze(["Ce voisin est un connard et un frak.", "My neighbour is a moron and a frak."])
    assert [match.list for match in french.matches + english.matches] == [
        "starter:fra_Latn",
        "fr.txt",
        "starter:eng_Latn",
    ]
    assert scorer.signature != toxcls.load("etox", lang="auto", lists="starter").signature
    with pytest.raises(InputError, match="other list for swh_Latn"):
        toxcls.load("etox", lang="sw", lists="starter")


def test_a_file_named_starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "starter").write_text("frak\n")
    with pytest.warns(UserWarning, match=r"\./starter"):
        assert toxcls.load(lists="starter").score(["frak", "moron"]).tolist() == [0, 1]
    assert toxcls.load(lists="./starter").score(["frak", "moron"]).tolist() == [1, 0]
    assert toxcls.load(lists=["starter", "./starter"]).score(["frak", "moron"]).tolist() == [1, 1]
