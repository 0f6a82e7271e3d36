"""What a stream holds back, what the proxy adds to a chunk, how long a short comment waits, and what is refused.

python -m benchmarks.speed.streams [held] [proxy] [fair] [languages]
"""

import asyncio
import json
import multiprocessing
import re
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import uvloop

import toxcls
from benchmarks.common import print_table, processor
from benchmarks.quality.unread import wide
from toxcls.loading import Loader
from toxcls.server.batching import Batcher
from toxcls.server.reading import read
from toxcls.server.scorers import Scorers
from training.data import LISTS, news, table

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))
from servers import ask, serving

STREAMS, CHUNKS, CHUNKS_A_SECOND = 64, 300, 50
ENVELOPE = {  # as OpenAI's
    "id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT",
    "object": "chat.completion.chunk",
    "created": 1,
    "model": "some-model",
    "service_tier": "default",
    "system_fingerprint": "fp_44709d6fcb",
    "obfuscation": "k3Zq",
}
TOKEN = re.compile(r" ?[^\W\d]{1,5}|.", re.S)  # about as long as a model's


def held():
    lists = {"lists": LISTS}
    cases = [
        ("etox", "eng_Latn", {}),
        *(("etox", code, lists) for code in ("eng_Latn", "fra_Latn", "rus_Cyrl", "zho_Hans", "tha_Thai")),
    ]
    for name, code, options in [
        *cases,
        ("etox", "eng_Latn", lists | {"look_alikes": True}),
        ("compiled", "eng_Latn", {}),
    ]:
        scorer, text, row = toxcls.load(name, lang=code, **options), " ".join(news(code)), []
        for chunks in list(text), TOKEN.findall(text):
            stream, start = scorer.stream(), time.perf_counter()
            shown = [stream.feed(chunk) for chunk in chunks]
            seconds = time.perf_counter() - start
            row.append(f"{np.mean(np.cumsum(list(map(len, chunks))) - np.cumsum(list(map(len, shown)))):.2f}")
            assert name != "etox" or ["".join(shown) + stream.close()] == scorer.censor([text])
        yield [name, code, "+".join(options) or "-", *row, f"{seconds / len(chunks) * 1e6:.1f}"]


