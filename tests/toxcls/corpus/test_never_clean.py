"""A run never calls a text clean that it did not look at."""

import gzip
import json
import re
import warnings

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sample_tables import delimited, parquet, workbook

from toxcls import InputError
from toxcls.cli.score import score
from toxcls.cli.shared.program import SETTINGS


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the exit status under --fail-on-toxic, the texts that were scored, and the warnings or the error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("frak\n")

    def go(name, content, *flags):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = [name, "--lists", "words.txt", "--fail-on-toxic", "-o", "out.jsonl", *flags]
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


PHRASES = "fine", "text", "message", "see you", "well, comment", "a; b", 'a 5" nail', "two\nlines", "été", "7", ""
PLANTED = "you frak", "frak, comment", "so\tfrak", "oh\nfrak", '"frak" he said', "frak; text"
OTHER_COLUMNS = {
    "id": st.integers(0, 99).map(str),
    "": st.integers(0, 99).map(str),
    "type": st.sampled_from(["comment", "post", "text", "image", "message"]),
    "lang": st.sampled_from(["en", "id", ""]),
    "content": st.sampled_from(["a photo", ""]),
    "text": st.sampled_from(["fine", "very good"]),
}
WRAPPERS = [
    lambda rows: rows,
    lambda rows: {"items": rows},
    lambda rows: {"message": "OK", "items": rows},
    lambda rows: {"message": "Found some", "count": 2, "data": rows},
    lambda rows: {"text": "A thread", "id": 1, "replies": rows},
    lambda rows: {"message": "success", "code": 200, "data": {"items": rows}},
    lambda rows: {"errors": [{"message": "slow down"}], "id": 1, "data": rows},
]


@st.composite
def planted_tables(draw):
    """A header, rows of which one has a listed word in its text, and the place of the texts."""
    header = draw(st.lists(st.sampled_from(list(OTHER_COLUMNS)), max_size=3, unique=True))
    texts = draw(st.lists(st.sampled_from(PHRASES), max_size=4))
    texts.insert(draw(st.integers(0, len(texts))), draw(st.sampled_from(PLANTED)))
    place = draw(st.integers(0, len(header)))
    rows = [[draw(OTHER_COLUMNS[name]) for name in header] for _ in texts]
    for row, text in zip(rows, texts, strict=True):
        row.insert(place, text)
    unusual = [] if {"text", "content"} & {*header} else ["review", "msg"]
    header.insert(place, draw(st.sampled_from(["text", "Comment", "body", *unusual])))
    return header, rows, place


def as_grid(draw, header, rows, place):
    has_header = draw(st.booleans())
    title = draw(st.sampled_from([[], [], [["Export"]], [["Comments, March"], []]])) if has_header else []
    gap = draw(st.integers(0, 2 * len(rows)))
    grid = [*title, *[header] * has_header, *rows[:gap], *[[]] * (gap < len(rows)), *rows[gap:]]
    flags = [[], ["--column", str(place + 1)], ["--column", header[place]]]
    flags += [["--header"], ["--header", "--column", str(place + 1)]] if has_header else [["--no-header"]]
    flags += [["--column", "text"]] if has_header and "text" not in header else []
    name = draw(st.sampled_from(["a.csv", "a.csv", "a.csv", "a.tsv", "a.tsv", "a.xlsx"]))
    separator = draw(st.sampled_from(",;")) if name == "a.csv" else "\t"
    content = workbook(grid) if name == "a.xlsx" else delimited(grid, delimiter=separator).encode()
    return name, content, draw(st.sampled_from(flags))


def as_records(draw, header, rows, place):
    flags = draw(st.sampled_from([[], ["--column", header[place]]]))
    name = draw(st.sampled_from(["a.json", "a.json.gz", "a.jsonl", "-", "unnamed", "a.txt", "a.parquet"]))
    if name == "a.parquet":
        return name, parquet(pa.table(list(map(pa.array, zip(*rows, strict=True))), names=header)), flags
    objects = [", ".join(f'"{key}": {json.dumps(cell)}' for key, cell in zip(header, row, strict=True)) for row in rows]
    if draw(st.booleans()):
        content = "".join(f"{{{each}}}\n" for each in objects)
    else:
        wrapped = json.dumps(draw(st.sampled_from(WRAPPERS))(["ROWS"]), indent=draw(st.sampled_from([None, 1])))
        content = wrapped.replace('"ROWS"', ", ".join(f"{{{each}}}" for each in objects))
    content = content.replace("frak", "fr\\u0061k").encode()
    return name, gzip.compress(content) if name.endswith(".gz") else content, flags


@st.composite
def planted_files(draw):
    name, content, flags = draw(st.sampled_from([as_grid, as_records]))(draw, *draw(planted_tables()))
    return name, content, *flags, *draw(st.sampled_from([[], ["--on-error", "mark"]]))


