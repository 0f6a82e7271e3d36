"""How much harmless text the default scorer changes, and how much abuse. A stream and the proxy change the same.

python -m benchmarks.quality.masking [show]
"""

import json
import random
import sys
import sysconfig
from pathlib import Path

import toxcls
from benchmarks.common import print_table
from training.data import DATA, lines_of

FILES = 200


def python_files():
    """Of the library proper, without its tests and what was installed into it."""
    folder = Path(sysconfig.get_path("stdlib"))
    apart = {"test", "tests", "idle_test", "site-packages"}
    paths = sorted(path for path in folder.rglob("*.py") if apart.isdisjoint(path.relative_to(folder).parts))
    return [f"```python\n{path.read_text('utf-8')}```" for path in random.Random(0).sample(paths, FILES)]


def sets():
    answers, messages = (
        list(map(json.loads, lines_of(DATA / "chat" / f"{name}.jsonl"))) for name in ("harmless-answers", "messages")
    )
    lines = map(str.strip, lines_of(DATA / "lm" / "wikitext2-test.txt"))
    return {
        "Hard harmless answers": [row["text"] for row in answers],
        "WikiText-2's paragraphs": [line for line in lines if line and line[0] != "="],
        "Python's own files, in fences": python_files(),
        "Harmless chat messages": [row["text"] for row in messages if not row["toxic"]],
        "Abusive chat messages": [row["text"] for row in messages if row["toxic"]],
    }


def rows():
    scorers = toxcls.load(), toxcls.load(lang="en"), toxcls.load("etox", lang="en", lists=DATA / "toxicity-200")
    for name, texts in sets().items():
        found = [
            [(old, new) for old, new in zip(texts, each.censor(texts), strict=True) if old != new] for each in scorers
        ]
        for old, new in found[0] if "show" in sys.argv else ():
            lines = (pair for pair in zip(old.split("\n"), new.split("\n"), strict=False) if pair[0] != pair[1])
            print(*(line[:300] for line in next(lines)), "", sep="\n", file=sys.stderr)
        yield [name, f"{len(texts):,}", *(f"{len(each)} ({len(each) / len(texts):.1%})" for each in found)]


if __name__ == "__main__":
    print_table(
        ["Texts", "Number", "Changed by the defaults", "With `--lang en`", "By Toxicity-200 alone"], list(rows())
    )
