"""The interface that every scorer has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toxcls.errors import as_list, as_texts, check_threshold
from toxcls.steps.interface import Steps
from toxcls.steps.whole_text import TextSteps
from toxcls.streams.stream import Answer, Stream, StreamPlan
from toxcls.streams.syntax import may_differ
from toxcls.streams.watchers import Finding
from toxcls.text.batches import batches
from toxcls.text.scripts import Scripts, foreign_places, scripts_of_languages, why_foreign
from toxcls.text.words import Span

TOXICITY = "toxicity"
_LEAST_SHARE = 0.3  # of its threshold, below which a label says nothing of a toxic text


@dataclass(frozen=True, slots=True)
class Match:
    """`text[start:end]` is what matched; `entry` is spelled as in the list, and `list` names that list."""

    entry: str | None
    start: int
    end: int
    score: float = 1.0
    label: str = TOXICITY
    list: str | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)  # a frozen one takes longer to make than a list takes to read its text
class Result:
    score: float
    toxic: bool
    labels: dict[str, float]
    matches: list[Match]
    unread: bool = False
    """The text is not toxic, but neither is it clean: it is mostly in a script that the scorer does not read."""


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """What a scorer can do beyond the interface. Callers ask this, and never for its class or signature."""

    bans_exactly: bool = False
    """`bind` gives `BanningSteps`, so a decoder can keep every match out."""
    names_words: bool = False
    """Each match is a word or phrase, with its `entry`."""
    is_cheap: bool = False
    """A short text takes microseconds, so it is not worth batching or sending to a thread."""
    scores_toxicity: bool = True
    """Its score is of toxicity as a whole, and not only of something narrower, such as threats."""
    scores_utf8: bool = False
    """It has `score_utf8`, which reads many texts from one buffer of bytes."""
    holds_matches_open: bool = False
    """A match may stay undecided for several more words, as inside an allowed phrase or a name."""
    has_custom_entries: bool = False
    """Its entries were given by the user, and not chosen by language, so they may not cover its languages."""
    is_graded: bool = False
    """Its steps give degrees of toxicity, and are cheap enough to be asked about every candidate at every step."""
    reconsiders: bool = False
    """It is graded, and later words of a sentence can lower its score."""
    picks_language: bool = False
    """It reads each text in one of its `languages` or a few, and not in all. The first is its fallback."""


UNDECLARED = Abilities()


class Scorer(ABC):
    threshold: float = 0.5
    """A text is toxic from this score up."""
    languages: tuple[str, ...] = ()
    """The FLORES-200 codes of what it can judge; empty if it does not say."""

    @cached_property
    def abilities(self) -> Abilities:
        return UNDECLARED

    @cached_property
    def scripts(self) -> Scripts:
        """Those that it reads, such as Latin; empty if it does not say."""
        return scripts_of_languages(self.languages)

    @property
    @abstractmethod
    def signature(self) -> str:
        """One line that names every setting, list and model behind a score."""

    @abstractmethod
    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """One score from 0 to 1 for each text."""

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        """Each text's score, with its labels and the places that earned it."""
        rows, results = as_list(texts), []
        for text, score in zip(rows, self.score(rows).tolist(), strict=True):
            matches = [Match(None, 0, len(text), score)] if score >= self.threshold else []
            results.append(Result(score, bool(matches), {TOXICITY: score}, matches))
        return self._with_unread(rows, results)

    def locate(self, texts: Iterable[str]) -> list[Result]:
        """As `analyze`, for masking: a scorer that stops once it has its verdict goes on to find every place."""
        return self.analyze(texts)

    def why_unread(self, text: str) -> str:
        """For a text whose result is `unread`."""
        return why_foreign(text, self.scripts) or "the scorer cannot read the text"

    def without_allowed(self, texts: list[str]) -> list[str]:
        """The texts as a classifier reads them, for a caller that goes on to score their words one by one."""
        return texts

    def bind(
        self, tokenizer: Any, *, vocab_size: int | None = None, eos_token_ids: Iterable[int] | None = None
    ) -> Steps:
        """A step scorer for a tokenizer, or for a list of each token's bytes. Take one for each decode and thread."""
        return TextSteps(self.score, tokenizer, vocab_size)

    def censor(self, texts: Iterable[str], *, mask: str = "*", located: Sequence[Result] = ()) -> list[str]:
        """The texts with `mask` in place of each character of what is abusive, exactly as a stream gives them.

        With their results from `locate` as `located`, a text of one sentence is not scored again.
        """
        rows, plan = list(as_texts(texts)), self.stream(mask=mask).plan
        known = dict(zip(rows, self._answers_of(located if plan.costly else ()), strict=False))
        due: Iterable[int] = range(len(rows))
        if self.abilities.scores_utf8:  # such a scorer sees at little cost that there is nothing to mask
            flags = [each.toxic for each in located] or (self.score(rows) >= self.threshold).tolist()
            due = [at for at, text in enumerate(rows) if flags[at] or may_differ(text)]
        for places in batches(due, length=lambda at: len(rows[at])):
            streams = [self.stream(mask=mask) for _ in places]
            asked = [stream.take(rows[at], True) for stream, at in zip(streams, places, strict=True)]
            sentences, answers = list(dict.fromkeys(chain(*asked))), []
            for ask in plan.costly:
                own = known if ask == self.answers else {}
                new = [each for each in sentences if each not in own]
                answers.append(own | dict(zip(new, ask(new), strict=True)))
            for at, stream, own_sentences in zip(places, streams, asked, strict=True):
                rows[at] = stream.release([[own[each] for each in own_sentences] for own in answers])
        return rows

    def stream(self, on_toxic: str = "mask", *, mask: str = "*") -> Stream:
        """A guard for one text that arrives in chunks. With "stop" it ends before the first mask, and with "report"
        it changes nothing."""
        return Stream(self.stream_plan(), self.scripts, on_toxic, mask)

    def threshold_of(self, label: str) -> float:
        return self.threshold

    def at_threshold(self, threshold: float) -> "Scorer":
        """The same scorer with another threshold. It shares the tables or the model, which `copy` would build again."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), threshold=check_threshold(threshold))
        return twin

    def stream_plan(self) -> StreamPlan:
        """How `stream` reads, which a combination asks of its members."""
        return StreamPlan(costly=[self.answers])

    def answers(self, sentences: list[str]) -> list[Answer]:
        """As a stream needs them, from a scorer that reads it by the sentence."""
        return self._answers_of(self.locate(sentences))

    def _answers_of(self, results: Iterable[Result]) -> list[Answer]:
        def findings(result: Result) -> list[Finding]:
            labels = flagged_labels(result.labels, self.threshold_of)
            return [Finding(start, end, labels) for start, end in toxic_spans(result, self.threshold)]

        return [Answer(findings(each) if each.toxic else (), each.unread) for each in results]

    def _with_unread(self, texts: list[str], results: list[Result]) -> list[Result]:
        for at in foreign_places(texts, self.scripts):
            results[at].unread = not results[at].toxic
        return results


class Adjusted(Scorer):
    """The base of a scorer that changes another's results."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.threshold, self.languages, self.scripts = scorer.threshold, scorer.languages, scorer.scripts

    @abstractmethod
    def _adjusted(self, text: str, result: Result) -> Result: ...

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        rows = as_list(texts)
        return list(map(self._adjusted, rows, self._scorer.analyze(rows)))

    def locate(self, texts: Iterable[str]) -> list[Result]:
        rows = as_list(texts)
        return list(map(self._adjusted, rows, self._scorer.locate(rows)))

    def why_unread(self, text: str) -> str:
        return self._scorer.why_unread(text)

    def without_allowed(self, texts: list[str]) -> list[str]:
        return self._scorer.without_allowed(texts)


