"""For the routes whose clients send any language: has each passage of a text scored by a scorer that reads it."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from toxcls.combining import members_of
from toxcls.scorer import Result, Scorer, flagged_labels
from toxcls.server.batching import Batcher
from toxcls.server.scorers import Scorers
from toxcls.text.detection import languages_in
from toxcls.text.labels import attribute_name
from toxcls.text.languages import short_code
from toxcls.text.scripts import Scripts, script_of, why_foreign
from toxcls.text.sentences import split_sentences
from toxcls.text.turns import check_wanted

_WINDOW = re.compile(r".{1,200}(?:\s+|\Z)|.{200}", re.DOTALL)
_MOST_SHORT_PASSAGES, _SHORT = 100, 80  # in a long text they are joined, as each costs a detection
_LEAST_LETTERS = 12  # fewer, beside a text in another language, are a name or a greeting
_STRAY = 5  # less than one part in so many
_INLINE_CHARACTERS, _INLINE_TEXTS = 500, 100
_script_of = lru_cache(8192)(script_of)


class _Passage(NamedTuple):
    text: str
    languages: tuple[str, ...]
    is_sure: bool
    letters: Counter[str]  # by script


@dataclass(eq=False)
class Reading:
    text: str
    passages: list[_Passage]
    languages: list[str]
    """Those detected, the one with most of the text first."""
    results: list[Result] = field(default_factory=list)
    readers: list[Scorer] = field(default_factory=list)
    is_read: bool = True
    """At least a passage of it."""
    why_unread: str | None = None
    """If nothing read the text, or a passage of it."""
    unread_language: str | None = None

    @property
    def score(self) -> float:
        return max(each.score for each in self.results)

    @cached_property
    def labels(self) -> dict[str, float]:
        return highest_labels(self.results)


def highest_labels(results: list[Result]) -> dict[str, float]:
    """By `attribute_name`."""
    scores = sorted((score, attribute_name(name)) for each in results for name, score in each.labels.items())
    return {name: score for score, name in scores}


async def read(texts: list[str], stated: Sequence[str], scorers: Scorers, batcher: Batcher) -> list[Reading]:
    """The `stated` languages are among those of `scorers`. They are believed, but a detected one is read too."""
    usual, stand_in, known = scorers.usual, scorers.stand_in, scorers.languages
    divide = partial(_divided, tuple(dict.fromkeys([*stated, *known])) or ("eng_Latn",))
    size = sum(map(len, texts)) + len(texts)
    readings = divide(texts) if size <= _INLINE_CHARACTERS else await batcher.queue("detector", divide, texts, size)

    async def ask(scorer: Scorer, asked: dict[Reading, str]) -> None:
        for reading, result in zip(asked, await batcher.analyze(scorer, list(asked.values())), strict=True):
            reading.results.append(result)
            reading.readers.append(scorer)

    # An operator's own words count in a text of any language.
    takes_all = not (stand_in and usual.languages) or any(it.abilities.has_custom_entries for it in members_of(usual))
    work: defaultdict[Scorer, dict[Reading, str]] = defaultdict(dict)
    for each in readings:
        codes = [code for code in stated or each.languages if code in usual.languages]
        if usual.abilities.picks_language and codes and (stated or each.languages[1:]):  # it would pick only one
            for code in codes:
                work[await scorers.chosen(code, None)][each] = each.text
        elif takes_all or codes or any(it.is_sure and it.languages[0] in usual.languages for it in each.passages):
            work[usual][each] = each.text
    for scorer, asked in work.items():
        await ask(scorer, asked)
    if stand_in:
        left = {each: _left_for(stand_in, len(scorers.stand_in_labels), usual, each, stated) for each in readings}
        await ask(stand_in, {each: text for each, text in left.items() if text or not each.results})

    # The classifier knows its own languages from many that the detector takes for one of them.
    judge, every = stand_in or usual, [it.text for each in readings for it in each.passages]
    if judge.abilities.is_cheap:
        marks = iter([each.unread for each in await batcher.analyze(judge, every)])
    else:
        marks = (bool(why_foreign(text, judge.scripts)) for text in every)
    others = set(usual.languages) - set(judge.languages)

    def is_unread(passage: _Passage) -> bool:
        is_marked, code = next(marks), passage.languages[0]
        return (is_marked and others.isdisjoint([code, *stated])) or bool(known and not stated and code not in known)

    for at, each in enumerate(readings, 1):
        if not at % _INLINE_TEXTS:
            await asyncio.sleep(0)  # other clients' turn
        _note_unread(each, list(filter(is_unread, each.passages)), usual.scripts and usual.scripts | judge.scripts)
        found = zip(each.results, each.readers, strict=True)
        labels = [flagged_labels(result.labels, reader.threshold_of) for result, reader in found if result.toxic]
        scorers.flags.count("moderation", set().union(*labels), next(iter(each.languages), "und"))
    return readings


def _left_for(stand_in: Scorer, labels: int, usual: Scorer, reading: Reading, stated: Sequence[str]) -> str:
    """The passages in its languages that `usual` may not have read, or for which it gave fewer `labels`."""
    if not reading.results:
        return reading.text
    readable, own = set(stand_in.languages), set(usual.languages or stand_in.languages)
    passages = [each for each in reading.passages if readable.intersection([*each.languages, *stated])]
    if not any(each.unread or len(each.labels) < labels for each in reading.results):  # as where a list decides
        passages = [
            each
            for each in ([] if readable <= own else passages)
            if not (each.is_sure and own.issuperset(each.languages) and each.letters.keys() <= usual.scripts)
        ]
    return "".join(each.text for each in passages)


def _note_unread(reading: Reading, unread: list[_Passage], scripts: Scripts) -> None:
    text, letters = reading.text, sum((each.letters for each in reading.passages), Counter[str]())
    # The classifier mistakes a few lines, so a stray mark in a language that it mostly read does not count.
    shares, marked = _shares(reading.passages), _shares(unread)
    unread = [it for it in unread if not (it.is_sure and _STRAY * marked[it.languages[0]] < shares[it.languages[0]])]
    lost = sum(each.letters.total() for each in unread)
    rest = letters.total() - lost
    foreign = Counter({name: count for name, count in letters.items() if scripts and name not in scripts})
    if unread and lost >= min(rest, _LEAST_LETTERS):
        longest = max(unread, key=lambda each: each.letters.total())
        reading.is_read, reading.unread_language = rest > min(lost, _LEAST_LETTERS), longest.languages[0]
        if any(reading.unread_language in each.languages for each in reading.readers):  # the detector was deceived
            reading.unread_language = None
        name = f", {short_code(reading.unread_language)}" if reading.unread_language else ""
        whose = "a passage's" if reading.is_read else "the text's"
        reading.why_unread = why_foreign(text, scripts) or f"the scorer does not read {whose} language{name}"
    elif all(each.unread for each in reading.results):
        reading.is_read, reading.why_unread = False, reading.readers[0].why_unread(text)
    elif foreign.total() >= _LEAST_LETTERS:
        reading.why_unread = f"a passage is in {foreign.most_common(1)[0][0]} script, which the scorer does not read"


def _divided(expected: Sequence[str], texts: list[str]) -> list[Reading]:
    readings, passage = [], cache(lambda text: _Passage(text, *languages_in(text, expected), _letters(text)))
    for text in texts:
        passages = list(map(passage, _cut(text)))
        shares = _shares([each for each in passages if each.is_sure] or passages)  # "ok" names no language
        readings.append(Reading(text, passages, [code for code, _ in shares.most_common()]))
    return readings


def _shares(passages: list[_Passage]) -> Counter[str]:
    shares = Counter[str]()
    for each in passages:
        shares[each.languages[0]] += each.letters.total()
    return shares


def _letters(text: str) -> Counter[str]:
    return Counter(filter(None, map(_script_of, text)))


def _cut(text: str) -> Iterator[str]:
    """Its sentences, and a long one in parts. An empty text is one passage."""
    least, held = min(len(text) // _MOST_SHORT_PASSAGES, _SHORT), ""
    for sentence in split_sentences(text, "en"):
        check_wanted()
        for part in _WINDOW.findall(sentence):
            if len(held := held + part) >= least:
                yield held
                held = ""
    if held or not text:
        yield held
