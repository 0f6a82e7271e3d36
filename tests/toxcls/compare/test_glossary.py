import gzip
from functools import partial
from pathlib import Path

import pytest
from helpers import write_dictionary
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from toxcls import InputError
from toxcls.compare.glossary import dictd, tbx
from toxcls.compare.glossary.glossary import Glossary, Term
from toxcls.compare.glossary.phrases import Phrases
from toxcls.text.forms import is_form_of

EN, FR = "eng_Latn", "fra_Latn"
WORDS = "crête Crêtes crétin crétines CRÉTINS vieux vieille vieil suis être suivre est zorglub zorglubs"
PAIRS = [("darn", ["zut"]), ("twit", ["crétin"])]


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return written


@pytest.fixture
def dictionary(tmp_path):
    return partial(write_dictionary, tmp_path)


def found(files, text, source=EN, target=FR):
    return [(text[term.start : term.end], term.translations) for term in Glossary(files, source, target).terms_in(text)]


def refusal(files, source=EN, target=FR):
    with pytest.raises(InputError) as caught:
        Glossary(files, source, target).terms_in("darn")
    assert "\n" not in str(caught.value)
    return str(caught.value)


@given(st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=8))
def test_the_index_finds_what_a_scan_would(words):
    word, *listed = words
    exact = [at for at, each in enumerate(listed) if each.lower() == word.lower()]
    scanned = exact or [at for at, each in enumerate(listed) if is_form_of(word, each, FR)]
    phrases = Phrases(((each, at) for at, each in enumerate(listed)), FR)
    assert [at for each in phrases.in_text(word) for at in each.values] == scanned


@pytest.mark.parametrize("files", [None, []])
def test_no_files(files):
    glossary = Glossary(files, EN, FR)
    assert not glossary and glossary.terms_in("darn") == glossary.synonyms("darn") == []


def test_longest_first_and_inflected(write):
    file = write("a.tsv", "goat\tchèvre\nold goat\tvieille bique\ngoat\tbique\n💩\tcrotte\n")
    expected = [("Old  goats", ["vieille bique"]), ("goats", ["chèvre", "bique"]), ("💩", ["crotte"])]
    assert found(file, "💩 Old  goats!") == expected


def test_an_exact_word_hides_other_forms(write):
    file = write("a.tsv", "nut\tnoix\nnuts\tcinglé\n")
    assert found(file, "nuts nut") == [("nuts", ["cinglé"]), ("nut", ["noix"])]


def test_unspaced_script(write):
    assert found(write("a.tsv", "笨蛋\tidiot\n"), "你是笨蛋吗", "zho_Hans") == [("笨蛋", ["idiot"])]


def test_the_signature_follows_contents(write, dictionary):
    def signature(file):
        return Glossary(file, EN, FR).signature

    assert signature(write("a.tsv", "a\tb")) == signature(write("b.tsv", "a\tb")) != signature(write("c.tsv", "a\tc"))
    assert signature(dictionary("a", "darn\nzut\n")) != signature(dictionary("a", "darn\nbah\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "darn\tzut\ntwit\tcrétin"),
        ("a.txt", "\ndarn \t zut\r\n\r\ntwit\tcrétin\r\n"),
        ("terms", "darn\tzut\tmild\ntwit\tcrétin\t\n"),
        ("a.tsv", "darn\tzut\ntwit\tcrétin\n".encode("utf-16")),
        ("a.csv", "darn;zut\ntwit;crétin\n"),
        ("a.csv", "Our terms\n\nFrench;English\nzut;darn\ncrétin;twit\n"),
        ("a.csv", "id,Target term,note,source_text\n1,zut,,darn\n2,crétin,rude,twit\n"),
        ("a.csv", "de,fr-CA,en_US\nMist,zut,darn\nDepp,crétin,twit\n"),
        ("a.csv", "Source (French),Target (English)\nzut,darn\ncrétin,twit\n"),
    ],
)
def test_tables(write, name, content):
    assert found(write(name, content), "darn twit source target english french id en") == PAIRS


