"""How thickly a text's matches lie, so that one word need not condemn a long document."""

import re

from toxcls.combining import highest, members_of
from toxcls.errors import InputError
from toxcls.files.tasks import Scoring, VerdictScoring
from toxcls.formats.table import Record
from toxcls.scorer import Scorer
from toxcls.text.scripts import foreign_places
from toxcls.text.words import word_count

_PASSAGE = re.compile(r"\S.{0,399}(?!\S)|\S{400}", re.DOTALL)  # about a window, and cut at a space if there is one
_WORDS_FOR_A_MATCH = 10  # in a passage that a classifier flags without naming a word


def check_density(most: float | None) -> float | None:
    if most is not None and not 0 <= most < 1000:
        raise InputError(f"--max-density counts matches in 1,000 words, so it must be from 0 to below 1000, not {most}")
    return None if most is None else float(most)


def is_too_toxic(record: Record, max_density: float | None) -> bool:
    return bool(record["toxic"] and (max_density is None or record["density"] > max_density))


def cheapest_task(*, needs_density: bool, needs_matches: bool) -> type[Scoring]:
    return DensityScoring if needs_density else Scoring if needs_matches else VerdictScoring


class DensityScoring(Scoring):
    """A toxic row's record also has its `density`, in matches in 1,000 words, and the `entries` behind it."""

    def _records(self, scorer: Scorer, texts: list[str]) -> list[Record]:
        results, threshold = scorer.analyze(texts), scorer.threshold
        records = self._records_of(scorer, texts, results)
        toxic = [at for at, result in enumerate(results) if result.toxic]
        for at, flagged in zip(toxic, _flagged_words(scorer, [texts[at] for at in toxic]), strict=True):
            named = [each.entry for each in results[at].matches if each.entry and each.score >= threshold]
            if scorer.abilities.names_words:  # and where no word is at fault, a sentence
                flagged = sum(word_count(texts[at][it.start : it.end]) for it in results[at].matches if not it.entry)
            count = max(len(named), flagged / _WORDS_FOR_A_MATCH, 1)
            records[at] |= {"density": 1000 * count / max(word_count(texts[at]), 1), "entries": named}
        for at in set(toxic).intersection(foreign_places(texts, scorer.scripts)):
            records[at]["density"] = 1000.0  # words that were not read dilute nothing
        return records


def _flagged_words(scorer: Scorer, texts: list[str]) -> list[int]:
    """A classifier that names no words gives only a text's worst window, so it reads each text again, in passages."""
    counts = [0] * len(texts)
    if texts and (members := [each for each in members_of(scorer) if not each.abilities.names_words]):
        passages = [(at, passage) for at, text in enumerate(texts) for passage in _PASSAGE.findall(text)]
        for (at, passage), score in zip(passages, highest(*members).score([each for _, each in passages]), strict=True):
            counts[at] += word_count(passage) if score >= scorer.threshold else 0
    return counts
