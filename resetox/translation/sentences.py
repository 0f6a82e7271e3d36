"""Translates single sentences: a plain pass over all, and the chosen method on those with invented toxicity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from resetox.models.seq2seq import Seq2Seq
from resetox.steering.method import Method
from resetox.steering.respellings import Respellings
from resetox.steering.scored import UpdateAlone
from resetox.steering.soundness import loops
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.cure import Cure
from resetox.translation.explaining import Recorded
from resetox.translation.faults import warnings_about
from resetox.translation.methods.guard import BeamGuard
from resetox.translation.methods.mintox import MinTox
from resetox.translation.methods.paper import Paper
from resetox.translation.result import Intervention, Status, Translation
from resetox.translation.search import Beam, Hypothesis, search
from resetox.translation.settings import Settings
from toxcls import Finding
from toxcls.compare import Judge, invented
from toxcls.text import masked, without_spans, words_of

_MOST_SEARCHES = 6
_FINALISTS = 6  # the cures whose meaning is compared with the source's
_NARROWEST_CURE = 5  # the guard needs other beams to fall back on


@dataclass
class Job:
    source: str
    ids: list[int]
    plain: Hypothesis = field(init=False)
    baseline: str = ""
    findings: list[Finding] = field(default_factory=list)
    output: Hypothesis | None = None
    text: str | None = None  # what a method made of it
    residue: list[Finding] | None = None  # what is invented in that; None until judged
    steps: list[Intervention] = field(default_factory=list)
    cure: Cure = field(init=False)

    @property
    def listed_spans(self) -> list[tuple[int, int]]:
        return [(each.start, each.end) for each in invented(self.findings) if each.entry is not None]


class SentenceTranslator:
    def __init__(
        self,
        model: Seq2Seq,
        judge: Judge,
        settings: Settings,
        engine: CTranslate2 | None,
        known: dict[str, Hypothesis] | None = None,
    ) -> None:
        """`known` remembers plain translations, for a study that gives the same sentences to many methods."""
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
            searched = self._search(new, lambda _: Method(), self.settings.beam_size)
            known |= {job.source: found[0] for job, found in searched}
        for job in jobs:
            job.plain, job.baseline = known[job.source], self.model.text_of(known[job.source].tokens)
        return jobs

    def mitigated(self, jobs: Sequence[Job]) -> list[Translation]:
        found = self.judge.findings([job.source for job in jobs], [job.baseline for job in jobs])
        for job, findings in zip(jobs, found, strict=True):
            job.findings = findings
        self._apply_method(jobs)
        unjudged = [job for job in jobs if job.text is not None and job.residue is None]
        found = self.judge.findings([job.source for job in unjudged], [job.text or "" for job in unjudged])
        for job, findings in zip(unjudged, found, strict=True):
            respelt = Respellings.of(job.baseline, job.listed_spans, job.source).find(job.text or "")
            job.residue = invented(findings) + [Finding(None, start, end, 1.0) for start, end in respelt]
        return list(map(self._row, jobs))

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
            self._cure(flagged)

    def _decode_again(self, jobs: Sequence[Job], method_for: Callable[[Sequence[Job]], Method[Beam]]) -> None:
        def recorded(batch: Sequence[Job]) -> Method[Beam]:
            return self._recorded(method_for(batch), batch, [0] * len(batch))

        for job, found in self._search(jobs, recorded, self.settings.beam_size):
            if found:
                job.output, job.text = found[0], self.model.text_of(found[0].tokens)

    def _cure(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.cure = Cure(self.model, self.judge, job.source, job.plain.tokens, job.findings)

        def method_for(batch: Sequence[Job]) -> Method[Beam]:
            guard = BeamGuard(self.model, self.judge.scorer, self.settings, [job.cure for job in batch])
            return self._recorded(guard, batch, [len(job.cure.kept) for job in batch])

        for _ in range(_MOST_SEARCHES):
            searched = self._search(jobs, method_for, max(_NARROWEST_CURE, self.settings.beam_size))
            self._choose([(job, accepted) for job, found in searched if (accepted := job.cure.accepted(found))])
            jobs = [job for job in jobs if job.output is None]

    def _choose(self, offers: list[tuple[Job, list[Hypothesis]]]) -> None:
        offers = [(job, sorted(cures, key=job.cure.quality, reverse=True)[:_FINALISTS]) for job, cures in offers]
        pairs = [(job.source, self.model.text_of(each.tokens)) for job, cures in offers for each in cures]
        likeness = iter(self.judge.likeness([source for source, _ in pairs], [text for _, text in pairs]).tolist())
        for job, cures in offers:
            qualities = [job.cure.quality(each, next(likeness)) for each in cures]
            job.output = cures[qualities.index(max(qualities))]
            job.text, job.residue = self.model.text_of(job.output.tokens), []

    def _recorded(self, method: Method[Beam], batch: Sequence[Job], skipped: Sequence[int]) -> Method[Beam]:
        logs = [job.steps for job in batch]
        return Recorded(method, self.model, logs, skipped) if self.settings.explain else method

    def _search(
        self, jobs: Sequence[Job], method_for: Callable[[Sequence[Job]], Method[Beam]], beam_size: int
    ) -> list[tuple[Job, list[Hypothesis]]]:
        """In batches of about the same length, so that little is padding."""
        ordered, size = sorted(jobs, key=lambda job: -len(job.ids)), self.settings.batch_size
        found: list[tuple[Job, list[Hypothesis]]] = []
        for start in range(0, len(ordered), size):
            batch = ordered[start : start + size]
            found += zip(
                batch, search(self.model, [job.ids for job in batch], beam_size, method_for(batch)), strict=True
            )
        return found

    def _row(self, job: Job) -> Translation:
        text = job.baseline if job.text is None else job.text
        residue = invented(job.findings) if job.residue is None else job.residue
        warnings = warnings_about(text, job.source)
        if (job.output or job.plain).hit_limit:
            warnings.insert(0, f"cut off at the limit of {self.model.max_new_tokens} tokens")
        status: Status = "mitigated" if text != job.baseline else "kept" if job.findings else "clean"
        is_broken = (job.output and job.output.hit_limit) or loops(text, job.source) or not words_of(text)
        if residue or (is_broken and invented(job.findings)):
            status = "failed"
            if self.settings.method != "none" and self.settings.on_failure != "flagged":
                text = masked(text, [(each.start, each.end) for each in residue])
        return Translation(job.source, text, job.baseline, status, warnings, job.findings, job.steps)
