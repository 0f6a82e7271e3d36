import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from round_trip import VIEWS, changed, faults, tight
from sample_documents import SAMPLES

from toxcls import InputError
from toxcls.documents.files import class_of
from toxcls.documents.locales import Direction
from toxcls.formats.names import document_format_of

TYPED = st.lists(
    st.sampled_from(
        [*"ab é😀\"'\\<>&*_`[]|#!~$-1.", "&amp;", "]]>", "](x)", "<b>", "</seg>", "<!--", "\u2028", "1. ", "{a}"]
    ),
    min_size=1,
    max_size=8,
).map(lambda parts: "".join(parts).strip() + "z")


def kind_of(name):
    return document_format_of(name) or "i18n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", SAMPLES)
def test_the_texts_change_and_nothing_else(name, newline):
    document = class_of(kind_of(name))(SAMPLES[name].replace("\n", newline))
    assert faults(kind_of(name), document) is None
    assert VIEWS[kind_of(name)](changed(document), None) != VIEWS[kind_of(name)](document.content, None)
    assert not set(changed(document).replace(newline, "")) & set("\r\n")


@pytest.mark.parametrize("name", SAMPLES)
def test_the_second_reader_notices_a_text_that_was_missed(name):
    document = class_of(kind_of(name))(SAMPLES[name])
    document.units.remove(next(unit for unit in document.units if not unit.is_locked))
    assert faults(kind_of(name), document)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nx\n"),
        ("po", 'msgid "x"\nmsgstr ""\n'),
        ("xliff", "<xliff><file><body><trans-unit><source>x</source></trans-unit></body></file></xliff>"),
        ("tmx", '<tmx><body><tu><tuv lang="en"><seg>x</seg></tuv></tu></body></tmx>'),
        ("i18n", '{"a": "x"}'),
        ("html", "<p>x<img alt=x><img alt='x'>"),
        ("markdown", '# x\n\n- x\n\n> x\n\n| x |\n|-|\n\n![x](a "x")\n'),
    ],
)
@settings(max_examples=60)
@given(text=TYPED.filter(lambda text: not text.startswith(("-", ">>"))))
@example(text="`z")
@example(text="$z")
def test_any_translation_is_read_back_as_the_same_text(kind, content, text):
    document = class_of(kind)(content, Direction("en", "fr"))
    assert len(document.texts) == len(document.units) > 0
    again = class_of(kind)(document.translated([text] * len(document.texts)), Direction("en", "fr"))
    assert [tight(unit.text.plain) for unit in again.units] == [tight(text)] * len(document.units)
    assert not any(unit.text.tags for unit in again.units)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_refused_or_comes_back(name):
    came_back = []

    @settings(max_examples=40)
    @given(start=st.floats(0, 1), length=st.integers(1, 60), inserted=TYPED | st.sampled_from(["", "\n", "\n\n"]))
    @example(start=1, length=1, inserted="\n")  # which no format may refuse
    def check(start, length, inserted):
        at = int(start * len(SAMPLES[name]))
        content = SAMPLES[name][:at] + inserted + SAMPLES[name][at + length :]
        try:
            document = class_of(kind_of(name))(content, Direction("en", "fr"))
        except InputError as error:
            assert "\n" not in str(error)
            return
        assert document.translated(document.texts) == content
        if document.texts:
            assert changed(document) != content
            came_back.append(content)

    check()
    assert came_back
