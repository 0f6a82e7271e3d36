"""The speed of the compiled classifier beside its teacher and its peers, on one thread.

python -m benchmarks.speed.compiled [step] [bulk] [loading] [memory]
"""

import resource
import subprocess
import sys
import time

import numpy as np
import torch
from transformers import AutoTokenizer

import toxcls
from benchmarks.common import print_table, processor, race
from benchmarks.quality import peers
from benchmarks.quality.compiled import OURS, comments
from benchmarks.quality.peers import teacher
from toxcls import _native
from toxcls.compiled.stored import GATES, OUTPUTS, UNITS
from training.data import news

BEAMS, CANDIDATES, PREFIX = 5, 10, 15


def step():
    """Every step has new prefixes and candidates, and 64 MB are read before the cold ones."""
    tokenizer, chance = AutoTokenizer.from_pretrained("openai-community/gpt2"), np.random.default_rng(0)
    ids = np.array(tokenizer(" ".join(news("eng_Latn")), verbose=False).input_ids)
    litter = np.ones(1 << 23)

    def timed(scorer, length, count, pool=ids, cold=False):
        steps, times = scorer.bind(tokenizer), []
        for _ in range(count):
            states = steps.start(BEAMS)
            for tokens in ids[chance.integers(len(ids) - length, size=BEAMS) + np.arange(length)[:, None]]:
                states = steps.advance(states, tokens)
            candidates = chance.choice(pool, (BEAMS, CANDIDATES))
            if cold:
                litter.sum()
            start = time.perf_counter()
            steps.score(states, candidates)
            times.append(time.perf_counter() - start)
        return np.percentile(times, [50, 99])

    times = {
        "compiled": timed(OURS, PREFIX, 3000),
        "standard": timed(toxcls.load("standard", lang="en"), PREFIX, 3000),
        "compiled, prefix 10 times as long": timed(OURS, PREFIX * 10, 3000),
        "compiled, any of the 50,257 tokens": timed(OURS, PREFIX, 3000, np.arange(len(tokenizer))),
        "compiled, the same with cold caches": timed(OURS, PREFIX, 300, np.arange(len(tokenizer)), cold=True),
        "toxic-bert, int8": timed(teacher("int8"), PREFIX, 9),
        "toxic-bert": timed(teacher("float32"), PREFIX, 9),
    }
    rows = [
        [name, f"{median * 1e6:,.1f}", f"{worst * 1e6:,.1f}", f"{times['toxic-bert'][0] / median:,.0f}"]
        for name, (median, worst) in times.items()
    ]
    print_table(["5 beams × 10 candidates", "Median µs", "p99 µs", "Times toxic-bert's speed"], rows)


def bulk():
    texts, table, standard = comments(), OURS.model.table(), toxcls.load("standard", lang="en")
    words, spaced = sum(len(text.split()) for text in texts), list(map(peers.spaced, texts))
    work = {"compiled": lambda: OURS.score(texts), "standard": lambda: standard.score(texts)}
    for name in _native.instruction_sets():
        other = OURS.model.classifier(table, 1, name)
        work[f"compiled, {name}"] = lambda other=other: other.score(texts, 0, np.empty((len(texts), 2), np.float32))
    work["fastText, on text split beforehand"] = lambda: peers.fasttext()(spaced)
    work["The same without subwords"] = lambda: peers.fasttext(subwords=False)(spaced)
    speeds = {name: words / each for name, each in race(work, rounds=9).items()}
    sample = texts[::40]
    slow = {
        "toxic-bert, int8": lambda: teacher("int8").score(sample),
        "toxic-bert": lambda: teacher("float32").score(sample),
    }
    speeds |= {name: sum(len(text.split()) for text in sample) / each for name, each in race(slow, rounds=2).items()}
    rows = [[name, f"{each:,.0f}", f"{each / speeds['toxic-bert']:,.0f}"] for name, each in speeds.items()]
    print_table(["10,000 comments", "Words a second", "Times toxic-bert's speed"], rows)
    each = words / speeds["compiled"] / sum(len(table.pieces_of(text)) for text in texts)
    print(
        f"A piece takes {each * 1e9:.0f} ns: {UNITS * (GATES + OUTPUTS) / each / 1e9:.0f} multiply-adds a nanosecond.\n"
    )


def loading():
    """In new processes, after the imports."""
    code = (
        "from toxcls.compiled.scorer import load_compiled; import timeit; print(timeit.timeit(load_compiled, number=1))"
    )
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    print(f"Loading takes {np.median(times) * 1e3:.0f} ms.\n")


def memory():
    texts, rows = comments(), []
    for part in range(1, 201):
        OURS.score(texts)
        if part in (1, 200):
            rows.append([f"{part * len(texts):,}", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10])
    print_table(["Comments", "Peak MB"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(processor(), "\n")
    for part in memory, loading, step, bulk:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
