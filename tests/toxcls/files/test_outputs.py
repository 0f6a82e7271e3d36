"""An output never spoils an input, keeps the input's form, and keeps the work before a bad row."""

import datetime
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from sample_tables import parquet

from toxcls import InputError, files
from toxcls.corpus.read.formats import open_table
from toxcls.corpus.table import Reading
from toxcls.wordlist.scorer import WordListScorer

FRAK = {"words": ["frak"]}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("toxcls.corpus.write.checkpoints._ROWS_WORTH_KEEPING", 5)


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
    monkeypatch.setattr("toxcls.corpus.read.json.MAX_JSON_LENGTH", 10)  # they stream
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
        with pytest.raises(InputError, match=r"row 7: .*6 rows are kept for --resume --on-error mark"):
            go("stopped", resume=resume)
        assert not (tmp_path / "stopped" / name).exists()
    monkeypatch.setattr(WordListScorer, "analyze", lambda scorer, texts: asked.extend(texts) or analyze(scorer, texts))
    assert go("stopped", resume=True, on_error="mark") == whole
    assert asked == ["", "frak", "end"]
    if name != "b":  # the printed table numbers its rows anew
        assert written("stopped") == written("whole")


def test_plain_text_keeps_its_blocks_before_a_broken_byte(tmp_path, monkeypatch):
    monkeypatch.setattr("toxcls.corpus.read.text_blocks._BLOCK_BYTES", 20)
    (tmp_path / "a.txt").write_bytes("été\nfrak\n".encode() * 9 + b"caf\xe9\nend\n")
    with pytest.raises(InputError, match=r"line 19: .*rows are kept"):
        files.filter("a.txt", output="b.txt", **FRAK)
    summary = files.filter("a.txt", output="b.txt", resume=True, on_error="mark", **FRAK)
    assert summary.verdicts == {"clean": 10, "toxic": 9, "error": 1}
    assert (tmp_path / "b.txt").read_text() == "été\n" * 9 + "end\n"
