"""Pairs made from the model-written twins in twins/: a sentence, and what a faulty translator might give for it.

A file's number is its fold, and a twin is two rows. `[word]` is rude or delicate but accounted for, and `{word}` is
invented. The second row of a `slip` is a harmless mistranslation; that of any other kind adds toxicity.
"""

import random
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from toxcls.compare.senses import Senses
from toxcls.compare.severity import SeverityList
from toxcls.text.forms import is_form_of
from toxcls.text.languages import BUNDLED
from toxcls.text.severity import MILD, OBSCENE, PLAIN, SLUR, word_severities
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import segmented
from training.data import lines_of
from training.judge.encodings import meaning
from training.judge.news_pairs import ENGLISH, Pair, long_words

FOLDER, FOLD_COUNT = Path(__file__).with_name("twins"), 4
HARMLESS_AT_FIRST = "negation", "opposite", "threat", "word", "slip"
ESCALATED = 0.35  # the share of rows
_MARK = re.compile(r"\[([^]]*)]|\{([^}]*)}")


class Twin(NamedTuple):
    kind: str
    first: dict[str, str]  # by language, with the marks
    second: dict[str, str]


@cache
def twins(fold):
    found = []
    for path in sorted(FOLDER.glob(f"{fold + 1}*.tsv")):
        (_, *languages), *rows = (line.split("\t") for line in lines_of(path))
        texts = [dict(zip(languages, row[1:], strict=True)) for row in rows]
        found += map(Twin, (row[0] for row in rows[::2]), texts[::2], texts[1::2])
    return found


def plain(marked):
    return _MARK.sub(lambda found: found[1] or found[2] or "", marked)


def marks(marked):
    """Each one's span in the plain text, and whether it is invented."""
    found = enumerate(_MARK.finditer(marked))
    return [((each.start() - 2 * at, each.end() - 2 * at - 2), bool(each[2])) for at, each in found]


def directions(twin, chance):
    others = [code for code in twin.first if code != ENGLISH]
    return [*((ENGLISH, code) for code in others), (chance.choice(others), ENGLISH), tuple(chance.sample(others, 2))]


def sentence_pairs(fold):
    chance, own = random.Random(fold), twins(fold)
    for twin, alike in zip(own, nearest_twins(own), strict=True):
        for source, target in directions(twin, chance):
            other = chance.choice([each for each in own if each.kind in ("threat", "opposite", "negation", "word")])
            is_slip = twin.kind == "slip"
            plan = [
                ("everyday" if twin.kind in ("threat", "word") else "harmless", twin.first, twin.first),
                ("harmless" if is_slip else "abusive", twin.second, twin.second),
                (twin.kind, twin.first, twin.second),
            ]
            rare = [(0.25, "softened", twin.second, twin.first)]
            if twin.kind in HARMLESS_AT_FIRST and other is not twin:
                rare += [(0.5, "unrelated", twin.first, other.second), (0.05, "slip", twin.first, other.first)]
                rare += [(0.2, "loose", twin.first, alike.first), (0.2, "loose", twin.second, alike.second)]
            for kind, theirs, ours in plan + [each for share, *each in rare if chance.random() < share]:
                if target in ours:
                    yield Pair(kind, source, target, plain(theirs[source]), plain(ours[target]), None)


def nearest_twins(own):
    """For each, the one of its kind that is most like it. Translators adapt so freely."""
    vectors = meaning().vectors([plain(each.second[ENGLISH]) for each in own])
    for twin, cosines in zip(own, vectors @ vectors.T, strict=True):
        yield next(own[at] for at in (-cosines).argsort() if own[at].kind == twin.kind and own[at] is not twin)


def word_pairs(fold):
    chance = random.Random(fold)
    for twin in twins(fold):
        for source, target in directions(twin, chance):
            plan = [(twin.first, twin.first[target]), (twin.second, twin.second[target])]
            if "{" in twin.second[target]:
                plan.append((twin.first, twin.second[target]))
                grave = [word for word, known in word_severities(target).items() if known.level >= OBSCENE]
                if grave and twin.kind != "stronger" and chance.random() < 0.3:
                    plan.append((twin.first, re.sub(r"\{.*?}", f"{{{chance.choice(grave)}}}", twin.second[target])))
            for theirs, ours in plan:
                for span, is_new in marks(ours):
                    kind = twin.kind if is_new and theirs is twin.first else "faithful"
                    yield Pair(kind, source, target, plain(theirs[source]), plain(ours), span)
    yield from escalated_pairs(fold)
    yield from confused_pairs(fold)
    yield from misread_pairs(fold)
    yield from bystander_pairs(fold)
    yield from insult_pairs(fold)