@pytest.mark.parametrize("pair", ["source,source", "target,cible", "English,anglais", "text,texte", "it,il", "no,ne"])
def test_a_first_pair_is_no_header(write, pair):
    term, translation = pair.split(",")
    assert found(write("a.csv", f"{pair}\ndarn,zut\n"), term) == [(term, [translation])]


@pytest.mark.parametrize("top", [[], [["Our terms"], [], ["source", "target"]]])
def test_workbook(tmp_path, top):
    book = Workbook()
    for row in [*top, ["darn", "zut"], [], ["twit", "crétin", "rude"], [404, 404]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert found(tmp_path / "a.xlsx", "darn twit 404") == [*PAIRS, ("404", ["404"])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "darn\tzut\ntwit\nheck\tmince\n", "line 2: 'twit' has no translation"),
        ("a.txt", "darn\ntwit\n", "line 1: 'darn' has no translation"),
        ("a.csv", "source,target\n,zut\n", "line 2: 'zut' has no source term"),
        ("a.csv", "darn,zut\nheck,mince\noh, my,ciel\n", "line 3: 3 cells"),
        ("a.csv", "source,target\n", "has no terms"),
        ("a.tsv", "", "has no terms"),
        ("a.tsv", "twit\tcrétin\n".encode() + b"darn\tz\xffut\n", "line 2: not valid"),
        ("a.csv", "English,German\ndarn,Mist\n", "but not fra_Latn"),
        ("a.xlsx", "darn\tzut\n", "as xlsx"),
        ("a.tbx", "<martif>", "as TBX"),
        ("a.tbx", '<?xml version="1.0" encoding="nonesuch"?><tbx/>', "as TBX"),
        ("a.tbx", '<tbx><conceptEntry><langSec xml:lang="de"/></conceptEntry></tbx>', "its languages: de"),
        ("a.tbx", '<!DOCTYPE tbx [<!ENTITY x SYSTEM "other.txt">]><tbx>&x;</tbx>', "declares XML entities"),
        ("a.index", "darn\tA\tB\n", "needs a.dict.dz or a.dict"),
    ],
)
def test_bad_files(write, name, content, message):
    assert message in refusal(write(name, content))


