"""One decoding step beside other ways to do it, and the time to have the banned set.

python -m benchmarks.speed.steps
"""

import time

import ahocorasick
import numpy as np
from transformers import AutoTokenizer

import toxcls
from benchmarks.common import print_table, processor, race, seconds
from benchmarks.speed.scan import between_spaces, peers_by_line
from training.data import LISTS, entries, news

BEAMS, CANDIDATES, PREFIX = 5, 10, 20
FRENCH = {"lang": "fra_Latn", "lists": LISTS}


def our_step(scorer, tokenizer, prefixes, candidates, advance=True):
    steps = scorer.bind(tokenizer)
    states, parents, chosen = (
        steps.start(BEAMS, prompts=prefixes),
        np.array([0, 0, 1, 3, 2]),
        candidates[:, 0].copy(),
    )
    if advance:
        return lambda: (steps.score(states, candidates), steps.advance(states[parents], chosen))
    return lambda: steps.score(states, candidates)


def joined_pieces(words, tokenizer, prefixes, candidates):
    """pyahocorasick at its best: pieces cleaned beforehand, only the end of each prefix, one scan."""
    automaton = ahocorasick.Automaton()
    for word in words:
        automaton.add_word(f" {word} ", word)
    automaton.make_automaton()
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    pieces = ["".join(char if char.isalnum() else " " for char in token.lower()) for token in tokens]
    longest = max(map(len, words)) + 1
    tails = ["".join(pieces[token] for token in prefix)[-longest:] for prefix in prefixes]

    def step():
        rows = zip(tails, candidates.tolist(), strict=True)
        return list(automaton.iter(" | ".join([tail + pieces[token] for tail, row in rows for token in row]) + " "))

    return step


def one_step():
    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    ids = np.array(tokenizer(" ".join(news("fra_Latn")[:300]), verbose=False).input_ids)
    prefixes, long_prefixes = (ids[: BEAMS * size].reshape(BEAMS, size) for size in (PREFIX, PREFIX * 10))
    candidates = np.random.default_rng(0).choice(ids, (BEAMS, CANDIDATES))
    words = [entry.lower() for entry in entries("fra_Latn")]
    scorer = toxcls.load("etox", **FRENCH)
    larger = toxcls.load("etox", lang="fr", words=[letter + word for letter in ["", *"bdflmprst"] for word in words])

    def decoded(peer):
        rows = [
            [*prefix, token]
            for prefix, row in zip(prefixes.tolist(), candidates.tolist(), strict=True)
            for token in row
        ]
        return lambda: [peer(text.lower()) for text in tokenizer.batch_decode(rows, skip_special_tokens=True)]

    peers = {name: peer for name, peer in peers_by_line(words, between_spaces).items() if name != "regex"}
    times = race(
        {
            "toxcls: score": our_step(scorer, tokenizer, prefixes, candidates, advance=False),
            "toxcls: score, prefix 10 times as long": our_step(scorer, tokenizer, long_prefixes, candidates, False),
            "toxcls: score, list 10 times as long": our_step(larger, tokenizer, prefixes, candidates, False),
            "toxcls: score, reorder and advance": our_step(scorer, tokenizer, prefixes, candidates),
            "pyahocorasick on joined pieces": joined_pieces(words, tokenizer, prefixes, candidates),
            **{f"batch_decode + {name}": decoded(peer) for name, peer in peers.items()},
        },
        rounds=15,
    )
    rows = [[name, f"{each * 1e6:.2f}", f"{each / times['toxcls: score']:.2f}"] for name, each in times.items()]
    print_table(["5 beams × 10 candidates", "µs", "÷ toxcls"], rows)


def banned_sets():
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    text = np.array(tokenizer(" ".join(news("fra_Latn")), verbose=False).input_ids[: BEAMS * 5000]).reshape(BEAMS, -1)
    rows = []
    for method in "banned_packed", "banned":
        scorer = toxcls.load("etox", **FRENCH)
        binding = seconds(lambda scorer=scorer: scorer.bind(tokenizer))
        print(f"bind, {'another' if rows else 'first'} list: {binding * 1e3:.0f} ms")
        steps = scorer.bind(tokenizer)
        states, times, call = steps.start(BEAMS), [], getattr(steps, method)
        for tokens in text.T:
            states = steps.advance(states, tokens)
            start = time.perf_counter()
            call(states)
            times.append((time.perf_counter() - start) * 1e6)
        rows.append([method, *(f"{each:.1f}" for each in (*np.percentile(times, [50, 99]), np.median(times[:100])))])
    print(f"bind again: {seconds(lambda: scorer.bind(tokenizer), 100) * 1e3:.2f} ms\n")
    print_table(
        ["5 beams × 250,002 tokens, from a cold start", "median µs", "p99 µs", "median of the first 100"],
        rows,
    )


if __name__ == "__main__":
    print(processor(), "\n")
    one_step()
    banned_sets()
    loading = race({"load": lambda: toxcls.load("etox", lang="slk_Latn", lists=LISTS).score(["a"])})["load"]
    print(f"loading the largest list ({len(entries('slk_Latn'))} entries) and scoring a text: {loading * 1e3:.0f} ms")
