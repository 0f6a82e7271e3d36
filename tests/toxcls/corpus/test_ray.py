"""Left to itself, Ray asks cloud metadata addresses as it starts, so here it has no network but loopback."""

import json
import os
import subprocess
import sys

import pytest
from helpers import rows_of

# Brings loopback up, and runs the command, if any.
ISOLATED = """
import fcntl, os, socket, struct, sys

SET_FLAGS, UP = 0x8914, 1
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("it has other interfaces than loopback")
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
if command := sys.argv[1:]:
    os.execv(command[0], command)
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
FATAL = """
import json, os, urllib.request
from pathlib import Path

def score(texts):
    if "9001" in texts:
        if not (mark := Path(__file__).with_name("killed")).exists():
            mark.mkdir(), os.kill(os.getpid(), 9)
        mark.with_name("proxies").write_text(json.dumps(urllib.request.getproxies()))
    return [0] * len(texts)

make = lambda: score
"""


@pytest.fixture
def isolated(tmp_path):
    """Like `command`, in a network namespace of its own."""
    line = ["unshare", "-rn", sys.executable, "-I", "-c", ISOLATED]
    try:
        trial = subprocess.run(line, capture_output=True, text=True)
    except FileNotFoundError:
        pytest.skip("needs `unshare`, to make a loopback-only network namespace")
    if trial.returncode:
        pytest.skip(f"cannot make a loopback-only network namespace: {trial.stderr.strip()}")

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
    isolated, command, site, tmp_path, monkeypatch
):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "169.254.169.254,metadata.google.internal")  # usual on a cloud machine
    (tmp_path / "a.txt").write_text("".join(f"{at}{' moron' * (at % 5 == 0)}\n" for at in range(25_000)))
    arguments = ["toxcls", "score", "a.txt", "--lang", "en", "--scorer", "etox", "--scorer", "fatal", "-f", "jsonl"]

    on_ray = rows_of(isolated(*arguments, "--engine", "ray"))
    assert (site / "killed").exists()
    assert (site / "outside").read_text() == ""
    # In cluster mode, compiled code that the hook cannot see finds the machine's outer address, and Ray listens there.
    modes = (site / "cluster modes").read_text().split()
    assert set(modes) == {"0"}
    assert len(modes) > 1, "the hook did not reach Ray's own processes"
    assert json.loads((site / "proxies").read_text()) == {"no": os.environ["NO_PROXY"]}, "a worker must reach the hub"
    assert on_ray == rows_of(command(*arguments))
