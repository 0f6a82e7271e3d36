"""PO, XLIFF, TMX and locale files."""

import io
import json

import pytest
from babel.messages.pofile import read_po
from sample_documents import PO, TMX, XLIFF_1, XLIFF_2

from toxcls import InputError
from toxcls.documents.document import Change, Direction
from toxcls.documents.i18n import I18n
from toxcls.documents.po import Po
from toxcls.documents.tmx import Tmx
from toxcls.documents.xliff import Xliff

TO_FRENCH = Direction("en", "fr")


def xliff(source, prolog=""):
    return f"{prolog}<xliff><file><body><trans-unit id='a'><source>{source}</source></trans-unit></body></file></xliff>"


@pytest.mark.parametrize(
    ("language", "forms", "is_fuzzy"),
    [
        ("fr", ("ONE FILE", "%D FILES"), False),
        ("de", ("ONE FILE", "%D FILES"), False),
        ("ja", ("%D FILES",), False),
        ("pl", ("ONE FILE", "%D FILES", "%D FILES"), True),
        ("ru", ("%D FILES", "%D FILES", "%D FILES"), True),  # its first form is also that of 21
    ],
)
def test_a_template_gets_the_plural_forms_of_its_language(language, forms, is_fuzzy):
    document = Po('msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n', Direction("en", language))
    catalog = read_po(io.StringIO(document.translated(map(str.upper, document.texts))), abort_invalid=True)
    entry = catalog["One file"]
    assert (str(catalog.locale), catalog.num_plurals) == (language, len(forms))
    assert (entry.string, entry.fuzzy) == (forms, is_fuzzy)


def test_a_catalogs_own_rule_and_finished_forms_stay():
    header = 'msgid ""\nmsgstr "Language: fr\\nContent-Type: text/plain; charset=utf-8\\n"\n'
    header += '"Plural-Forms: nplurals=2; plural=n>1\\n"\n'
    content = header + '\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] ""\n"x" \nmsgstr[1] ""\n'
    assert Po(content, TO_FRENCH).translated(["y"]).replace(" \n", "\n") == content.replace(" \n", "\n").replace(
        '[1] ""', '[1] "y"'
    )


def test_fuzzy_stands_where_gettext_expects_it_and_only_once():
    document = Po(PO, TO_FRENCH)
    marked = document.written(dict.fromkeys(document.units, Change(is_doubtful=True)))
    assert '#: app.py:3\n#, fuzzy\nmsgctxt "door"' in marked and "#, fuzzy, python-format\n" in marked
    assert '#, fuzzy\n#| msgid "Before"' in marked and marked.count("fuzzy") == 5
    again = Po(marked, TO_FRENCH)
    assert again.written(dict.fromkeys(again.units, Change(is_doubtful=True))) == marked


@pytest.mark.parametrize(
    ("form", "content", "marks"),
    [
        (Xliff, XLIFF_1, ['approved="no"', '<target state="needs-review-translation">Merci</target>']),
        (Xliff, XLIFF_2, ['<x:segment state="initial" subState="resetox:needs-review-translation"><x:source>Thank']),
        (Tmx, TMX, ['</note><prop type="x-needs-review-translation">yes</prop><seg>Merci</seg>']),
    ],
)
def test_doubt_has_the_formats_own_mark(form, content, marks):
    document = form(content, TO_FRENCH)
    marked = document.written({unit: Change(is_doubtful=True) for unit in document.units if unit.text})
    assert all(mark in marked for mark in marks) and marked.count("needs-review") == 1


def test_a_translation_that_loses_a_tag_is_doubtful_and_keeps_it():
    written = Xliff(xliff("Press <x id='1'/> now"), TO_FRENCH).translated(["Appuyez"])
    assert """<target state="needs-review-translation">Appuyez<x id='1'/></target>""" in written


def test_a_tools_copy_of_the_source_is_translated():
    content = xliff("Hi").replace("</source>", "</source><target state='new' xml:lang='en'>Hi</target>")
    assert "<target state='translated' xml:lang='fr'>Salut</target>" in Xliff(content, TO_FRENCH).translated(["Salut"])


@pytest.mark.parametrize(
    ("text", "joined", "translation", "expected"),
    [
        (
            "We went to\n  the sea.\nYes",
            "We went to the sea.\nYes",
            "Nous allons à la mer.\nOui",
            "Nous allons\n  à la mer.\nOui",
        ),
        ("apples\npears\n", "apples\npears\n", "pommes\npoires", "pommes\npoires\n"),
        ("{n, plural,\n one {a b}\n other {c}}", None, "x", "x"),
    ],
)
def test_a_wrapped_sentence_is_translated_whole_and_wrapped_again(text, joined, translation, expected):
    document = I18n(json.dumps({"a": text}))
    assert document.texts == [joined or text]
    assert json.loads(document.translated([translation])) == {"a": expected}


def test_notes_for_translators_are_not_translated():
    assert I18n('{"hi": {"message": "Hello", "description": "A greeting"}}').texts == ["Hello"]
    assert I18n('{"hi": {"message": "Hello", "description": "A greeting"}, "bye": "Bye"}').texts == [
        "Hello",
        "A greeting",
        "Bye",
    ]


def test_keys_are_matched_under_a_languages_name_and_across_plural_forms():
    pairs = I18n('{"ru": {"n_few": "c", "new": "d"}}').matched(I18n('{"en": {"old": "a", "n_other": "b"}}'))
    assert [tuple(unit and unit.text.plain for unit in pair) for pair in pairs] == [
        ("b", "c"),
        (None, "d"),
        ("a", None),
    ]


def test_an_external_entity_is_refused_and_an_external_dtd_is_not_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    (dtd := tmp_path / "a.dtd").write_text('<!ENTITY e "hidden">')
    for prolog in (
        f'<!DOCTYPE xliff [<!ENTITY e SYSTEM "{secret.as_uri()}">]>',
        f'<!DOCTYPE xliff SYSTEM "{dtd.as_uri()}">',
    ):
        with pytest.raises(InputError, match="entity 'e' is not read"):
            Xliff(xliff("&e;", prolog))


@pytest.mark.parametrize(
    ("form", "content", "cause"),
    [
        (Xliff, xliff("&b;", '<!DOCTYPE xliff [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>'), "entity 'a'"),
        (Xliff, xliff("<g>" * 200 + "a" + "</g>" * 200), "nested more than 200"),
        (Xliff, xliff("a\n& b"), "line 2: not XML"),
        (Xliff, TMX, "<tmx>, not <xliff>"),
        (Tmx, TMX.replace("en-GB", "es"), "no text in en; its languages: es, de, fr-FR"),
        (I18n, "[" * 201 + "]" * 201, "nested more than 200"),
        (I18n, "[" * 100_000, "nested more than 200"),
        (I18n, '{\n"a": "b",}', "line 2: not JSON"),
        (Po, 'msgid "a"\nmsgstr "b"\n\nhello\n', "line 4: not PO"),
        (Po, 'msgid "a"\nmsgstr "b\n', "line 1: not PO"),
        (Po, 'msgid "a"\nmsgstr "b"\n"c\n', "not PO"),
        (Po, 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[0] "d"\n', "twice"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_its_cause(form, content, cause):
    with pytest.raises(InputError, match=cause):
        form(content, TO_FRENCH)
