import gzip
import json
import lzma
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import lines_of, tree_of

from toxcls import InputError, files
from toxcls.runs.shards.folders import Folder
from toxcls.runs.shards.ledger import Mirror, locked_folders

FRAK = {"words": ["frak"], "workers": 1}
GOOD, BAD = '{"id": 1.10, "text": "Good day."}\n', '{"id": 2, "text": "Oh frak."}\n'


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Path("in/a.jsonl").write_text(GOOD + BAD)
    Path("in/deep/b.jsonl.gz").write_bytes(gzip.compress((BAD + GOOD * 2).encode()))
    Path("in/_SUCCESS").touch()


def run(**options):
    return files.filter("in", **{"output": "out"} | FRAK | options)


def test_each_shard_keeps_its_place_and_format():
    Path("in/c.csv").write_text("id;text\n1;frak\n2;=fine\n")
    Path("in/d.txt.xz").write_bytes(lzma.compress(b"fine\r\nfrak\r\n"))
    Path("in/e.json.gz").write_bytes(gzip.compress((GOOD + BAD).encode()))
    Path("in/empty.jsonl").touch()
    Path("in/README.md").write_text("A crawl.")
    pq.write_table(table := pa.table({"n": pa.array([1, 2], pa.int8()), "text": ["frak", "fine"]}), "in/f.parquet")
    summary = run(rejects="dropped", summary=True)

    out = {name: gzip.decompress(data) if name.endswith(".gz") else data for name, data in tree_of("out").items()}
    assert pq.read_table(pa.BufferReader(out.pop("f.parquet"))) == table.slice(1)
    assert out.pop("c.csv").splitlines() == [b"id;text", b"2;=fine"]
    good = GOOD.encode()
    assert out == {
        "a.jsonl": good,
        "deep/b.jsonl.gz": good * 2,
        "d.txt.gz": b"fine\r\n",
        "e.json.gz": good,
        "empty.jsonl": b"",
    }
    assert (summary.verdicts, summary.drops.rows()[0]["entries"]) == ({"clean": 7, "toxic": 6}, {"frak": 6})
    assert json.loads(Path("dropped/f.parquet.jsonl").read_text())["n"] == 1


def test_score_adds_its_columns():
    Path("in/c.txt").write_text("frak\n")
    assert files.score("in", output="out", **FRAK).verdicts == {"clean": 3, "toxic": 3}
    assert [json.loads(line)["toxic"] for line in lines_of(Path("out/a.jsonl"))] == [False, True]
    assert json.loads(Path("out/c.txt.jsonl").read_text())["toxic"]
    files.score("in", output="masked", censor=True, **FRAK)
    assert Path("masked/c.txt").read_text() == "****\n"


@pytest.mark.parametrize("name", ["score", "filter"])
def test_a_summary_alone_writes_nothing(name, capsys):
    Path("in/c.txt").write_text("frak\n")
    assert getattr(files, name)("in", summary=True, include="*[ac].*", **FRAK).verdicts == {"clean": 1, "toxic": 2}
    assert ([each.name for each in Path().iterdir()], capsys.readouterr().out) == (["in"], "")


