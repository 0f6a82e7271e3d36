"""What look-alikes find beside two filters from PyPI, what they flag in clean text, and what they cost.

python -m benchmarks.quality.look_alikes [found] [false-alarms] [speed] [show]
"""

import base64
import csv
import random
import sys
import time

import toxcls
from benchmarks.common import print_table, processor
from toxcls.neural.windows import shipped_vocabulary
from training.data import DATA, LISTS, news


def finders(words):
    from better_profanity import Profanity
    from profanityfilter import ProfanityFilter

    def ours(entries, **options):
        scorer = toxcls.load("etox", words=entries, **options)
        return lambda text: scorer.score([text])[0] > 0

    return {
        "toxcls, `--look-alikes`": ours(words, look_alikes=True),
        "toxcls, also `--wildcards` with each entry as `frak*`": ours(
            [f"{word}*" for word in words], look_alikes=True, wildcards=True
        ),
        "toxcls, plain": ours(words),
        "better-profanity": Profanity(words).contains_profanity,
        "profanityfilter": ProfanityFilter(custom_censor_list=words).is_profane,
    }


def found():
    """The odd rows alone: some of the others were read while the rules were written."""
    with (DATA / "public-lists" / "surge-profanity_en.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    words = sorted({row[f"canonical_form_{at}"] for row in rows for at in (1, 2, 3)} - {""})
    variants = [row["text"] for row in rows if row["text"] not in words][1::2]
    respelt = [text for text in variants if not any(word in text.lower() for word in words)]
    with_signs = [text for text in respelt if not text.replace(" ", "").isalpha()]
    groups = variants, respelt, with_signs, news("eng_Latn")[:300]
    yield ["Texts", *map(len, groups)]
    for name, finds in finders(words).items():
        yield [name, *(f"{sum(map(finds, texts)) / len(texts):.1%}" for texts in groups)]


def clean_texts():
    rng = random.Random(0)
    wiki = (DATA / "lm" / "wikitext2-test.txt").read_text(encoding="utf-8").splitlines()
    yield "wikitext2-test", "eng_Latn", [line for line in wiki if line.strip()]
    yield "Base64, 76 characters", "eng_Latn", [base64.b64encode(rng.randbytes(57)).decode() for _ in range(20_000)]
    for path in sorted((DATA / "ntrex").glob("*.txt")):
        yield f"NTREX {path.stem}", path.stem, news(path.stem)


def false_alarms():
    table = shipped_vocabulary()
    for name, code, lines in clean_texts():
        plain, typed = (toxcls.load("etox", lang=code, lists=LISTS, look_alikes=each) for each in (False, True))
        before = plain.score(lines)
        added = [line for line, old, new in zip(lines, before, typed.score(lines), strict=True) if new > old]
        row = [name, len(lines), int(before.sum()), len(added), f"{len(added) / len(lines):.2%}"]
        row.append(sum(table.undisguised(line) != line for line in lines))
        results = zip(added, typed.analyze(added), strict=True)
        shown = {line[each.start : each.end] + f"={each.entry}" for line, result in results for each in result.matches}
        yield [*row, *([sorted(shown)[:20]] if "show" in sys.argv else [])]


def speed():
    for code in "eng_Latn", "fra_Latn", "rus_Cyrl", "zho_Hans":
        scorers = [toxcls.load(lang=code, lists=LISTS, look_alikes=each) for each in (False, True)]
        lines, best = news(code) * 20, [float("inf")] * 2
        for at in [0, 1] * 15:
            start = time.process_time()
            scorers[at].score(lines)
            best[at] = min(best[at], time.process_time() - start)
        yield [code, f"{len(''.join(lines).encode()) / best[0] / 1e6:.0f}", f"{best[1] / best[0]:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    tables = {
        "found": (["Filter", "All variants", "Respelt", "With digits or signs", "News lines"], found),
        "false-alarms": (
            ["Text", "Lines", "Flagged by the plain list", "Added", "Share", "Rewritten for classifiers"],
            false_alarms,
        ),
        "speed": (["Language", "Plain, MB/s", "Time with look-alikes ÷ plain"], speed),
    }
    for name in [each for each in tables if each in sys.argv] or tables:
        print_table(tables[name][0], tables[name][1]())
