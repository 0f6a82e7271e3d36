"""Lists as they are published and typed."""

import gzip
import json
import pickle
import warnings

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import toxcls
import toxcls.lists
from toxcls import InputError
from toxcls.wordlist.read.forms import parse, read_list

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def texts_of(content, name="a.txt", **options):
    return [entry.text for entry in parse(content, name, **options).entries]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *[
            ("a.txt", content)
            for content in [
                "frak,\nsmeg head,\n",
                "frak,\nsmeg head",
                "Word\nfrak\nsmeg head",
                '"frak"\n"smeg head"',
                "'frak',\n'smeg head'",
                "“frak”\n`smeg head`",
                "frak, smeg head",
                "frak; smeg head;",
                "frak、smeg head",
                '"frak", "smeg head"',
                "- frak\n- smeg head",
                "## Rude\n\n* frak\n+ [x] smeg head",
                "•frak\n• smeg head",
                "1. frak\n2) smeg head",
                "rude:\n  - frak\n  - 'smeg head'",
                "frak 0.9\nsmeg head 1.0",
                "frak: 0.9\nsmeg head = 0.6 insult",
                "frak (mild)\nsmeg head: high",
                "// ours\nfrak # rude, really\n---\nsmeg head // worse",
                "\tfrak\t\n\tsmeg head",
                '["frak", "smeg head"]',
                "[\n  'frak',\n  'smeg head',\n]\n",
                'const WORDS = ["frak", "smeg head"];',
                "id,word\n1,frak\n2,smeg head",
                "word,severity\nfrak,high\nsmeg head,Low",
                "frak,high\nsmeg head,mild",
                "| Word | Level |\n|---|--:|\n| frak | 1 |\n| smeg head | 3 |",
            ]
        ],
        ("a.csv", "frak,smeg head\n"),
        ("a.csv", "word,note\nfrak,a\tb\nsmeg head,\n"),
        ("a.csv", "Bad words\nfrak\nsmeg head\n"),
        ("a.csv", ',text,notes\n0,frak,\n1,smeg head,"rude, really"\n'),
        ("a.csv", "mot;severity\nfrak;2\nsmeg head;5\n"),
        ("a.csv", 'word,weight\nfrak,1\n\ufeff"word","weight"\nsmeg head,1\n'),
        ("a.csv", "id,word\n1,frak\nid,word\n1,smeg head\n"),
        ("a.csv", "word,weight\nfrak,1\ncategory,term\nx,smeg head\n"),
        ("a.csv", "frak,1\nword,weight\nsmeg head,1\n"),
        ("a.csv", "word\nfrak\nword\nsmeg head\n"),
        ("a.json", '{"version": 2, "name": "Ours", "words": ["frak", "smeg head"]}'),
        ("a.json", '{"data": {"items": [{"id": 1, "term": "frak"}, {"term": "smeg head", "tags": ["x"]}]}}'),
        ("a.json", '[{"name": "frak", "severity": 1}, {"name": "smeg head", "severity": 4}]'),
        ("a.json", '{"frak": 0.9, "smeg head": "mild"}'),
        ("a.json", '{"frak": "insult", "smeg head": "slur"}'),
        ("a.json", '{"frak": {"severity": 2}, "smeg head": {"category": "x"}}'),
        ("a.json", '{"en": ["frak"], "fr": {"insults": ["smeg head"]}}'),
        ("a.json", '[["frak", 0.9], ["smeg head", 0.6, "x"]]'),
        ("a.json", '{"words": ["frak"], "phrases": ["smeg head"]}'),
        ("a.json", '{"profanity": ["frak"], "insults": ["smeg head"]}'),
        ("a.jsonl", '{"word": "frak"}\n{"word": "smeg head"}\n'),
        ("a.yaml", "---\n- frak # rude\n---\n- 'smeg head'\n"),
        ("a.yml", "mild: [frak]\nsevere:\n- smeg head\n"),
        ("a.yml", "- frak: 0.9\n- word: smeg head\n  weight: 1\n"),
        ("a.yml", "frak\nsmeg head\n"),
    ],
)
def test_each_form_gives_the_words_and_they_reach_the_threshold(name, content):
    assert texts_of(content, name) == ["frak", "smeg head"]
    assert min(entry.weight for entry in parse(content, name).entries) >= 0.5


