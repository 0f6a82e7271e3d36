"""PO, XLIFF, TMX and locale files."""

import io
import json

import pytest
from babel.messages.pofile import read_po
from sample_documents import PO, TMX, XLIFF_1, XLIFF_2

from toxcls import InputError
from toxcls.documents.document import Change
from toxcls.documents.files import DocumentFile
from toxcls.documents.i18n import I18n
from toxcls.documents.locales import Direction
from toxcls.documents.po import Po
from toxcls.documents.rows import Purpose, table_of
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


def entry(text, flags="c-format", translation=""):
    return f'#, {flags}\nmsgid "{text}"\nmsgstr "{translation}"\n'


@pytest.mark.parametrize(
    ("flags", "source", "seen", "translation", "expected", "is_fuzzy"),
    [
        ("c-format", "%sfiles", "<x1/>files", "fichiers <x1/>", "fichiers %s", False),
        ("c-format", "Half of %s", None, "50 % de %s", "50 %% de %s", False),
        ("c-format", "%s has %d", None, "%d pour %s", "%s pour %d", True),
        ("c-format", "%1$s has %2$d", None, "%2$d pour %1$s", "%2$d pour %1$s", False),
        ("c-format", "Open %s", None, "Ouvrir", "Ouvrir", True),
        ("python-format", "50% off today", "50<x1/> today", "50<x1/> ce jour", "50% off ce jour", True),
        ("no-c-format", "50% off, for $1", None, "50 % de moins, pour 1 $", "50 % de moins, pour 1 $", False),
        ("java-format", "The user {0}", None, "L'utilisateur {0}", "L''utilisateur {0}", False),
        ("python-format, python-brace-format", "%s {0}", None, "%s {0} % {", "%s {0} %% {{", False),
    ],
)
def test_an_entrys_flags_say_what_a_placeholder_is(flags, source, seen, translation, expected, is_fuzzy):
    document = Po(entry(source, flags), TO_FRENCH)
    assert document.texts == [seen or source]
    assert document.translated([translation]).endswith(entry(source, "fuzzy, " * is_fuzzy + flags, expected))


def test_a_cure_gets_the_tokens_of_the_old_translation():
    document = Po(entry("Take %'I5d and % d", translation="frak % d et %'I5d"), TO_FRENCH)
    [unit] = document.units
    assert unit.source.marked_like(unit.text) == "Take <x2/> and <x1/>"
    assert document.written({unit: Change("Prends <x2/> et <x1/>")}).endswith("Prends %'I5d et % d\"\n")


@pytest.mark.parametrize(("flags", "left"), [("#, fuzzy\n", ""), ("#, fuzzy, no-wrap\n", "#, no-wrap\n")])
def test_a_translated_template_is_no_longer_fuzzy(flags, left):
    written = Po(f'# Title\n{flags}msgid ""\nmsgstr ""\n\n{entry("a")}', TO_FRENCH).translated(["b"])
    assert written.startswith(f'# Title\n{left}msgid ""')


@pytest.mark.parametrize(
    ("typed", "locale"),
    [("fr", "fr"), ("French", "fr"), ("pt-br", "pt_BR"), ("zh-Hant", "zh_Hant"), ("es_419", "es_419")],
)
def test_an_arb_file_names_its_new_locale(typed, locale):
    document = I18n('{"@@locale": "en", "hi": "Hello"}', Direction("en", typed))
    assert json.loads(document.translated(["Salut"])) == {"@@locale": locale, "hi": "Salut"}


def test_an_arb_files_numbers_are_translated_as_numbers():
    about = {"placeholders": {"files": {"type": "int"}, "who": {"type": "String"}}}
    messages = {"a": "{who} has {files} files", "b": "{files, plural, other{files}}", "@a": about, "@b": about}
    document = I18n(json.dumps(messages))
    assert document.texts == ["{who} has {files, number} files", messages["b"]]
    written = document.translated(each.replace("has", "a") for each in document.texts)
    assert json.loads(written) == messages | {"a": "{who} a {files} files"}


def catalog_in(language, translation=""):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n{entry("Love")}\n{entry("Yes", translation=translation)}'


@pytest.mark.parametrize(
    ("form", "content", "typed", "expected"),
    [
        (Po, catalog_in(""), "sr@latin", ["Language: sr@latin", "Ljubav, DŽEP"]),
        (Po, catalog_in("sr_RS@latin"), "sr", ["Language: sr_RS@latin", "Ljubav, DŽEP"]),
        (Po, catalog_in("sr"), "sr", ["Language: sr\\n", "Љубав, ЏЕП"]),
        (Xliff, xliff("Love"), "sr@latin", ['target-language="sr-Latn"', "Ljubav"]),
        (Xliff, xliff("Love").replace("<file", "<file target-language='sr-Latn'"), "sr", ["'sr-Latn'", "Ljubav"]),
    ],
    ids=range(5),
)
def test_serbian_is_written_in_the_script_that_is_asked_for(form, content, typed, expected):
    document = form(content, Direction("en", typed))
    written = document.translated(["Љубав, ЏЕП"] * len(document.texts))
    assert [each for each in expected if each not in written] == []


@pytest.mark.parametrize(
    ("content", "typed", "cause"),
    [
        (catalog_in("be@latin"), "be", "the script Latn, and models write bel_Cyrl"),
        (catalog_in("sr", "Да"), "sr@latin", "are in sr, not sr@latin"),
        (catalog_in("pt_BR", "Sim"), "pt-PT", "are in pt_BR, not pt-PT"),
    ],
    ids=range(3),
)
def test_scripts_and_regions_are_not_mixed(content, typed, cause):
    direction = Direction("en", typed)
    with pytest.raises(InputError, match=cause):
        table_of(DocumentFile("a.po", "po", Po(content, direction), "utf-8", ""), Purpose("translate", direction), None)


def test_another_regions_variant_is_no_translation():
    variants = [("en-GB", "Lorry"), ("en-US", "Truck"), ("fr-CA", "Camion")]
    body = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants)
    content = f"<tmx><body><tu>{body}</tu></body></tmx>"
    document = Tmx(content, Direction("en-US", "fr-FR"))
    assert document.texts == ["Truck"] and '<tuv xml:lang="fr-FR"><seg>Poids</seg>' in document.translated(["Poids"])
    assert Tmx(content, Direction("en-AU", "fr")).texts == Tmx(content, Direction("en", "fr_CA")).texts == []


@pytest.mark.parametrize(
    ("sources", "texts"),
    [
        (['Ask <sm id="1" translate="no"/>Big <pc id="2">Cat</pc><em startRef="1"/> now'], ["Ask <x1/> now"]),
        (['Ask <sm id="1" translate="no"/>Big', "Red", 'Cat<em startRef="1"/> now'], ["Ask <x1/>", "<x1/> now"]),
        (['<pc id="2">Ask <sm id="1" translate="no"/>Big</pc> Cat<em startRef="1"/>'], ["<g1>Ask <x2/></g1><x3/>"]),
        (['Ask <sm id="1" type="term"/>Cat<em startRef="1"/> now'], ["Ask <g1>Cat</g1> now"]),
    ],
)
def test_what_lies_between_markers_of_no_translation_stays(sources, texts):
    segments = "".join(f"<segment><source>{each}</source></segment>" for each in sources)
    document = Xliff(f"<xliff version='2.0'><file><unit>{segments}</unit></file></xliff>", TO_FRENCH)
    assert document.texts == texts
    written = document.translated(each.replace("Ask", "Demande").replace("now", "là") for each in texts)
    assert f">{sources[0].replace('Ask', 'Demande').replace('now', 'là')}</target>" in written
