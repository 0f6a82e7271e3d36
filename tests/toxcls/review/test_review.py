"""What a run puts in the reviewer's page. test_review_page.py has what a browser makes of it."""

import json
import re

import pytest
from helpers import assert_refused
from hypothesis import given
from hypothesis import strategies as st

import toxcls.files
from toxcls import InputError
from toxcls.files.comparing import Comparing
from toxcls.review import output
from toxcls.review.pieces import HIDDEN, MARKED, pieces
from toxcls.runs import checkpoints

OPTIONS = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False}
CLEAN, KEPT, DELETED = "Hello.\tBonjour.", "Oh crap.\tOh merde.", "Oh crap.\tOh non."
MILD, STRONG = "He is tall.\tIl est grand, crétin.", "He is late.\tIl est en retard, enculé."


def content_of(path):
    return json.loads(re.search('id="data">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.fixture
def run(tmp_path):
    def write(*lines):
        (tmp_path / "pairs.tsv").write_text("\n".join(["source\ttarget", *lines, ""]))

    def compare(*lines, **options):
        if lines:
            write(*lines)
        options = OPTIONS | {"output": tmp_path / "out.jsonl", "html": tmp_path / "review.html"} | options
        toxcls.files.compare(tmp_path / "pairs.tsv", **options)
        return content_of(tmp_path / "review.html")

    return compare


def lines_in(content):
    return [int(row["place"].split()[-1]) for row in content["rows"]]


def test_the_worst_rows_come_first_and_a_bad_one_is_not_among_the_clean(run):
    content = run(CLEAN, KEPT, MILD, "a\tb\tc\td", DELETED, STRONG, CLEAN, on_error="mark")
    assert lines_in(content) == [7, 4, 5, 6, 3, 2, 8]
    assert [row["group"] for row in content["rows"]] == ["toxic", "toxic", "error", "deleted", "kept", "clean", "clean"]


def test_past_the_limit_the_worst_stay_and_all_are_counted(run, monkeypatch):
    monkeypatch.setattr(output, "MAX_ROWS", 3)
    content = run(*[CLEAN] * 5, MILD, KEPT)
    assert (lines_in(content), content["verdicts"]) == ([7, 8, 2], {"clean": 5, "added": 1, "kept": 1})


def test_the_page_changes_no_other_output(run, tmp_path):
    run(CLEAN, KEPT, MILD)
    toxcls.files.compare(tmp_path / "pairs.tsv", **OPTIONS, output=tmp_path / "alone.jsonl")
    assert (tmp_path / "alone.jsonl").read_bytes() == (tmp_path / "out.jsonl").read_bytes()


@pytest.mark.parametrize("options", [{}, {"output": None, "summary": True}])
def test_a_resumed_run_gives_the_same_page(run, tmp_path, monkeypatch, options):
    whole = run(*[MILD, CLEAN, KEPT] * 400, STRONG, **options)
    (tmp_path / "review.html").unlink()
    compute, sizes = Comparing.__call__, []

    def stopped_once(task, rows):
        sizes.append(len(rows))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return compute(task, rows)

    monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(Comparing, "__call__", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        run(**options)
    assert not (tmp_path / "review.html").exists()
    assert run(**options, resume=True) == whole
    assert sizes == [1024, 177, 177]
    assert not list(tmp_path.glob(".*"))


def test_a_run_that_began_without_a_page_cannot_gain_half_of_one(run, tmp_path, monkeypatch):
    advance = checkpoints.ResumableWriter.advance

    def stopping(*arguments):
        advance(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(checkpoints.ResumableWriter, "advance", stopping)
    with pytest.raises(KeyboardInterrupt):
        run(MILD, html=None)
    with pytest.raises(InputError, match=r"outputs was.*--restart"):
        run(resume=True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pairs.tsv", "also an input"),
        ("out.jsonl", "the same name"),
        ("missing/review.html", "no such folder"),
        ("review.html.gz", "plain file"),
        (".", "folder"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(run, tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        run(MILD, html=tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.tsv"]


def test_the_command_takes_the_flag(command, tmp_path):
    compare = "toxcls", "compare", "--src-lang", "en", "--tgt-lang", "fr", "--no-faithfulness", "--input-format", "tsv"
    pairs = f"source\ttarget\n{MILD}\n".encode()
    done = command(*compare, "-", "--html", "review.html", "--fail-on-toxic", stdin=pairs)
    assert (done.returncode, done.stdout.split()[0]) == (1, "added")
    assert content_of(tmp_path / "review.html")["verdicts"] == {"added": 1}
    assert_refused(command(*compare, "-", "--html", "-", stdin=pairs), "plain file")


SPANS = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)).map(sorted), max_size=4)


@given(st.text(min_size=8, max_size=8), SPANS, SPANS)
def test_each_character_has_the_flags_of_the_spans_over_it(text, hidden, marked):
    def is_in(at, spans):
        return any(start <= at < end for start, end in spans)

    flagged = [(each, 0) if isinstance(each, str) else each for each in pieces(text, hidden, marked)]
    expected = [(char, HIDDEN * is_in(at, hidden) + MARKED * is_in(at, marked)) for at, char in enumerate(text)]
    assert [(char, flags) for part, flags in flagged for char in part] == expected
