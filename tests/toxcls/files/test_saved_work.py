"""The same job goes on by itself, another is refused, and no error loses a finished row."""

import errno
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from helpers import assert_refused, lines_of, tree_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from toxcls import InputError, files
from toxcls.files.comparing import Comparing
from toxcls.files.tasks import Scoring
from toxcls.runs import pipeline
from toxcls.runs.output import Output

TEXTS = [f"row {at}{' frak' * (at % 3 == 0)}" for at in range(9)]
WHOLE = {"clean": 6, "toxic": 3}


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    """In batches of two."""
    monkeypatch.chdir(tmp_path)
    batches = pipeline.batches
    monkeypatch.setattr(pipeline, "batches", lambda items, _, length: batches(items, 2, length))
    Path("in.csv").write_text("id,text\n" + "".join(f"{at},{text}\n" for at, text in enumerate(TEXTS)))
    Path("words.txt").write_text("frak\n")
    Path("out").mkdir()


def run(job=files.score, source="in.csv", **options):
    return job(source, **{"lists": "words.txt", "output": "out/a.csv"} | options)


def saved():
    return tree_of("out", hidden=True)


@contextmanager
def failing(owner=Scoring, name="__call__", call=3, error=KeyboardInterrupt):
    usual, calls = getattr(owner, name), iter(range(1, 999))

    def once(*arguments):
        result = usual(*arguments)
        if next(calls) == call:
            raise error
        return result

    with pytest.MonkeyPatch.context() as patch, pytest.raises(error):
        patch.setattr(owner, name, once)
        yield


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, InputError, OSError])
@pytest.mark.parametrize("resume", [False, True])
def test_the_same_job_goes_on_after_any_error(error, resume):
    run(output="whole.csv")
    with failing(error=error):
        run()
    summary = run(resume=resume)
    assert (summary.resumed, summary.verdicts) == (4, WHOLE)
    assert saved() == {"a.csv": Path("whole.csv").read_bytes()}


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(1, 9), max_size=3), st.sampled_from(["csv", "json", "jsonl.gz", "txt.zst", "parquet"]))
def test_stops_between_any_two_writes_change_no_byte(stops, ending):
    options = {"job": files.filter, "output": f"out/a.{ending}", "rejects": "out/b.csv", "summary": True}
    whole = run(**options).rows("toxic"), saved()
    for stop in stops:
        with suppress(pytest.fail.Exception), failing(Output, "write_bytes", stop):  # it may have ended sooner
            run(**options)
    assert (run(**options).rows("toxic"), saved()) == whole


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        ({"lists": "other.txt"}, r"scorer was hash:\w+, and is hash:\w+\)"),
        ({"threshold": 0.7}, r"scorer was threshold:0.5, and is threshold:0.7\)"),
        ({"column": "id"}, "column was not given, and is id"),
        ({"censor": True}, "censor was false, and is true"),
        ({"job": files.filter}, "command was score, and is filter"),
        ({"format": "jsonl"}, "format was not given, and is jsonl"),
        ({"source": "other.txt"}, "input was .*in.csv.*, and is .*other.txt"),
        ({"source": (), "texts": ["fine"]}, "texts was not given"),
        ({"job": files.filter, "output": "out/b.csv", "rejects": "out/a.csv"}, "outputs was"),
    ],
)
def test_another_job_is_refused_until_restart(options, difference):
    Path("other.txt").write_text("smeg\n")
    with failing():
        run()
    before = saved()
    with pytest.raises(InputError, match=f"a.csv has the saved work of another job.*{difference}.*--restart"):
        run(**options)
    assert saved() == before
    assert run(**options, restart=True).resumed == 0
    assert not list(Path("out").glob(".*"))


def test_a_second_output_is_guarded_too():
    with failing():
        run(files.filter, rejects="out/b.csv")
    with pytest.raises(InputError, match=r"b\.csv has the saved work"):
        run(output="out/b.csv")
    assert run(files.filter, rejects="out/b.csv").resumed == 4


def test_a_changed_input_is_another_job():
    with failing():
        run()
    os.utime("in.csv", (1, 1))
    with pytest.raises(InputError, match=r"input was changed .*, and is changed 1970"):
        run()


