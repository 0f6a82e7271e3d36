"""`toxcls filter` beside ripgrep on one core (Linux; needs rg), and the server beside an empty route (needs wrk).

python -m benchmarks.speed.corpus [filter] [serve]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, processor
from training.data import LISTS, entries, news

# An empty route behind the same checks, ahead of ours, shows what the framework allows.
SERVER = """
import toxcls.cli, toxcls.server.app as module, starlette.responses, starlette.routing
create = module.create_app
async def bare(request): return starlette.responses.Response()
def with_empty_route(*arguments, **options):
    app = create(*arguments, **options)
    app.router.routes.insert(0, starlette.routing.Route("/bare", bare, methods=["POST"]))
    return app
module.create_app = with_empty_route
toxcls.cli.main()
"""


def measured(*command, cores="0"):
    """Seconds, peak MB and lines written. The reader has the other core, and a pipe that holds a whole write."""
    start, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "pipesize": 1 << 20}
    process = subprocess.Popen(["taskset", "-c", cores, *map(str, command)], **pipes)
    lines = subprocess.check_output(["taskset", "-c", "1", "wc", "-l"], stdin=process.stdout)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss >> 10, int(lines)


def filtering(folder):
    text, words = "".join(f"{line}\n" for line in news("fra_Latn")).encode(), folder / "words.txt"
    words.write_text("\n".join(entries("fra_Latn")))
    for size in 100, 500:
        with (path := folder / "corpus.txt").open("wb") as file:
            file.writelines([text] * (size * 10**6 // len(text)))
        commands = [sys.executable, "-m", "toxcls", "filter", "--lists"], ["rg", "-viwFf"]
        rounds = [[measured(*command, words, path) for command in commands] for _ in range(3)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        speeds = (f"{size / each[0]:.0f}" for each in (ours, theirs))
        both = min(measured(*commands[0], words, path, cores="0,1")[0] for _ in range(3))
        yield [size, *speeds, f"{theirs[0] / ours[0]:.1f}", f"{size / both:.0f}", ours[1], f"{ours[2] / theirs[2]:.4f}"]


def serving(folder):
    sentence = "The council will publish its report on the new bridge tomorrow."
    bodies = {
        "/bare": {"texts": [sentence]},
        "/v1/score": {"texts": [sentence]},
        "/v1/moderations": {"input": sentence},
        "/v1alpha1/comments:analyze": {"comment": {"text": sentence}, "requestedAttributes": {"TOXICITY": {}}},
    }
    scorers = ["--lists", LISTS], ["--scorer", "compiled"], ["--scorer", "compiled", "--calibration", "perspective"]
    with ExitStack() as stack:
        command = [sys.executable, "-c", SERVER, "serve", "--port", "0", "--lang", "en"]
        servers = [
            stack.enter_context(subprocess.Popen([*command, *each], stderr=subprocess.PIPE, text=True))
            for each in scorers
        ]
        for server in servers:
            stack.callback(server.terminate)
        urls = [re.search(r"http://\S+", server.stderr.readline())[0] for server in servers]
        for route, body in bodies.items():
            (script := folder / "post.lua").write_text(f"wrk.method = 'POST'\nwrk.body = '{json.dumps(body)}'\n")
            rates = np.max([[rate_of(url + route, script) for url in urls] for _ in range(2)], axis=0)
            memory = int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{servers[0].pid}/status").read_text())[1]) >> 10
            yield [route, f"{rates[0]:.0f}", *(f"{rate / rates[0]:.2f}" for rate in rates[1:]), memory]


def rate_of(url, script):
    report = subprocess.check_output(["wrk", "-t1", "-c64", "-d5", "-s", script, url], text=True)
    assert not re.search(r"Socket errors|Non-2xx", report), report
    return float(re.search(r"Requests/sec: +(\S+)", report)[1])


if __name__ == "__main__":
    print(processor(), "\n")
    with tempfile.TemporaryDirectory() as scratch:
        if "filter" in sys.argv or not sys.argv[1:]:
            heading = ["MB", "toxcls MB/s", "rg MB/s", "Ratio", "On two cores", "Peak MB", "Lines kept ÷ rg's"]
            print_table(heading, filtering(Path(scratch)))
        if "serve" in sys.argv or not sys.argv[1:]:
            print_table(
                ["Route", "Word list, a second", "Compiled ÷ that", "Calibrated ÷ that", "MB after"],
                serving(Path(scratch)),
            )
