"""Files as people save them give the same rows, and outputs come back whole."""

import csv
import datetime
import gzip
import json
import subprocess
import sys
import time

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_refused, rows_of
from hypothesis import given
from hypothesis import strategies as st
from sample_tables import delimited, parquet, workbook

from toxcls import InputError
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input, open_pairs

TEXTS = ["Quel frak, hein ?", 'Il a dit "été"; voilà', "deux\nlignes", "", "=1+1"]
GRID = [["id", "Body", "note"], *([str(at), text, "x"] for at, text in enumerate(TEXTS))]
TITLED = [["Export of March"], [], *GRID[:3], ["", "", ""], *GRID[3:]]
RECORDS = [{"id": at, "body": text} for at, text in enumerate(TEXTS)]
LINES = "\n\n".join(map(json.dumps, RECORDS)).encode()
FILES = {
    "plain.csv": delimited(GRID).encode(),
    "excel.csv": delimited(TITLED, delimiter=";").encode("utf-8-sig"),
    "unicode.txt": delimited(TITLED, delimiter="\t").encode("utf-16"),
    "mac.csv": delimited(GRID, lineterminator="\n", quoting=csv.QUOTE_ALL).encode(),
    "packed.TSV.gz": gzip.compress(delimited(GRID, delimiter="\t").encode()),
    "packed.jsonl.zst": pa.Codec("zstd").compress(LINES, asbytes=True),
    "lines.json": LINES,
    "array.json": json.dumps({"count": 5, "rows": RECORDS}, indent=1).encode(),
    "book.xlsx": workbook(TITLED),
    "table.parquet": parquet(pa.Table.from_pylist(RECORDS)),
}


def read(folder, name, content, column="body", **reading):
    (folder / name).write_bytes(content)
    return [item.texts[0] for item in Input([str(folder / name)], [Column(column)], Reading(**reading))]


@pytest.mark.filterwarnings("ignore:.*taken for a title")
@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_texts(tmp_path, name):
    assert read(tmp_path, name, FILES[name]) == TEXTS


def test_windows_1252(tmp_path):
    assert read(tmp_path, "a.csv", delimited(GRID).encode("cp1252")) == TEXTS


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        *[(each, "cp1252") for each in ("eng_Latn", "fra_Latn", "deu_Latn", "spa_Latn")],
        *[("tur_Latn", "cp1254"), ("rus_Cyrl", "cp1251"), ("rus_Cyrl", "koi8-r"), ("arb_Arab", "cp1256")],
        *[("jpn_Jpan", "shift_jis"), ("kor_Hang", "euc_kr"), ("zho_Hans", "gbk"), ("tha_Thai", "cp874")],
        *[("rus_Cyrl", each) for each in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig")],
    ],
)
def test_news_in_a_code_page(tmp_path, data, language, encoding):
    lines = (data / "ntrex" / f"{language}.txt").read_text("utf-8").split("\n")[1000:1030]
    content = "\n".join(lines).encode(encoding, "ignore")
    assert read(tmp_path, "a.txt", content, None) == content.decode(encoding).split("\n")


def test_one_broken_byte_spoils_one_row(tmp_path):
    content = "un crétin\n".encode() * 50 + b"caf\xe9\n" + "été\n".encode()
    assert read(tmp_path, "a.txt", content, None, on_error="mark") == [*["un crétin"] * 50, "", "été"]


def test_json_on_one_line_may_be_longer_than_a_row(tmp_path):
    texts = ["a" * 9_000_000] * 6
    assert read(tmp_path, "a.json", json.dumps([{"body": text} for text in texts]).encode()) == texts


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_half_an_emoji_is_text_and_a_broken_byte_is_not(tmp_path, name):
    assert read(tmp_path, name, b'{"body": "frak \\ud83d \\udca9"}') == ["frak \ud83d \udca9"]
    with pytest.raises(InputError, match="not valid in its encoding"):
        read(tmp_path, name, '{"body": "été'.encode() + b'\xff"}')


def test_a_wide_table(tmp_path):
    row = ["body", *(f"c{at}" for at in range(4000))]
    assert read(tmp_path, "a.csv", delimited([row, *[["a b", *row[1:]]] * 3]).encode(), None) == ["a b"] * 3


@given(st.lists(st.text('ab ,;"\t\n', max_size=6), min_size=1, max_size=6), st.sampled_from(",;"))
def test_any_cell_survives(tmp_path_factory, texts, separator):
    content = delimited([["id", "body"], *enumerate(texts)], delimiter=separator).encode()
    assert read(tmp_path_factory.getbasetemp(), "any.csv", content) == texts


