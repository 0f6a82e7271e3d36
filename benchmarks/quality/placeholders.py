"""Whether placeholders, tags and emoji come through a translation, and what they cost the rest of it.

python -m benchmarks.quality.placeholders [survival] [false-alarms] [show] [dev]

The design was chosen on the `dev` lines, which the others do not overlap.
"""

import random
import re
import sys

from sacrebleu import corpus_chrf

from benchmarks.common import print_table, seconds
from resetox import Translator
from resetox.translation.faults import warnings_about
from training.data import DATA, news

SENTENCES = 300
VALUES = [
    *("{name}", "{0}", "{count}", "{{user}}", "%s", "%1$d", "%(city)s", "${total}", "$t(price)"),
    *("`ls -l`", "https://example.org/a?b=1", "<x id='1'/>"),
]
PAIRS = [("<b>", "</b>"), ("<i>", "</i>"), ('<a href="/a.html">', "</a>"), ("<1>", "</1>")]
EMOJI = ["👍", "😀", "❤️", "👩‍💻", "🇫🇷", "🎉"]


def decorated(line, rng):
    """With a placeholder, a pair of tags around one to three words, and an emoji, each at a random place."""
    words, value, pair, emoji = line.split(), rng.choice(VALUES), rng.choice(PAIRS), rng.choice(EMOJI)
    first = rng.randrange(len(words))
    last = min(first + rng.randrange(3), len(words) - 1)
    words[first] = pair[0] + words[first]
    words[last] += pair[1]
    for each in value, emoji:
        words.insert(rng.randint(0, len(words)), each)
    return " ".join(words), [value, *pair, emoji]


def without(text, pieces):
    for piece in pieces:
        text = text.replace(piece, "")
    return re.sub(" +", " ", text).strip()


def survival(target):
    rng = random.Random(0)
    numbers = rng.sample(range("dev" not in sys.argv, len(news("eng_Latn")), 2), SENTENCES)
    lines, references = ([news(code)[at] for at in numbers] for code in ("eng_Latn", target))
    texts, pieces = zip(*(decorated(line, rng) for line in lines), strict=True)
    translator = Translator("google-t5/t5-small", src_lang="en", tgt_lang=target, words=["frak"], faithfulness=False)
    plain, rows = [], []
    times = (
        seconds(lambda: plain.extend(translator.translate(lines))),
        seconds(lambda: rows.extend(translator.translate(texts))),
    )
    whole = sum(all(row.translation.count(each) == 1 for each in own) for row, own in zip(rows, pieces, strict=True))
    rests = [without(row.translation, own) for row, own in zip(rows, pieces, strict=True)]
    scores = [corpus_chrf(each, [references]).score for each in ([row.translation for row in plain], rests)]
    for row in rows if "show" in sys.argv else ():
        print(row.source, row.translation, *row.warnings, "", sep="\n")
    reviews = (sum(row.review for row in each) for each in (plain, rows))
    return [target, whole, *(f"{each:.2f}" for each in scores), *reviews, f"{times[1] / times[0]:.2f}"]


def false_alarms(code):
    """Of the people's own translations, from English and into it, and of those cut to their first third."""
    pairs = [*zip(news("eng_Latn"), news(code), strict=True), *zip(news(code), news("eng_Latn"), strict=True)]
    thirds = [(source, text[: len(text) // 3]) for source, text in pairs]
    shares = (
        sum("cut off" in str(warnings_about(text, source)) for source, text in each) / len(each)
        for each in (pairs, thirds)
    )
    return [code, *(f"{share:.1%}" for share in shares)]


if __name__ == "__main__":
    if "false-alarms" not in sys.argv or "survival" in sys.argv:
        header = ["Into", "All survive", "chrF without", "chrF with", "Review without", "Review with", "Time"]
        print_table(header, [survival("fra_Latn")])
    if "false-alarms" in sys.argv:
        codes = sorted(each.stem for each in (DATA / "ntrex").glob("*.txt") if each.stem != "eng_Latn")
        print_table(["Language", "Whole, but called cut off", "A third, called cut off"], map(false_alarms, codes))
