"""`scorer.score(lines)` beside other matchers, on news with Toxicity-200.

python -m benchmarks.speed.scan [CHART.svg]
"""

import re
import sys
from bisect import bisect_right
from itertools import accumulate

import ahocorasick
import ahocorasick_rs
import hyperscan
import numpy as np
import regex
from icu4py.breakers import WordBreaker

import toxcls
from benchmarks.common import print_table, processor, race, seconds
from training.data import LISTS, entries, news

LANGUAGES = {"fra_Latn": "French", "rus_Cyrl": "Russian", "hin_Deva": "Hindi", "zho_Hans": "Chinese"}
COPIES = 20
WORD_CHARACTER = regex.compile(r"[\p{L}\p{M}\p{Nd}]").match


def between_spaces(text, start, end):
    return not (start and WORD_CHARACTER(text, start - 1)) and not WORD_CHARACTER(text, end)


def between_icu_words(text, start, end):
    left = max(start - 6, 0)
    edges = {0, *(edge for _, edge in WordBreaker(text[left : end + 6], "und").segments())}
    return start - left in edges and end - left in edges


def database(words, flags, literal):
    compiled = hyperscan.Database()
    patterns = [(word if literal else re.escape(word)).encode() for word in words]
    compiled.compile(expressions=patterns, ids=list(range(len(words))), flags=flags, literal=literal)
    return compiled


def peers_by_line(words, whole):
    """Each takes one lower-cased line, and says whether it has a listed word."""
    python = ahocorasick.Automaton()
    for word in words:
        python.add_word(word, len(word))
    python.make_automaton()
    rust = ahocorasick_rs.AhoCorasick(words, implementation=ahocorasick_rs.Implementation.DFA)
    pattern = regex.compile(r"\b\L<words>\b" if whole is between_spaces else r"\L<words>", words=words)
    literals = database(words, 0, literal=True)

    def with_hyperscan(line):
        data, hits = line.encode(), []
        literals.scan(data, lambda word, _, end, *__: hits.append((word, end)))
        return any(whole(line, (at := len(data[:end].decode())) - len(words[word]), at) for word, end in hits)

    def with_rust(line):
        hits = rust.find_matches_as_indexes(line, overlapping=True)
        return bool(hits) and any(whole(line, start, end) for _, start, end in hits)

    return {
        "pyahocorasick": lambda line: any(whole(line, last + 1 - size, last + 1) for last, size in python.iter(line)),
        "ahocorasick_rs": with_rust,
        "hyperscan": with_hyperscan,
        "regex": lambda line: any(whole(line, *hit.span()) for hit in pattern.finditer(line)),
    }


def tuned_hyperscan(words, whole):
    """One caseless scan of all lines. The patterns rule out ASCII neighbours, and Python checks the rest."""
    edge = "[^a-z0-9]" if whole is between_spaces else ""
    compiled = hyperscan.Database()
    flags = hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_UTF8 | hyperscan.HS_FLAG_UCP
    patterns = [f"{edge}{re.escape(word)}{edge}".encode() for word in words]
    compiled.compile(expressions=patterns, ids=list(range(len(words))), flags=flags)
    sizes = [len(word.encode()) for word in words]

    def scan(lines):
        encoded, hits = [b"", *map(str.encode, lines), b""], []
        data = b"\n".join(encoded)
        compiled.scan(data, lambda word, _, end, *__: hits.append((word, end)))
        starts = list(accumulate(len(line) + 1 for line in encoded))
        flagged = np.zeros(len(lines), bool)
        for word, end in hits:
            while edge and data[end - 1] & 0xC0 == 0x80:
                end -= 1
            end -= bool(edge)
            start = end - sizes[word]
            before = data[max(start - 18, 0) : start].decode(errors="ignore")
            text = before + words[word] + data[end : end + 18].decode(errors="ignore")
            if whole(text, len(before), len(before) + len(words[word])):
                flagged[bisect_right(starts, start) - 1] = True
        return flagged

    return scan


def measure(code):
    once = news(code)
    lines = "\n".join(once * COPIES).split("\n")  # separate strings, as read from a file
    words = list(dict.fromkeys(entry.lower() for entry in entries(code)))
    whole = between_icu_words if code == "zho_Hans" else between_spaces
    one, two = (toxcls.load("etox", lang=code, lists=LISTS, threads=threads) for threads in (1, 2))
    tuned, raw = tuned_hyperscan(words, whole), database([f" {word} " for word in words], 0, literal=True)
    cleaned = regex.sub(r"[^\p{L}\p{M}\p{Nd}]", " ", " ".join(lines).lower()).encode()

    by_line = {
        name: lambda peer=peer: [peer(line.lower()) for line in once]
        for name, peer in peers_by_line(words, whole).items()
    }
    ours, is_alike = one.score(once) > 0, ["性" not in line for line in once]  # no peer tells the suffix from the word
    for name, work in (by_line | {"tuned": lambda: tuned(once)}).items():
        assert np.mean((ours != work())[is_alike]) < 0.005, f"{name} does another job in {code}"

    size = sum(len(line.encode()) for line in once) / 1e6
    speeds = {name: size / time for name, time in race(by_line, rounds=3).items()}
    bulk = {
        "hyperscan, tuned": lambda: tuned(lines),
        "hyperscan, raw": lambda: raw.scan(cleaned, lambda *_: None),
        "toxcls": lambda: one.score(lines),
    }
    speeds |= {name: size * COPIES / time for name, time in race(bulk, rounds=11, least_seconds=0.1).items()}
    many = "\n".join(lines * 5).split("\n")
    ratios = {
        "÷ fastest by line": speeds["toxcls"] / max(speeds[name] for name in by_line),
        "÷ tuned hyperscan": speeds["toxcls"] / speeds["hyperscan, tuned"],
        "÷ raw hyperscan": speeds["toxcls"] / speeds["hyperscan, raw"],
        "2 threads ÷ 1": np.median(
            [seconds(lambda: one.score(many)) / seconds(lambda: two.score(many)) for _ in range(21)]
        ),
    }
    return speeds, ratios


def draw(results, path):
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(1, len(results), figsize=(11, 2.6), sharex=True, sharey=True, layout="constrained")
    for axis, (language, (speeds, _)) in zip(axes, results.items(), strict=True):
        names = [name for name in speeds if "raw" not in name]
        colours = ["#c8402d" if name == "toxcls" else "#9aa5b1" for name in names]
        axis.bar_label(axis.barh(names, [speeds[name] for name in names], color=colours), fmt="%.0f", padding=2)
        axis.set(title=language, xlabel="MB/s on one core")
        axis.margins(x=0.2)
        axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    print(processor(), "\n")
    results = {language: measure(code) for code, language in LANGUAGES.items()}
    for part, (title, digits) in enumerate([("MB/s", 1), ("toxcls", 2)]):
        names = results["French"][part]
        rows = [[name, *(f"{result[part][name]:.{digits}f}" for result in results.values())] for name in names]
        print_table([title, *results], rows)
    if sys.argv[1:]:
        draw(results, sys.argv[1])