def test_only_what_is_unfinished_or_changed_is_done_again():
    def run():
        return files.filter("in", output="out", summary=True, **FRAK)

    first, written = run(), Path("out/deep/b.jsonl.gz").stat().st_mtime_ns
    again = run()
    assert (again.shards["done"], again.rows("toxic"), again.drops.rows()) == (
        0,
        first.rows("toxic"),
        first.drops.rows(),
    )
    for change in (
        lambda: Path("in/a.jsonl").write_text(BAD + GOOD),
        lambda: Path("in/new.jsonl").write_text(GOOD),
        lambda: Path("out/a.jsonl").unlink(),
        lambda: Path("out/a.jsonl").write_text(""),
        lambda: Path("out/.toxcls/done/a.jsonl.done").write_text("{"),
    ):
        change()
        assert run().shards["done"] == 1
        assert Path("out/a.jsonl").read_text() == GOOD
    assert Path("out/deep/b.jsonl.gz").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": ["smeg"]}, r"another job \(scorer was hash:\w+, and is hash:\w+\).*--restart"),
        ({"max_density": 20}, r"another job \(max_density was not given, and is 20.0\)"),
        ({"summary": True}, r"another job \(summary was false, and is true\)"),
        ({"column": "id"}, r"another job \(column was"),
        ({"rejects": "new"}, r"another job \(rejects was false"),
        ({"output": "new", "rejects": "out"}, "output was 0, and is 1"),
        ({"output": "in/out"}, "overlap"),
        ({"output": "."}, "overlap"),
        ({"output": None}, "needs a folder as --output"),
        ({"output": "mine"}, "already holds other files"),
        ({"output": "mine/a.jsonl"}, "is a file"),
        ({"format": "csv"}, "its own format"),
        ({"include": "*.parquet"}, "has no shards"),
    ],
)
def test_jobs_are_never_mixed(options, message):
    run()
    shutil.copytree("in", "mine")
    before = [tree_of(name) for name in ("in", "out", "mine")]
    with pytest.raises(InputError, match=message):
        run(**options)
    assert [tree_of(name) for name in ("in", "out", "mine")] == before


def test_a_lost_shard_a_newer_format_and_a_second_run_are_refused():
    run()
    with locked_folders([Mirror(Folder("out"), str)]), pytest.raises(InputError, match="another run"):
        run()
    Path("out/.toxcls/job.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="upgrade"):
        run()
    Path("in/a.jsonl").unlink()
    with pytest.raises(InputError, match=r"a\.jsonl, which the input lacks"):
        run()


def test_restart_discards_all_of_another_jobs_work_and_nothing_else():
    Path("in/c.txt").write_text("frak\nsmeg\n")
    files.score("in", output="out", **FRAK)
    Path("in/a.jsonl").unlink()
    Path("out/notes.md").write_text("mine")
    Path("out/mine.csv").write_text("mine")
    with pytest.raises(InputError, match=r"mine\.csv, which the input lacks"):
        run(words=["smeg"], restart=True)
    Path("out/mine.csv").unlink()
    assert run(words=["smeg"], include="*.txt", restart=True).shards == {"done": 1, "skipped": 0}
    assert tree_of("out") == {"c.txt": b"frak\n", "notes.md": b"mine"}
    assert run(words=["smeg"]).shards == {"done": 1, "skipped": 1}


def test_a_damaged_ledger_is_named_and_kept():
    run()
    Path("out/.toxcls/job.json").write_text('{"format": 2, "sett')
    with pytest.raises(InputError, match=r"job\.json is damaged.*--restart"):
        run()
    assert len(tree_of("out")) == run(restart=True).shards["done"] == 2


@pytest.mark.parametrize("name", ["_posts/c.jsonl", "_c.jsonl", ".hidden/c.jsonl", ".c.jsonl", "_metadata/c.jsonl"])
def test_a_shard_is_read_whatever_its_name_starts_with(name):
    Path("in", name).parent.mkdir(exist_ok=True)
    Path("in", name).write_text(BAD + GOOD)
    assert run().verdicts == {"toxic": 3, "clean": 4}
    assert (Path("out", name).read_text(), run().shards["skipped"]) == (GOOD, 3)


@pytest.mark.parametrize("name", ["part-00001", "part-00001.gz", "_part-1", "_posts/a.md", "a.jsonl.lz4", "a.srt"])
def test_a_file_of_no_known_format_is_not_passed_over(name):
    Path("in", name).parent.mkdir(exist_ok=True)
    Path("in", name).write_bytes(gzip.compress(BAD.encode()) if name.endswith(".gz") else BAD.encode())
    with pytest.raises(InputError, match=f"has {name}, whose ending.*--input-format.*--include"):
        run()
    assert run(input_format="jsonl").verdicts["toxic"] == 3


def test_markers_are_no_shards_and_a_card_is_only_screened():
    markers = "_metadata", "._SUCCESS.crc", "deep/.b.jsonl.gz.crc", "_committed_17", ".gitattributes", "._a.jsonl"
    for name in *markers, "_delta_log/0.json", "_temporary/0/a.jsonl", ".git/HEAD", "deep_$folder$":
        Path("in", name).parent.mkdir(exist_ok=True, parents=True)
        Path("in", name).write_bytes(b"\0\xff")
    Path("in/README.md").write_text("# A crawl\n")
    assert run(input_format="jsonl").shards["done"] == 2
    Path("in/README.md").write_text("# A crawl\nOh frak.")
    with pytest.raises(InputError, match=r"README\.md is toxic.*--include"):
        run(input_format="jsonl")
    assert run(input_format="jsonl", include="*.jsonl*").shards["skipped"] == 2


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("c.jsonl.xz", lzma.compress(GOOD.encode() * 999)[:40] + b"broken" * 99),
        ("c.jsonl.gz", gzip.compress(GOOD.encode())[:-9]),
        ("c.jsonl.gz", b""),
        ("c.parquet", b"PAR1" * 99),
    ],
    ids=["xz", "cut", "no bytes", "parquet"],
)
def test_a_corrupt_shard_is_named_and_the_others_are_done(name, data):
    for each in name, f"deep/{name}":
        Path("in", each).write_bytes(data)
    for _ in range(2):
        with pytest.raises((InputError, RuntimeError), match=rf"in/{name}.*2 of 4 shards.*1 more stopped: deep/{name}"):
            run()
        assert set(tree_of("out")) == {"a.jsonl", "deep/b.jsonl.gz"}