@pytest.mark.parametrize("entry", ["frak*", "*frak", "f*ck", "*frak*", "#frak", "a$$", "69", "rule 34", "'ndi", "c#"])
def test_symbols_that_belong_to_an_entry(entry):
    for form in "{}\nsmeg\ngorram", "- {}\n- smeg\n- gorram", "{}\t1\nsmeg\ngorram", "smeg, gorram, frell, {}":
        assert entry in texts_of(form.format(entry))


def test_words_between_commas_are_not_taken_for_columns():
    assert texts_of("frak, high, smeg") == ["frak", "high", "smeg"]
    assert texts_of("frak, motherfrakker") == ["frak", "motherfrakker"]


def test_yaml_keeps_words_that_look_like_values():
    assert texts_of("- no\n- 069\n- on\n- 1.50", "a.yaml") == ["no", "069", "on", "1.50"]


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ("word,severity\na,mild\nb,Medium\nc,very_high", [0.6, 0.75, 1]),
        ("word,level\na,1\nb,2\nc,4", [0.625, 0.75, 1]),
        ("word,weight\na,50\nb,100", [0.75, 1]),
        ("word,score\na,0.2\nb,1", [0.2, 1]),
        ("word,level\na,1\nb,2\nword,level\nc,4", [0.625, 0.75, 1]),
    ],
)
def test_severities(content, weights):
    assert [entry.weight for entry in parse(content, "a.csv").entries] == weights


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "frak 3\nsmeg 1", "line 1: 'frak 3' may be a phrase"),
        ("a.txt", "frak,insult\nsmeg,slur", "name the columns"),
        ("a.txt", "frak insult\nsmeg slur", "may be a phrase"),
        ("a.json", '{"frak": "f***", "word": "w***"}', "which of frak, word"),
        ("a.txt", "1,frak\n2,smeg", "name the columns"),
        ("a.csv", "mot,sens\nfrak,juron", "name the columns"),
        ("a.csv", "word,severity\nfrak,spicy", "line 2: 'spicy' is not a weight"),
        ("a.csv", "word,weight\nfrak,0.5\nsmeg,7", "line 3: the weight"),
        ("a.csv", 'word,weight\n"frak,1\nsmeg,1', "line 2: .* quote"),
        ("a.csv", "id,word\n1,frak\nsmeg", "line 3: the entry's cell is empty"),
        ("a.json", '["frak",\n"smeg",]', "line 2: not JSON"),
        ("a.json", '[{"a": "frak", "b": "smeg"}]', "which of a, b"),
        ("a.json", '{"words": ["frak"], "words": ["smeg"]}', "twice"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested"),
        ("a.yaml", "[" * 50 + "]" * 50, "nested"),
        ("a.yaml", "- smeg\n- *frak", "line 2: .* needs quotes"),
        ("a.yaml", "- !frak", "needs quotes"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        parse(content, name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *[
            ("a.txt", f"gorram\nfrell\n{entry}", "line 3: .*put it in quotes")
            for entry in ["frak,", "frak, smeg", "big frak, smeg", "[rude]", '"frak', "-frak", "frak #rude"]
        ],
        *[("a.txt", f"gorram\n{entry}", "line 2: .*regular expression") for entry in [r"\bfrak\b", "frak|smeg"]],
        ("a.json", '[{"id": "x", "match": "frak|smeg"}]', "at 1: 'frak|smeg' looks like a regular expression"),
        ("a.csv", "id,match\n1,frak|smeg\n", "line 2: .*regular expression"),
        *[("a.txt", f"smeg\n{entry}", "give --wildcards") for entry in ["frak*", "*frak"]],
        ("a.txt", "frak smeg gorram frell zark", "a line of its own"),
        ("a.txt", "frak, word\nsmeg, gorram", "may be a header"),
        ("a.txt", "frak 3", "may be a phrase"),
        ("a.csv", "frak\nword,weight\nsmeg,1", "'frak' may be a title or an entry"),
        ("a.csv", "Our list\nword\nsmeg", "'word' may be a heading"),
        ("a.json", '[{"word": "frak", "variants": ["fr4k"]}]', "'variants' would not be read"),
        ("a.json", '{"insults": ["frak"], "allowed": ["smeg"]}', "a file for --allow"),
    ],
)
def test_an_entry_that_would_be_lost_or_never_match_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        toxcls.load(lists=tmp_path / name)


def test_quotes_say_that_an_entry_is_meant_so():
    assert texts_of('smeg\nfrell\n"frak|smeg"\n- "[rude]"\nzark') == ["smeg", "frell", "frak|smeg", "[rude]", "zark"]


def test_wildcards_are_asked_for_wherever_the_entry_comes_from(tmp_path):
    (tmp_path / "ibo_Latn.txt").write_text("frak*\n")
    toxcls.lists.install(tmp_path / "ibo_Latn.txt")
    for options in {"name": "etox", "lang": "ibo"}, {"words": ["frak*"]}:
        with pytest.raises(InputError, match="give --wildcards"):
            toxcls.load(**options)
        assert toxcls.load(wildcards=True, **options).score(["frakking"]) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Our words\nword,weight\nsmeg,1", "'Our words' is above the header"),
        ("a.csv", "word,level\nfrak,0\nsmeg,2", "'frak' is rated 0"),
        ("a.json", '{"ours": ["smeg"]}', "'ours' is taken for a category"),
    ],
)
def test_what_is_no_entry_is_told(name, content, message):
    with pytest.warns(UserWarning, match=message):
        assert texts_of(content, name) == ["smeg"]


