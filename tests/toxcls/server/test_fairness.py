import asyncio
import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from servers import ask, serving

import toxcls
from toxcls.neural.runner import Runner
from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError

# A scorer that never finishes the text "wait".
STUCK = """
import threading, toxcls.cli, toxcls.loading
scorer = toxcls.from_function(lambda texts: ["wait" in text and threading.Event().wait() for text in texts])
toxcls.loading.Loader.load = lambda *_: scorer
toxcls.cli.main()
"""


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.001)


def test_requests_share_a_batch_and_a_full_queue_refuses():
    calls, release = [], threading.Event()

    def slow(texts):
        calls.append(texts)
        release.wait()
        return [1 / len(text) for text in texts]

    async def scenario():
        batcher, scorer = Batcher(5), toxcls.from_function(slow)
        first = asyncio.create_task(batcher.analyze(scorer, ["a"]))
        await until(lambda: calls)
        others = [asyncio.create_task(batcher.analyze(scorer, [text])) for text in ("gone", "bb", "", "dddd", "e")]
        await asyncio.wait(others[-1:])
        others.pop(0).cancel()
        await asyncio.sleep(0)
        release.set()
        return await asyncio.gather(first, *others, return_exceptions=True)

    answers = [each.code if isinstance(each, ApiError) else each[0].score for each in asyncio.run(scenario())]
    assert answers == [1, 0.5, 500, 0.25, 429]
    assert calls[1] == ["bb", "", "dddd"]


def test_clients_that_keep_asking_come_to_share_one_batch(monkeypatch):
    monkeypatch.setattr("toxcls.server.batching._PAUSE_SHARE", 10)
    sizes, batcher, release = [], Batcher(100), threading.Event()

    def slow(items):
        sizes.append(len(items))
        release.wait()
        time.sleep(0.01)
        return items

    async def client(requests):
        for _ in range(requests):
            await batcher.queue("model", slow, ["a"], 1)

    async def scenario():
        first = asyncio.create_task(client(3))
        await until(lambda: sizes)
        others = asyncio.gather(client(2), client(2), client(2))
        await until(lambda: batcher.queued == 4)
        release.set()
        await asyncio.gather(first, others)

    asyncio.run(scenario())
    assert sizes == [1, 4, 4]


def test_a_model_interleaves_a_short_text_and_drops_an_abandoned_one(trained, monkeypatch):
    scorer, batches, call = toxcls.load(f"hf:{trained}", precision="float32"), [], Runner._call
    long = " ".join(f"Train {number} leaves at noon." for number in range(3000))
    [alone] = scorer.analyze(["You are stupid."])
    monkeypatch.setattr(
        Runner, "_call", lambda runner, ids, mask: batches.append(ids.numel()) or call(runner, ids, mask)
    )

    async def scenario():
        batcher = Batcher(10_000)
        slow = asyncio.create_task(batcher.analyze(scorer, [long]))
        await until(lambda: batches)
        [short] = await batcher.analyze(scorer, ["You are stupid."])
        slow.cancel()
        await asyncio.sleep(0)
        return short, len(batches)

    short, so_far = asyncio.run(scenario())  # it waits for the lanes' threads
    assert short.score == pytest.approx(alone.score)
    assert max(batches) <= 256 and so_far < 30 and len(batches) <= so_far + 1  # the whole takes a hundred


@contextmanager
def sending(port, data):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(data)
        yield connection.makefile("rb")


def posted(body, length=None):
    return b"POST /v1/score HTTP/1.1\r\nhost: a\r\ncontent-length: %d\r\n\r\n%s" % (length or len(body), body)


def wait_for_queue(port, size):
    for _ in range(2000):
        if f"toxcls_queued_texts {size}.0" in ask(port, "/metrics")[1]:
            return
        time.sleep(0.01)
    pytest.fail(f"the queue never held {size}")


def test_deadlines_and_a_client_that_leaves():
    with serving("--read-timeout", "0.5", "--shutdown-timeout", "1", program=("-c", STUCK)) as server:
        long = posted(json.dumps({"texts": ["wait" * 900]}).encode())
        with sending(server.port, long) as reader, reader:
            wait_for_queue(server.port, 1)
            assert ask(server.port, "/v1/score", {"texts": ["hi there"]})[0] == 200
        wait_for_queue(server.port, 0)
        for stalled, answer in (b"", b""), (b"POST /v1/sc", b" 408 "), (posted(b"{", 99), b" 408 "):
            with sending(server.port, stalled) as reader:
                assert reader.read()[8:13] == answer
        with sending(server.port, long) as reader:
            wait_for_queue(server.port, 1)
            server.terminate()
            assert b" 503 " in reader.readline()
            server.wait(20)
    assert "Traceback" not in server.log


def test_a_shutdown_finishes_the_requests_in_flight_but_not_a_stalled_one():
    with (
        serving("--lang", "en", "--shutdown-timeout", "2") as server,
        sending(server.port, posted(b"{", 99)) as stalled,
    ):
        assert ask(server.port, "/healthz")[0] == 200

        def body():
            yield b'{"texts": '
            time.sleep(0.3)
            server.terminate()
            time.sleep(0.3)
            yield b'["moron"]}'

        assert ask(server.port, "/v1/score", body())[0] == 200
        assert b" 503 " in stalled.readline()
        server.wait(20)


def test_a_hangup_reloads_the_lists_and_loses_no_request(tmp_path):
    (words := tmp_path / "words.txt").write_text("frak\n")

    def flagged(**options):
        reply = ask(server.port, "/v1/score", {"texts": ["frak", "smeg"]} | options)[1]
        return tuple(each["toxic"] for each in json.loads(reply)["results"])

    with serving("--lists", words) as server, ThreadPoolExecutor(1) as pool:
        assert flagged() == flagged(lang="fr", threshold=0.9) == (True, False)
        server.stdout.readline()  # the warning
        meanwhile = pool.map(lambda _: flagged(), range(300))
        for text, report in ("smeg\n", "Reloaded: etox"), ("", "the old lists stay"):
            words.write_text(text)
            server.send_signal(signal.SIGHUP)
            assert report in server.stdout.readline()
            assert flagged() == (False, True)
            assert not text or flagged(lang="fr", threshold=0.9) == (False, True)
        assert set(meanwhile) <= {(True, False), (False, True)}
