"""`resetox serve`: one client against sixteen, and how long a short request waits behind a long one.

Flags that follow are the server's, such as `--beam-size 1` or `--engine ctranslate2`.
"""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median

from common import news, print_table, processor, seconds

CLIENTS, ROUNDS, SENTENCES = 16, 3, 48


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


def timed(port, sentences, clients):
    """Each client sends one sentence, and the next when that is answered. Gives sentences a second, and the answers."""
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        answers = list(pool.map(lambda text: translated(port, text), sentences))
    return len(sentences) / (time.perf_counter() - start), answers


def throughput(port, sentences):
    for number in range(ROUNDS):
        own = sentences[number :: len(sentences) // SENTENCES][:SENTENCES]
        order = (CLIENTS, 1) if number % 2 else (1, CLIENTS)
        runs = {clients: timed(port, own, clients) for clients in order}
        (alone, expected), (together, answers) = runs[1], runs[CLIENTS]
        same = f"{sum(map(str.__eq__, expected, answers))} of {len(own)}"
        yield (
            number + 1,
            f"{alone:.2f}",
            f"{together:.2f}",
            f"{together / alone:.2f}",
            same,
            f"{os.getloadavg()[0]:.1f}",
        )


def waits(port, sentences):
    def short():
        return f"{median(seconds(lambda: translated(port, 'Good morning to you all.')) for _ in range(7)):.2f}"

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
        header = ["Round", "1 client, sentences/s", f"{CLIENTS} clients", "Ratio", "Same translations", "Load average"]
        print_table(header, throughput(port, english))
        print_table(["Meanwhile", "Seconds for a short request"], waits(port, english))
