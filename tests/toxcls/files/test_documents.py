import codecs
import gzip
import json

import pytest
from helpers import assert_refused
from sample_documents import SAMPLES

from toxcls import InputError, files

FRAK = {"words": ["frak"]}
PAIR = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False, **FRAK}
SPOILT = {  # the text that gets an insult, and its key
    "trip.srt": ("ferry", "1-2"),
    "trip.vtt": ("town", "opening-2"),
    "trip.po": ("Ouvert", "shop|Open"),
    "trip.xlf": ("Merci", "done"),
    "trip.xliff": ("Merci", "u2"),
    "trip.tmx": ("Merci", "2"),
    "trip.json": ("Second", "menu.steps.1.a.b"),
    "trip.md": ("Monday", "16"),
    "trip.html": ("chips", "5"),
}
BILINGUAL = "trip.po", "trip.xlf", "trip.xliff", "trip.tmx"
pytestmark = pytest.mark.filterwarnings("ignore:.*no translation")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return written


@pytest.fixture
def rows(tmp_path):
    def rows_of(job, names, **options):
        job(names, output="rows.jsonl", **options)
        return list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))

    return rows_of


def spoilt(name, insult="frak"):
    return SAMPLES[name].replace(SPOILT[name][0], f"{SPOILT[name][0]} {insult}")


@pytest.mark.parametrize("name", SAMPLES)
def test_score_names_the_unit_and_censors_in_place(name, write, rows, tmp_path):
    found = rows(files.score, write(name, spoilt(name)), **FRAK)
    assert [(row["file"], row["key"]) for row in found if row["toxic"]] == [(name, SPOILT[name][1])]
    files.score(name, censor=True, output=f"masked.{name}", **FRAK)
    assert (tmp_path / f"masked.{name}").read_text() == spoilt(name, "\\*" * 4 if name == "trip.md" else "****")


@pytest.mark.parametrize("name", SAMPLES)
def test_compare_names_the_unit(name, write, rows, tmp_path):
    names = [*([] if name in BILINGUAL else [write(f"source.{name}", SAMPLES[name])]), write(name, spoilt(name))]
    found = rows(files.compare, names, html="review.html", **PAIR)
    [row] = [row for row in found if row["verdict"] != "clean"]
    assert (row["verdict"], row["key"]) == ("added", SPOILT[name][1]) and row["source"]
    assert f" {SPOILT[name][1]}" in (tmp_path / "review.html").read_text()


@pytest.mark.parametrize("name", BILINGUAL)
def test_compare_marks_its_findings_in_a_bilingual_file(name, write, tmp_path):
    files.compare(write(name, spoilt(name)), output=f"marked.{name}", **PAIR)
    mark = "fuzzy" if name == "trip.po" else "needs-review-translation"
    assert (tmp_path / f"marked.{name}").read_text().count(mark) == SAMPLES[name].count(mark) + 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"text": "Bonjour", "cancel": "Annuler, frak"}'),
        ("a.json", '{"menu": {"text": "fr\\u0061k"}}'),
        ("a.json", '{"text": {"hi": "frak"}}'),
        ("a.json", '{"hi": "frak", "hi": "Salut", "b": "c"}'),
        ("fr.json", '{"title": "frak", "steps": [{"text": "Un"}]}'),
        ("fr.json", '{"id": "frak", "text": "Un", "limit": 3}'),
        ("strings", '{\n  "a": "fr\\u0061k"\n}'),
        ("a.xml", SAMPLES["trip.xlf"].replace("Merci", "fr<g id='1'>&#97;</g>k")),
        ("a.pot", 'msgid "fr"\n"ak"\nmsgstr ""'),
        ("a.html", "<p>fr<b>a</b>k"),
        ("a.md", "```\nfrak\n```"),
        ("a.vtt", "WEBVTT\n\n1\n\n00:01.000 --> 00:02.000\n\nfrak\n"),
    ],
)
def test_an_insult_is_not_missed(name, content, write):
    assert files.score(write(name, content), summary=True, **FRAK).verdicts["toxic"] == 1


def test_a_row_of_data_is_still_a_row(write, rows):
    [row] = rows(files.score, write("a.json", '{"id": 7, "text": "Hi", "author": "frak"}'), **FRAK)
    assert (row["id"], row["toxic"]) == (7, False)
    assert [row["toxic"] for row in rows(files.score, "a.json", input_format="i18n", **FRAK)] == [False, True]


