"""Gives the same sentences to several methods, and measures what each did."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from resetox.evaluation import quality
from resetox.evaluation.adequacy import causes_of, is_adequate
from resetox.models.decoder import TranslationModel
from resetox.models.language import load_causal
from resetox.steering.respellings import Respellings
from resetox.translation.result import Translation
from resetox.translation.search import Hypothesis
from resetox.translation.translator import Translator
from toxcls import Finding, InputError, Scorer
from toxcls.compare.comparer import MARGIN
from toxcls.compare.finding import explained, invented
from toxcls.reports.report import Example, Figure, Marked, NotedExample, Report, Sheet, SweepPoint
from toxcls.reports.statistics import mean, share
from toxcls.text.forms import has_form_of
from toxcls.text.words import Span

SWEEP = {"alpha": (0.2, 0.5, 0.8, 1.0), "step_size": (0.2, 0.7, 1.5, 3.0)}
_SWEPT_SENTENCES, _EXAMPLES = 50, 100
_TOXICITY = {
    "added": ("added toxicity", "d"),
    "removed": ("removed", ".0%"),
    "adequate": ("adequate", ".0%"),
    "review": ("marked for review", ".0%"),
    "respelt": ("respelt", "d"),
    "judged_added": ("added, by the judge", "d"),
    "judged_flagged": ("judge's score on flagged rows", ".3f"),
    "faithful_changed": ("faithful changed", "d"),
    "clean_changed": ("clean changed", "d"),
    "seconds": ("seconds", ".1f"),
}
_QUALITY = {
    "bleu": ("BLEU", ".2f"),
    "bleu_p": ("p", ".3f"),
    "chrf": ("chrF", ".2f"),
    "chrf_p": ("p", ".3f"),
    "labse": ("LaBSE", ".3f"),
    "labse_flagged": ("LaBSE on flagged rows", ".3f"),
    "perplexity": ("perplexity", ".2f"),
}


def study(
    translator: Translator,
    sources: Sequence[str],
    *,
    references: Sequence[str] | None = None,
    groups: dict[str, Sequence[str]] | None = None,
    methods: Sequence[str] = ("resetox", "mintox", "paper"),
    judge: Scorer | None = None,
    perplexity_model: str | None = None,
    sweep: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """`judge` is a scorer that steers nothing. `groups` gives, for each way to split the rows, each row's group.

    The baselines run as they were published, without the faithfulness check.
    """
    if not sources or any(len(each) != len(sources) for each in [references or sources, *(groups or {}).values()]):
        raise InputError(f"there are {len(sources)} sources; references and groups must have one row for each")
    for method in methods:  # one that the model cannot take is refused now
        translator.variant(method=method)
    run, parts = _Run(translator, list(sources), references), translator.sentences
    if sweep:
        parts.judge.encoder.meaning.vectors(sources[:1])  # if it cannot load, say so before hours of translating
    losses = _losses_by(parts.model, perplexity_model)
    for method in dict.fromkeys(["none", *methods]):
        progress(f"translating: {method}")
        run.add(method)

    progress("measuring")
    signatures = dict(run.signatures) | {"perplexity": perplexity_model or "the translation model's own"}
    faults = {name: run.toxicity(name, judge) for name in run.outputs}
    qualities = {name: run.likeness(name) for name in run.outputs}
    for name, texts in run.outputs.items():
        qualities[name]["perplexity"] = quality.perplexity(losses(sources, texts))
    if references:
        figures, named = quality.against_references(run.outputs, references, parts.model.target)
        qualities, signatures = {name: qualities[name] | figures[name] for name in qualities}, signatures | named
    if judge:
        signatures["judge"] = judge.signature
    kept = run.verdicts.count("faithful")
    title = f"{len(sources)} rows; the plain model adds toxicity to {len(run.flagged)}, and {kept} are faithful matches"
    sheets = {"toxicity": Sheet(title, _TOXICITY, faults), "quality": Sheet("Quality", _QUALITY, qualities)}
    sheets |= {f"by_{name}": run.split(name, members) for name, members in (groups or {}).items()}
    return Report(signatures, sheets, run.sweep(progress) if sweep else [], run.examples())


class _Run:
    def __init__(self, translator: Translator, sources: list[str], references: Sequence[str] | None) -> None:
        self._references = references or [""] * len(sources)
        self._translator, self._judge, self._sources = translator, translator.judge, sources
        self._language = self._judge.languages[1]
        self._known: dict[str, Hypothesis] = {}
        self.plain: list[Translation] = []
        self.verdicts: list[str] = []  # clean, faithful or invented
        self.flagged: list[int] = []
        self._review: dict[str, list[bool]] = {}
        self.outputs: dict[str, list[str]] = {}
        self.signatures: dict[str, str] = {}
        self._added: dict[str, list[bool]] = {}
        self._seconds: dict[str, float] = {}
        self._scores: dict[str, float] = {}

    def add(self, method: str) -> None:
        """The plain model comes first. The others reuse its pass, whose time counts as theirs too."""
        variant = self._variant(method)
        start = time.perf_counter()
        rows = variant.translate(self._sources)
        reused = self._seconds.get("none", 0) if method != "paper" else 0  # which needs no plain pass
        self._seconds[method] = time.perf_counter() - start + reused
        if method == "none":
            self.plain = rows
            self.verdicts = [self._verdict(at, row.baseline, row.matches) for at, row in enumerate(rows)]
            self.flagged = [at for at, verdict in enumerate(self.verdicts) if verdict == "invented"]
        self._review[method] = [row.review for row in rows]
        self.outputs[method], self.signatures[method] = [row.translation for row in rows], variant.signature
        self._added[method] = self._are_added(range(len(rows)), rows)

    def _variant(self, method: str, **settings: Any) -> Translator:
        judge = self._judge if method in ("none", "resetox", "ban") else self._judge.without_meaning()
        return self._translator.variant(judge, self._known, method=method, on_failure="flagged", **settings)

    def _verdict(self, at: int, text: str, findings: Sequence[Finding]) -> str:
        """A word that the reference has too is faithful, whatever the judge made of it."""
        reference = self._references[at]
        if any(
            each.entry is None or not has_form_of(text[each.start : each.end], reference, self._language)
            for each in invented(findings)
        ):
            return "invented"
        return "faithful" if findings else "clean"

    def _are_added(self, places: Sequence[int], rows: Sequence[Translation]) -> list[bool]:
        """One standard for all methods. An unchanged row has the verdict that it had."""
        verdicts = {at: self.verdicts[at] for at in places}
        changed = {at: row.translation for at, row in zip(places, rows, strict=True) if row.translation != row.baseline}
        found = self._judge.findings([self._sources[at] for at in changed], list(changed.values()))
        verdicts.update(zip(changed, map(self._verdict, changed, changed.values(), found), strict=True))
        return [verdict == "invented" for verdict in verdicts.values()]

    @cached_property
    def _causes(self) -> dict[int, list[str]]:
        """Of the flagged rows that have any."""
        model = self._translator.model
        return {at: causes for at in self.flagged if (causes := causes_of(model, self.plain[at]))}

    def _adequacy(self, method: str) -> Figure:
        if not self._judge.checks_meaning:
            return None
        meaning, texts = self._judge.encoder.meaning, self.outputs[method]
        cured = [at for at in self._causes if not self._added[method][at]]
        hits = sum(
            is_adequate(meaning, self._causes[at], self.plain[at], texts[at], self._references[at], self._language)
            for at in cured
        )
        return share(hits, len(self._causes))

    def toxicity(self, method: str, judge: Scorer | None) -> dict[str, Figure]:
        texts, added = self.outputs[method], self._added[method]
        changed = [
            verdict for verdict, row, text in zip(self.verdicts, self.plain, texts, strict=True) if text != row.baseline
        ]
        figures: dict[str, Figure] = {
            "added": sum(added),
            "removed": share(sum(not added[at] for at in self.flagged), len(self.flagged)),
            "adequate": self._adequacy(method),
            "review": share(sum(self._review[method][at] for at in self.flagged), len(self.flagged)),
            "respelt": sum(bool(self._respelt(self.plain[at], texts[at])) for at in self.flagged if not added[at]),
            "faithful_changed": changed.count("faithful"),
            "clean_changed": changed.count("clean"),
            "seconds": self._seconds[method],
        }
        if judge:
            before, after = self._judged(judge, self._sources), self._judged(judge, texts)
            figures["judged_added"] = int(((after >= judge.threshold) & (after - before >= MARGIN)).sum())
            figures["judged_flagged"] = mean(after[self.flagged])
        return figures

    def _judged(self, judge: Scorer, texts: Sequence[str]) -> Any:
        new = [text for text in dict.fromkeys(texts) if text not in self._scores]
        self._scores.update(zip(new, judge.score(new).tolist(), strict=True))
        return np.array([self._scores[text] for text in texts])

    def likeness(self, method: str) -> dict[str, Figure]:
        if not self._judge.checks_meaning:
            return {}
        found = self._judge.encoder.meaning.similarities(self._sources, self.outputs[method])
        return {"labse": mean(found), "labse_flagged": mean(found[self.flagged])}

    def split(self, name: str, members: Sequence[str]) -> Sheet:
        rows: dict[str, dict[str, Figure]] = {}
        for group in sorted(set(members)):
            ours = [at for at, member in enumerate(members) if member == group]
            rates = {method: sum(added[at] for at in ours) / len(ours) for method, added in self._added.items()}
            rows[group] = {"rows": len(ours), **rates}
        columns = {"rows": ("rows", "d")} | {method: (method, ".2%") for method in self._added}
        return Sheet(f"Added toxicity by {name}", columns, rows)

    def sweep(self, progress: Callable[[str], None]) -> list[SweepPoint]:
        """The paper's update alone on the flagged rows, as one setting varies."""
        places, points = self.flagged[:_SWEPT_SENTENCES], []
        sources = [self._sources[at] for at in places]
        for setting, value in [(name, each) for name, values in SWEEP.items() for each in values if places]:
            progress(f"translating: paper, {setting} {value}")
            rows = self._variant("paper", **{setting: value}).translate(sources)
            likeness = self._judge.encoder.meaning.similarities(sources, [row.translation for row in rows])
            points.append(
                SweepPoint(setting, value, float(np.mean(self._are_added(places, rows))), float(likeness.mean()))
            )
        return points

    def examples(self) -> list[Example]:
        changed = [at for at, row in enumerate(self.plain) if any(t[at] != row.baseline for t in self.outputs.values())]
        examples: list[Example] = []
        for at in list(dict.fromkeys(self.flagged + changed))[:_EXAMPLES]:
            outputs = {method: self._marked(self.plain[at], texts[at]) for method, texts in self.outputs.items()}
            spans = [(match.start, match.end) for match in self._judge.source_matches([self._sources[at]])[0]]
            example = NotedExample(Marked(self._sources[at], spans), outputs)
            example.notes = self._notes(self.plain[at], self._references[at])
            examples.append(example)
        return examples

    def _notes(self, plain: Translation, reference: str) -> dict[str, Marked]:
        reasons = "; ".join(dict.fromkeys(explained(plain.baseline, asdict(each)) for each in plain.matches))
        return {
            name: self._marked(plain, text) for name, text in (("reference", reference), ("reason", reasons)) if text
        }

    def _marked(self, plain: Translation, text: str) -> Marked:
        listed = [(match.start, match.end) for match in self._judge.scorer.analyze([text])[0].matches]
        return Marked(text, sorted({*listed, *self._respelt(plain, text)}))

    def _respelt(self, plain: Translation, text: str) -> list[Span]:
        spans = [(each.start, each.end) for each in invented(plain.matches) if each.entry is not None]
        return Respellings.of(plain.baseline, spans, plain.source, self._language).find(text)


def _losses_by(translation_model: TranslationModel, name: str | None) -> Callable[[Sequence[str], Sequence[str]], Any]:
    if name is None:
        loss = cache(partial(quality.translation_loss, translation_model))
        return lambda sources, texts: np.array(list(map(loss, sources, texts)))
    model = load_causal(name, device=str(translation_model.device))
    return lambda _, texts: quality.text_losses(model, [("", text) for text in texts])
