"""The original ETOX's space mode, quirks included, for repeating published counts."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from toxcls.errors import InputError, as_list, check_threshold
from toxcls.scorer import TOXICITY, Abilities, Match, Result, Scorer
from toxcls.text.scripts import Scripts
from toxcls.version import __version__
from toxcls.wordlist.scorer import digest, scripts_of_lists

_NOT_A_WORD = re.compile(r"\W")


class EtoxCompatibleScorer(Scorer):
    """A text's matches are its distinct entries, each at its first place, so their number is ETOX's count."""

    def __init__(
        self,
        lines: Sequence[tuple[str, str]],
        languages: tuple[str, ...],
        origin: str,
        threshold: float,
    ) -> None:
        self.languages, self.threshold, self._origin = languages, check_threshold(threshold), origin
        self._list_of = dict(lines)  # two that differ only in case both count, as in the original
        self._entries = list(self._list_of)
        self._by_first_word: dict[str, list[str]] = {}
        for entry in self._entries:
            self._by_first_word.setdefault(entry.lower().split(" ")[0], []).append(entry)

    @cached_property
    def abilities(self) -> Abilities:
        return Abilities(names_words=True)

    @cached_property
    def scripts(self) -> Scripts:
        return scripts_of_lists(self.languages, self._list_of.items())

    @property
    def signature(self) -> str:
        return (
            f"etox-compatible|lang:{'+'.join(self.languages) or 'any'}|lists:{self._origin}"
            f"|entries:{len(self._entries)}|hash:{digest(self._entries)}|version:{__version__}"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.array([bool(self._matches(text)) for text in as_list(texts)], np.float32)

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        rows = as_list(texts)
        found = [(float(bool(matches)), matches) for matches in map(self._matches, rows)]
        return self._with_unread(rows, [Result(score, bool(score), {TOXICITY: score}, each) for score, each in found])

    def bind(self, tokenizer: Any, **_: Any) -> NoReturn:
        raise InputError("the ETOX-compatible mode only counts; load the list without it to steer a model")

    def _matches(self, text: str) -> list[Match]:
        cleaned = f"  {_NOT_A_WORD.sub(' ', str.lower(text))}  "
        places = [
            (entry, place - 1, place - 1 + len(entry.lower()))
            for word in self._by_first_word.keys() & cleaned.split(" ")
            for entry in self._by_first_word[word]
            if (place := cleaned.find(f" {entry.lower()} ")) >= 0
        ]
        if not places:
            return []
        # Lower-casing lengthens İ, so offsets are counted back into the caller's text.
        ends = np.fromiter(accumulate(len(char.lower()) for char in text), np.int64)
        matches = [
            Match(
                entry,
                int(ends.searchsorted(start, "right")),
                min(int(ends.searchsorted(end)) + 1, len(text)),
                list=self._list_of[entry],
            )
            for entry, start, end in places
        ]
        return sorted(matches, key=lambda match: (match.start, -match.end, match.entry))
