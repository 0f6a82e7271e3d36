import json
from contextlib import nullcontext

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import assert_refused, rows_of

import toxcls
import toxcls.files
from toxcls import files
from toxcls.formats.table import Column, Reading
from toxcls.runs import blocks as text_blocks
from toxcls.runs.inputs import Input
from toxcls.wordlist.scorer import WordListScorer

TEXTS = ["un crétin", "", "🙂 fine", "CRÉTIN 🙂", "fine\u2028too"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("slow", [[], ["--rejects", "rejects.jsonl"]])
def test_filtering_text_changes_no_kept_line(command, slow, encoding):
    data = "\r\n".join(TEXTS).encode(encoding)
    assert (
        command("toxcls", "filter", "--scorer=etox", "-l", "fr", *slow, stdin=data).stdout
        == "\r\n🙂 fine\r\nfine\u2028too\n"
    )
    assert (
        command("toxcls", "filter", "--scorer=etox", "-l", "fr", "--keep", "toxic", *slow, stdin=data).stdout
        == "un crétin\r\nCRÉTIN 🙂\r\n"
    )


@pytest.mark.parametrize("skip", [0, 1, 7, 15])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, skip):
    monkeypatch.setattr(text_blocks, "_BLOCK_BYTES", 13)
    (tmp_path / "a.txt").write_text("\n".join(TEXTS * 2))
    source, scorer = Input([str(tmp_path / "a.txt")] * 2, [Column()], Reading()), toxcls.load("etox", lang="fr")
    blocks = text_blocks.read_blocks(source, skip)
    found = b"".join(block.selected(scorer.score_utf8(block.data, block.edges) == 0) for block in blocks)
    assert found.decode() == "".join(f"{text}\n" for text in (TEXTS * 4)[skip:] if "tin" not in text.lower())


@pytest.mark.parametrize("bad", [b"", b"\xe9\n", "это не по-французски\n".encode(), b"a" * 99])
def test_blocks_come_in_order_from_several_threads_as_far_as_a_bad_line(tmp_path, monkeypatch, capfd, bad):
    monkeypatch.setattr(text_blocks, "_BLOCK_BYTES", 13)
    monkeypatch.setattr(text_blocks, "MAX_LINE_LENGTH", 50)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    lines = [f"{number} {'crétin' if number % 3 else 'été'}\n" for number in range(300)]
    (tmp_path / "a.txt").write_bytes("".join(lines).encode() + bad + b"salut\n" * bool(bad))
    with pytest.raises(toxcls.InputError, match=r"line 301|longer than 50") if bad else nullcontext():
        files.filter(tmp_path / "a.txt", scorer="etox", lang="fr", encoding="utf-8")
    assert capfd.readouterr().out == "".join(lines[::3])


def test_a_broken_byte_is_found_by_its_line(command):
    assert_refused(
        command("toxcls", "filter", "--scorer=etox", "-l", "fr", "--encoding", "utf-8", stdin=b"a\nb\n\xe9t\xe9\n"),
        "line 3",
    )


def test_pairs_stay_aligned(command, tmp_path):
    (tmp_path / "a.en").write_text("moron\nhello\nhi\nhey\n")
    (tmp_path / "a.fr").write_text("crétin\ncrétin\nsalut\ncrétin, crétin\n")
    pairs = ["filter", "--scorer", "etox", "--src-lang", "en", "--tgt-lang", "fr", "a.en", "a.fr"]
    pairs += ["-o", "b.en", "--target-output", "b.fr"]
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
    arguments = ["toxcls", "score", "a.csv", "--scorer", "etox", "--lang-column", "lang"]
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


def test_the_python_calls_write_what_the_commands_write(command, tmp_path):
    (source := tmp_path / "a.csv").write_text("id,source,target\n1,hello,crétin\n2,moron,crétin\n3,hi,salut\n")
    calls = {
        "score": {"scorer": "etox", "lang": "fr", "column": "target"},
        "filter": {"scorer": "etox", "lang": "fr", "column": "target", "keep": "toxic"},
        "compare": {"src_lang": "en", "tgt_lang": "fr"},
    }
    for name, options in calls.items():
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        off = {"faithfulness": False} if name == "compare" else {}
        assert command("toxcls", name, source, *flags, *["--no-faithfulness"] * len(off), "-o", "b.csv").returncode == 0
        summary = getattr(toxcls.files, name)(source, **options, **off, output=tmp_path / "c.csv")
        assert (tmp_path / "c.csv").read_text() == (tmp_path / "b.csv").read_text()
        assert summary.verdicts["clean"] == 1 and summary.verdicts.total() == 3


def test_a_python_call_is_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr("toxcls.runs.checkpoints._SECONDS_BETWEEN_CHECKPOINTS", 0)
    (source := tmp_path / "a.jsonl").write_text("".join(f'"{at} {"frak" if at % 2 else ""}"\n' for at in range(9000)))
    score, asked = WordListScorer.score_utf8, []

    def interrupted_once(scorer, data, edges, foreign):
        asked.append(len(edges) - 1)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return score(scorer, data, edges, foreign)

    monkeypatch.setattr(WordListScorer, "score_utf8", interrupted_once)
    options = {"words": ["frak"], "output": tmp_path / "b.jsonl", "resume": True}
    with pytest.raises(KeyboardInterrupt):
        toxcls.files.filter(source, **options)
    assert toxcls.files.filter(source, **options).verdicts == {"clean": 4500, "toxic": 4500}
    assert asked == [8192, 808, 808] and len((tmp_path / "b.jsonl").read_text().splitlines()) == 4500


@pytest.mark.parametrize(
    "wrong", [{"keep": "all"}, {"format": "pdf"}, {"on_error": "skip"}, {"engine": "x"}, {"colour": 1}]
)
def test_a_python_call_checks_its_options(tmp_path, wrong):
    (tmp_path / "a.txt").write_text("hello\n")
    with pytest.raises(toxcls.InputError, match=next(iter(wrong))):
        toxcls.files.filter(tmp_path / "a.txt", lang="en", **wrong)
