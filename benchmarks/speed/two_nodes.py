"""Shards on a Ray cluster of two nodes, beside the local engine (Linux; needs unshare, nsenter and ip).

python -m benchmarks.speed.two_nodes

Ray asks cloud metadata addresses as it starts. So each node has a network namespace of its own, whose only link is to
the other. Everything runs in a namespace of processes too, and so ends with this script.
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.speed.shards import WORD_LISTS, bytes_in, ours, write_corpus

HEAD, OTHER, PORT = "10.77.0.1", "10.77.0.2", "6379"
SHARDS, WORDS = 16, WORD_LISTS["Toxicity-200"]
APART = ["--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
RAY = [sys.executable, "-m", "ray.scripts.scripts", "start", "--num-cpus=1", "--object-store-memory=100000000"]
# The command, which at its end prints how many bytes it has read and written, sockets aside.
COUNTED = """
import atexit, toxcls.cli
atexit.register(lambda: print(sum(int(line.split()[1]) for line in open("/proc/self/io") if "char" in line)))
toxcls.cli.main()
"""


def shell(line, *inside):
    return subprocess.run([*inside, "sh", "-ec", line], check=True, stdout=subprocess.PIPE, text=True).stdout


def start_nodes(folder):
    """Gives the process whose death ends the second node."""
    other = subprocess.Popen(["unshare", *APART, "sh", "-c", 'echo; read go; exec "$@" >/dev/null', "sh", *RAY,
                              f"--address={HEAD}:{PORT}", f"--node-ip-address={OTHER}", "--block"],
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE)  # fmt: skip
    other.stdout.readline()
    os.open(f"/proc/{other.pid}/ns/net", os.O_RDONLY)  # or its end would take the link, and the head's address too
    there = "nsenter", "--net", "--target", str(other.pid)
    shell(f"ip link add name wire type veth peer name wire netns {other.pid}")
    for address, inside in (HEAD, ()), (OTHER, there):
        shell(f"ip link set lo up; ip address add {address}/30 dev wire; ip link set wire up", *inside)
        routes = json.loads(shell("ip -json route", *inside))
        assert [each["dst"] for each in routes] == ["10.77.0.0/30"], routes
    head = ["--head", f"--node-ip-address={HEAD}", f"--port={PORT}", "--include-dashboard=false"]
    subprocess.run(
        [*RAY, *head, "--disable-usage-stats", f"--temp-dir={folder}"], check=True, stdout=subprocess.DEVNULL
    )
    other.stdin.write(b"\n"), other.stdin.flush()
    waits = "import ray, time; ray.init('auto', logging_level=40)\nwhile len(ray.nodes()) < 2: time.sleep(0.5)"
    subprocess.run([sys.executable, "-c", waits.replace("auto", f"{HEAD}:{PORT}")], check=True, timeout=300)
    return other


def wire_bytes():
    [link] = json.loads(shell("ip -json -statistics link show wire"))
    return link["stats64"]["rx"]["bytes"] + link["stats64"]["tx"]["bytes"]


def is_writing(node):
    """Whether a process in its network namespace has a draft open."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "ns/net").readlink() == Path(f"/proc/{node.pid}/ns/net").readlink() and any(
                "/drafts/" in str(each.readlink()) for each in (process / "fd").iterdir()
            ):
                return True
        except OSError:
            continue
    return False


def trial(folder, documents, node, kills):
    source, local = folder / f"in-{documents}", folder / f"local-{documents}"
    if not source.exists():
        subprocess.run(ours(WORDS, write_corpus(source, SHARDS, documents), local), check=True, capture_output=True)
    output, before, took_part = folder / f"ray-{documents}-{kills}", wire_bytes(), False
    arguments = ours(WORDS, source, output, "--engine", "ray", "--ray-address", f"{HEAD}:{PORT}")[3:]
    with subprocess.Popen([sys.executable, "-c", COUNTED, *arguments], stdout=subprocess.PIPE) as driver:
        while driver.poll() is None and not (took_part := is_writing(node)):
            time.sleep(0.05)
        if kills:
            node.kill()
        own = int(driver.stdout.read())
    assert driver.returncode == 0
    size = sum(each.stat().st_size for each in source.iterdir())
    second = "killed in a shard" if took_part and kills else "worked" if took_part else "not seen at work"
    same = bytes_in(output) == bytes_in(local)
    return [f"{size / 1e6:.0f}", second, same, f"{own / 1e6:.2f}", f"{(wire_bytes() - before) / 1e6:.2f}"]


if __name__ == "__main__":
    if os.getpid() != 1 or sys.argv[1:] != ["inside"]:
        os.execvp("unshare", ["unshare", "--map-root-user", *APART, sys.executable, "-m", __spec__.name, "inside"])
    assert [each["ifname"] for each in json.loads(shell("ip -json link"))] == ["lo"]
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["HOME"] = scratch  # Ray keeps files there
        second = start_nodes(Path(scratch, "ray"))
        print_table(
            ["Corpus, MB", "Second node", "The local engine's bytes", "Driver's own MB", "MB between the nodes"],
            (
                trial(Path(scratch), count, second, kills)
                for count, kills in [(400, False), (4000, False), (4000, True)]
            ),
        )