def test_an_allowed_phrase_is_never_cut_short():
    phrases = ["Frak, Ohio", "Frak 0.9", "Frak 66"]
    assert [texts_of(each, is_allow_list=True) for each in phrases] == [[each] for each in phrases]
    assert texts_of("- Frak Street\n'Smeg Ltd',", is_allow_list=True) == ["Frak Street", "Smeg Ltd"]


WORDS = st.lists(st.from_regex(r"[fkz][aéя笨*]{1,4}( [fkz]ak)?", fullmatch=True), min_size=1, max_size=6, unique=True)


@given(
    WORDS, st.sampled_from(["", "- ", "* ", "7. "]), st.sampled_from(["", '"', "'"]), st.sampled_from(["", ",", " # x"])
)
def test_any_way_of_typing(words, bullet, quote, ending):
    assert texts_of("".join(f"{bullet}{quote}{word}{quote}{ending}\n" for word in words)) == words
    assert texts_of(", ".join(f"{quote}{word}{quote}" for word in words)) == words


@given(st.lists(st.from_regex(r"[a#*-][a ,;:#0\t]{0,5}a", fullmatch=True), min_size=1, max_size=4))
def test_symbols_survive_json_and_yaml(words):
    entries = parse(json.dumps(words), "a.json").entries
    assert [entry.text for entry in entries] == words
    assert parse(yaml.safe_dump(words), "a.yaml").entries == entries


def test_the_files_that_a_corpus_may_be(tmp_path):
    import pandas as pd

    table = pd.DataFrame({"id": [1, 2], "word": ["frâk", "smeg"], "severity": [1, 2]})
    table.to_excel(tmp_path / "a.xlsx")
    table.to_parquet(tmp_path / "a.parquet")
    table.to_csv(tmp_path / "a.txt", sep="\t", encoding="utf-16")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(table.to_csv().encode()))
    for path in tmp_path.glob("a.*"):
        assert toxcls.load(lists=path).score(["frâk", "smeg", "word"]).tolist() == [0.75, 1, 0], path