@pytest.mark.parametrize("step", ["fetched", "put"])
def test_so_is_an_object_that_keeps_failing(step, monkeypatch):
    usual = getattr(Folder, step)

    def failing(folder, *arguments):
        if "deep/b.jsonl.gz" in arguments:
            raise OSError("the store is slow")
        return usual(folder, *arguments)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match=r"in/deep/b.jsonl.gz: the store is slow"):
        patch.setattr(Folder, step, failing)
        run()
    assert run().shards == {"done": 1, "skipped": 1}


def test_links_are_followed_but_not_in_a_circle():
    Path("elsewhere").mkdir()
    Path("elsewhere/c.jsonl").write_text(GOOD)
    for name, target in ("more", "../elsewhere"), ("again", "."), ("deep/up", ".."), ("lost.jsonl", "nowhere"):
        Path("in", name).symlink_to(target)
    with pytest.raises(InputError, match=r"lost\.jsonl.*3 of 4 shards"):
        run()
    assert set(tree_of("out")) == {"a.jsonl", "deep/b.jsonl.gz", "more/c.jsonl"}


def test_a_wrong_first_try_does_not_claim_the_folder():
    with pytest.raises(InputError, match="no column 'body'"):
        run(column="body")
    assert run().shards["done"] == 2


@pytest.mark.parametrize("name", ["score", "filter"])
def test_a_bad_row_stops_only_its_shard_and_keeps_the_rows_before_it(name):
    def run(**options):
        return getattr(files, name)("in", output="out", **FRAK, **options)

    run()
    Path("in/a.jsonl").write_text(GOOD * 3 + "{broken\n" + GOOD)
    Path("in/c.jsonl").write_text(GOOD)
    with pytest.raises(
        InputError, match=r"in/a.jsonl, line 4: not JSON.*stopped/a.jsonl \(2 of 3 shards.*--on-error mark"
    ):
        run()
    assert set(tree_of("out")) == {"c.jsonl", "deep/b.jsonl.gz"}
    assert len(lines_of(Path("out/.toxcls/stopped/a.jsonl"))) == 3
    summary = run(on_error="mark")
    assert (summary.shards["done"], summary.verdicts["error"]) == (1, 1)
    assert not Path("out/.toxcls/stopped/a.jsonl").exists()
    assert len({tuple(json.loads(lines_of(Path("out", each))[0])) for each in ("a.jsonl", "c.jsonl")}) == 1


