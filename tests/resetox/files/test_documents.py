import json
from dataclasses import asdict

import pytest
from round_trip import translator
from sample_documents import SAMPLES

from resetox import files
from resetox.files import jobs
from resetox.translation.result import Translation
from toxcls.documents.files import class_of
from toxcls.documents.locales import Direction
from toxcls.formats.names import document_format_of

FRENCH = {"src_lang": "en", "tgt_lang": "fr"}


@pytest.fixture
def translating_with(monkeypatch):
    def use(function, review=False):
        class Task:
            signature = "a function"

            def __init__(self, **options):
                pass

            def flags(self, texts):
                return [False] * len(texts)

            def __call__(self, rows):
                texts = [function(row[0]) for row in rows]
                return [
                    asdict(Translation(row[0], text, text, "clean", [], review=review))
                    for row, text in zip(rows, texts, strict=True)
                ]

        monkeypatch.setattr(jobs, "Translating", Task)

    return use


@pytest.mark.parametrize("name", SAMPLES)
def test_the_same_document_comes_out(name, translating_with, tmp_path):
    content = SAMPLES[name].replace("\n", "\r\n")
    (path := tmp_path / name).write_bytes(content.encode("utf-8-sig"))
    output = tmp_path / f"fr.{name}"
    translating_with(str)
    assert files.translate(path, output=output, **FRENCH).verdicts["clean"]
    assert output.read_bytes() == path.read_bytes()
    translating_with(translator)
    files.translate(path, output=output, **FRENCH)
    document = class_of(document_format_of(name) or "i18n")(content, Direction("en", "fr"))
    assert (
        output.read_bytes()
        == document.translated(map(translator, document.texts)).encode("utf-8-sig")
        != path.read_bytes()
    )


def test_doubt_is_marked_and_named(translating_with, tmp_path):
    translating_with(translator, review=True)
    (path := tmp_path / "a.po").write_text('msgid "Hi"\nmsgstr ""\n')
    notes = []
    assert files.translate(path, output=tmp_path / "fr.po", warn=notes.append, **FRENCH).to_review == 1
    assert (tmp_path / "fr.po").read_text().endswith('#, fuzzy\nmsgid "Hi"\nmsgstr "hI"\n')
    assert [note.partition(": ")[0] for note in notes] == [f"{path}, entry Hi"]


def test_lost_markup_needs_review(translating_with, tmp_path):
    translating_with(lambda text: "Une auto")
    (path := tmp_path / "a.html").write_text("A <b>red</b> car")
    with pytest.warns(UserWarning, match="line 1: the markup"):
        assert files.translate(path, output=tmp_path / "fr.html", **FRENCH).to_review == 1


def test_a_letter_that_the_files_encoding_lacks_is_not_lost(translating_with, tmp_path):
    translating_with(lambda text: "Œuvre")
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n'
    (path := tmp_path / "a.po").write_text(f'{header}msgid "Café"\nmsgstr ""\n', "latin-1")
    files.translate(path, output=tmp_path / "fr.po", **FRENCH)
    assert all(part in (tmp_path / "fr.po").read_text("utf-8") for part in ("charset=UTF-8", '"Café"', '"Œuvre"'))


def test_a_run_that_is_resumed_writes_the_whole_document(translating_with, tmp_path, monkeypatch):
    monkeypatch.setattr("toxcls.runs.checkpoints._SECONDS_BETWEEN_CHECKPOINTS", 0)
    (path := tmp_path / "en.json").write_text(json.dumps({f"k{at}": f"text {at}" for at in range(20)}))
    options, asked = {"output": tmp_path / "fr.json", "batch_size": 1, **FRENCH}, []
    translating_with(lambda text: text.upper() if text != "text 17" else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        files.translate(path, **options)
    translating_with(lambda text: asked.append(text) or text.upper())
    files.translate(path, resume=True, **options)
    assert (tmp_path / "fr.json").read_text() == path.read_text().replace("text", "TEXT") and len(asked) == 4


def test_a_real_model_translates_a_sentence_over_two_cues(t5, tmp_path):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"
    (path := tmp_path / "en.srt").write_text(cues.format("<i>The house</i>", "is very <b>small</b>."))
    files.translate(path, output=tmp_path / "fr.srt", html=tmp_path / "review.html", beam_size=1, **t5)
    assert (tmp_path / "fr.srt").read_text() == cues.format("<i>La maison</i>", "est très <b>petite</b>.")
    assert "cue 1-2" in (tmp_path / "review.html").read_text()


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.xlf", "<xliff><file><body><trans-unit id='a'><source>{}</source>{}</trans-unit></body></file></xliff>"),
        ("a.html", None),
    ],
)
def test_repair_changes_only_the_spoilt_unit_and_keeps_its_own_tags(name, frame, t5, tmp_path):
    if frame:
        target = "<target state='translated'>La <g id='1'>maison</g> est {}.</target>"
        contents = [frame.format("The <g id='1'>house</g> is small.", target)]
    else:
        contents = ["<p>The <a href=/en>house</a> is small.<p>Hi", "<p>La <a href=/fr>maison</a> est {}.<p>Coucou"]
    paths = [tmp_path / f"{at}{name}" for at in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content.format("frak"))
    options = {"words": ["frak"], "faithfulness": False, "beam_size": 1, "warn": print}
    assert files.repair(paths, output=tmp_path / name, **options, **t5).verdicts["mitigated"] == 1
    assert (tmp_path / name).read_text() == contents[-1].format("petite")