@pytest.mark.parametrize(
    ("lang", "words", "encoding"),
    [
        ("tr", ["şapşal", "salak"], "cp1254"),
        ("tr", ["şerefsiz"], "cp1254"),
        ("es", ["ñoño", "bobalicón"], "cp1252"),
        ("fr", ["crétin", "débile"], "cp1252"),
        (None, ["дурак", "балбес", "болван", "тупица", "недоумок"] * 5, "cp1251"),
    ],
)
def test_a_list_in_a_code_page(tmp_path, lang, words, encoding):
    (tmp_path / "a.txt").write_bytes("\n".join(words).encode(encoding))
    assert toxcls.load(lists=tmp_path / "a.txt", lang=lang).score(words).all()


def test_a_list_with_two_readings_is_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes("şerefsiz\nsalak\n".encode("cp1254"))
    with pytest.raises(InputError, match=r"may be in .*; save it as UTF-8"):
        toxcls.load(lists=tmp_path / "a.txt")


def test_a_match_names_its_list(tmp_path):
    files = {"ours/fr": "frak", "theirs/fr": "smeg", "theirs/fr-CA-u-sd-caqc.json": '["frell"]'}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    for options in {}, {"etox_compatible": True}:
        scorer = toxcls.load(lang="fr", lists=[tmp_path / "ours", tmp_path / "theirs"], words=["zark"], **options)
        [result] = pickle.loads(pickle.dumps(scorer)).analyze(["frak smeg frell zark"])
        names = [match.list for match in pickle.loads(pickle.dumps(result)).matches]
        assert names == ["ours/fr", "theirs/fr", "fr-CA-u-sd-caqc.json", "words"]


def test_an_install_joins_the_files_of_one_language(tmp_path):
    folder = tmp_path / "lists"
    folder.mkdir()
    for name, content in {
        "sat_Beng.txt": "frak",
        "sat_Olck.yml": "mild: ['# smeg, yes']",
        "tlh": "x",
        "LICENSE": "x",
    }.items():
        (folder / name).write_text(content)
    with pytest.warns(UserWarning) as told:
        assert toxcls.lists.install(folder, rot13=False).languages == ["sat_Olck"]
    assert ["joined" in str(told[-2].message), "named: tlh;" in str(told[-1].message)] == [True, True]
    [result] = toxcls.load("etox", lang="sat").analyze(["frak # smeg, yes"])
    assert [(each.score, each.list) for each in result.matches] == [
        (1, "installed:sat_Olck"),
        (0.6, "installed:sat_Olck"),
    ]


def test_the_public_lists_load_as_they_are(data):
    folder = data / "public-lists"
    with warnings.catch_warnings(action="ignore"):
        surge, words = (toxcls.load(lists=folder / name) for name in ("surge-profanity_en.csv", "profane-words.json"))
        assert len(toxcls.lists.install(folder / "ldnoobw").languages) == 26
    rows = (folder / "surge-profanity_en.csv").read_text("utf-8").splitlines()[1:]
    assert surge.score([row.partition(",")[0] for row in rows]).min() >= 0.5
    assert words.score(json.loads((folder / "profane-words.json").read_bytes())).min() == 1
    assert not surge.score(["text", "Mild"]).any()


def test_a_published_line_is_one_entry_under_any_name(data):
    for path in [*(data / "toxicity-200").glob("*.txt"), *(data / "public-lists/ldnoobw").glob("[a-z]*")]:
        text = read_list(path)
        lines = [line.strip() for line in text.split("\n") if line.strip(" \ufeff\u200b\xa0")]
        assert [entry[:3] for entry in parse(text, "any", is_trusted="twl" in path.name).entries] == [
            (line, 1, "toxicity") for line in lines
        ], path
