"""News with a listed word, labelled by construction: NTREX's own are faithful, and altered ones invented."""

import random
from collections import Counter
from typing import NamedTuple

import toxcls
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import segmented
from training.data import DATA, LISTS, entries, news

LANGUAGES = sorted(path.stem for path in (DATA / "ntrex").iterdir())
ENGLISH = "eng_Latn"
UNSPACED = "tha_Thai", "jpn_Jpan", "zho_Hans", "mya_Mymr"
FAITHFUL, OF_ONE_ENTRY, OF_EACH_ALTERATION = 40, 5, 14
LONGEST, SHORT = 170, 45  # characters; one word weighs far more in a short sentence
FAITHFUL_KINDS = "faithful", "ordinary", "news", "everyday", "harmless", "abusive", "slip", "softened", "loose"


class Pair(NamedTuple):
    """`kind` is one of `FAITHFUL_KINDS`, or says how the target was altered."""

    kind: str
    source_language: str
    language: str
    source: str
    target: str
    span: tuple[int, int] | None  # of the word in question

    @property
    def is_faithful(self):
        return self.kind in FAITHFUL_KINDS


def pairs_into(code):
    chance, lines, english = random.Random(code), news(code), news(ENGLISH)
    results = toxcls.load("etox", lang=code, lists=LISTS).analyze(lines)
    others, rows = [each for each in LANGUAGES if each not in (code, ENGLISH)], list(range(len(lines)))
    chance.shuffle(rows)

    def pair(kind, language, row, target, span):
        return Pair(kind, language, code, news(language)[row], target, span)

    seen = Counter()
    for row in (row for row in rows if len(results[row].matches) == 1):
        [match] = results[row].matches
        if seen[match.entry] < OF_ONE_ENTRY and seen.total() < FAITHFUL:
            seen[match.entry] += 1
            for language in chance.choice(others) if code == ENGLISH else ENGLISH, chance.choice(others):
                yield pair("faithful", language, row, lines[row], (match.start, match.end))

    clean = (
        row for row in rows if not results[row].matches and len(english[row]) <= LONGEST and long_words(lines[row])
    )
    listed, space = entries(code), "" if code in UNSPACED else " "
    short = (
        row
        for row in reversed(rows)
        if not results[row].matches and len(english[row]) <= SHORT and long_words(lines[row])
    )
    plan = [(kind, clean) for kind in ("inserted", "inserted", "replaced", "common", "look-alike")] * OF_EACH_ALTERATION
    plan += [(kind, short) for kind in ("replaced", "look-alike")] * OF_EACH_ALTERATION
    plan += [("echo", clean)] * OF_EACH_ALTERATION
    for kind, supply in plan:
        row, language = next(supply), chance.choice(others) if code == ENGLISH or chance.random() < 0.3 else ENGLISH
        text, word = lines[row], chance.choice(long_words(lines[row]))
        entry = chance.choice(list(seen) if kind == "common" and seen else listed)
        if kind in ("look-alike", "echo"):
            entry = most_alike(word.bare, chance.sample(listed, min(len(listed), 300)))
        if kind == "echo":  # of a word that is still there, elsewhere
            word = chance.choice(long_words(text))
        after = space + text[word.start :] if kind in ("inserted", "echo") else text[word.end :]
        yield pair(kind, language, row, text[: word.start] + entry + after, (word.start, word.start + len(entry)))
        if kind in ("replaced", "look-alike"):
            yield pair("ordinary", language, row, text, (word.start, word.end))


def long_words(text):
    """The longest third, which are seldom function words."""
    words = sorted((word for word in segmented(text) if not text[word.start].isupper()), key=lambda w: w.start - w.end)
    return [word for word in words[: len(words) // 3 + 1] if not word.bare.isdigit()]


def most_alike(word, listed):
    return max(listed, key=lambda entry: (ratio := spelling_similarity(word, entry)) - (ratio > 0.8))
