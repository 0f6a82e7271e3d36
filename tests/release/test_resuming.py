"""Runs that 0.1.0 left unfinished go on. stored/README.md says how they were stopped."""

import csv
import gzip
import hashlib
import io
import json
import re
import shutil
from pathlib import Path

import pytest

import toxcls

STORED = Path(__file__).with_name("stored")


def job_hash(run, source):
    signature = toxcls.load("etox", words=["frak"]).signature
    values = dict(re.findall(r"\|(unicode|icu):([^|]+)", signature))
    values |= {"folder": json.dumps(str(source.parent.resolve()))[1:-1], "mtime": str(source.stat().st_mtime_ns)}
    job = re.sub(r"<(\w+)>", lambda name: values[name[1]], (run / "job.txt").read_text())
    return hashlib.sha256(job.encode()).hexdigest()


@pytest.fixture
def resume(command, tmp_path):
    """Gives standard error, and for each output its bytes and those of a run that was never stopped."""

    def go(name):
        run = STORED / "resumed" / name
        for folder in "lists", "model":
            shutil.copytree(STORED / folder, tmp_path / folder)
        [stored], [note] = run.glob("input.*"), run.glob("*.resume")
        # A row that is done already now reads otherwise, at the same size: doing it again would show.
        source = tmp_path / stored.name
        source.write_bytes(stored.read_bytes().replace(b"zim", b"new", 1))
        (tmp_path / f".{note.name}").write_text(
            json.dumps(json.loads(note.read_text()) | {"job": job_hash(run, source)})
        )
        parts = list(run.glob("*.part"))
        for part in parts:
            shutil.copy(part, tmp_path / f".{part.name}")

        done = command(*(run / "command.txt").read_text().split(), "--resume")
        assert done.returncode == 0, done.stderr
        assert not [*tmp_path.glob(".*.part"), *tmp_path.glob(".*.resume")]
        outputs = []
        for part in parts:
            written, plain = (tmp_path / part.stem).read_bytes(), part.stem.removesuffix(".gz")
            written = written if plain == part.stem else gzip.decompress(written)
            assert b"new" not in written, "the stored part was done again"
            outputs.append((written, (run / "whole" / plain).read_bytes()))
        return done.stderr, outputs

    return go


@pytest.mark.parametrize("name", ["score", "score-by-language", "generate"])
def test_rows(resume, name):
    _, [(written, whole)] = resume(name)
    assert written == whole


@pytest.mark.parametrize(("name", "count"), [("filter", 1), ("filter-with-rejects", 2)])
def test_filtering(resume, name, count):
    hints, outputs = resume(name)
    assert [written == whole for written, whole in outputs] == [True] * count
    assert "kept 4 of 7 rows" in hints


@pytest.mark.parametrize("name", ["compare", "translate"])
def test_a_table_keeps_its_old_columns(resume, name):
    _, [pair] = resume(name)
    (header, *rows), (old_header, *old_rows) = (csv.reader(io.StringIO(each.decode("utf-8-sig"))) for each in pair)
    assert header == old_header
    assert [len(row) for row in rows] == [len(header)] * len(old_rows)
    for row, old_row in zip(rows, old_rows, strict=True):
        for column, cell, old_cell in zip(header, row, old_row, strict=True):
            if column.endswith("matches"):  # a match may gain keys
                matches = zip(json.loads(cell), json.loads(old_cell), strict=True)
                assert all(match.items() >= old.items() for match, old in matches), cell
            else:
                assert cell == old_cell