def test_raw_sentences_with_stray_quotes_lose_no_row(tmp_path):
    texts = ['"Oh, he said', "plain\u2028and\x0cmore\rstill", '"quoted"', 'a 5" nail', 'end"']
    assert (
        read(tmp_path, "a.tsv", "".join(f"{at}\t{text}\tx\n" for at, text in enumerate(texts)).encode(), "2") == texts
    )


def test_real_raw_files(data):
    for path in (data / "wmt21-ced").iterdir():
        assert len(list(Input([str(path)], [Column("2")], Reading()))) == 1000


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.csv", b"id,one,two\n1,a,b\n", None, "give --column a number, or one of: id, one, two"),
        ("a.csv", b"id,body\n1,a\n2,b,c\n3,d\n", "body", "line 3: 3 cells"),
        ("a.csv", b'id,body\n1,"a\n2,b\n', "body", "line 2: bad quotes"),
        ("a.jsonl", b'{"a": {"b": "x"}}\n{"a": {}}\n', "a.b", "line 2: there is no 'a.b'"),
        ("a.jsonl", b'{"a": {"b": "x"}}\n', "a", "nested key"),
        ("a.jsonl", b"[" * 100_000, "a", "line 1: nested too deeply"),
        ("a.txt.gz", gzip.compress(b"some text\n" * 50, mtime=0)[:-9], None, "cannot read"),
        ("a.txt.zst", b"\x28\xb5\x2f\xfdnonsense", None, "cannot read"),
        ("a.txt.gz", b"", None, "it has no bytes"),
        ("a.txt.xz", b"\xfd7zXZ\0nonsense" * 9, None, "cannot read"),
        ("a.txt", b"PK\x03\x04" + bytes(range(256)), None, "is not text"),
        ("a.ass", b"[Script Info]", None, "cannot be read whole.*--input-format text"),
        ("a.YAML.gz", gzip.compress(b"a: b", mtime=0), None, "cannot be read whole"),
        ("a.ts", b"<?xml version='1.0'?><TS/>", None, "cannot be read whole"),
        ("cues", b"1\n00:00:01,000 --> 00:00:02,000\nHi", None, "is a document .srt."),
        ("a.xlsx", b"not a workbook", None, "as xlsx"),
        ("a.parquet", b"not a table", None, "as Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, column, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, column)


def test_the_limit_on_a_row_holds_for_compressed_input(tmp_path):
    with pytest.raises(InputError, match="line 1: longer than"):
        read(tmp_path, "a.txt.gz", gzip.compress(b"word " * 2_000_000) * 100, None)


@pytest.fixture
def tool(command, tmp_path):
    (tmp_path / "words.txt").write_text("frak\n")
    return lambda name, *arguments, **options: command("toxcls", name, "--lists", "words.txt", *arguments, **options)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.json", "a.jsonl.zst", "a.parquet", "a.xlsx"])
def test_every_output_can_be_read_back(tool, tmp_path, name):
    (tmp_path / "in.csv").write_text(delimited([["id", "Body", "score"], *GRID[1:]]), newline="")
    assert tool("score", "in.csv", "-o", name).returncode == 0
    columns = [Column(each) for each in ("Body", "id", "input_score", "toxic")]
    body, ids, own, toxic = zip(
        *(item.texts for item in Input([str(tmp_path / name)], columns, Reading())), strict=True
    )
    assert list(body) == [*TEXTS[:-1], "'=1+1" if "sv" in name else "=1+1"]
    assert (ids, set(own), [each.lower() for each in toxic[:2]]) == (tuple("01234"), {"x"}, ["true", "false"])
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "in.csv", "words.txt"]
    if name == "a.xlsx":
        assert openpyxl.load_workbook(tmp_path / name).active["B6"].data_type == "s"


def test_parquet_keeps_its_types(tool, tmp_path):
    table = pa.table(
        {"text": ["frak", ""], "n": pa.array([1, None], pa.int8()), "day": [datetime.date(2020, 1, 2)] * 2}
    )
    (tmp_path / "in.parquet").write_bytes(parquet(table))
    assert tool("filter", "in.parquet", "-o", "out.parquet").returncode == 0
    assert pq.read_table(tmp_path / "out.parquet") == table.slice(1)


