"""`toxcls filter` over JSON Lines shards of 5 KB documents (Linux).

python -m benchmarks.speed.shards [datatrove] [cores] [killed]

datatrove  processor time beside datatrove's own bad-words filter, with the same list
cores      wall time on one core and on two; it needs a quiet machine
killed     a run that is killed at three moments, and goes on, against one that is not
"""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table, processor
from training.data import DATA, LISTS, lines_of, news

DOCUMENTS = 2000  # in a shard, which so has 10 MB
WORD_LISTS = {"LDNOOBW, which C4 used": DATA / "public-lists/ldnoobw/en", "Toxicity-200": LISTS / "eng_Latn_twl.txt"}

DATATROVE = """
import sys
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import c4_filters
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

step, words, source, output = sys.argv[1:]
c4_filters.cached_asset_path_or_download = lambda *_, **__: words  # the local list, in place of a download
if step == "ours":
    from toxcls.integrations.datatrove import ToxicityFilter
chosen = ToxicityFilter(lists=words) if step == "ours" else c4_filters.C4BadWordsFilter()
steps = [JsonlReader(source), chosen, JsonlWriter(output, compression=None)]
LocalPipelineExecutor(steps, logging_dir=output + "/.logs").run()
"""


def write_corpus(folder, shards, documents=DOCUMENTS):
    """Each document is a run of English news. The shards are alike."""
    folder.mkdir()
    sentences, pick, lines = [each.strip() for each in news("eng_Latn")], random.Random(0), []
    for number in range(documents):
        at = pick.randrange(len(sentences) - 80)
        text = "\n".join(sentences[at : at + 80])[:5000].rpartition(" ")[0]
        lines.append(json.dumps({"id": str(number), "text": text}, ensure_ascii=False) + "\n")
    for shard in range(shards):
        (folder / f"{shard:03}.jsonl").write_text("".join(lines), "utf-8")
    return folder


def ours(words, source, output, *more):
    return [sys.executable, "-m", "toxcls", "filter", "--lists", words, source, "--output", output, *more]


def processor_seconds(command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def beside_datatrove(folder):
    """A run over one document gives the cost of starting, which is taken off."""
    output, tiny = folder / "out", write_corpus(folder / "tiny", 1, 1)
    corpora = {shards: write_corpus(folder / str(shards), shards) for shards in (1, 10)}
    for name, words in WORD_LISTS.items():
        first = None
        for title, shards, command in [
            ("datatrove's filter", 1, lambda *paths: [sys.executable, "-c", DATATROVE, "theirs", *paths]),
            ("`ToxicityFilter` in datatrove", 10, lambda *paths: [sys.executable, "-c", DATATROVE, "ours", *paths]),
            ("`toxcls filter`", 10, lambda *paths: ours(*paths, "--workers", "1")),
            ("with `--max-density 20`", 10, lambda *paths: ours(*paths, "--workers", "1", "--max-density", "20")),
        ]:
            seconds = []
            for source in tiny, corpora[shards]:
                shutil.rmtree(output, ignore_errors=True)
                seconds.append(processor_seconds(command(words, source, output)))
            count = shards * DOCUMENTS
            rate, kept = count / (seconds[1] - seconds[0]), sum(len(lines_of(each)) for each in output.glob("*.jsonl"))
            first = first or rate
            yield [name, title, f"{rate:,.0f}", f"{rate / first:.1f}", f"{seconds[0]:.1f}", f"{kept / count:.1%}"]


def on_cores(folder, shards=200):
    source, times = write_corpus(folder / "many", 1), {"0": [], "0,1": []}
    for shard in range(1, shards):
        os.link(source / "000.jsonl", source / f"{shard:03}.jsonl")
    for cores in [*times] * 2:
        shutil.rmtree(folder / "out", ignore_errors=True)
        start = time.perf_counter()
        processor_seconds(["taskset", "-c", cores, *ours(WORD_LISTS["Toxicity-200"], source, folder / "out")])
        times[cores].append(time.perf_counter() - start)
    one, two = map(min, times.values())
    yield [shards * DOCUMENTS, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"]


def bytes_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def killed(folder):
    source, stopped = write_corpus(folder / "some", 12), []
    whole, resumed = (ours(WORD_LISTS["Toxicity-200"], source, folder / name) for name in ("whole", "resumed"))
    processor_seconds(whole)
    for count in 1, 4, 7:
        with subprocess.Popen(resumed, stderr=subprocess.DEVNULL) as process:
            while len(list(folder.glob("resumed/.toxcls/done/*"))) < count and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        time.sleep(1)
        stopped.append(len(list(folder.glob("resumed/*.jsonl"))))
    processor_seconds(resumed)
    yield [stopped, bytes_in(folder / "whole") == bytes_in(folder / "resumed")]


PARTS = {
    "datatrove": (beside_datatrove, ["List", "Filter", "Documents a second", "Ratio", "Seconds to start", "Kept"]),
    "cores": (on_cores, ["Documents", "Seconds on one core", "On two", "Ratio"]),
    "killed": (killed, ["Of 12 shards, finished at each kill", "The same bytes"]),
}

if __name__ == "__main__":
    print(processor(), "\n")
    for part, heading in map(PARTS.get, sys.argv[1:] or PARTS):
        with tempfile.TemporaryDirectory() as scratch:
            print_table(heading, part(Path(scratch)))
