import os
import pty
import subprocess
import sys

import pytest
from helpers import assert_refused, rows_of


@pytest.fixture
def score(command, tmp_path):
    (tmp_path / "words.txt").write_text("frak\n")
    return lambda *arguments, **options: command("toxcls", "score", "--lists", "words.txt", *arguments, **options)


def test_one_row_for_each_line(score):
    rows = rows_of(score("--format", "jsonl", stdin="\ufeff🙂 “frak”\r\n\r\nFraktur\u2028frak\x0cx".encode()))
    assert rows[0] == {
        "text": "🙂 “frak”",
        "score": 1.0,
        "toxic": True,
        "labels": {"toxicity": 1.0},
        "matches": [{"entry": "frak", "start": 3, "end": 7, "list": "words.txt"}],
    }
    assert [row["toxic"] for row in rows] == [True, False, True]


def test_the_table_and_the_exit_status(score):
    done = score("-t", "oh FRAK", "-t", "\x1b[2Jfine", "--fail-on-toxic")
    assert done.returncode == 1
    assert "toxic    oh FRAK  [frak]" in done.stdout
    assert "\x1b" not in done.stdout
    assert score("-t", "fine", "--fail-on-toxic").returncode == 0


def test_matches_are_highlighted_on_a_terminal():
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "toxcls", "score", "--scorer", "etox", "-l", "en", "-t", "you moron"]
    subprocess.run(arguments, stdout=theirs, stderr=subprocess.DEVNULL, check=True, env=os.environ | {"NO_COLOR": ""})
    assert b"you \x1b[31m\x1b[1mmoron\x1b[0m" in os.read(ours, 4096)


def test_censoring_changes_only_the_matches(score):
    assert score("--censor", stdin="\tOh,  FRAK! é\r\n\nfraktur\n".encode()).stdout == "\tOh,  ****! é\r\n\nfraktur\n"


def test_an_output_file(score, tmp_path):
    (tmp_path / "in.txt").write_text("frak\n")
    assert score("in.txt", "-o", "out.jsonl").returncode == 0
    assert '"toxic": true' in (tmp_path / "out.jsonl").read_text()
    assert_refused(score("in.txt", "-o", "in.txt"), "also an input")
    assert_refused(score("in.txt", "absent.txt", "-o", "out.jsonl"), "absent.txt")
    assert '"toxic": true' in (tmp_path / "out.jsonl").read_text()
    assert (tmp_path / "in.txt").read_text() == "frak\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--lang", "fra_Latm"], "did you mean fra_Latn"),
        (["--lang", "Santali"], "toxcls lists install"),
        (["--lists", "absent.txt"], "does not exist"),
        (["--lists", "empty.txt"], "is empty"),
        (["--scorer", "etox"], "--lang"),
        (["--lang", "en", "--threshold", "7"], "threshold"),
        (["--lang", "en", "--colour"], "--colour"),
    ],
)
def test_refusals(command, tmp_path, arguments, message):
    (tmp_path / "empty.txt").write_text("\n \n")
    assert_refused(command("toxcls", "score", "--text", "hello", *arguments), message)


def test_another_encoding_is_told_or_named(score):
    for encoding in "utf-16-le", "cp1251", "gbk":
        data = (
            "frak " + ("Это очень длинное предложение. " if encoding != "gbk" else "这是一个很长的句子。") * 9
        ).encode(encoding)
        for flags in [], ["--encoding", encoding]:
            [row] = rows_of(score("-f", "jsonl", *flags, stdin=data))
            assert (row["toxic"], row["text"]) == (True, data.decode(encoding))


@pytest.mark.parametrize("arguments", [["toxcls", "score", "--text", "hello"], ["resetox", "--help"]])
def test_torch_is_not_imported(arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", *arguments], capture_output=True, text=True)
    assert done.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "transformers", "sklearn", "scipy", "py3langid"}


def test_it_loads_only_what_it_uses():
    line = [sys.executable, "-X", "importtime", "-m", "toxcls", "score", "-t", "Hello."]
    loaded = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    unused = "toxcls.compare", "toxcls.review", "toxcls.documents.markdown", "toxcls.runs.engines", "logging", "torch"
    assert "toxcls.compiled.scorer" in loaded and [name for name in unused if f" {name}" in loaded] == []