def test_a_marked_row_is_never_clean(tool, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "fine"}\n{oops\n{"text": "fine"}\n')
    assert_refused(tool("score", "a.jsonl", "-o", "out.jsonl"), "a.jsonl, line 2")
    rows = rows_of(tool("score", "*.jsonl", "--on-error", "mark", "-f", "jsonl"))
    assert [(row["toxic"], bool(row["error"])) for row in rows] == [(False, False), (None, True), (False, False)]
    assert tool("score", "a.jsonl", "--on-error", "mark", "--fail-on-toxic").returncode == 2
    assert tool("filter", "a.jsonl", "--on-error", "mark").stdout == '{"text": "fine"}\n' * 2


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_quiet(tool, tmp_path):
    assert_refused(tool("filter", "-o", "/dev/full", stdin=b"fine\n"), "No space", status=3)
    (tmp_path / "a.txt").write_text("fine\n" * 100_000)
    line = f"{sys.executable} -m toxcls score --lang en a.txt | head -1"
    assert subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True).stderr == b""


@pytest.mark.parametrize("output", ["out.jsonl.gz", "out.parquet"])
def test_a_killed_run_goes_on(tool, tmp_path, output):
    count = 300_000
    (tmp_path / "in.txt").write_text("".join(f"{at}{' frak' * (at % 7 == 0)}\n" for at in range(count)))
    arguments = ["filter", "--lists", "words.txt", "in.txt", "-o", output, "--rejects", "rejects.csv"]
    eager = "import toxcls.runs.checkpoints as w, toxcls.cli as c; w._SECONDS_BETWEEN_CHECKPOINTS = 0; c.main()"
    with subprocess.Popen([sys.executable, "-c", eager, *arguments], cwd=tmp_path) as running:
        while not (note := tmp_path / f".{output}.resume").exists():
            assert running.poll() is None
            time.sleep(0.002)
        running.kill()
    assert not (tmp_path / output).exists()
    assert json.loads(note.read_text()).keys() == {"format", "settings", "rows", "outputs", "state", "to_review"}
    with (tmp_path / f".{output}.part").open("ab") as part:
        part.write(b"half a ro")
    assert_refused(tool(arguments[0], *arguments[3:], "--resume", "--look-alikes"), "look-alikes:no")
    assert f"of {count} rows" in tool(arguments[0], *arguments[3:], "--resume").stderr
    kept, dropped = (Input([str(tmp_path / name)], [Column()], Reading()) for name in (output, "rejects.csv"))
    assert [item.texts[0] for item in kept] == [str(at) for at in range(count) if at % 7]
    assert [item.texts[0] for item in dropped] == [f"{at} frak" for at in range(0, count, 7)]
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("name", "content", "column", "texts"),
    [
        ("a.tsv", b"Hi\tSalut\nLanguage\tLangue\nBye\tAdieu\n", "1", ["Hi", "Language", "Bye"]),
        ("a.json", b'{"message": "ok", "data": [{"text": "a"}]}', None, ["a"]),
        ("unnamed", b'{"text": "\\u00e9"}\n', None, ["é"]),
        ("a.csv", b"id,tweet,source\n1,a,phone\n", None, ["a"]),
    ],
)
def test_no_row_is_taken_for_something_else(tmp_path, name, content, column, texts):
    assert read(tmp_path, name, content, column) == texts


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.csv", b"Said,Type\nhi,email\nho,comment\nha,chat\n", None, "--column"),
        ("a.tsv", b"text\tid\n" + b"a\t1\n" * 250 + b'"two\nlines"\t2\n', None, "line 252: .*--quoting"),
        ("a.txt", "crétin\n".encode() + b"caf\xe9\n", None, "line 2: .*--encoding"),
    ],
    ids=range(3),
)
def test_what_would_be_misread_is_refused(tmp_path, name, content, column, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, column)


def test_an_empty_row_does_not_shift_a_pair_of_tables(tmp_path):
    (tmp_path / "a.csv").write_text("text,n\nhi,\n,\nbye,\n,\n")
    (tmp_path / "b.csv").write_text("text,n\nsalut,\nmerci,\nadieu,\n")
    pairs = open_pairs([str(tmp_path / name) for name in ("a.csv", "b.csv")], None, None, Reading())
    assert [item.texts for item in pairs] == [("hi", "salut"), ("", "merci"), ("bye", "adieu")]


def test_json_numbers_and_lists_are_safe(tool, tmp_path):
    (tmp_path / "a.jsonl").write_text(line := '{"text":"a","n":1e400,"label":0}\n')
    assert tool("filter", "a.jsonl").stdout == line
    assert rows_of(tool("score", "a.jsonl", "-f", "jsonl"))[0]["n"] is None
    assert_refused(tool("eval", "a.jsonl", "-o", "words.txt"), "also an input")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_may_end_inside_a_character(tmp_path, encoding):
    text = "ab" + "😊" * 300_000
    assert read(tmp_path, "a.txt", f"{text}\nend\n".encode(encoding), None) == [text, "end"]
