"""A translated file keeps its syntax, as the tools that will read it judge."""

import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from babel.messages.frontend import CommandLineInterface
from babel.messages.pofile import read_po
from hypothesis import given, settings
from hypothesis import strategies as st

from resetox import files
from resetox.translation.layout import Splitter
from resetox.translation.markup.icu import Plan
from resetox.translation.markup.passage import Passage
from resetox.translation.markup.placing import restored
from resetox.translation.markup.stand_ins import StrippedSentence
from toxcls.documents.i18n import I18n
from toxcls.documents.locales import Direction
from toxcls.documents.placeholders import pieces_in
from toxcls.documents.po import Po

SUPPORT = Path(__file__).parents[2] / "support"
TEMPLATE = '#, fuzzy\nmsgid ""\nmsgstr "Content-Type: text/plain; charset=CHARSET\\n"\n'
MODELS = {
    "reverses": lambda text: " ".join(text.split()[::-1]),
    "elides": lambda text: " ".join(f"l'{word}" for word in text.split()) + " qu'",
    "quotes": lambda text: " ".join(f"'{word}'," for word in text.split()),
    "forgets": lambda _: "C'est l'heure",
    "doubles": lambda text: f"{text} {text}",
}
DECLARED = {
    "c": ["%c", "%hu", "%.*s", "%s", "%d", "%-10.3Lf", "%'d", "% d", "%<PRIu64>", "%zu", "%p", "%%", "%sfiles", "5%s"],
    "python": ["%(user)r", "%(n)d", "%(a b)s", "%(x)5.1f", "%(what)sfiles", "%%"],
    "python-brace": ["{user}", "{0}", "{user.name}", "{a[0]}", "{n:{width}}", "{{", "}}"],
    "java": ["{0}", "{1,number,integer}", "it''s", "'{'"],
    "csharp": ["{0}", "{1,-8:N2}", "{{", "}}"],
    "php": ["%1$s", "%2$05d", "%%"],
    "qt": ["%1", "%L2", "%12"],
    "sh": ["$name", "${dir}"],
}
WORDS = ["we", "saw", "the", "house,", "late.", "Then"]


def needs(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; run scripts/install-checkers")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Fuzzy entries are checked too, since a person may accept them as they are."""
    needs(shutil.which("msgfmt"), "gettext's msgfmt")
    folder = tmp_path_factory.mktemp("compiled")

    def check(content, *, with_babel):
        (path := folder / "fr.po").write_text(content)
        command = ["msgfmt", "--check-format", "--use-fuzzy", "-o", folder / "gnu.mo", path]
        done = subprocess.run(command, capture_output=True, text=True)
        assert not done.returncode, done.stderr + content
        if with_babel:
            (output := folder / "babel.mo").unlink(missing_ok=True)
            failed = CommandLineInterface().run(["pybabel", "-q", "compile", "-i", str(path), "-o", str(output)])
            assert not failed and output.exists(), content

    return check


@pytest.fixture(scope="module")
def syntax_of():
    needs(shutil.which("node") and (SUPPORT / "node_modules").is_dir(), "Node.js, FormatJS and vue-i18n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", SUPPORT / "message_syntax.mjs"], **pipes) as node:

        def ask(syntax, message):
            print(json.dumps([syntax, message]), file=node.stdin, flush=True)
            found = json.loads(node.stdout.readline())
            assert isinstance(found, list), f"{found}: {message}"
            return found

        yield ask


def translated(document, model):
    """As the translator does it, with a function for the model."""

    def anywhere(source_spans, spans):
        return np.random.default_rng(len(spans)).random((len(spans), len(source_spans)), np.float32)

    def simple(message):
        text = message.text
        layout = Splitter("eng_Latn", "fra_Latn", True, bool)(text, pieces_in(text, counts=message.counts))
        sentences = [StrippedSentence(text, *segment) for segment in layout.segments]
        return layout.joined([restored(each, Passage(model(each.text)), anywhere)[0] for each in sentences])

    plans = map(Plan, document.texts)
    return document.translated(plan.built({each: simple(each) for each in plan.messages}).text for plan in plans)


def through_json(message, model):
    return json.loads(translated(I18n(json.dumps({"a": message}), Direction("en", "fr")), model))["a"]


def sentences_of(pieces):
    return st.lists(st.sampled_from(WORDS) | pieces, min_size=1, max_size=7).map(" ".join)


