"""Work that 0.1.0 left unfinished goes on if today's code gives its rows. stored/README.md says how it was stopped."""

import json
import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from helpers import tree_of

from toxcls import InputError, files
from toxcls.formats.read.formats import open_table
from toxcls.formats.table import Reading

STORED = Path(__file__).with_name("stored")
RUNS = sorted(each.name for each in (STORED / "resumed").iterdir() if "unread" not in each.name)
LISTS = {"lang": "en", "lists": "lists"}


@pytest.fixture(autouse=True)
def beside_the_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "lists", "model":
        shutil.copytree(STORED / folder, folder)


def stopped(name):
    """Lays the run out as it was left. Gives a function that runs its command."""
    for path in (STORED / "resumed" / name).iterdir():
        shutil.copy(path, f".{path.name}" if path.suffix in (".part", ".resume") else path.name)
    tool, *words = Path("command.txt").read_text().split()
    command = getattr(import_module(f"{tool}.cli"), tool)
    return lambda *flags: command.main([*words, *flags], standalone_mode=False)


def outputs():
    paths = [*Path().glob("output.*"), *Path().glob("rejects.*")]
    return [
        list(open_table(str(each), [], Reading()).rows) if each.suffix == ".xlsx" else each.read_bytes()
        for each in paths
    ]


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.model
def test_a_stopped_run_goes_on_to_todays_rows(name):
    run, flags = stopped(name), ["--on-error", "mark"] * ("bad-row" in name)
    run(*flags)
    written = outputs()
    assert written and not list(Path().glob(".*"))
    run(*flags, "--restart")
    assert written == outputs()


@pytest.mark.parametrize("name", [each for each in RUNS if each not in ("generate", "translate")])
def test_with_other_lists_it_is_refused_and_kept(name):
    run = stopped(name)
    for path in Path("lists").iterdir():
        path.write_text("zark\n")
    before = tree_of(".", hidden=True)
    with pytest.raises(InputError, match=r"saved rows that this run does not give.*--restart"):
        run("--resume")
    assert tree_of(".", hidden=True) == before


@pytest.mark.parametrize("on_error", ["stop", "mark"])
def test_so_is_one_that_passed_unread_text_for_clean(on_error):
    run, before = stopped("87f052e-unread"), tree_of(".", hidden=True)
    with pytest.raises(InputError, match="--restart"):
        run("--on-error", on_error)
    assert tree_of(".", hidden=True) == before


@pytest.fixture
def shards():
    """Git keeps no times, so the input gets them back from the notes."""
    shutil.copytree(STORED / "shards", ".", dirs_exist_ok=True)
    for folder in Path().glob("*/.toxcls/done"):
        for name, note in tree_of(folder).items():
            os.utime(Path("in", name.removesuffix(".done")), ns=(0, json.loads(note)["input"][1]))


def test_a_ledger_goes_on(shards):
    options, before = {"rejects": "dropped", "on_error": "mark", **LISTS}, tree_of("kept")
    summary = files.filter("in", output="kept", **options)
    whole = files.filter("in", output="whole", **options | {"rejects": "others"})
    assert (summary.shards, summary.verdicts) == ({"done": 2, "skipped": 2}, whole.verdicts)
    assert tree_of("kept").items() > before.items() and tree_of("kept").keys() == tree_of("whole").keys()
    with pytest.raises(InputError, match="scorer was"):
        files.filter("in", output="kept", threshold=0.9, **options)


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        (files.filter, {"output": "kept", "lists": None, "words": ["zark"]}, "saved rows that this run does not give"),
        (files.filter, {"output": "kept", "keep": "toxic"}, "keep was clean, and is toxic"),
        (files.score, {"output": "scored"}, r"saved rows that this run does not give.*d\.txt, line 2"),
    ],
    ids=["other lists", "other settings", "unread text"],
)
def test_or_is_refused_and_kept(shards, job, options, message):
    before = tree_of(options["output"], hidden=True)
    with pytest.raises(InputError, match=message):
        job("in", **LISTS | options)
    assert tree_of(options["output"], hidden=True).items() >= before.items()
    assert job("in", restart=True, on_error="mark", **LISTS | options).shards["done"] == 4