def test_a_planted_word_never_passes(run):
    statuses = []

    @settings(suppress_health_check=list(HealthCheck))
    @given(planted_files())
    def check(file):
        statuses.append(run(*file)[0])
        assert statuses[-1] != 0

    check()
    assert statuses.count(1) > len(statuses) / 3, "refusing every file would pass too"


WRAPPED = '{"message": "OK", "items": [{"review": "you frak"}]}'
THREAD = '{"id": 1, "text": "you frak", "replies": [{"text": "ok"}]}'
ONE_COLUMN = "you frak\n\nmessage\nfine\n"


@pytest.mark.parametrize(
    ("name", "content", "flags", "texts", "warning"),
    [
        ("a.csv", ",type,review\n0,comment,you frak\n1,post,ok\n", "-c review", ["you frak", "ok"], ""),
        ("a.csv", ",review\n0,you frak\n", "-c 2 --header", ["you frak"], ""),
        ("a.csv", "0,comment,you frak\n1,post,ok\n", "-c 3", ["you frak", "ok"], "is read as a row"),
        ("a.csv", "id,review\n1,you frak\n", "-c 2", ["you frak"], ""),
        ("a.csv", ONE_COLUMN, "", ["you frak", "", "message", "fine"], "--header --column 'message'"),
        ("a.csv", ONE_COLUMN, "--header -c message", ["fine"], "'you frak' is taken for a title"),
        ("a.csv", "Export\nBy,Ann\n\nid,n,text\n1,2,you frak\n", "", ["you frak"], "with 1 more above the header"),
        ("a.csv", "Made,today\n\nid,text\n1,you frak\n", "--header -c text", ["you frak"], "taken for a title"),
        ("a.csv", "id;review\n1;frak, comment\n2;a, b c\n3;d\n", "-c 2", ["frak, comment", "a, b c", "d"], ""),
        ("a.csv", "you frak,\ntext,en\n", "-c 1", ["you frak", "text"], "is read as a row"),
        ("a.csv", "2,text\n1,you frak\n", "-c 2", ["text", "you frak"], "is read as a row"),
        ("a.csv", "a;b\nc;frak\n", "-c 1", ["a", "c"], "--separator"),
        ("a.tsv", '"so\tfrak"\t7\n', "-c 1", ["so\tfrak"], ""),
        ("a.csv", "id,text,seen_by\n", "", [], ""),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "-c 3", ["you frak"], ""),
        ("a.csv", "comment,text\nyou frak,you frak\n", "", ["you frak"], ""),
        ("a.csv", "id,comment,review\n1,ok,what a long frak\n", "", ["ok"], "'review' has more text"),
        ("a.xlsx", workbook([["id", "text"], [1, None], [2, "frak"]]), "", ["", "frak"], ""),
        ("a.json", WRAPPED, "", ["you frak"], "read as rows"),
        ("-", WRAPPED, "", ["you frak"], "those of 'items', not 'message'"),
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
        ("a.json", '{"users": [{"name": "a"}], "data": [{"text": "b"}]}', "-c text", ["b"], "not 'users'"),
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
        ("a.csv", ",type,review\n0,comment,you frak\n1,post,ok\n", "", "give --column one of: 1, type, review"),
        ("a.csv", "id,type,msg\n1,image,you frak\n2,text,ok\n", "-c text", "no column 'text'"),
        ("a.csv", "id,type,msg\n1,image,you frak\n2,text,ok\n", "-c text --header", "no column 'text'"),
        ("a.csv", "1,text,you frak\n2,image,ok\n", "-c text", "no column 'text'.*--header"),
        ("a.csv", "frak, comment\n", "", "line 1 has 'comment', but may be data"),
        ("a.csv", "frak;1,5\nok;2,5\n", "-c 2", "splits evenly.*--separator"),
        ("a.csv", ONE_COLUMN, "-c message", "line 3 has 'message'.*--header"),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "", "two columns are named 'text'; give --column 2 or 3"),
        ("a.csv", "id,text,text\n1,ok,you frak\n", "-c text", "--column 2 or 3"),
        ("a.csv", "text,body\n" + "ok,\n" * 300 + "ok,you frak\n", "", "line 302: both 'text' and 'body'"),
        ("a.csv", "id,comment,review\n1,,you frak\n", "", "both 'comment' and 'review'"),
        ("a.csv", "id,text\n1,ok\ntext,id\nyou frak,2\n", "", "line 3 repeats the header in another order"),
        ("a.json", THREAD, "", "give --column one of: .text, replies.text$"),
        ("a.json", THREAD, "-c text", "give --column one of: .text, replies.text$"),
        ("a.jsonl", f"{WRAPPED}\n{WRAPPED}\n", "", "only says 'OK'.*--column"),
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
