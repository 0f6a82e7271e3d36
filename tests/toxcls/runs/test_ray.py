"""Left to itself, Ray asks cloud metadata addresses as it starts, so here it has no network but loopback."""

import json
import os
import subprocess
import sys

import pytest
from helpers import tree_of

# Brings loopback up, and runs the process, if any.
ISOLATED = """
import fcntl, os, socket, struct, sys

SET_FLAGS, UP = 0x8914, 1
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("it has other interfaces than loopback")
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
if process := sys.argv[1:]:
    os.execv(process[0], process)
"""

# Every Python process records and refuses a call that would go beyond loopback, before it is made.
SITECUSTOMIZE = """
import os, sys

def record(name, *words):
    with open(os.path.join(os.path.dirname(__file__), name), "a") as file:
        print(*words, file=file)

def watch(event, arguments):
    host = None
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event == "import" and arguments[0] == "ray":
        record("cluster modes", os.environ.get("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"))
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        record("outside", event, host, os.path.basename(sys.argv[0]))
        raise ConnectionRefusedError("only loopback may be reached")

sys.addaudithook(watch)
"""

# A plug-in that kills the first worker that meets a certain row, and notes the proxies that the next one would use.
# With PRECISIONS, it has another precision in each process, as on different devices.
FATAL = """
import json, os, sys, urllib.request
from pathlib import Path

def score(texts):
    if "9001" in texts:
        if not (mark := Path(__file__).with_name("killed")).exists():
            mark.mkdir(), os.kill(os.getpid(), 9)
        mark.with_name("proxies").write_text(json.dumps(urllib.request.getproxies()))
    return [0] * len(texts)

def make():
    from toxcls import from_function

    with Path(__file__).with_name("loaded").open("a") as file:
        print(os.path.basename(sys.argv[0]), file=file)
    return from_function(score, name=f"fatal|precision:{os.getpid()}") if "PRECISIONS" in os.environ else score
"""


@pytest.fixture
def isolated(tmp_path):
    """Like `process`, in a network namespace of its own."""
    line = ["unshare", "-rn", sys.executable, "-I", "-c", ISOLATED]
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        trial = subprocess.run(line, capture_output=True, text=True)
    except FileNotFoundError:
        give_up("needs `unshare`, to make a loopback-only network namespace")
    if trial.returncode:
        give_up(f"cannot make a loopback-only network namespace: {trial.stderr.strip()}")

    def run(*arguments):
        return subprocess.run([*line, sys.executable, "-m", *arguments], capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "site"
    (folder / "fatal-1.dist-info").mkdir(parents=True)
    (folder / "fatal-1.dist-info/METADATA").write_text("Name: fatal\nVersion: 1\n")
    (folder / "fatal-1.dist-info/entry_points.txt").write_text("[toxcls.scorers]\nfatal = fatal:make\n")
    (folder / "fatal.py").write_text(FATAL)
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    (folder / "outside").touch()
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


def test_ray_keeps_to_loopback_and_gives_the_local_rows_after_a_worker_is_killed(
    isolated, process, site, tmp_path, monkeypatch
):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "169.254.169.254,metadata.google.internal")  # usual on a cloud machine
    (tmp_path / "a.txt").write_text("".join(f"{at}{' moron' * (at % 5 == 0)}\n" for at in range(25_000)))
    with (tmp_path / "a.txt").open("ab") as file:
        file.write(b"a bad byte: \xff\n")
    arguments = ["toxcls", "score", "a.txt", "--lang", "en", "--scorer", "etox", "--scorer", "fatal", "-f", "jsonl"]
    arguments += ["--encoding", "utf-8"]

    on_ray = isolated(*arguments, "--engine", "ray")
    assert (on_ray.returncode, len(on_ray.stdout.splitlines())) == (2, 25_000), on_ray.stderr
    assert (site / "killed").exists()
    assert (site / "outside").read_text() == ""
    # In cluster mode, compiled code that the hook cannot see finds the machine's outer address, and Ray listens there.
    modes = (site / "cluster modes").read_text().split()
    assert set(modes) == {"0"}
    assert len(modes) > 1, "the hook did not reach Ray's own processes"
    assert json.loads((site / "proxies").read_text()) == {"no": os.environ["NO_PROXY"]}, "a worker must reach the hub"
    assert on_ray.stdout == process(*arguments).stdout


def test_ray_actors_do_shards_as_the_local_engine_does(isolated, process, site, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECISIONS", "differ")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/README.md").write_text("A crawl.")
    for at in range(8999, 9005):
        (tmp_path / f"in/{at}.jsonl").write_text(f'"{at}"\n"moron"\n' + "{broken\n" * (at == 9003))
    arguments = ["toxcls", "filter", "in", "--lang", "en", "--scorer", "etox", "--scorer", "fatal"]

    done = isolated(*arguments, "-o", "ray", "--engine", "ray", "--workers", "2")
    assert done.returncode == 2 and "9003.jsonl, line 3" in done.stderr and "5 of 6 shards" in done.stderr, done.stderr
    assert (tmp_path / "ray/.toxcls/stopped/9003.jsonl").read_text() == '"9003"\n'
    assert (site / "killed").exists() and (site / "outside").read_text() == ""
    loaded = (site / "loaded").read_text().split()
    assert set(loaded) == {"default_worker.py"} and len(loaded) <= 3, "once in each actor, and never in the driver"

    assert "1 of 6 shards done now" in process(*arguments, "-o", "ray", "--on-error", "mark").stderr
    assert tree_of(tmp_path / "ray") == {f"{at}.jsonl": b'"%d"\n' % at for at in range(8999, 9005)}
