"""A run never calls a text clean that it did not look at."""

import gzip
import json
import re
import warnings
from functools import partial

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sample_tables import delimited, parquet, workbook

from toxcls import InputError, files
from toxcls.cli.score import score
from toxcls.cli.shared.program import SETTINGS


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the exit status under --fail-on-toxic, the texts that were scored, and the warnings or the error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("frak\nşapşal\nfrâk\nфрак\n")

    def go(name, content, *flags):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = [name, "--lists", "words.txt", "--fail-on-toxic", "-o", "out.jsonl", "--restart", *flags]
        with path.open() as stdin, warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", UserWarning)
            monkeypatch.setattr("sys.stdin", stdin)
            try:
                status = score.main(arguments, standalone_mode=False, **SETTINGS)
            except InputError as error:
                return 2, [], " ".join([*(str(each.message) for each in said), str(error)])
        texts = [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        return status, texts, " ".join(str(each.message) for each in said if each.category is UserWarning)

    return go


PHRASES = "fine", "text", "message", "see you", "well, comment", "a; b", 'a 5" nail', "two\nlines", "7", ""
PLANTED = "{}", "you {}", "{}, comment", "so\t{}", "oh\n{}", '"{}" he said', "{}; text"
ENCODINGS = {  # each with a listed word that it can spell, and a harmless one
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"], ("frak", "été")),
    "cp1252": ("frâk", "été"),
    "cp1254": ("şapşal", "güneş"),
    "cp1251": ("фрак", "лето"),
    "koi8-r": ("фрак", "лето"),
}
OTHER_COLUMNS = {
    "id": st.integers(0, 99).map(str),
    "": st.integers(0, 99).map(str),
    "type": st.sampled_from(["comment", "post", "text", "image", "message"]),
    "lang": st.sampled_from(["en", "id", ""]),
    "content": st.sampled_from(["a photo", ""]),
    "notes": st.sampled_from(["seen by Ann", "very good", ""]),
}
WRAPPERS = [
    lambda rows, _: rows,
    lambda rows, _: {"items": rows},
    lambda rows, _: {"message": "OK", "items": rows},
    lambda rows, _: {"message": "Found some", "count": 2, "data": rows},
    lambda rows, _: {"text": "A thread", "id": 1, "replies": rows},
    lambda rows, _: {"message": "success", "code": 200, "data": {"items": rows}},
    lambda rows, _: {"errors": [{"message": "slow down"}], "id": 1, "data": rows},
]
BESIDE = [
    lambda rows, text: {"title": text, "items": rows},
    lambda rows, text: {"message": text, "id": 1, "data": {"items": rows}},
    lambda rows, text: {"items": rows, "about": {"tags": [text]}},
    lambda rows, text: {"items": rows, "pinned": [{"review": text}]},
]


def as_grid(draw, header, rows, place, where, planted, encoding):
    has_header = where != "text" or draw(st.booleans())
    titles = [[[planted]], [["Export"], [planted], []]] if where == "beside" else [[], [], [["Comments, March"], []]]
    gap = draw(st.integers(0, 2 * len(rows)))
    grid = [*[*draw(st.sampled_from(titles)), header] * has_header, *rows[:gap], *[[]] * (gap < len(rows)), *rows[gap:]]
    is_first = where != "beside" or header[1:]  # above one column, a title would be the header that was promised
    flags = [["--header"] * bool(is_first)] if has_header else [["--no-header"]]
    if where != "notes":  # a user who names the column has chosen
        flags += [["--column", str(place + 1)], ["--column", header[place]], ["--column", str(place + 1), *flags[0]]]
    name = draw(st.sampled_from(["a.csv", "a.csv", "a.csv", "a.tsv", "a.tsv", "a.xlsx"]))
    separator = draw(st.sampled_from(",;")) if name == "a.csv" else "\t"
    content = workbook(grid) if name == "a.xlsx" else delimited(grid, delimiter=separator).encode(encoding)
    return name, content, draw(st.sampled_from([[], [], *flags]))


def as_records(draw, header, rows, place, where, planted, encoding):
    flags = draw(st.sampled_from([[], ["--column", header[place]] * (where != "notes")]))
    name = draw(st.sampled_from(["a.json", "a.json.gz", "a.jsonl", "-", "unnamed", "a.txt", "a.parquet"]))
    if name == "a.parquet" and where != "beside":
        return name, parquet(pa.table(list(map(pa.array, zip(*rows, strict=True))), names=header)), flags
    spelt = partial(json.dumps, ensure_ascii=draw(st.booleans()))
    objects = [", ".join(f'"{key}": {spelt(cell)}' for key, cell in zip(header, row, strict=True)) for row in rows]
    if where != "beside" and draw(st.booleans()):
        content = "".join(f"{{{each}}}\n" for each in objects)
    else:
        wrapper = draw(st.sampled_from(BESIDE if where == "beside" else WRAPPERS))
        wrapped = spelt(wrapper(["ROWS"], planted), indent=draw(st.sampled_from([None, 1])))
        content = wrapped.replace('"ROWS"', ", ".join(f"{{{each}}}" for each in objects))
    content = content.replace("frak", "fr\\u0061k").encode(encoding)
    return name, gzip.compress(content) if name.endswith(".gz") else content, flags


def as_lines(draw, header, rows, place, where, planted, encoding):
    content = draw(st.sampled_from(["\n", "\r\n"])).join([row[place] for row in rows] + [planted] * (where != "text"))
    return draw(st.sampled_from(["a.txt", "-", "a.csv"])), content.encode(encoding), []


@st.composite
def planted_files(draw):
    """The word is in a row's text, in its notes, or beside the rows: in a title, or around an array."""
    encoding = draw(st.sampled_from(["utf-8"] * 4 + list(ENCODINGS)))
    word, harmless = ENCODINGS[encoding]
    where = draw(st.sampled_from(["text", "text", "text", "notes", "beside"]))
    planted = draw(st.sampled_from(PLANTED[where == "notes" :])).format(word)
    header = draw(st.lists(st.sampled_from(list(OTHER_COLUMNS)), max_size=3, unique=True))
    header += ["notes"] * (where == "notes" and "notes" not in header)
    texts = draw(st.lists(st.sampled_from([*PHRASES, harmless]), min_size=1, max_size=5))
    rows = [[draw(OTHER_COLUMNS[name]) for name in header] for _ in texts]
    place, row = draw(st.integers(0, len(header))), rows[draw(st.integers(0, len(rows) - 1))]
    for each, text in zip(rows, texts, strict=True):
        each.insert(place, text)
    unusual = [] if "content" in header else ["review"]
    header.insert(place, draw(st.sampled_from(["text", "text", "Comment", "body", *unusual])))
    if where != "beside":
        row[place if where == "text" else header.index("notes")] = planted
    form = draw(st.sampled_from([as_grid, as_grid, as_records, as_records, as_lines]))
    name, content, flags = form(draw, header, rows, place, where, planted, encoding)
    return where, (name, content, *flags, *draw(st.sampled_from([[], ["--on-error", "mark"]])))


def test_a_planted_word_never_passes(run):
    statuses = []

    @settings(suppress_health_check=list(HealthCheck))
    @given(planted_files())
    def check(planted):
        where, file = planted
        status = run(*file)[0]
        assert status != 0
        statuses.extend([status] * (where == "text"))

    check()
    print(f"{statuses.count(1)} of {len(statuses)} files with the word in a row's text were accepted")
    assert statuses.count(1) > len(statuses) / 2, "refusing every file would pass too"


WRAPPED = '{"message": "OK", "items": [{"review": "you frak"}]}'
THREAD = '{"id": 1, "text": "you frak", "replies": [{"text": "ok"}]}'
ONE_COLUMN = "you frak\n\nmessage\nfine\n"


@pytest.mark.parametrize(
    ("name", "content", "flags", "texts", "warning"),
    [
        ("a.csv", ",type,review\n0,comment,you frak\n1,post,ok\n", "-c review", ["you frak", "ok"], ""),
        ("a.csv", ",review\n0,you frak\n", "-c 2 --header", ["you frak"], ""),
        ("a.csv", "0,comment,you frak\n1,post,ok\n", "-c 3", ["you frak", "ok"], ""),
        ("a.csv", "id,review\n1,you frak\n", "-c 2", ["you frak"], ""),
        ("a.csv", ONE_COLUMN, "", ["you frak", "", "message", "fine"], ""),
        ("a.csv", "Export\nBy,Ann\n\nid,n,text\n1,2,you frak\n", "", ["you frak"], "'By Ann' is taken for a title"),
        ("a.csv", "Made,today\n\nid,text\n1,you frak\n", "--header -c text", ["you frak"], "taken for a title"),
        ("a.csv", "id;review\n1;frak, comment\n2;a, b c\n3;d\n", "-c 2", ["frak, comment", "a, b c", "d"], ""),
        ("a.csv", "2,text\n1,you frak\n", "-c 2", ["text", "you frak"], ""),
        ("a.csv", "text,review\nfrak,looks fine\nok,seen by Ann\n", "", ["frak", "ok"], ""),
        ("a.csv", "text,review\nok,yes\n", "", ["ok"], ""),
        ("a.csv", "id,frak,text\n1,f,ok\n", "", ["ok"], ""),
        ("a.csv", "text,url,user\nok,https://example.org/frak,frak\n", "", ["ok"], ""),
        ("a.csv", "text,title\nyou frak,a frak\n", "", ["you frak"], ""),
        ("a.csv", "text,notes\nok,a frak\n", "-c text", ["ok"], ""),
        ("a.csv", "frak;text\na;b\n", "--header", ["b"], ""),
        ("a.txt", "Sen bir şapşal".encode("cp1254"), "--lang tr", ["Sen bir şapşal"], ""),
        ("a.jsonl", '{"text": "frak \\ud83d"}', "", ["frak \ud83d"], ""),
        ("a.tsv", '"so\tfrak"\t7\n', "-c 1", ["so\tfrak"], ""),
        ("a.csv", "id,text,seen_by\n", "", [], ""),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "-c 3", ["you frak"], ""),
        ("a.csv", "comment,text\nyou frak,you frak\n", "", ["you frak"], ""),
        ("a.xlsx", workbook([["id", "text"], [1, None], [2, "frak"]]), "", ["", "frak"], ""),
        ("a.json", WRAPPED, "", ["you frak"], ""),
        ("-", WRAPPED, "", ["you frak"], ""),
        ("-", '{"message": "OK", "items": ["you frak"]}', "-c items", ["you frak"], ""),
        ("-", '[\n "a\\nfrak",\n "b"\n]', "", ["a\nfrak", "b"], ""),
        ("-", '[{"text": "a"}, {"text": "frak"}]', "", ["a", "frak"], ""),
        ("-", '["Frak"] he said\n[1] so\n', "", ['["Frak"] he said', "[1] so"], ""),
        ("-", '{"text": "frak", "tags": ["a"], "spans": [{"label": "b"}]}', "-c text", ["frak"], ""),
        ("a.jsonl", '[\n{"text": "a"},\n{"text": "frak"}\n]', "", ["a", "frak"], ""),
        ("a.csv", "Comment,Old value\nfrak,1\nok,NaN\nno,2\n", "", ["frak", "ok", "no"], ""),
        ("a.json", THREAD, "-c .text", ["you frak"], ""),
        ("a.json", THREAD, "-c replies.text", ["ok"], ""),
        ("a.json", THREAD, "-c replies.0.text", ["ok"], ""),
        ("a.json", '{"users": [{"name": "a"}], "data": [{"text": "b"}]}', "-c text", ["b"], ""),
        ("a.jsonl", '{"text": "frak", "group": null}\n', "--summary-by group", ["frak"], ""),
    ],
    ids=lambda value: str(value)[:16],
)
def test_what_is_read(run, name, content, flags, texts, warning):
    _, scored, said = run(name, content, *flags.split())
    assert scored == texts, said
    assert warning in said if warning else not said


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("a.csv", ",type,review\n0,comment,you frak\n1,post,ok\n", "", "one of: 1, type, review"),
        ("a.csv", "id,type,msg\n1,image,you frak\n2,text,ok\n", "-c text", "no column 'text'"),
        ("a.csv", "id,type,msg\n1,image,you frak\n2,text,ok\n", "-c text --header", "no column 'text'"),
        ("a.csv", "1,text,you frak\n2,image,ok\n", "-c text", "no column 'text'"),
        ("a.csv", "frak, comment\n", "", "line 1: 'frak' is toxic.*--no-header"),
        ("a.csv", "frak; text\na; b\n", "", "line 1: 'frak' is toxic.*--no-header"),
        ("a.csv", "you frak\nid,text\n1,fine\n", "", "line 1: 'you frak' is toxic.*title.*--no-header"),
        ("a.csv", ONE_COLUMN, "--header -c message", "line 1: 'you frak' is toxic"),
        ("a.csv", "well, comment\nfrak, comment", "", "line 2: 'frak' is toxic.*--column"),
        ("a.csv", "a;b\nc;frak\n", "-c 1", "one column, or several.*--separator"),
        ("a.csv", "id,comment,review\n1,ok,a far longer one\n", "", "both 'comment' and 'review'"),
        ("a.csv", "id,text,notes\n1,ok,what a far longer frak\n", "", "line 2: .*'notes'.*--column"),
        ("a.csv", "text,notes\n" + "ok,\n" * 300 + "ok,a frak\n", "", "line 302: .*'notes'.*--column"),
        ("a.json", '{"title": "frak", "items": [{"text": "fine"}]}', "", "at title: 'frak' is toxic.*--column"),
        ("a.txt", "Sen bir şapşal".encode("cp1254"), "", "line 1: .*cp1254.*--encoding"),
        ("a.csv", "frak;1,5\nok;2,5\n", "-c 2", "splits evenly.*--separator"),
        ("a.csv", ONE_COLUMN, "-c message", "no column 'message'"),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "", "two columns are named 'text'; give --column 2 or 3"),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "-c text", "--column 2 or 3"),
        ("a.csv", "text,body\n" + "ok,\n" * 300 + "ok,you frak\n", "", "line 302: both 'text' and 'body'"),
        ("a.csv", "id,comment,review\n1,,you frak\n", "", "both 'comment' and 'review'"),
        ("a.csv", "id,text\n1,ok\ntext,id\nyou frak,2\n", "", "line 3 repeats the header in another order"),
        ("a.json", THREAD, "", "give --column one of: .text, replies.text$"),
        ("a.json", THREAD, "-c text", "give --column one of: .text, replies.text$"),
        ("a.jsonl", f"{WRAPPED}\n{WRAPPED}\n", "", "is in 'items'.*--column"),
        ("a.jsonl", '{"text": "you frak", "text": "ok"}\n', "", "line 1: the column's key is there twice"),
        ("a.jsonl", '{"text": "ok"}\n{"text": null}\n', "", "line 2: the text is null"),
        ("a.jsonl", '{"text": NaN}\n', "", "line 1: the text is null"),
        ("a.parquet", parquet(pa.table({"text": ["ok", None]})), "", "row 2: the text is null"),
        ("a.txt", '{"text": "a\\nfrak"}\n', "", "--input-format json or text"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_what_is_refused(run, name, content, flags, message):
    status, _, said = run(name, content, *flags.split())
    assert status == 2 and re.search(message, said), said


def test_a_marked_null_does_not_pass(run):
    assert run("a.jsonl", '{"text": "ok"}\n{"text": null}\n', "--on-error", "mark")[0] == 2


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", b"you frak\nid,text\n1,fine\n"), ("a.txt", "Sen bir şapşal".encode("cp1254"))]
)
@pytest.mark.filterwarnings("ignore:.*taken for a title")
def test_filter_drops_nothing_unjudged_from_any_of_its_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (first := tmp_path / f"first.{name}").write_text("id,text\n1,fine\n")
    for names in [tmp_path / name], [first, tmp_path / name]:
        with pytest.raises(InputError, match="is toxic, but"):
            files.filter(names, words=["frak", "şapşal"], output=tmp_path / f"out{len(names)}.{name}")


def test_two_columns_that_could_be_the_translation(tmp_path):
    (tmp_path / "a.csv").write_text("source,mt,reference\nHi,Salut,Bonjour\n")
    with pytest.raises(InputError, match="both 'mt' and 'reference' could be meant; say which with --target-column"):
        files.compare(tmp_path / "a.csv", src_lang="en", tgt_lang="fr", faithfulness=False)
