"""When two words are the same word."""

import subprocess
import sys

import pytest

from toxcls.text.forms import base_forms, has_form_of, is_form_of
from toxcls.text.languages import language_table, resolve_language

FORMS = {
    "en": "testicle/testicles kiss/kissed kissed/kissing lady/ladies curse/cursing pet/pets goose/geese 💩/💩 !/!",
    "fr": "poilu/poilues violer/violé violé/violées crétin/cre\u0301tins vieux_chameau/vieux_chameaux "
    "abat-jour/abat_jour",
    "de": "verfluchen/verfluchten Blase/BLASE Strumpf/Strümpfe Fuß/Füße Sau/SÄUE Idiot/idioten Straße/STRASSE",
    "es": "idiota/idiotas peludo/peludos estúpido/estúpidas",
    "it": "stupido/stupidi",
    "pt": "cão/cães",
    "ro": "prost/proastă prost/proşti",
    "ru": "дурак/дураками идиот/Идиоты",
    "pl": "głupek/głupka",
    "hr": "budala/budale",
    "el": "σκύλος/σκύλοι σκύλος/ΣΚΎΛΟΣ",
    "tr": "aptal/aptallar",
    "yo": "òmùgọ̀/Òmùgọ̀",
}
LOOK_ALIKES = {
    "en": "rape/rapid but/butt butt/butter cock/cockpit stock/stocky hell/hello crap/crape tit/title "
    "1234/12345 💩/🙂 !/?",
    "fr": "crête/crétin con/content pet/péter salon/salope viol/violon viol/violet pute/putois bâtir/bâtard "
    "merle/merde pédale/pédé bord/bordel conne/connaître vieux/vieux_chameau zorglub/zorglubs",
    "de": "Schlamm/Schlampe Schwan/Schwanz schwül/schwul Nutzen/Nutte Hupe/Hure Fichte/ficken Trotz/Trottel",
    "es": "pollo/polla pena/pene cono/coño marisco/marica cabra/cabrón mamá/mamón",
    "it": "cazzuola/cazzo stronzio/stronzo",
    "pt": "porro/porra",
    "ro": "curbă/curvă prostată/prost",
    "ru": "мудрый/мудак сукно/сука дурман/дурак",
    "pl": "kurtka/kurwa dupla/dupa",
    "tr": "sık/sik götür/göt salata/salak",
    "vi": "ma/má",
    "zu": "isilima/isilimo",
}


def pairs(table):
    return [(code, *pair.replace("_", " ").split("/")) for code, line in table.items() for pair in line.split()]


@pytest.mark.parametrize(("language", "one", "other"), pairs(FORMS))
def test_known_forms_are_one_word(language, one, other):
    assert is_form_of(one, other, resolve_language(language)) and is_form_of(other, one, resolve_language(language))


@pytest.mark.parametrize(("language", "one", "other"), pairs(LOOK_ALIKES))
def test_look_alikes_are_two_words(language, one, other):
    code = resolve_language(language)
    assert not is_form_of(one, other, code) and not is_form_of(other, one, code)


def test_a_form_is_one_only_in_its_own_language():
    assert [has_form_of("goose", "Two geese.", code) for code in ("eng_Latn", "fra_Latn")] == [True, False]


def test_a_word_that_no_dictionary_has_is_only_itself():
    codes = [code for code in language_table() if code[0] in "kyz"]
    assert {base_forms("Zorglubs", code) for code in codes} == {frozenset(["zorglubs"])}


@pytest.mark.model
def test_clean_rows_open_no_dictionary(tmp_path):
    (tmp_path / "terms.tsv").write_text("new\tnouveau\n")
    program = (
        "import sys, toxcls; made = toxcls.Comparer(src_lang='en', tgt_lang='fr', glossary=sys.argv[1]);"
        "made.compare(['The new budget.'], ['Le nouveau budget.']); made.signature; print('simplemma' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "terms.tsv"], text=True) == "False\n"
