"""An output never spoils an input, keeps the input's form, and keeps the work before a bad row."""

import csv
import datetime
import gzip
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest
from sample_tables import parquet

from toxcls import InputError, files
from toxcls.formats.read.formats import open_table
from toxcls.formats.table import Reading
from toxcls.storage import new_folder, replacing
from toxcls.wordlist.scorer import WordListScorer

FRAK = {"words": ["frak"]}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_does_not_append_to_its_input(tmp_path):
    (tmp_path / "a.txt").write_text("fine\n")
    line = f"{sys.executable} -m toxcls filter --lang en a.txt >> a.txt"
    done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)
    assert (done.returncode, (tmp_path / "a.txt").read_text()) == (2, "fine\n") and "also an input" in done.stderr


@pytest.mark.parametrize(("name", "target"), [("-", "a.txt"), ("link.txt", "a.txt"), ("a.txt", "words.txt")])
def test_nor_to_any_other_file_that_it_reads(tmp_path, monkeypatch, name, target):
    for each in "a.txt", "words.txt":
        (tmp_path / each).write_text("fine\n")
    (tmp_path / "link.txt").symlink_to("a.txt")
    with Path("a.txt").open() as stdin, Path(target).open("a") as stdout, monkeypatch.context() as patch:
        patch.setattr("sys.stdin", stdin)
        patch.setattr("sys.stdout", stdout)
        with pytest.raises(InputError, match="also an input"):
            files.score(name, lists=["words.txt"])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_json_lines_named_json_stay_so(tmp_path, monkeypatch, count):
    monkeypatch.setattr("toxcls.formats.read.json.MAX_JSON_LENGTH", 10)  # they stream
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(lines := b'{"text":"fine","n":1.10}\n' * count))
    files.filter("a.json.gz", output="b.json.gz", **FRAK)
    assert gzip.decompress((tmp_path / "b.json.gz").read_bytes()) == lines
    files.filter("a.json.gz", keep="toxic", output="b.json", rejects="c.json", **FRAK)
    files.score("a.json.gz", output="d.json", **FRAK)
    for name in "c.json", "d.json":
        assert [json.loads(line)["text"] for line in (tmp_path / name).read_text().splitlines()] == ["fine"] * count
    files.score("a.json.gz", output="e.json", format="json", **FRAK)
    assert len(json.loads((tmp_path / "e.json").read_text())) == count


