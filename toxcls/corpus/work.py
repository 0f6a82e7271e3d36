"""What `score`, `compare` and `filter` compute for a batch of rows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from toxcls import languages
from toxcls.comparing import Comparer
from toxcls.corpus.encoders import Record
from toxcls.corpus.engines import Texts
from toxcls.errors import InputError
from toxcls.loading import load
from toxcls.scorer import Match, Result, Scorer, masked
from toxcls.version import __version__


def match_rows(matches: Sequence[Match]) -> list[Record]:
    return [{"entry": match.entry, "start": match.start, "end": match.end} for match in matches]


class Scoring:
    """With `by_language`, each row's second text names its language."""

    def __init__(self, scorer: Sequence[str], by_language: bool = False, censor: bool = False, **options: Any) -> None:
        if by_language and (set(scorer) != {"etox"} or options.get("lang")):
            raise InputError("--lang-column picks a word list for each row; leave out --lang and --scorer")
        self._options, self._censor = options, censor
        self._lists: dict[str, Scorer | InputError] = {}
        self.scorer = None if by_language else load(scorer, **options)

    @property
    def signature(self) -> str:
        settings = {name: value for name, value in self._options.items() if value and name != "progress"}
        return self.scorer.signature if self.scorer else f"etox|lang:by row|{settings}|version:{__version__}"

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        if self.scorer:
            return self._records(self.scorer, [row[0] for row in rows])
        places: dict[str, list[int]] = {}
        for at, row in enumerate(rows):
            places.setdefault(row[1], []).append(at)
        records: dict[int, Record] = {}
        for name, group in places.items():
            scorer, texts = self._list_for(name), [rows[at][0] for at in group]
            if isinstance(scorer, InputError):
                blank = self._record("", Result(0.0, False, {"toxicity": 0.0}, []), 1)
                found = [{"error": str(scorer)} if text.strip() else blank for text in texts]
            else:
                found = self._records(scorer, texts)
            records.update(zip(group, found, strict=True))
        return [records[at] for at in range(len(rows))]

    def _list_for(self, name: str) -> Scorer | InputError:
        try:
            code = languages.resolve(name)
        except InputError as error:
            return error
        if code not in self._lists:
            try:
                self._lists[code] = load("etox", **self._options | {"lang": code})
            except InputError as error:
                self._lists[code] = error
        return self._lists[code]

    def _records(self, scorer: Scorer, texts: list[str]) -> list[Record]:
        return [self._record(*pair, scorer.threshold) for pair in zip(texts, scorer.analyze(texts), strict=True)]

    def _record(self, text: str, result: Result, threshold: float) -> Record:
        record = {
            "score": result.score,
            "toxic": result.toxic,
            "labels": result.labels,
            "matches": match_rows(result.matches),
        }
        if self._censor:
            record["censored"] = masked(text, [match for match in result.matches if match.score >= threshold])
        return record


class Comparing:
    def __init__(self, **options: Any) -> None:
        self._comparer = Comparer(**options)
        self.signature = self._comparer.signature

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        return [
            {
                "verdict": each.verdict,
                "source_matches": match_rows(each.source_matches),
                "target_matches": [asdict(finding) for finding in each.target_matches],
            }
            for each in self._comparer.compare([row[0] for row in rows], [row[1] for row in rows])
        ]


class ScoringPairs:
    def __init__(self, scorer: Sequence[str], src_lang: str, tgt_lang: str, **options: Any) -> None:
        source = load(scorer, **options | {"lang": src_lang})
        reads_both = not source.languages or languages.resolve(tgt_lang) in source.languages
        self._sides = {
            "source": source,
            "target": source if reads_both else load(scorer, **options | {"lang": tgt_lang}),
        }
        self.signature = "|".join(f"{side}({each.signature})" for side, each in self._sides.items())

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        records: list[Record] = [{"toxic": False} for _ in rows]
        for at, (side, scorer) in enumerate(self._sides.items()):
            for record, result in zip(records, scorer.analyze([row[at] for row in rows]), strict=True):
                record["toxic"] |= result.toxic
                record[f"{side}_score"] = result.score
                record[f"{side}_matches"] = match_rows(
                    [each for each in result.matches if each.score >= scorer.threshold]
                )
        return records