@pytest.mark.parametrize("flag", DECLARED)
@settings(max_examples=6)
@given(data=st.data())
def test_gettext_takes_whatever_the_model_writes(compiled, flag, data):
    """The first entry has every placeholder, which PHP's and Java's numbers need."""
    texts = data.draw(st.lists(sentences_of(st.sampled_from(DECLARED[flag])), max_size=12, unique=True))
    entries = (f'#, {flag}-format\nmsgid "{each}"\nmsgstr ""\n' for each in [" or ".join(DECLARED[flag]), *texts])
    document = Po("\n".join([TEMPLATE, *entries]), Direction("en", "fr"))
    signs = "{ 50 % de }" if flag != "java" else "l'autre"
    for model in (*MODELS.values(), lambda text: f"{text} {signs}"):
        compiled(translated(document, model), with_babel=flag == "python")


ARGUMENTS = st.sampled_from(["{name}", "{n, number}", "''{file}''", "'{raw}'", "'{'", "'<'", "it''s", "it's"])
TAGGED = ARGUMENTS | sentences_of(ARGUMENTS).map("<b>{}</b>".format)
COUNTED = sentences_of(TAGGED | st.just("#"))
PLURALS = st.builds("{{n, plural, one {{{}}} other {{{}}}}}".format, COUNTED, COUNTED)
SELECTS = st.builds("{{who, select, she {{{}}} other {{{}}}}}".format, sentences_of(TAGGED), PLURALS)


@given(
    st.lists(sentences_of(TAGGED) | PLURALS | SELECTS, min_size=1, max_size=3).map(" ".join), st.sampled_from([*MODELS])
)
def test_formatjs_finds_the_same_syntax(syntax_of, message, model):
    assert syntax_of("icu", through_json(message, MODELS[model])) == syntax_of("icu", message)


LINKS = st.sampled_from(["{count}", "{0}", "@:app.name", "@.lower:the-end", "@:{'a b'}", "{'@'}", "{'|'}", "{'{'}"])


@given(st.lists(sentences_of(LINKS), min_size=1, max_size=3), st.sampled_from([" | ", "|"]), st.sampled_from([*MODELS]))
def test_vue_i18n_finds_the_same_forms_and_links(syntax_of, forms, bar, model):
    assert syntax_of("vue", through_json(bar.join(forms), MODELS[model])) == syntax_of("vue", bar.join(forms))


def test_an_extensions_dollars_are_placeholders_and_those_of_prose_are_not():
    seen = []
    extension = I18n('{"hi": {"message": "Hi $USER$, take $1 for $$5"}}')
    written = translated(extension, lambda text: seen.append(text) or f"{text} en $")
    assert json.loads(written) == {"hi": {"message": "Hi $USER$, take $1 for $$5 en $$"}} and seen == [
        "Hi X, take Y for Z"
    ]
    for prose in ('{"hi": "It costs $1"}', '{"theme.cost": {"message": "It costs $1"}}'):
        assert translated(I18n(prose), lambda text: text.replace("$1", "1 $")) == prose.replace("$1", "1 $")


def test_a_real_model_and_the_real_tools(t5, compiled, syntax_of, tmp_path):
    entries = {"Press %c to see %hu of the files in %.*s.": "c", "The user %(user)r has 50 percent.": "python"}
    po = [f'#, {flag}-format\nmsgid "{text}"\nmsgstr ""\n' for text, flag in entries.items()]
    icu = "{n, plural, one {It''s the <b>author</b>} other {They are the <b>authors</b>}}"
    vue = "no apples | one apple | {count} apples from @:shop.name"
    for name, content in ("po", "\n".join([TEMPLATE, *po])), ("json", json.dumps({"icu": icu, "vue": vue})):
        (path := tmp_path / f"en.{name}").write_text(content)
        files.translate(path, output=tmp_path / f"fr.{name}", words=["frak"], faithfulness=False, beam_size=1, **t5)
    compiled((tmp_path / "fr.po").read_text(), with_babel=True)
    catalog = read_po(io.StringIO((tmp_path / "fr.po").read_text()))
    assert re.search("%c .*%hu .*fichiers .*%.*s", catalog[next(iter(entries))].string)
    messages = json.loads((tmp_path / "fr.json").read_text())
    assert "l’<b>auteur</b>" in messages["icu"] and syntax_of("icu", messages["icu"]) == syntax_of("icu", icu)
    assert messages["vue"].count("pomme") == 3 and syntax_of("vue", messages["vue"]) == syntax_of("vue", vue)
