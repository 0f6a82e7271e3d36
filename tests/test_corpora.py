import json

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import assert_refused, rows_of

import toxcls
from toxcls.corpus import blocks
from toxcls.corpus.reading import Input
from toxcls.corpus.table import Column, Reading

TEXTS = ["un crétin", "", "🙂 fine", "CRÉTIN 🙂", "fine\u2028too"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("slow", [[], ["--rejects", "rejects.jsonl"]])
def test_filtering_text_changes_no_kept_line(command, slow, encoding):
    data = "\r\n".join(TEXTS).encode(encoding)
    assert command("toxcls", "filter", "-l", "fr", *slow, stdin=data).stdout == "\r\n🙂 fine\r\nfine\u2028too\n"
    assert (
        command("toxcls", "filter", "-l", "fr", "--keep", "toxic", *slow, stdin=data).stdout
        == "un crétin\r\nCRÉTIN 🙂\r\n"
    )


@pytest.mark.parametrize("skip", [0, 1, 7, 15])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, skip):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 13)
    (tmp_path / "a.txt").write_text("\n".join(TEXTS * 2))
    source = Input([str(tmp_path / "a.txt")] * 2, [Column()], Reading())
    found = b"".join(data for data, _, _ in blocks.filtered_blocks(source, toxcls.load("etox", lang="fr"), False, skip))
    assert found.decode() == "".join(f"{text}\n" for text in (TEXTS * 4)[skip:] if "tin" not in text.lower())


def test_a_broken_byte_is_found_by_its_line(command):
    assert_refused(command("toxcls", "filter", "-l", "fr", "--encoding", "utf-8", stdin=b"a\nb\n\xe9t\xe9\n"), "line 3")


def test_pairs_stay_aligned(command, tmp_path):
    (tmp_path / "a.en").write_text("moron\nhello\nhi\nhey\n")
    (tmp_path / "a.fr").write_text("crétin\ncrétin\nsalut\ncrétin, crétin\n")
    pairs = ["filter", "--src-lang", "en", "--tgt-lang", "fr", "a.en", "a.fr", "-o", "b.en", "--target-output", "b.fr"]
    assert command("toxcls", *pairs, "--max-difference", "1", "--rejects", "r.jsonl").returncode == 0
    assert [(tmp_path / name).read_text() for name in ("b.en", "b.fr")] == [
        "moron\nhello\nhi\n",
        "crétin\ncrétin\nsalut\n",
    ]
    assert json.loads((tmp_path / "r.jsonl").read_text())["reason"] == "0 matches in the source, 2 in the target"
    assert command("toxcls", *pairs).returncode == 0
    assert (tmp_path / "b.fr").read_text() == "salut\n"


def test_a_language_column_and_a_summary(command, tmp_path):
    (tmp_path / "a.csv").write_text("lang,text\nfr,crétin\nen,crétin\nFrench,salut\nen,moron\nen,moron\n")
    arguments = ["toxcls", "score", "a.csv", "--lang-column", "lang"]
    rows = rows_of(command(*arguments, "--summary-by", "lang", "-f", "jsonl"))
    assert (rows[0]["rate"], rows[0]["entries"]) == (0.6, {"moron": 2, "crétin": 1})
    assert {row["group"]: row["rows"] for row in rows[1:]} == {"French": 1, "en": 3, "fr": 1}
    (tmp_path / "a.csv").write_text("lang,text\nfr,a\nKlingon,b\n")
    assert_refused(command(*arguments), "line 3: unknown language")


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["x", *TEXTS]).slice(1),
        pa.chunked_array([TEXTS[:2], [], TEXTS[2:]], pa.large_string()),
        pa.array(TEXTS).dictionary_encode(),
        pd.Series(TEXTS),
        pd.Series(TEXTS, dtype=object),
        pl.Series(TEXTS),
    ],
    ids=lambda column: type(column).__name__,
)
def test_columns(column):
    scorer = toxcls.load("etox", lang="fr")
    assert scorer.score(column).tolist() == [result.score for result in scorer.analyze(column)] == [1, 0, 0, 1, 0]


def test_a_missing_value_is_not_clean():
    with pytest.raises(TypeError, match="missing values"):
        toxcls.load("etox", lang="fr").score(pa.array(["a", None]))


def test_datasets_map_in_several_processes():
    scorer = toxcls.load("etox", lang="fr")
    mapped = datasets.Dataset.from_dict({"text": TEXTS}).map(
        lambda batch: {"score": scorer.score(batch["text"])}, batched=True, num_proc=2
    )
    assert list(mapped["score"]) == [1, 0, 0, 1, 0]


def test_ray_gives_the_local_rows_after_a_worker_is_killed(command, tmp_path, monkeypatch):
    """A plug-in kills the first worker that meets a certain row."""
    plug_in = tmp_path / "site"
    (plug_in / "fatal-1.dist-info").mkdir(parents=True)
    (plug_in / "fatal-1.dist-info/METADATA").write_text("Name: fatal\nVersion: 1\n")
    (plug_in / "fatal-1.dist-info/entry_points.txt").write_text("[toxcls.scorers]\nfatal = fatal:make\n")
    (plug_in / "fatal.py").write_text(
        "import os\n"
        "def score(texts):\n"
        f"    if '9001' in texts and not os.path.exists(mark := {str(tmp_path / 'killed')!r}):\n"
        "        os.mkdir(mark), os.kill(os.getpid(), 9)\n"
        "    return [0] * len(texts)\n"
        "make = lambda: score\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(plug_in))
    (tmp_path / "a.txt").write_text("".join(f"{at}{' moron' * (at % 5 == 0)}\n" for at in range(25_000)))
    arguments = ["toxcls", "score", "a.txt", "--lang", "en", "--scorer", "etox", "--scorer", "fatal", "-f", "jsonl"]
    on_ray = rows_of(command(*arguments, "--engine", "ray"))
    assert (tmp_path / "killed").exists()
    assert on_ray == rows_of(command(*arguments))