@pytest.mark.parametrize(
    ("job", "name"),
    [
        *((files.score, name) for name in ("b.csv", "b.tsv.gz", "b.json", "b.jsonl.zst", "b.parquet", "b.xlsx", "b")),
        (files.filter, "b.jsonl"),
    ],
)
def test_a_late_bad_row_keeps_the_work_before_it(tmp_path, monkeypatch, job, name):
    texts = ["=1+1", 'a "frak",\nb', "été", "", "fine", "frak", None, "frak", "end"]
    table = pa.table({"text": texts, "error": list("abcdefghi"), "day": [datetime.date(2020, 1, 2)] * 9})
    (tmp_path / "a.parquet").write_bytes(parquet(table))

    def go(folder, **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        rejects = {"rejects": f"{folder}/r.csv"} if job is files.filter else {}
        return job("a.parquet", output=f"{folder}/{name}", **FRAK, **rejects, **options).verdicts

    def written(folder):
        paths = sorted((tmp_path / folder).iterdir())
        return [(path.name, list(open_table(str(path), [], Reading(header=False)).rows)) for path in paths]

    whole, analyze, asked = go("whole", on_error="mark"), WordListScorer.analyze, []
    for resume in False, True:
        with pytest.raises(InputError, match=r"row 7: .*6 rows are kept.*--on-error mark"):
            go("stopped", resume=resume)
        assert not (tmp_path / "stopped" / name).exists()
    monkeypatch.setattr(WordListScorer, "analyze", lambda scorer, texts: asked.extend(texts) or analyze(scorer, texts))
    assert go("stopped", on_error="mark") == whole
    assert asked == ["", "frak", "end"]
    assert written("stopped") == written("whole")


def test_plain_text_keeps_its_blocks_before_a_broken_byte(tmp_path, monkeypatch):
    monkeypatch.setattr("toxcls.runs.blocks._BLOCK_BYTES", 20)
    (tmp_path / "a.txt").write_bytes("été\nfrak\n".encode() * 9 + b"caf\xe9\nend\n")
    with pytest.raises(InputError, match=r"line 19: .*rows are kept"):
        files.filter("a.txt", output="b.txt", **FRAK)
    summary = files.filter("a.txt", output="b.txt", resume=True, on_error="mark", **FRAK)
    assert summary.verdicts == {"clean": 10, "toxic": 9, "error": 1}
    assert (tmp_path / "b.txt").read_text() == "été\n" * 9 + "end\n"


FORMULAS = ["=1", "+A1&B1", "-A1+B1", "-A1", "+A1 &B1", "-A1 B1&C1", "-2+3", "@SUM(A1)", "\t+cmd|'/c calc'!A0", "＝A1"]
FORMULAS += ["+" + "A1&" * 200 + "SUM(1)", "- so it " + "goes " * 200 + "+HYPERLINK(A1)", "+\nSUM (1)", "@a b|c!d"]
NO_FORMULAS = ["-5", "+1.5e3", "-", "@ann", "@ann hello!", "@ann, @bo: see you", "- a point", "a=b", "2+2", "-" * 10**5]


def test_no_cell_is_a_formula():
    files.score(texts=FORMULAS + NO_FORMULAS, output="a.csv", **FRAK)
    with Path("a.csv").open(newline="", encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [f"'{each}" for each in FORMULAS] + NO_FORMULAS


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "txt"])
@pytest.mark.parametrize("job", [partial(files.score, censor=True), partial(files.filter, keep="toxic")])
def test_half_an_emoji_is_written(job, ending):
    Path("a.jsonl").write_text(r'{"text": "\ud83d frak", "\ud83d": {"\ud83d": ["\ud83d"]}}')
    assert job("a.jsonl", output=f"b.{ending}", **FRAK).verdicts == {"toxic": 1}
    [row] = open_table(f"b.{ending}", [], Reading(header=True)).rows
    assert row.record["text"][0] == chr(0xD83D if "json" in ending else 0xFFFD)


@pytest.mark.parametrize("url", ["s3a://key:secret@bucket/x", "hdfs://host/x", "HF://a/x", "zip::s3://a/x"])
def test_a_url_never_becomes_a_folder(url):
    Path("in").mkdir()
    Path("in/a.txt").write_text("fine\n")
    for call in (
        partial(files.filter, url, output="out", **FRAK),
        partial(files.filter, "in", output=url, **FRAK),
        partial(files.filter, "in", output="out", rejects=url, **FRAK),
        partial(files.filter, "in/a.txt", output=url, **FRAK),
        partial(files.filter, "in/a.txt", output="out", rejects=url, **FRAK),
        partial(files.score, "in/a.txt", output="s3://bucket/a.csv", **FRAK),
        lambda: new_folder(Path(url)),
        lambda: replacing(Path(url)).__enter__(),
    ):
        with pytest.raises(InputError, match=r"cannot use a URL \([\w:]+://\)"):
            call()
    assert [each.name for each in Path().iterdir()] == ["in"]


SRT, PO = "1\n00:00:01,000 --> 00:00:02,000\nfrak\n", 'msgid "Hello"\nmsgstr "frak"\n'


@pytest.mark.parametrize(
    ("name", "text"), [("a.srt", SRT), ("a.po", PO), ("a", SRT), ("a.yml", "frak"), ("a.md", "frak")]
)
def test_filter_refuses_a_document(name, text):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=f"{name} is .*--input-format text"):
        files.filter(name, output="b", **FRAK)
    assert not Path("b").exists()
    assert files.filter(name, output="b", input_format="text", **FRAK).verdicts["toxic"] == 1