@pytest.mark.parametrize("verdicts_differ", [False, True])
def test_after_a_change_to_the_judges_code_a_run_goes_on_if_its_verdicts_stand(monkeypatch, verdicts_differ):
    options = {
        "source_column": "id",
        "target_column": "text",
        "src_lang": "en",
        "tgt_lang": "fr",
        "faithfulness": False,
    }
    with failing(Comparing):
        run(files.compare, **options)
    before = saved()
    monkeypatch.setattr("toxcls.compare.judge.rules_signature", lambda: "judge:0123456789ab|simplemma:99.1")
    if verdicts_differ:
        monkeypatch.setattr("toxcls.compare.judge._toxic", lambda *_: [])
        with pytest.raises(InputError, match="saved rows that this run does not give"):
            run(files.compare, **options)
        assert saved() == before
    else:
        run(files.compare, **options)
        run(files.compare, **options, output="whole.csv")
        assert Path("out/a.csv").read_text() == Path("whole.csv").read_text()


def test_a_new_version_number_stops_nothing(monkeypatch):
    Path("shards").mkdir()
    Path("shards/a.txt").write_text("frak\n")
    run(source="shards", output="mirror")
    with failing():
        run()
    assert "|threshold:0.5" in json.loads(Path("out/.a.csv.resume").read_text())["settings"]["scorer"]
    for module in "toxcls.version", "toxcls.wordlist.scorer":
        monkeypatch.setattr(f"{module}.__version__", "99.1")
    summary = run()
    assert (summary.resumed, "version:99.1" in summary.signature) == (4, True)
    assert run(source="shards", output="mirror").shards["skipped"] == 1


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("resume", lambda data: data[:50]),
        ("resume", lambda data: b""),
        ("resume", lambda data: b"[1]"),
        ("resume", lambda data: data.replace(b'"state"', b'"stale"')),
        ("resume", lambda data: data.replace(b'"rows": 4', b'"rows": null')),
        ("part", lambda data: data[:-1]),
    ],
)
def test_damaged_work_is_named_and_kept(name, damage):
    with failing():
        run()
    path = Path(f"out/.a.csv.{name}")
    path.write_bytes(damage(path.read_bytes()))
    before = saved()
    with pytest.raises(InputError, match=r"a\.csv.* damaged.*--restart"):
        run()
    assert saved() == before and run(restart=True).verdicts == WHOLE


def test_a_row_that_the_scorer_refuses_keeps_those_before_it_in_its_batch(capfd):
    Path("in.csv").write_text("text,lang\na,en\nb,en\nfrak,en\nc,?\nd,en\n")
    options = {"lang_column": "lang", "format": "csv"}
    with pytest.raises(InputError, match=r"line 5: .*; --on-error mark"):
        run(output=None, **options)
    assert len(capfd.readouterr().out.splitlines()) == 4
    with pytest.raises(InputError, match=r"line 5: .*; 3 rows are kept.*--on-error mark"):
        run(**options)
    with failing(Output, "write", 1):
        run(on_error="mark", **options)  # while the saved rows gain their column
    assert run(on_error="mark", **options).resumed == 3
    run(on_error="mark", output="whole.csv", **options)
    assert saved() == {"a.csv": Path("whole.csv").read_bytes()}


def test_a_run_that_finished_no_row_leaves_nothing():
    with failing(call=1):
        run()
    assert saved() == {}


def test_the_rows_from_a_pipe_are_kept_and_replayed():
    def piped(texts):
        threading.Thread(target=Path("pipe").write_text, args=["\n".join(texts)], daemon=True).start()
        return run(source="pipe")

    os.mkfifo("pipe")
    with failing():
        piped(TEXTS)
    before = saved()
    for other in TEXTS[::-1], TEXTS[:3], [*TEXTS[:3], "another"], []:
        with pytest.raises(InputError, match=r"saved rows that this run does not give.*--restart"):
            piped(other)
        assert saved() == before
    assert piped(TEXTS).verdicts == WHOLE
    assert (list(saved()), len(lines_of(Path("out/a.csv")))) == (["a.csv"], 10)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_a_full_disk_is_named_and_loses_nothing(command, name):
    """A limit on a file's size stands in for it."""
    Path("in.txt").write_text("".join(f"row {at}\n" for at in range(20_000)))
    limited = "import resource as r, toxcls.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (500_000, 500_000)); c.main()"
    arguments = ["score", "in.txt", "--lists", "words.txt", "-o", f"out/{name}"]
    done = subprocess.run([sys.executable, "-c", limited, *arguments], capture_output=True, text=True)
    assert_refused(done, name, os.strerror(errno.EFBIG), status=3)
    assert "went on after the 8192 rows" in command("toxcls", *arguments).stderr
    assert list(saved()) == [name]
