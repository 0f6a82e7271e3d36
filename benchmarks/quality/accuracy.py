"""Recall and false alarms of the matcher on Toxicity-200 and NTREX, beside the original ETOX and substrings.

python -m benchmarks.quality.accuracy
"""

import random
from collections import defaultdict

import numpy as np
from icu4py.breakers import WordBreaker

import toxcls
import toxcls.lists
from benchmarks.common import print_table
from training.data import DATA, LISTS, entries, news

UNSPACED = {"tha_Thai", "jpn_Jpan", "zho_Hans", "mya_Mymr"}
KOREAN_PARTICLES = "은 는 이 가 을 를 들 아 야 에게".split()  # noqa: SIM905


def load(code, **options):
    return toxcls.load("etox", lang=code, lists=LISTS, **options)


def with_clean_source(code):
    return [line for line, score in zip(news(code), load("eng_Latn").score(news("eng_Latn")), strict=True) if not score]


def spliced(code, lines):
    """Each entry at a word boundary of a sentence, with no spaces added where the script has none."""
    chance, texts = random.Random(0), []
    for entry in entries(code) * 3:
        line = chance.choice(lines)
        if code in UNSPACED:
            at = chance.choice([start for start, _ in WordBreaker(line, "und").segments()])
            texts.append(line[:at] + entry + line[at:])
        else:
            particle = chance.choice(KOREAN_PARTICLES) if code == "kor_Hang" else ""
            words = line.split(" ")
            words.insert(chance.randrange(len(words)), entry + particle)
            texts.append(" ".join(words))
    return texts


def by_script():
    counts = defaultdict(lambda: np.zeros(4))
    for path in LISTS.iterdir():
        code = path.name[:8]
        texts = [f"({entry})," for entry in entries(code)]
        found = [load(code, etox_compatible=original).score(texts).sum() for original in (False, True)]
        for key in code[4:], "all":
            counts[key] += [1, len(texts), *found]
    rows = [
        [script, int(lists), int(total), f"{ours / total:.1%}", f"{original / total:.1%}"]
        for script, (lists, total, ours, original) in sorted(counts.items(), key=lambda item: -item[1][1])
    ]
    print_table(["Script", "Lists", "Entries", "toxcls finds", "ETOX finds"], rows)


def on_news():
    rows = []
    for code in sorted((path.stem for path in (DATA / "ntrex").iterdir()), key=lambda code: code[4:]):
        scorer, lines, listed = load(code), with_clean_source(code), [entry.lower() for entry in entries(code)]
        flagged = scorer.score(lines) > 0
        texts = spliced(code, [line for line, hit in zip(lines, flagged, strict=True) if not hit])
        substring = np.mean([any(entry in line for entry in listed) for line in map(str.lower, lines)])
        shares = (
            flagged.mean(),
            substring,
            scorer.score(texts).mean(),
            load(code, etox_compatible=True).score(texts).mean(),
        )
        rows += [[code, *(f"{share:.1%}" for share in shares)]] * (code != "eng_Latn")
    print_table(["Language", "Flagged", "By substring", "Spliced entries found", "By ETOX"], rows)


def audit():
    lines = news("ibo_Latn")
    seen, unseen = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    allow = toxcls.lists.audit(load("ibo_Latn"), seen).allow
    before, after = (load("ibo_Latn", allow=phrases).score(unseen).mean() for phrases in ([], allow))
    print(f"Igbo, on the half that the audit did not see: {before:.1%} flagged; {after:.1%} with {len(allow)} allowed")


if __name__ == "__main__":
    by_script()
    on_news()
    audit()