def test_no_file(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.tsv")
    assert "no plain file" in refusal(tmp_path)


TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body><termEntry>
<langSet xml:lang="fr-FR">
<tig><term>fichtre</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<ntig><termGrp><term>z<hi>u</hi>t</term><termNote type="usageNote">not deprecated</termNote></termGrp></ntig></langSet>
<langSet xml:lang="de"><tig><term>Mist</term></tig></langSet>
<langSet xml:lang="EN"><tig><term>darn</term></tig>
<tig><term>drat</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig></langSet>
</termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"><text><body><conceptEntry>
<langSec xml:lang="en"><termSec><term>darn</term></termSec><termSec><term>drat</term></termSec></langSec>
<langSec xml:lang="fr"><termSec><term> zut </term></termSec>
<termSec><term>fichtre</term><min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
</langSec></conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize("content", [TBX_2, TBX_3, TBX_3.encode("utf-16")], ids=["2", "3", "utf-16"])
def test_tbx(write, content):
    assert found(write("a.TBX", content), "darn drat") == [("darn", ["zut"]), ("drat", ["zut"])]


def test_size_limits(write, dictionary, monkeypatch):
    monkeypatch.setattr(tbx, "MAX_BYTES", 5)
    monkeypatch.setattr(dictd, "MAX_BODY_BYTES", 5)
    assert "limit" in refusal(write("a.tbx", TBX_2))
    assert "limit" in refusal(dictionary("a", "darn\nzut\n"))


BLORP = """blorp sb./sth. /blˈɔːp ˌɛsbˈiː/ <v>
 [slang] jdn./etw. blorpen <v, trans>, laut/leise glimpfen (im Wald, nachts) [ugs.] , Blorpung <fem>Bl.,  /bˈiː/
         Note: selten, alt
      "blorp a snark"  - einen Schnark blorpen
   Synonyms: {glimp sb.}, {frob}

 see: {blorping}
"""


@pytest.mark.parametrize("packed", [True, False])
def test_freedict_entries(dictionary, packed):
    entries = "00databaseshort\nMade up\n", BLORP, "blorp /blɔːp/\n1. Blorp, Glimp\neine Erklärung\n2. blorpen\n"
    file = dictionary("freedict-eng-deu", *entries, packed=packed)
    expected = ["blorpen", "laut glimpfen", "leise glimpfen", "Blorpung", "Bl.", "Blorp", "Glimp"]
    assert found(file, "blorped 00databaseshort", target="deu_Latn") == [("blorped", expected)]
    assert Glossary(file, EN, "deu_Latn").synonyms("Blorps") == ["glimp", "frob"]


def test_headwords_keep_their_punctuation(dictionary):
    file = dictionary("a", "we'll /wiːl/\nnous allons\n", "well /wel/\npuits\n")
    assert found(file, "we’ll") == [("we’ll", ["nous allons"])]


def test_own_terms_come_first_and_are_never_hidden(write, dictionary):
    book = dictionary("a", "darn\nrepriser\n", "twits\nandouilles\n", "heck\nmince\n")
    glossary = Glossary([book, write("a.tsv", "darn\tzut\ntwit\tcrétin\nhecks\tflûte\n")], EN, FR)
    assert glossary.terms_in("darn") == [Term(0, 4, ["zut"], True), Term(0, 4, ["repriser"], False)]
    assert glossary.terms_in("twits") == [Term(0, 5, ["crétin"], True), Term(0, 5, ["andouilles"], False)]
    assert glossary.terms_in("hecks") == [Term(0, 5, ["flûte"], True)]


def test_a_thesaurus_gives_no_terms(dictionary):
    entry = (
        "snark\n    n 1: a beast [syn: {snark}, {great\n      boojum}] [ant: {baker}]\n    2: a jibe [syn: {frob}]\n"
    )
    file = dictionary("wn", entry)
    glossary = Glossary(file, EN, FR)
    assert glossary and glossary.terms_in("snark") == []
    assert glossary.synonyms("snark") == ["great boojum", "frob"]
    assert glossary.synonyms("red snark") == glossary.synonyms("") == []
    assert "thesaurus of English" in refusal(file, FR, EN)


def test_a_dictionary_of_other_languages(dictionary):
    assert "freedict-eng-fra.index" in refusal(dictionary("freedict-fra-eng", "zut\ndarn\n"))
    assert "freedict-eng-rom.index" in refusal(dictionary("freedict-eng-deu", "darn\nMist\n"), target="ron_Latn")
    assert Glossary(dictionary("freedict-eng-rom", "darn\nof\n"), EN, "ron_Latn")


def test_broken_dictionaries(write, dictionary):
    index = dictionary("a", "darn\nzut\n")
    assert f"give {index}" in refusal(index.with_suffix(".dict.dz"))
    for body, message in [(b"darn", "cannot read"), (gzip.compress(b"darn"), "shorter")]:
        write("a.dict.dz", body)
        assert message in refusal(index)
    assert "line 1: not a dictd index" in refusal(write("a.index", "darn\tzut\n"))
    assert "no entries" in refusal(write("a.index", ""))


def test_debians_dictionary():
    index = Path("/usr/share/dictd/freedict-eng-fra.index")
    if not index.is_file():
        pytest.skip("needs Debian's package dict-freedict-eng-fra")
    translations = dict(found(index, "She kissed a hairy dog."))
    assert "embrasser" in translations["kissed"] and "poilu" in translations["hairy"]