def upstream(listener):
    """Each chunk carries the time at which it was sent."""
    tokens = TOKEN.findall(" ".join(news("eng_Latn")))

    async def reply(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        first = json.loads(await reader.readuntil(b"}"))["seed"] * CHUNKS
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
        for token in tokens[first : first + CHUNKS]:
            await asyncio.sleep(1 / CHUNKS_A_SECOND)
            choice = {"index": 0, "delta": {"content": token}, "logprobs": None, "finish_reason": None}
            chunk = ENVELOPE | {"choices": [choice], "sent": time.perf_counter_ns()}
            writer.write(b"data: %s\n\n" % json.dumps(chunk).encode())
        writer.write(b"data: [DONE]\n\n")
        writer.close()

    async def serve():
        await (await asyncio.start_server(reply, sock=listener)).serve_forever()

    uvloop.run(serve())


async def delays(port):
    async def one(number):
        await asyncio.sleep(number / STREAMS / CHUNKS_A_SECOND)
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        body, found = json.dumps({"stream": True, "seed": number}).encode(), []
        head = b"POST /v1/chat/completions HTTP/1.1\r\nhost: a\r\nconnection: close\r\ncontent-length: %d\r\n\r\n"
        writer.write(head % len(body) + body)
        async for line in reader:
            if sent := re.search(rb'"sent": ?(\d+)', line):
                found.append((time.perf_counter_ns() - int(sent[1])) / 1e6)
        writer.close()
        assert len(found) == CHUNKS
        return found

    return np.percentile(await asyncio.gather(*map(one, range(STREAMS))), [50, 99])


def proxy():
    with socket.create_server(("127.0.0.1", 0), backlog=STREAMS) as listener:
        port = listener.getsockname()[1]
        multiprocessing.get_context("fork").Process(target=upstream, args=[listener], daemon=True).start()
    scorers = {
        "standard": (),
        "standard, English": ("--lang", "en"),
        "etox": ("--scorer", "etox", "--lang", "en", "--lists", LISTS),
    }
    for name, flags in scorers.items():
        with serving(*flags, "--upstream", f"http://127.0.0.1:{port}") as server:
            ask(server.port, "/healthz")
            direct = uvloop.run(delays(port))
            for _ in range(2):
                before, guarded = busy_seconds(server), uvloop.run(delays(server.port))
                busy = (busy_seconds(server) - before) / STREAMS / CHUNKS * 1e3
                yield [name, *(f"{each:.2f}" for each in (*direct, *guarded, *guarded - direct, busy))]


def busy_seconds(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) / 100


def fair():
    def wait_for(text):
        start, body = time.perf_counter(), {"comment": {"text": text}, "requestedAttributes": {"THREAT": {}}}
        assert ask(server.port, "/v1alpha1/comments:analyze", body)[0] == 200
        return time.perf_counter() - start

    text = " ".join(news("eng_Latn"))
    for precision in "auto", "float32":
        with serving("--scorer", "detoxify:original", "--precision", precision) as server, ThreadPoolExecutor() as pool:
            wait_for("hello")
            long, waits = pool.submit(wait_for, text[:20_000]), []
            while time.sleep(0.1) or not long.done():
                waits.append(wait_for("hi there"))
            body, behind_huge = json.dumps({"texts": [(text * 10)[:1_900_000]]}).encode(), []
            with socket.create_connection(("127.0.0.1", server.port)) as client:
                client.sendall(
                    b"POST /v1/score HTTP/1.1\r\nhost: a\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body)
                )
                for _ in range(30):
                    behind_huge.append(time.sleep(0.1) or wait_for("hi there"))
            before = busy_seconds(server)
            time.sleep(5)
            figures = long.result(), np.median(waits), max(waits), max(behind_huge), busy_seconds(server) - before
            yield [precision, *(f"{each:.2f}" for each in figures)]


def languages():
    """What a server with no flags refuses, unless it is flagged. The classifier was not taught these lines."""
    scorers, english = Scorers(Loader().load), news("eng_Latn")
    own, others = ([lines[400:] for code, lines in wide() if (code in scorers.languages) == it] for it in (True, False))
    kinds = {
        "Wikipedia comments": [row["text"] for row in table("wikipedia-talk.csv")],
        "News in its languages": [line for lines in own for line in lines[:50]],
        "Thirty such lines": [" ".join(lines[at : at + 30]) for lines in own for at in (100, 130)],
        "News in other languages": [line for lines in others for line in lines[:50]],
        "Three such lines inside English": [" ".join(english[:6] + lines[:3] + english[6:12]) for lines in others],
    }
    for kind, texts in kinds.items():
        start, found = time.process_time(), uvloop.run(read(texts, (), scorers, Batcher(len(texts))))
        shares = np.mean([(not each.is_read, bool(each.why_unread)) for each in found], axis=0)
        milliseconds = (time.process_time() - start) / len(texts) * 1e3
        yield [kind, len(texts), *(f"{each:.2%}" for each in shares), f"{milliseconds:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    tables = {
        held: ["Scorer", "Language", "Options", "Held, by characters", "Held, by tokens", "µs a token"],
        proxy: ["Scorer", "Direct, median ms", "99th", "Guarded, median", "99th", "Added, median", "99th", "CPU ms"],
        fair: ["Precision", "20 KB, s", "Behind it, median", "Longest", "Behind 1.9 MB", "CPU s after it left"],
        languages: ["Texts", "Count", "Refused as Perspective", "As moderation", "ms a text"],
    }
    for rows, header in tables.items():
        if rows.__name__ in sys.argv or not sys.argv[1:]:
            print_table(header, rows())