@pytest.mark.parametrize(
    ("name", "good", "bad", "options"),
    [
        ("x.txt", "été\n".encode(), b"\xff\n", {}),
        ("x.txt", b"", b"\xff\n", {"encoding": "utf-8"}),
        ("x.jsonl", b'{"text": "a", "lang": "en"}\n', b'{"text": "a", "lang": "?"}\n', {"lang_column": "lang"}),
    ],
)
def test_so_does_a_row_that_only_the_scorer_refuses(name, good, bad, options):
    Path("in", name).write_bytes(good * 2 + bad + good)
    with pytest.raises(InputError, match=f"{name}, line"):
        run(include=name, **options)
    assert tree_of("out/.toxcls/stopped") == ({name: good * 2} if good else {})


def test_a_killed_run_goes_on_to_the_same_bytes():
    Path("words.txt").write_text("frak\n")
    for at in range(6):
        Path(f"in/{at}.jsonl.gz").write_bytes(gzip.compress(((GOOD * at + BAD) * 100).encode()))
    os.mkfifo("in/z.jsonl")  # so the run cannot end before it is killed
    line = [sys.executable, "-m", "toxcls", "filter", "in", "--lists", "words.txt", "-o", "out", "--workers", "2"]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        while not any(Path("out").glob(".toxcls/done/*.done")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        process.communicate(timeout=20)  # the pipe closes only once the workers have gone too
    Path("in/z.jsonl").unlink()
    Path("in/z.jsonl").write_text(GOOD)

    resumed = files.filter("in", lists="words.txt", output="out", workers=1)
    whole = files.filter("in", lists="words.txt", output="whole", workers=1)
    assert resumed.shards["done"] > 0 < resumed.shards["skipped"]
    assert tree_of("out", hidden=True) == tree_of("whole", hidden=True)
    assert resumed.rows("toxic") == whole.rows("toxic")


@pytest.fixture
def bucket(monkeypatch):
    """On loopback. With an endpoint, a region and keys, and with metadata switched off, clients ask nobody else."""
    import boto3
    from moto.server import ThreadedMotoServer

    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = dict.fromkeys(["ACCESS_KEY_ID", "SECRET_ACCESS_KEY"], "dummy")
    settings |= dict.fromkeys(["REGION", "DEFAULT_REGION"], "us-east-1")
    settings |= {"EC2_METADATA_DISABLED": "true", "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    yield boto3.resource("s3", endpoint_url=settings["ENDPOINT_URL"]).create_bucket(Bucket="corpus")
    server.stop()


def test_an_object_store(bucket):
    for name, data in tree_of("in").items():
        bucket.put_object(Key=f"in/{name}", Body=data)
    source, output = "s3://corpus/in/?region=us-east-1", "s3://corpus/out?region=us-east-1"
    assert files.filter(source, output=output, words=["frak"], workers=2).shards["done"] == 2
    run()
    stored = {each.key.removeprefix("out/"): each.get()["Body"].read() for each in bucket.objects.filter(Prefix="out/")}
    assert {name: data for name, data in stored.items() if not name.startswith(".")} == tree_of("out")
    assert files.filter(source, output=output, **FRAK).shards["done"] == 0

    bucket.put_object(Key="in/a.jsonl", Body=b"{broken\n")
    with pytest.raises(InputError, match=r"^s3://corpus/in/a.jsonl, line 1"):
        files.filter(source, output=output, **FRAK)
    assert not list(bucket.objects.filter(Prefix="out/a.jsonl"))
    with pytest.raises(InputError, match=r"^s3://absent/in has no shards"):
        files.filter("s3://dummy:secret@absent/in?region=us-east-1", output="new", **FRAK)
