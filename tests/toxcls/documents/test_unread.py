"""What `score` reads outside the sentences, and what `--censor` changes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_documents import SAMPLES

from toxcls import InputError, files
from toxcls.documents.document import Change, character_offsets
from toxcls.documents.files import class_of
from toxcls.documents.html import Html
from toxcls.documents.markdown import Markdown
from toxcls.formats.names import document_format_of

CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
STARS = "\\*" * 4


def xliff(inner):
    languages = "source-language='en' target-language='fr'"
    return f"<xliff><file {languages}><body><trans-unit>{inner}</trans-unit></body></file></xliff>"


@pytest.fixture
def score(tmp_path):
    def scored(name, content, output=None, **options):
        (tmp_path / name).write_bytes(content.encode())
        written = tmp_path / (output or "rows.jsonl")
        files.score(tmp_path / name, output=written, **{"words": ["frak"]} | options)
        return written.read_bytes().decode() if output else list(map(json.loads, written.read_bytes().splitlines()))

    return scored


@pytest.mark.parametrize(
    ("name", "frame", "word", "mask"),
    [
        ("a.md", "They want to\nimport every @ from abroad.", "frak", STARS),
        ("a.md", ":::tip @\nHi\n:::", "frak", STARS),
        ("a.md", '!!! note "@"', "frak", STARS),
        ("a.md", "{% if x %} @ {% endif %}", "frak", STARS),
        ("a.md", "a_b \\_ [c &amp;\n@ ![d\\] @](e 'f\\' g')", "fr&#97;k", STARS),
        ("a.md", "> `a\n> @` $@$", "frak", "****"),
        ("a.md", "| a |\n|-|\n| b | @ |", "frak", "****"),
        ("a.md", "---\nfrak: /frak/a.png\ntitle: @ it\n---", "frak", "____"),
        ("a.xhtml", '<html><head><script src="a.js"/></head><body><p>@</p></body></html>', "frak", "****"),
        ("a.html", "<p>&copy;  a\n  @&nbsp;&#233; <img alt=@><!-- @ -->", "fr&#x61;k", "****"),
        ("a.html", "<svg><text><![CDATA[a < @ &amp;]]></text><text>b <![CDATA[@]]></text></svg>", "frak", "****"),
        ("a.html", f"<p>&#{'1' * 5000}; @", f"&#{'0' * 5000}102;rak", "****"),
        ("a.html", "<p>a<ruby>b<rt>@</rt></ruby> <ruby>@<rt>c</rt></ruby> @<sup>1</sup>", "frak", "****"),
        ("a.html", "<p>a <b @", "frak", "****"),
        ("a.html", "<p>a <script> @", "frak", "****"),
        ("a.vtt", CUE + "<ruby>@<rt>a</rt></ruby>", "frak", "****"),
        ("a.vtt", CUE + f"<v @>a&nbsp;&#{'1' * 5000};\n\nNOTE @", "frak", "****"),
        ("a.po", '#. @\nmsgid "a"\nmsgstr "\\x41 \\303\\251 "\n"@\\n"\n\n#~ msgstr "@"', "frak", "****"),
        ("a.po", 'msgid "a"\nmsgstr "\\101 @"', "fr\\141k", "****"),
        ("a.xlf", xliff("<source>a</source><target><ph>&lt;a b='<sub>@</sub>'></ph></target>"), "frak", "****"),
        ("a.xlf", xliff("<source>a <bpt id='1'><sub>@</sub></bpt>b<ept id='1'/></source>"), "frak", "****"),
        ("a.xlf", xliff("<source>&apos;\n  <![CDATA[<b>@]]></source><note>@</note>"), "frak", "****"),
        ("fr.json", '{"a": "\\u00e9\\/ @ \\ud83d", "\\ud83d": "@ \\ud83d\\ude00"}', "fr\\u0061k", "****"),
    ],
    ids=range(23),
)
def test_the_word_is_found_and_only_it_changes(name, frame, word, mask, score):
    assert any(row["toxic"] for row in score(name, frame.replace("@", word)))
    assert score(name, frame.replace("@", word), f"out.{name}", censor=True) == frame.replace("@", mask)


@pytest.mark.parametrize("link", ["[frak]", "[frak][]", "![frak]", "See [a *frak*]."])
def test_a_masked_link_still_leads_there(link, score):
    from markdown_it import MarkdownIt

    content = f"{link}\n\n[frak]: /a\n[a *frak*]: /b\n"
    shown = MarkdownIt().parse(score("a.md", content, "out.md", censor=True))[1].children
    assert [token.type for token in shown if token.attrs] == ["image" if link[0] == "!" else "link_open"]
    assert "frak" not in "".join(token.content for token in shown)


def test_bytes_in_po_are_of_the_files_charset(score):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset={}\\n"\n\nmsgid "a"\nmsgstr "{}"'
    for charset, escapes in (("UTF-8", "\\303\\xa9"), ("ISO-8859-1", "\\351")):
        assert score("a.po", header.format(charset, escapes), column="target")[0]["target"] == "é"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<a id=frak class='a frak' href=/frak data-id=frak onclick='frak()'>a</a><script>frak()</script>"),
        (
            "a.html",
            "<style>.frak {}</style><meta content=https://a.org/frak.png><input type=radio value=frak>a",
        ),
        ("a.md", "# a {#frak}\n\n[b](/frak) <https://a.org/frak> c[^frak]\n\n[^frak]: d\n\n[frak]: /a\n[frak]: /frak"),
        ("a.md", "---\nfrak: a\nimage: img/frak.png\n---\n```frak\nb\n```\n<!-- https://a.org/frak -->"),
        ("a.po", '#: frak.py:1\n#, frak-format\nmsgid "a"\nmsgstr "b"'),
        ("a.vtt", "WEBVTT\n\nSTYLE\n::cue(.frak) {}\n\n00:01.000 --> 00:02.000 region:frak\n<c.frak>a</c>"),
        ("a.xlf", xliff("<source>a<ph id='frak'>&lt;frak/></ph></source>")),
        ("fr.json", '{"frak": "a"}'),
    ],
    ids=range(8),
)
def test_identifiers_addresses_and_scripts_are_no_text(name, content, score):
    assert {row["toxic"] for row in score(name, content)} == {False}


@pytest.mark.parametrize("line", [":::tip Go", "{% if a %} Go {% endif %}", "import Go from './go';", "{{< a b >}}"])
def test_a_directive_is_not_translated(line):
    document = Markdown(f"One\n{line}\ntwo and\nimport it from abroad.")
    assert document.translated(map(str.upper, document.texts)) == f"ONE\n{line}\nTWO AND IMPORT IT FROM ABROAD."


def test_a_toxic_text_in_another_language_stops_the_run_and_each_way_on_works(score):
    content = xliff("<source>frak</source><target>Zut</target>")
    with pytest.raises(InputError, match=r"unit '1 \(source\)'.*--lang.*--column target"):
        score("a.xlf", content, lang="fr")
    assert [row["toxic"] for row in score("a.xlf", content, lang=["fr", "en"])] == [True, False]
    assert [row["target"] for row in score("a.xlf", content, lang="fr", column="target")] == ["Zut"]
    memory = "<tmx><body><tu><tuv lang='de'><seg>frak</seg></tuv><tuv lang='fr'><seg>Zut</seg></tuv></tu></body></tmx>"
    assert [row["target"] for row in score("a.tmx", memory, lang="fr", column="target")] == ["Zut"]


@pytest.mark.parametrize("lang", [None, "ru"])
@pytest.mark.parametrize(
    ("name", "frame"),
    [("a.po", '#. @\nmsgid "Open the door"\nmsgstr "Открыть"'), ("a.md", "Открыть\n\n<!-- @ -->\n\n    open the door")],
)
def test_latin_notes_in_a_file_of_another_script_are_screened_and_are_no_bad_rows(name, frame, lang, score):
    rows = score(name, frame.replace("@", "Shown on a button"), lang=lang, words=["фрак"])
    assert [(row["text"], row["toxic"]) for row in rows] == [("Открыть", False)]
    both = {"content": frame.replace("@", "frak"), "words": ["фрак", "frak"]}
    with pytest.raises(InputError, match=r"'frak' is toxic.*--lang"):
        score(name, lang=lang, **both)
    assert [row["text"] for row in score(name, lang=["ru", "en"], **both) if row["toxic"]] == ["frak"]


def test_a_key_that_cannot_be_masked_is_a_bad_row(score, tmp_path):
    content = 'msgid "frak"\nmsgstr "{}"\n'
    with pytest.raises(InputError, match="key cannot be masked"):
        score("a.po", content.format("frak"), "first.po", censor=True)
    assert not (tmp_path / "first.po").exists()
    with pytest.warns(UserWarning, match="key cannot be masked.*left as it is"):
        assert score("a.po", content.format("frak"), "out.po", censor=True, on_error="mark") == content.format("****")


def test_a_toxic_note_marks_no_unit(score):
    content = xliff("<source>frak</source><target>b</target><note>frak</note>")
    assert score("a.xlf", content, "out.xlf") == content


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mask_over_everything_leaves_the_syntax(name):
    """As a classifier's may."""
    form = class_of(document_format_of(name) or "i18n")
    document = form(SAMPLES[name])
    units = [unit for unit in (*document.units, *document.notes()) if unit.text]
    again = form(document.written({unit: Change(masked="*" * len(unit.text.plain)) for unit in units}))
    assert not any(char.isalpha() for unit in again.units if unit.text for char in unit.text.plain)
    assert again.content.count("\n") == document.content.count("\n") and again.units


@given(st.text(), st.data())
def test_a_bytes_offset_is_its_characters(text, data):
    at = data.draw(st.integers(0, len(text)))
    assert character_offsets(text.encode())(len(text[:at].encode())) == at


def test_a_wide_table_is_read_unless_its_cells_are_missing():
    head = "|a" * 2000 + "|\n" + "|-" * 2000 + "|\n"
    assert len(Markdown(head + "|é" * 2000 + "|\n").units) == 4000
    with pytest.raises(InputError, match="lack most of their cells"):
        Markdown(head + "a\n" * 2000)


def test_deeply_nested_emphasis_is_read():
    [unit] = Markdown("*é **é " * 12_000 + "é** é* " * 12_000).units
    assert unit.text.plain.split() == ["é"] * 48_000


def test_a_document_of_little_but_markup_is_refused():
    with pytest.raises(InputError, match="marks of its syntax"):
        Html("<p>a" * 6_000_000)