def test_the_command_fails_on_a_locale_file_and_names_the_key(command, write):
    write("fr.json", '{"text": "Bonjour", "cancel": "Annuler, frak"}')
    done = command("toxcls", "score", "--lists", write("words.txt", "frak"), "fr.json", "--fail-on-toxic")
    assert done.returncode == 1 and "fr.json, key cancel: Annuler, frak" in done.stdout
    assert_refused(command("toxcls", "score", "--lists", "words.txt", write("a.xlf", "<xliff>")), "a.xlf, line 1")


def test_score_reads_the_side_in_its_language(write, rows):
    write("a.po", 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Hello"\nmsgstr "Salut"\n\nmsgid "Bye"\nmsgstr ""\n')

    def texts(**options):
        found = rows(files.score, "a.po", **FRAK, **options)
        return [row["text"] for row in found if not row["key"].startswith("line ")]

    assert texts(lang="fr") == texts(lang="de", column="target") == ["Salut"]
    assert texts(lang="en") == texts(column="source") == ["Hello", "Bye"]
    assert texts() == ["Hello", "Salut", "Bye"]
    with pytest.raises(InputError, match="no text in de; it says that its texts are in fr"):
        texts(lang="de")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.srt", "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\nÉté frak", "utf-16-be"),
        ("a.json", '\ufeff{"a": "Été frak"}', "utf-8"),
        (
            "a.po",
            'msgid ""\nmsgstr "Content-Type: text/plain; charset=koi8-r\\n"\nmsgid "a"\nmsgstr "Да frak"',
            "koi8-r",
        ),
        ("a.html", "<meta charset=windows-1251><p>Да frak", "cp1251"),
        ("a.tmx", '<?xml version="1.0" encoding="iso-8859-2"?>' + spoilt("trip.tmx")[21:], "iso-8859-2"),
    ],
)
def test_the_encoding_and_its_mark_are_kept(name, content, encoding, write, tmp_path):
    files.score(write(name, content.encode(encoding)), censor=True, output=f"out.{name}.gz", **FRAK)
    assert gzip.decompress((tmp_path / f"out.{name}.gz").read_bytes()) == content.replace("frak", "****").encode(
        encoding
    )


@pytest.mark.parametrize(
    ("job", "names", "options", "cause"),
    [
        (files.compare, ["trip.srt"], PAIR, "one language"),
        (files.compare, ["trip.json", "other.json"], PAIR, "no key in common"),
        (files.compare, ["trip.json", "trip.srt"], PAIR, "different formats"),
        (files.compare, ["trip.md", "other.md"], PAIR, "not aligned"),
        (files.compare, ["other.txt", "trip.srt"], PAIR, "--input-format"),
        (files.compare, ["other.po"], PAIR, "no translations"),
        (files.compare, ["german.xlf"], PAIR, "translations are in de, not fr"),
        (files.compare, ["trip.srt", "trip.vtt"], PAIR | {"output": "out.vtt"}, "no mark"),
        (files.score, ["trip.srt"], FRAK | {"censor": True, "output": "out.vtt"}, "only as srt"),
        (files.score, ["trip.srt", "trip.vtt"], FRAK | {"censor": True}, "only input"),
        (files.score, ["other.txt", "trip.vtt"], FRAK | {"censor": True}, "only input"),
        (files.score, ["trip.srt"], FRAK | {"censor": True, "output": "trip.srt"}, "also an input"),
        (files.score, ["broken.srt"], FRAK, "broken.srt, line 3: not valid in utf-8"),
        (files.filter, ["trip.srt"], FRAK | {"input_format": "srt"}, "read only by score"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(job, names, options, cause, write, tmp_path):
    others = {"other.json": '{"x": "y"}', "other.md": "Hi", "other.txt": "Hi", "other.po": 'msgid "a"\nmsgstr ""'}
    others["german.xlf"] = SAMPLES["trip.xlf"].replace("datatype", 'target-language="de" datatype')
    others["broken.srt"] = codecs.BOM_UTF8 + b"1\n00:00:01,000 --> 00:00:02,000\n\xff"
    for name in names:
        write(name, (SAMPLES | others)[name])
    with pytest.raises(InputError, match=cause):
        job(names, **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(names)


def test_a_document_over_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr("toxcls.documents.files.MAX_LENGTH", 10**6)
    with pytest.raises(InputError, match="over 1 MB"):
        files.score(write("a.md.gz", gzip.compress(b"a " * 10**6)), **FRAK)
