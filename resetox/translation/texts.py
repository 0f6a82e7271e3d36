"""Translates whole texts: takes them apart into plain sentences, and builds a row from the sentences' rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resetox.translation.job import Job
from resetox.translation.kept.alphabet import Alphabet
from resetox.translation.kept.cover import SUPPLIES, Cover
from resetox.translation.kept.messages import Part, Plan, plan_for, text_of
from resetox.translation.kept.pieces import Piece, pieces_in
from resetox.translation.kept.restoring import Restored, restored
from resetox.translation.layout import Layout, Splitter
from resetox.translation.result import Translation, worst
from resetox.translation.sentences import SentenceTranslator
from resetox.translation.trace import Trace
from toxcls import Finding
from toxcls.compare.finding import confidence_of
from toxcls.text.scripts import script_of
from toxcls.text.words import Span

IN_PARTS = "a sentence was too long for the model, and was translated in parts"

_LONGEST_SENTENCE = 512  # tokens; no translation model is trained on more


class _Text(NamedTuple):
    part: Part
    unknown: set[str]  # to the model
    pieces: list[Piece]
    layout: Layout


class TextTranslator:
    def __init__(self, sentences: SentenceTranslator) -> None:
        self.sentences = sentences
        self._model, self._settings = sentences.model, sentences.settings
        self._alphabet = Alphabet(self._model.tokenizer)
        self._split = Splitter(self._model.source, self._model.target, self._settings.split_sentences, self._fits)

    def translate(self, sources: Sequence[str]) -> list[Translation]:
        plans = list(map(plan_for, sources))
        texts = list(map(self._taken_apart, dict.fromkeys(part for plan, _ in plans for part in plan.parts())))
        covers, jobs = self._covered(texts)
        distinct = list(dict.fromkeys(jobs))
        rows = dict(zip(distinct, self.sentences.mitigated(distinct), strict=True))
        done = (self._restored(cover, job, rows[job]) for cover, job in zip(covers, jobs, strict=True))
        parts = {text.part: self._joined(text, [next(done) for _ in text.layout.sentences]) for text in texts}
        return [self._built(source, *plan, parts) for source, plan in zip(sources, plans, strict=True)]

    def _taken_apart(self, part: Part) -> _Text:
        unknown = self._alphabet.unknown_in(part.text)
        pieces = pieces_in(part.text, unknown, part.counts)
        return _Text(part, unknown, pieces, self._split(part.text, pieces))

    def _fits(self, sentence: str) -> bool:
        limit = min(self._model.longest_source, _LONGEST_SENTENCE)
        return len(sentence.encode()) < limit // 2 or len(self._model.tokenize([sentence])[0]) <= limit

    def _covered(self, texts: Sequence[_Text]) -> tuple[list[Cover], list[Job]]:
        """The plain translation of each sentence. Where a stand-in goes astray, it is tried with other ones."""
        places = [(text.part, sentence) for text in texts for sentence in text.layout.sentences]
        jobs: dict[str, Job] = {}
        best: dict[int, tuple[int, Cover, Job]] = {}
        for attempt in range(len(SUPPLIES)):
            covers = {
                at: Cover(part.text, *sentence, attempt, part.sample)
                for at, (part, sentence) in enumerate(places)
                if not attempt or best[at][0]
            }
            sources = {at: self._alphabet.respelt(cover.text) for at, cover in covers.items()}
            new = [source for source in dict.fromkeys(sources.values()) if source not in jobs]
            jobs.update(zip(new, self.sentences.plain(new), strict=True))
            for at, cover in covers.items():
                faults = cover.faults_in(jobs[sources[at]].baseline)
                if not attempt or faults < best[at][0]:
                    best[at] = faults, cover, jobs[sources[at]]
        return [cover for _, cover, _ in best.values()], [job for _, _, job in best.values()]

    def _restored(self, cover: Cover, job: Job, row: Translation) -> Translation:
        if not cover.spots:
            return row
        baseline = restored(cover, row.baseline, job.trace.table)
        final = baseline if row.translation == row.baseline else self._restored_cure(cover, job, row.translation)
        matches = [_moved(each, baseline.moved((each.start, each.end))) for each in row.matches]
        warnings, review = row.warnings + final.warnings, row.review or bool(final.warnings)
        return replace(
            row, translation=final.text, baseline=baseline.text, matches=matches, warnings=warnings, review=review
        )

    def _restored_cure(self, cover: Cover, job: Job, cure: str) -> Restored:
        def attention(source_spans: Sequence[Span], spans: Sequence[Span]) -> NDArray[np.float32]:
            tokens = *self._model.opening_tokens[1:], *self._model.target_tokens(cure)
            return Trace(self._model, job.source, tokens[: self._model.max_new_tokens]).table(source_spans, spans)

        return restored(cover, cure, attention)

    def _joined(self, text: _Text, rows: Sequence[Translation]) -> Translation:
        layout, baselines = text.layout, [row.baseline for row in rows]
        matches = [
            _moved(each, (each.start + offset, each.end + offset))
            for row, offset in zip(rows, layout.offsets(baselines), strict=True)
            for each in row.matches
        ]
        baseline = layout.joined(baselines)
        matches = sorted([*matches, *self._copied(text.pieces, baseline, matches)], key=lambda each: each.start)
        warnings = [IN_PARTS] if layout.was_cut else []
        warnings += _unread(text)
        return _row(text.part.text, layout.joined([row.translation for row in rows]), baseline, matches, warnings, rows)

    def _copied(self, pieces: Sequence[Piece], baseline: str, known: Sequence[Finding]) -> Iterator[Finding]:
        """The listed words in what the model never saw. They are the source's own, but the row is not clean."""
        scorer = self.sentences.judge.scorer
        if scorer.abilities.names_words and pieces:
            kept, seen = [piece.text for piece in pieces], {(each.start, each.end) for each in known}
            entries = {match.entry for result in scorer.analyze(kept) for match in result.matches}
            for match in scorer.analyze([baseline])[0].matches if entries else ():
                if match.entry and match.entry in entries and (match.start, match.end) not in seen:
                    written = baseline[match.start : match.end]
                    yield Finding(match.entry, match.start, match.end, match.score, "copied", written)

    def _built(self, source: str, plan: Plan, doubts: list[str], parts: Mapping[Part, Translation]) -> Translation:
        rows = {part: parts[part] for part in plan.parts()}
        baseline = plan.built({part: row.baseline for part, row in rows.items()})
        matches, at = [], 0
        for text, part, start in baseline:
            own = (each for each in rows[part].matches if 0 <= each.start - start < len(text)) if part else ()
            matches += [_moved(each, (at + each.start - start, at + min(each.end - start, len(text)))) for each in own]
            at += len(text)
        translation = text_of(plan.built({part: row.translation for part, row in rows.items()}))
        row = _row(source, translation, text_of(baseline), matches, doubts, list(rows.values()))
        emptied = row.status == "failed" and self._settings.on_failure == "empty" and self._settings.method != "none"
        return replace(row, translation="") if emptied else row


def _row(
    source: str, text: str, baseline: str, matches: list[Finding], warnings: list[str], parts: Sequence[Translation]
) -> Translation:
    status = worst([*(part.status for part in parts), "kept" if matches else "clean"])
    warnings = list(dict.fromkeys(chain(warnings, *(part.warnings for part in parts))))
    steps = [step for part in parts for step in part.steps]
    review = bool(warnings) or any(part.review for part in parts)
    return Translation(source, text, baseline, status, warnings, matches, steps, confidence_of(matches), review)


def _moved(finding: Finding, span: Span) -> Finding:
    return replace(finding, start=span[0], end=span[1])


def _unread(text: _Text) -> list[str]:
    """A name, or a quotation in another script, is right as it is. Any other word wanted translating."""
    unknown = text.unknown
    words = [piece.text for piece in text.pieces if piece.kind == "word" and not piece.text[0].isupper()]
    scripts = {script_of(char) for char in set(text.part.text) - unknown if char.isalpha()} if words else set()
    return [
        f"{word!r} was left untranslated, as the model does not know its letters"
        for word in words
        if any(char.isalpha() and char in unknown and (not scripts or script_of(char) in scripts) for char in word)
    ]
