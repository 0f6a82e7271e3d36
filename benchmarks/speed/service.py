"""`resetox serve`: one client against sixteen, and how long a short request waits behind a long one.

Flags that follow are the server's, such as `--beam-size 1` or `--engine ctranslate2`.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median

from benchmarks.common import print_table, processor, seconds
from training.data import news

CLIENTS, ROUNDS, SENTENCES = 16, 2, 32
Run = namedtuple("Run", ["rate", "used", "answers"])


@contextmanager
def serving(flags):
    command = [sys.executable, "-m", "resetox", "serve", "--model", "google-t5/t5-small", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r"127.0.0.1:(\d+)", server.stderr.readline())[1])
        finally:
            server.terminate()


@contextmanager
def sent(port, text):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/translate", json.dumps({"q": text, "source": "en", "target": "fr"}))
        yield connection


def translated(port, text):
    with sent(port, text) as connection:
        return json.load(connection.getresponse())["translatedText"]


def processor_seconds(port):
    """The server's own, which other programs on the machine disturb far less than they do the clock."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/metrics")
        return float(re.search(rb"\nprocess_cpu_seconds_total (\S+)", connection.getresponse().read())[1])


def timed(port, sentences, clients):
    """Each client sends one sentence, and the next when that is answered."""
    used, start = processor_seconds(port), time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        answers = list(pool.map(lambda text: translated(port, text), sentences))
    return Run(len(sentences) / (time.perf_counter() - start), processor_seconds(port) - used, answers)


def throughput(port, sentences):
    for number in range(ROUNDS):
        own = sentences[number :: len(sentences) // SENTENCES][:SENTENCES]
        runs = {clients: timed(port, own, clients) for clients in ((CLIENTS, 1) if number % 2 else (1, CLIENTS))}
        one, many = runs[1], runs[CLIENTS]
        figures = one.rate, many.rate, many.rate / one.rate, one.used / many.used, os.getloadavg()[0]
        yield *(f"{each:.2f}" for each in figures), f"{sum(map(str.__eq__, one.answers, many.answers))} of {len(own)}"


def waits(port, sentences):
    def short():
        return f"{median(seconds(lambda: translated(port, 'Good morning to you all.')) for _ in range(5)):.2f}"

    yield "Nothing else", short()
    with sent(port, long := " ".join(sentences[:1000])):
        time.sleep(3)
        yield f"A text of {len(long) // 1000} KB", short()
    time.sleep(1)
    yield "That text's client has left", short()


if __name__ == "__main__":
    print(f"{processor()}, {os.cpu_count()} cores\n")
    english = [line.strip() for line in news("eng_Latn")]
    with serving(sys.argv[1:]) as port:
        translated(port, "I don't like shaggy ladies.")  # so that every model is loaded
        header = ["1 client, sentences/s", f"{CLIENTS} clients", "Ratio", "By CPU time", "Load", "Same translations"]
        print_table(header, throughput(port, english))
        print_table(["Meanwhile", "Seconds for a short request"], waits(port, english))
