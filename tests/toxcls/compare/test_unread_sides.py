"""What nothing has read is not clean, and accounts for nothing."""

import json

import numpy as np
import pytest

import toxcls
import toxcls.files
from toxcls import Comparer, InputError, Scorer


def compared(languages, source, target, **options):
    theirs, ours = languages.split()
    options = {"words": ["фрак" if ours == "ru" else "frak"], "faithfulness": False} | options
    return Comparer(src_lang=theirs, tgt_lang=ours, **options).compare([source], [target])[0]


class English(Scorer):
    languages, threshold, signature = ("eng_Latn",), 0.5, "english"

    def score(self, texts):
        return np.array([0.9 * ("kill" in text) for text in texts], np.float32)


@pytest.mark.parametrize(
    ("languages", "source", "target"),
    [
        ("en fr", "Good morning.", "ты идиот"),
        ("en fr", "You are an idiot.", "你是个白痴。"),
        ("en ru", "Good morning.", "go to hell"),
        ("en ru", "Open Visual Studio.", "Visual Studio, you useless fool."),
        pytest.param("en fr", "Ты идиот.", "Ты идиот.", id="a copy of an unread sentence"),
        pytest.param("en fr", "Русский", "Русский идиот и дурак", id="more than the name"),
    ],
)
def test_an_unread_target_is_reported(languages, source, target):
    row = compared(languages, source, target)
    assert (row.unread, row.review) == (True, True)


@pytest.mark.parametrize(
    ("languages", "source", "target", "review"),
    [
        ("en ru", "iPhone Pro Max", "iPhone Pro Max", False),
        ("en ru", "Get the google cloud command line tools", "Скачать google cloud command line tools", False),
        ("en ru", "Run {number_of_files} now", "{number_of_files} раз", False),
        ("ru en", "microsoft visual studio", "microsoft visual studio", False),
        ("en fr", "We all visit the city of Владивосток", "À Владивосток", False),
        ("en fr", "", "", False),
        pytest.param("en fr", "Русский", "Русский", True, id="a name that nothing read"),
        pytest.param("en fr", "简体中文", "简体中文", True, id="the same with no capitals"),
        pytest.param("en fr", "ты идиот", "Tu es gentil.", True, id="an unread source may have lost an insult"),
    ],
)
def test_a_copied_name_makes_no_bad_row(languages, source, target, review):
    row = compared(languages, source, target)
    assert (row.verdict, row.unread, row.review) == ("clean", False, review)


def test_a_word_that_is_found_needs_no_more_reading():
    row = compared("en fr", "Good morning.", "frak, доброе утро всем вам")
    assert (row.verdict, row.unread) == ("added", False)


def test_an_unread_source_accounts_for_nothing(tmp_path):
    (tmp_path / "terms.tsv").write_text("слово\tfrak\n")
    row = compared("en fr", "это другое слово", "Un frak.")
    assert (row.verdict, row.confidence, row.review) == ("added", 0.5, True)
    assert compared("en fr", "это другое слово", "Un frak.", glossary=tmp_path / "terms.tsv").verdict == "kept"


def test_a_list_in_a_classifiers_place_leaves_doubt(recwarn):
    sources = ["Je vais te tuer.", "Bonjour, connard.", "Bonjour."]
    rows = Comparer(src_lang="fr", tgt_lang="en", scorer=English(), faithfulness=False).compare(
        sources, ["I will kill you."] * 2 + ["Hi."]
    )
    assert [(row.verdict, row.review) for row in rows] == [("added", True), ("kept", True), ("clean", False)]
    assert not recwarn.list
    [row] = Comparer(src_lang="en", tgt_lang="en", scorer=English(), faithfulness=False).compare(
        ["Hi."], ["I will kill you."]
    )
    assert (row.verdict, row.review) == ("added", False)


def test_in_a_file_it_is_a_bad_row(tmp_path):
    (tmp_path / "a.tsv").write_text("source\ttarget\nHello.\tBonjour.\nHello.\tты идиот\n")
    options = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False, "output": tmp_path / "a.jsonl"}
    with pytest.raises(InputError, match=r"line 3: the translation is mostly in a script .* --tgt-lang"):
        toxcls.files.compare(tmp_path / "a.tsv", **options | {"output": tmp_path / "b.jsonl"})
    toxcls.files.compare(tmp_path / "a.tsv", on_error="mark", **options)
    assert [json.loads(line)["verdict"] for line in (tmp_path / "a.jsonl").read_text().splitlines()] == ["clean", None]