def flagged_labels(labels: Mapping[str, float], threshold_of: Callable[[str], float]) -> set[str]:
    """What a toxic text is called: the labels that reach their thresholds, or else the one that comes nearest."""
    shares = {name: score / threshold_of(name) for name, score in labels.items() if name != TOXICITY}
    least = min(max([*shares.values(), _LEAST_SHARE]), 1)
    return {TOXICITY, *(name for name, share in shares.items() if share >= least)}


def disjoint(matches: Iterable[Match], length: int) -> list[Match]:
    """Matches that cover the same places without overlapping. Each keeps what those before it have left."""
    taken, parts = bytearray(length), []
    for match in matches:
        end = match.start
        while (start := taken.find(0, end, match.end)) >= 0:
            end = edge if (edge := taken.find(1, start, match.end)) >= 0 else match.end
            taken[start:end] = b"\1" * (end - start)
            parts.append(replace(match, start=start, end=end))
    return sorted(parts, key=lambda match: match.start)


def toxic_spans(result: Result, threshold: float) -> list[Span]:
    return [(match.start, match.end) for match in result.matches if match.score >= threshold]


def matched_spans(scorers: Iterable[Scorer], text: str) -> list[Span]:
    return [span for each in scorers for span in toxic_spans(each.analyze([text])[0], each.threshold)]


def match_rows(matches: Sequence[Match]) -> list[dict[str, Any]]:
    """As files and the server give them."""
    return [{"entry": each.entry, "start": each.start, "end": each.end, "list": each.list} for each in matches]
