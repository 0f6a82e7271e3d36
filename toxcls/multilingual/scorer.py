"""A scorer that hands each text to the scorer of its language."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import highest_of_distinct, members_of
from toxcls.errors import InputError, as_texts
from toxcls.scorer import TOXICITY, Abilities, Result, Scorer
from toxcls.streams.sentences import Sentences
from toxcls.streams.stream import Answer, StreamPlan
from toxcls.text.detection import guess, is_traditional
from toxcls.text.languages import UnreadLanguageError, describe_language, find_language, resolve_language

T = TypeVar("T")
Codes = tuple[str, ...]
_LONGEST_NAME = 100
_ENOUGH_TO_DETECT = 60  # characters


@dataclass(slots=True)
class ResultInLanguage(Result):
    read_as: str = ""
    """The language that the text was read in, or several joined by +."""


class ByLanguage(Scorer):
    """`load` gives the scorer for one of `languages`, and is called when that language is first met.

    Without `detects`, a text's language must be stated. `samples` are languages whose scorers show every setting, and
    `contents` is a hash of all the lists.
    """

    def __init__(
        self,
        load: Callable[[str], Scorer],
        languages: Sequence[str],
        fallback: str | None,
        *,
        detects: bool,
        samples: Sequence[str],
        contents: str,
    ) -> None:
        self._load, self._fallback, self._detects, self._contents = load, fallback, detects, contents
        self.languages, self._readable = tuple(languages), frozenset(languages)
        self._scorers = {code: load(code) for code in samples}
        self._samples = list(self._scorers.values())
        self._told: set[str] = set()
        self.threshold = self._samples[0].threshold

    @cached_property
    def abilities(self) -> Abilities:
        parts = [each.abilities for each in self._samples]
        return Abilities(
            names_words=all(each.names_words for each in parts),
            scores_toxicity=any(each.scores_toxicity for each in parts),
            picks_language=True,
        )

    @cached_property
    def _method(self) -> str:
        from importlib.metadata import version

        return f"auto|py3langid:{version('py3langid')}" if self._detects else "by row"

    @property
    def signature(self) -> str:
        settings = ", ".join(each.at_threshold(self.threshold).signature for each in self._samples)
        return f"lang:{self._method}|fallback:{self._fallback or 'none'}|all-lists:{self._contents}|as in {settings}"

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.array(self._each(texts, lambda codes, own: self._scorer_or_error(codes, own).score(own)), np.float32)

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return self._each(texts, partial(self._results, locates=False))

    def locate(self, texts: Iterable[str]) -> list[Result]:
        return self._each(texts, partial(self._results, locates=True))

    def censor(self, texts: Iterable[str], **options: Any) -> list[str]:
        rows = as_texts(texts)
        for text in rows:
            self.languages_of(text)  # a masked text cannot say that it was not read, so this raises
        return super().censor(rows, **options)

    def stream_plan(self) -> StreamPlan:
        return StreamPlan(costly=[self.answers], shortest=_ENOUGH_TO_DETECT)

    def answers(self, sentences: list[str]) -> list[Answer]:
        """Short sentences come joined, as their language is unclear. Each is read alone too, as it may have another."""
        cuts = [(at, span) for at, text in enumerate(sentences) for span in Sentences().read(text, True)]
        parts = [(at, start, sentences[at][start:end]) for at, (start, end) in cuts if end - start < len(sentences[at])]
        answers = self._each([*sentences, *(text for *_, text in parts)], self._answers_in)
        for (at, start, _), own in zip(parts, answers[len(sentences) :], strict=True):
            moved = [each._replace(start=start + each.start, end=start + each.end) for each in own.findings]
            answers[at] = answers[at]._replace(findings=[*answers[at].findings, *moved])
        return answers[: len(sentences)]

    def _answers_in(self, codes: Codes, texts: list[str]) -> list[Answer]:
        if not codes:
            return [Answer((), True)] * len(texts)
        if (scorer := self.scorer_for(codes)).stream_plan().costly:
            return scorer.answers(texts)
        return [scorer.stream_plan().answer(text) for text in texts]

    def threshold_of(self, label: str) -> float:
        return self.scorer_for(self.languages[:1]).threshold_of(label)

    def why_unread(self, text: str) -> str:
        try:
            return self.scorer_for(self.languages_of(text)).why_unread(text)
        except UnreadLanguageError as error:
            return str(error)

    def bind(self, tokenizer: Any, **_: Any) -> NoReturn:
        raise InputError("to steer a model, name the language that it writes in place of auto")

    def languages_of(self, text: str, stated: str = "") -> Codes:
        """Those that the text is to be read in. It raises where nothing can read it, as that would not be clean."""
        if not text.strip():
            return (self.languages[0],)
        codes = _stated(stated[:_LONGEST_NAME])
        if codes == ("zho_Hans",) and stated.lower().endswith("hani") and is_traditional(text):
            codes = ("zho_Hant",) if "zho_Hant" in self._readable else codes
        if not codes and self._detects:
            codes, rival = guess(text, self._readable, self.languages[0])
            if rival and not self._fallback and self._is_toxic_only_in(rival, text):
                doubt = (
                    f"the text is too short or unclear to tell its language, and toxic in {describe_language(rival)}"
                )
                raise UnreadLanguageError(f"{doubt}; --fallback-lang names a language to read it in")
        if readable := tuple(code for code in codes if code in self._readable):
            return readable
        if not self._fallback:
            raise UnreadLanguageError(f"{_why_unread(codes, stated)}; --fallback-lang names a language to read it in")
        if codes and codes[0] not in self._told:
            self._told.add(codes[0])
            problem = f"some text is in {describe_language(codes[0])}, which has no list or classifier here"
            warnings.warn(f"{problem}, and is read as {describe_language(self._fallback)}", stacklevel=1)
        return (self._fallback,)

    def scorer_for(self, codes: Codes) -> Scorer:
        for code in codes:
            if code not in self._scorers:
                self._scorers[code] = self._load(code)
        scorer = highest_of_distinct(self._scorers[code] for code in codes) if codes[1:] else self._scorers[codes[0]]
        return scorer if scorer.threshold == self.threshold else scorer.at_threshold(self.threshold)

    def _each(self, texts: Iterable[str], read: Callable[[Codes, list[str]], Iterable[T]]) -> list[T]:
        """`read` is given the texts of each language together. Those that nothing reads have no language."""
        rows, groups, answers = as_texts(texts), dict[Codes, list[int]](), dict[int, T]()
        for at, text in enumerate(rows):
            try:
                groups.setdefault(self.languages_of(text), []).append(at)
            except UnreadLanguageError:
                groups.setdefault((), []).append(at)
        for codes, places in groups.items():
            answers.update(zip(places, read(codes, [rows[at] for at in places]), strict=True))
        return [answers[at] for at in range(len(rows))]

    def _results(self, codes: Codes, texts: list[str], locates: bool) -> list[Result]:
        if not codes:
            return [ResultInLanguage(0.0, False, {TOXICITY: 0.0}, [], True) for _ in texts]
        scorer, name = self.scorer_for(codes), "+".join(codes)
        found = (scorer.locate if locates else scorer.analyze)(texts)
        return [
            ResultInLanguage(each.score, each.toxic, each.labels, each.matches, each.unread, name) for each in found
        ]

    def _scorer_or_error(self, codes: Codes, texts: list[str]) -> Scorer:
        """A number cannot say that it was not read, so `languages_of` raises its error."""
        return self.scorer_for(codes or self.languages_of(texts[0]))

    def _is_toxic_only_in(self, rival: str, text: str) -> bool:
        """A costly scorer is not asked, as it reads a text alike in all its languages."""
        cheap = [each for each in members_of(self.scorer_for((rival,))) if each.abilities.is_cheap]
        is_toxic = any(each.score([text])[0] >= self.threshold for each in cheap)
        return is_toxic and self.scorer_for(self.languages[:1]).score([text])[0] < self.threshold


@lru_cache(maxsize=4096)
def _stated(name: str) -> Codes:
    """Common Crawl gives several, as in `eng,fra`."""
    return tuple(dict.fromkeys(filter(None, map(find_language, name.split(",")))))


def _why_unread(codes: Codes, stated: str) -> str:
    if codes:
        return f"there is no word list or classifier for {describe_language(codes[0])}"
    if stated.strip().lower() in ("", "und", "unk", "un", "unknown", "null", "none", "nan", "zxx", "mul", "auto"):
        return f"unknown language {stated.strip()!r}" if stated.strip() else "the row names no language"
    try:
        return resolve_language(stated[:_LONGEST_NAME])
    except InputError as error:
        return str(error).rstrip("?")
