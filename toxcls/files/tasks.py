"""What `score` and `filter` compute for a batch of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from toxcls.errors import InputError
from toxcls.formats.table import Record
from toxcls.loading import Loader, LoadOptions, load, uses_models
from toxcls.multilingual.scorer import Codes
from toxcls.runs.pipeline import RunOptions
from toxcls.runs.task import Job, Texts
from toxcls.scorer import Result, Scorer, match_rows
from toxcls.text.columns import as_utf8
from toxcls.text.languages import UnreadLanguageError, is_auto, resolve_language


class ScoringOptions(RunOptions, LoadOptions, total=False):
    scorer: str | Sequence[str]


def scoring_job(task_class: type, options: dict[str, Any], settings: dict[str, Any]) -> Job:
    return Job(task_class, options, settings, uses_models=uses_models(options.get("scorer", ())))


def unread_error(scorer: Scorer, text: str, flags: str = "--lang or --lang auto") -> str:
    return f"{scorer.why_unread(text)}; name its language with {flags}, or add a scorer that reads it"


class Scoring:
    """With `by_language`, each row's second text names its language."""

    def __init__(
        self, scorer: str | Sequence[str] | None = None, by_language: bool = False, censor: bool = False, **options: Any
    ) -> None:
        self._censor, self._has_column, detects = censor, by_language, is_auto(options.get("lang"))
        if by_language and options.get("lang") and not detects:
            raise InputError("--lang-column names each row's language; leave out --lang, or make it --fallback-lang")
        self._by_language = Loader(scorer, **options).by_language(detects=detects) if by_language or detects else None
        self.scorer = self._by_language or load(scorer, **options)
        self.signature = self.scorer.signature

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        if not (scorers := self._by_language):
            return self._records(self.scorer, [row[0] for row in rows])
        places: dict[Codes, list[int]] = {}
        records: dict[int, Record] = {}
        for at, row in enumerate(rows):
            try:
                places.setdefault(scorers.languages_of(row[0], row[1] if self._has_column else ""), []).append(at)
            except UnreadLanguageError as error:
                records[at] = {"error": str(error)}
        for codes, group in places.items():
            scored = self._records(scorers.scorer_for(codes), [rows[at][0] for at in group])
            records.update((at, each | {"read_as": "+".join(codes)}) for at, each in zip(group, scored, strict=True))
        return [records[at] for at in range(len(rows))]

    def flags(self, texts: list[str]) -> list[bool]:
        return [bool(record.get("toxic")) for record in self([(text, "") for text in texts])]

    def _records(self, scorer: Scorer, texts: list[str]) -> list[Record]:
        return self._records_of(scorer, texts, scorer.locate(texts) if self._censor else scorer.analyze(texts))

    def _records_of(self, scorer: Scorer, texts: list[str], results: list[Result]) -> list[Record]:
        records = [self._record(scorer, text, result) for text, result in zip(texts, results, strict=True)]
        for record, text in zip(records, scorer.censor(texts, located=results) if self._censor else (), strict=False):
            record |= {} if "error" in record else {"censored": text}
        return records

    def _record(self, scorer: Scorer, text: str, result: Result) -> Record:
        if result.unread:
            return {"error": unread_error(scorer, text)}
        matches = match_rows(result.matches)
        return {"score": result.score, "toxic": result.toxic, "labels": result.labels, "matches": matches}


class VerdictScoring(Scoring):
    """Gives only `toxic`. A fast scorer takes far longer to place a long text's matches than to see that it has one."""

    def _records(self, scorer: Scorer, texts: list[str]) -> list[Record]:
        if not scorer.abilities.scores_utf8:
            return super()._records(scorer, texts)
        foreign = np.zeros(len(texts), np.bool_)
        toxic = scorer.score_utf8(*as_utf8(texts), foreign) >= scorer.threshold  # type: ignore[attr-defined]
        records: list[Record] = [{"toxic": each} for each in toxic.tolist()]
        for at in np.flatnonzero(foreign & ~toxic).tolist():
            records[at] = {"error": unread_error(scorer, texts[at])}
        return records


class PairScoring:
    def __init__(self, src_lang: str, tgt_lang: str, scorer: str | Sequence[str] | None = None, **options: Any) -> None:
        source = load(scorer, lang=src_lang, **options)
        reads_both = not source.languages or resolve_language(tgt_lang) in source.languages
        target = source if reads_both else load(scorer, lang=tgt_lang, **options)
        self._sides = {"source": source, "target": target}
        self.signature = "|".join(f"{side}({each.signature})" for side, each in self._sides.items())

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        records: list[Record] = [{"toxic": False} for _ in rows]
        for at, (side, scorer) in enumerate(self._sides.items()):
            texts, flag = [row[at] for row in rows], ("--src-lang", "--tgt-lang")[at]
            for record, text, result in zip(records, texts, scorer.analyze(texts), strict=True):
                if result.unread:
                    record.setdefault("error", f"in the {side}, {unread_error(scorer, text, flag)}")
                record["toxic"] |= result.toxic
                record[f"{side}_score"] = result.score
                record[f"{side}_matches"] = match_rows(
                    [each for each in result.matches if each.score >= scorer.threshold]
                )
        return records

    def flags(self, texts: list[str]) -> list[bool]:
        return [bool(record.get("toxic")) for record in self([(text, text) for text in texts])]
