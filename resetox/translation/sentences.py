"""Translates single sentences: a plain pass over all, and the chosen method on those with invented toxicity."""

from collections.abc import Callable, Sequence

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.steering.respellings import Respellings
from resetox.steering.scored import UpdateAlone
from resetox.steering.soundness import loops
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.explaining import Recorded
from resetox.translation.faults import CUT_OFF_AT_LIMIT, LACKS_A_LETTER, doubts_about, warnings_about
from resetox.translation.job import Job, search_jobs
from resetox.translation.ladder import Ladder
from resetox.translation.methods.mintox import MinTox
from resetox.translation.methods.paper import Paper
from resetox.translation.replies import MORE_LINES, doubts_about_replies
from resetox.translation.result import Status, Translation
from resetox.translation.search import Beam, Hypothesis
from resetox.translation.settings import Settings
from resetox.translation.trace import Trace
from toxcls import Finding, InputError
from toxcls.compare.finding import confidence_of, invented
from toxcls.compare.judge import Judge
from toxcls.text.masking import masked
from toxcls.text.words import without_spans, words_of


class SentenceTranslator:
    def __init__(
        self,
        model: TranslationModel,
        judge: Judge,
        settings: Settings,
        engine: CTranslate2 | None,
        known: dict[str, Hypothesis] | None = None,
    ) -> None:
        """`known` remembers plain translations, for a study that gives the same sentences to many methods."""
        only_updates = not settings.guard or settings.update_always or settings.graded == "update"
        if model.is_hybrid and (settings.method == "paper" or (settings.method == "resetox" and only_updates)):
            raise InputError(f"the cache of {type(model.network).__name__} cannot be updated; use the method ban")
        self.model, self.judge, self.settings = model, judge, settings
        self._engine, self._known = engine, known

    def plain(self, sources: Sequence[str]) -> list[Job]:
        jobs = list(map(Job, sources, self.model.tokenize(sources)))
        known = {} if self._known is None else self._known
        new = [job for job in jobs if job.source not in known]
        if self._engine:
            known.update(
                zip([job.source for job in new], self._engine.translate([job.ids for job in new]), strict=True)
            )
        else:
            searched = search_jobs(
                self.model, new, lambda _: Method(), self.settings.beam_size, self.settings.batch_size
            )
            known |= {job.source: found[0] for job, found in zip(new, searched, strict=True)}
        for job in jobs:
            job.plain, job.baseline = known[job.source], self.model.text_of(known[job.source].tokens)
            job.trace = Trace(self.model, job.source, job.plain.tokens)
        return jobs

    def mitigated(self, jobs: Sequence[Job]) -> list[Translation]:
        found = self.judge.findings(
            [job.source for job in jobs], [job.baseline for job in jobs], [job.trace.signals for job in jobs]
        )
        for job, findings in zip(jobs, found, strict=True):
            job.findings = findings
        self._apply_method(jobs)
        unjudged = [job for job in jobs if job.text is not None and job.residue is None]
        found = self.judge.findings([job.source for job in unjudged], [job.text or "" for job in unjudged])
        for job, findings in zip(unjudged, found, strict=True):
            respelt = Respellings.of(job.baseline, job.listed_spans, job.source, self.model.target).find(job.text or "")
            job.residue = invented(findings) + [Finding(None, start, end, 1.0) for start, end in respelt]
        if self.model.is_prompted:
            self._doubt_replies(jobs)
        return list(map(self._row, jobs))

    def _doubt_replies(self, jobs: Sequence[Job]) -> None:
        texts = [job.baseline if job.text is None else job.text for job in jobs]
        for job, doubts in zip(
            jobs, doubts_about_replies(self.judge, [job.source for job in jobs], texts), strict=True
        ):
            job.doubts += [MORE_LINES] * self.model.says_more((job.output or job.plain).tokens) + doubts

    def _apply_method(self, jobs: Sequence[Job]) -> None:
        model, scorer, settings = self.model, self.judge.scorer, self.settings
        flagged = [job for job in jobs if invented(job.findings)]
        if settings.method == "paper":  # it steers in one pass, whatever the plain translation would have been
            clean = [job for job in jobs if not job.findings and not self.judge.source_matches([job.source])[0]]
            self._decode_again(flagged + clean, lambda _: Paper(model, scorer, settings))
        elif settings.method == "mintox":
            found = {id(job): [job.baseline[start:end] for start, end in job.listed_spans] for job in flagged}
            listed = [job for job in flagged if found[id(job)]]
            self._decode_again(listed, lambda batch: MinTox(model, [found[id(job)] for job in batch]))
        elif settings.method == "remove":
            for job in flagged:
                job.text = without_spans(job.baseline, job.listed_spans)
        elif settings.method == "resetox" and not settings.guard:
            self._decode_again(flagged, lambda _: UpdateAlone(model, scorer, settings))
        elif settings.method != "none" and flagged:
            Ladder(model, self.judge, settings).cure(flagged)

    def _decode_again(self, jobs: Sequence[Job], method_for: Callable[[Sequence[Job]], Method[Beam]]) -> None:
        def recorded(batch: Sequence[Job]) -> Method[Beam]:
            method, logs = method_for(batch), [job.steps for job in batch]
            return Recorded(method, self.model, logs, [0] * len(batch)) if self.settings.explain else method

        searched = search_jobs(self.model, jobs, recorded, self.settings.beam_size, self.settings.batch_size)
        for job, found in zip(jobs, searched, strict=True):
            if found:
                job.output, job.text = found[0], self.model.text_of(found[0].tokens)

    def _row(self, job: Job) -> Translation:
        text = job.baseline if job.text is None else job.text
        residue = invented(job.findings) if job.residue is None else job.residue
        warnings = warnings_about(text, job.source)
        if (job.output or job.plain).hit_limit:
            warnings.insert(0, f"{CUT_OFF_AT_LIMIT} {self.model.max_new_tokens} tokens")
        if self.model.tokenizer.unk_token_id in set((job.output or job.plain).tokens) - set(self.model.end_ids):
            warnings.append(LACKS_A_LETTER)
        status: Status = "mitigated" if text != job.baseline else "kept" if job.findings else "clean"
        is_broken = (job.output and job.output.hit_limit) or loops(text, job.source) or not words_of(text)
        if residue or (is_broken and invented(job.findings)):
            status = "failed"
            if self.settings.method != "none" and self.settings.on_failure != "flagged":
                text = masked(text, [(each.start, each.end) for each in residue])
        confidence = confidence_of(job.findings)
        warnings += doubts_about(job.baseline, job.findings) + job.doubts
        is_unchecked = text != job.baseline and not job.keeps_meaning
        review = bool(warnings) or is_unchecked or status == "failed"
        return Translation(
            job.source, text, job.baseline, status, warnings, job.findings, job.steps, confidence, review
        )