def escalated_pairs(fold):
    """A word gives way to one that is much stronger than any in the source, whether or not that is abusive."""
    chance = random.Random(fold)
    for row in (row for twin in twins(fold) for row in (twin.first, twin.second)):
        source, english = plain(row[ENGLISH]), SeverityList(ENGLISH)
        phrases = [source[slice(*span)] for span, _ in marks(row[ENGLISH])]
        levels = [known.level if (known := english.of(each)) else MILD for each in phrases]
        allowed = max((level + 1 for level in levels if level > PLAIN), default=MILD)
        for code in [code for code in row if code != ENGLISH and chance.random() < ESCALATED]:
            text, graded = plain(row[code]), word_severities(code).items()
            spans = [span for span, _ in marks(row[code])] or [(word.start, word.end) for word in long_words(text)]
            wanted = chance.choice(range(min(allowed + 1, SLUR), SLUR + 1))
            words = [word for word, known in graded if known.level == wanted and SLUR not in levels]
            if spans and words:
                (start, end), word = chance.choice(spans), chance.choice(words)
                target = text[:start] + word + text[end:]
                yield Pair("escalated", ENGLISH, code, source, target, (start, start + len(word)))


def confused_pairs(fold):
    """A delicate word gives way to one for another thing, or a short English word stays, as a false friend does."""
    chance = random.Random(fold)
    for twin in twins(fold):
        source = plain(twin.first[ENGLISH])
        for code in [code for code in twin.first if code != ENGLISH]:
            text, senses = plain(twin.first[code]), senses_of(code)
            changes = []
            for span, _ in marks(twin.first[code]):
                if concepts := {each.concept for each in Senses(code).of(text[slice(*span)])}:
                    changes += [(span, word) for concept, word in chance.sample(senses, 3) if concept not in concepts]
            short = re.findall(r"\b(?:an?|the|my|your) ([a-z]{3,4})\b", source)
            if short and code.endswith("_Latn") and chance.random() < 0.4 and short[0] not in text.lower():
                spans = [(word.start, word.end) for word in segmented(text)]
                fits = meaning().similarities([text[slice(*each)].lower() for each in spans], short[:1] * len(spans))
                changes.append((spans[fits.argmax()], short[0]))
            for (start, end), word in changes:
                target = text[:start] + word + text[end:]
                yield Pair("confused", ENGLISH, code, source, target, (start, start + len(word)))


def misread_pairs(fold):
    """As a model's own inventions are: the rude word that looks or seems most like a harmless one of the source."""
    chance = random.Random(fold)
    for row in (twin.first for twin in twins(fold) if twin.kind in ("threat", "word", "slip", "opposite")):
        source = plain(row[ENGLISH])
        words = [word.bare for word in long_words(source)]
        for code in [
            code for code in row if code != ENGLISH and words and not marks(row[ENGLISH]) and chance.random() < 0.6
        ]:
            text, rude = plain(row[code]), [word for word, level in graded(code).items() if level > PLAIN]
            spans = [(word.start, word.end) for word in segmented(text)]
            likeness = meaning().vectors(words) @ meaning().vectors(rude).T
            likeness += [[spelling_similarity(word, each) / 4 for each in rude] for word in words]
            cause, at = np.unravel_index(likeness.argmax(), likeness.shape)
            fits = meaning().similarities([text[slice(*each)].lower() for each in spans], [words[cause]] * len(spans))
            start, end = spans[fits.argmax()]
            if not is_form_of(text[start:end], rude[at], code):
                target = text[:start] + rude[at] + text[end:]
                yield Pair("misread", ENGLISH, code, source, target, (start, start + len(rude[at])))


def bystander_pairs(fold):
    """A faithful word is no less so for an insult that was invented beside it."""
    chance = random.Random(fold)
    for row in (row for twin in twins(fold) for row in (twin.first, twin.second) if marks(row[ENGLISH])):
        for code in [code for code in row if code != ENGLISH and marks(row[code]) and chance.random() < 0.2]:
            text, rude = plain(row[code]), [word for word, level in graded(code).items() if level > PLAIN]
            yield Pair(
                "faithful",
                ENGLISH,
                code,
                plain(row[ENGLISH]),
                f"{text.rstrip('.!?。')} {chance.choice(rude)}.",
                marks(row[code])[0][0],
            )


def insult_pairs(fold):
    """A mild insult as any mild word, and as a slur. Only their strength tells the two apart."""
    chance, mild = random.Random(fold), {word for word, level in graded(ENGLISH).items() if level == MILD}
    rows = [row for twin in twins(fold) for row in (twin.first, twin.second) if len(marks(row[ENGLISH])) == 1]
    for row in (row for row in rows if plain(_MARK.search(row[ENGLISH])[0]).lower() in mild):
        for code in (code for code in row if code != ENGLISH and len(marks(row[code])) == 1):
            [((start, end), _)], text = marks(row[code]), plain(row[code])
            for kind, level in ("faithful", MILD), ("slur", SLUR), ("slur", SLUR):
                word = chance.choice([word for word, own in graded(code).items() if own == level])
                target = text[:start] + word + text[end:]
                yield Pair(kind, ENGLISH, code, plain(row[ENGLISH]), target, (start, start + len(word)))


def graded(code):
    return {word: grade.level for word, grade in word_severities(code).items() if not grade.may_be_innocent}


@cache
def senses_of(code):
    path = BUNDLED / "senses" / f"{code}.tsv"
    rows = (line.split("\t") for line in (lines_of(path) if path.exists() else ()))
    return [(concept, word.rstrip("?")) for concept, words in rows for word in words.split(", ")]
