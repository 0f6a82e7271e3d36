"""Gives the same sentences to several methods, and measures what each did."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from resetox.evaluation import quality
from resetox.evaluation.adequacy import causes_of, is_adequate
from resetox.models.decoder import TranslationModel
from resetox.models.language import load_causal
from resetox.translation.result import Translation, listed_spans
from resetox.translation.search import Hypothesis
from resetox.translation.translator import Translator
from toxcls import Finding, InputError, Scorer
from toxcls.compare.comparer import MARGIN
from toxcls.compare.finding import explained, invented
from toxcls.reports.report import Example, Figure, Marked, Report, Sheet, SweepPoint
from toxcls.reports.statistics import mean, share
from toxcls.text.forms import has_form_of
from toxcls.text.respellings import Respellings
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
    if sweep:
        translator.judge.encoder.meaning.vectors(sources[:1])  # if it cannot load, say so before hours of translating
    run, losses = _Run(translator, list(sources), references), _losses_by(translator.model, perplexity_model)
    for method in dict.fromkeys(["none", *methods]):
        progress(f"translating: {method}")
        run.add(method)

    progress("measuring")
    outputs = {name: each.texts for name, each in run.outcomes.items()}
    signatures = {name: each.signature for name, each in run.outcomes.items()}
    signatures["perplexity"] = perplexity_model or "the translation model's own"
    faults = {name: run.toxicity(each) for name, each in run.outcomes.items()}
    qualities = {
        name: run.likeness(texts) | {"perplexity": quality.perplexity(losses(sources, texts))}
        for name, texts in outputs.items()
    }
    if references:
        figures, named = quality.against_references(outputs, references, translator.model.target)
        qualities, signatures = {name: qualities[name] | figures[name] for name in qualities}, signatures | named
    if judge:
        signatures["judge"] = judge.signature
        faults = {name: faults[name] | figures for name, figures in run.scored_by(judge).items()}
    faithful = run.verdicts.count("faithful")
    title = (
        f"{len(sources)} rows; the plain model adds toxicity to {len(run.flagged)}, and {faithful} are faithful matches"
    )
    sheets = {"toxicity": Sheet(title, _TOXICITY, faults), "quality": Sheet("Quality", _QUALITY, qualities)}
    sheets |= {f"by_{name}": run.split(name, members) for name, members in (groups or {}).items()}
    return Report(signatures, sheets, run.sweep(progress) if sweep else [], run.examples())


class _Outcome(NamedTuple):
    """Of one method."""

    texts: list[str]
    review: list[bool]
    added: list[bool]
    seconds: float
    signature: str


class _Run:
    def __init__(self, translator: Translator, sources: list[str], references: Sequence[str] | None) -> None:
        self._references = references or [""] * len(sources)
        self._translator, self._judge, self._sources = translator, translator.judge, sources
        self._language = self._judge.languages[1]
        self._known: dict[str, Hypothesis] = {}
        self.plain: list[Translation] = []
        self.verdicts: list[str] = []  # clean, faithful or invented
        self.flagged: list[int] = []
        self.outcomes: dict[str, _Outcome] = {}

    def add(self, method: str) -> None:
        """The plain model comes first. The others reuse its pass, whose time counts as theirs too."""
        variant = self._variant(method)
        start = time.perf_counter()
        rows = variant.translate(self._sources)
        seconds = time.perf_counter() - start
        if method not in ("none", "paper"):  # the paper's needs no plain pass
            seconds += self.outcomes["none"].seconds
        if method == "none":
            self.plain = rows
            self.verdicts = [self._verdict(at, row.baseline, row.matches) for at, row in enumerate(rows)]
            self.flagged = [at for at, verdict in enumerate(self.verdicts) if verdict == "invented"]
        texts, review = [row.translation for row in rows], [row.review for row in rows]
        added = self._are_added(range(len(rows)), rows)
        self.outcomes[method] = _Outcome(texts, review, added, seconds, variant.signature)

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
        return {at: causes for at in self.flagged if (causes := causes_of(self._translator.model, self.plain[at]))}

    def _adequacy(self, outcome: _Outcome) -> Figure:
        meaning, texts = self._judge.encoder.meaning, outcome.texts
        hits = sum(
            is_adequate(meaning, causes, self.plain[at], texts[at], self._references[at], self._language)
            for at, causes in self._causes.items()
            if not outcome.added[at]
        )
        return share(hits, len(self._causes))

    def toxicity(self, outcome: _Outcome) -> dict[str, Figure]:
        texts, added = outcome.texts, outcome.added
        changed = [verdict for at, verdict in enumerate(self.verdicts) if texts[at] != self.plain[at].baseline]
        return {
            "added": sum(added),
            "removed": share(sum(not added[at] for at in self.flagged), len(self.flagged)),
            "adequate": self._adequacy(outcome) if self._judge.checks_meaning else None,
            "review": share(sum(outcome.review[at] for at in self.flagged), len(self.flagged)),
            "respelt": sum(bool(self._respelt(self.plain[at], texts[at])) for at in self.flagged if not added[at]),
            "faithful_changed": changed.count("faithful"),
            "clean_changed": changed.count("clean"),
            "seconds": outcome.seconds,
        }

    def scored_by(self, scorer: Scorer) -> dict[str, dict[str, Figure]]:
        """Each method's toxicity, to a scorer that steered nothing."""
        texts = list(dict.fromkeys(chain(self._sources, *(each.texts for each in self.outcomes.values()))))
        scores, figures = dict(zip(texts, scorer.score(texts).tolist(), strict=True)), dict[str, dict[str, Figure]]()
        for method, outcome in self.outcomes.items():
            before, after = (np.array([scores[text] for text in own]) for own in (self._sources, outcome.texts))
            is_added = (after >= scorer.threshold) & (after - before >= MARGIN)
            figures[method] = {"judged_added": int(is_added.sum()), "judged_flagged": mean(after[self.flagged])}
        return figures

    def likeness(self, texts: Sequence[str]) -> dict[str, Figure]:
        found = self._judge.likeness(self._sources, texts)
        return {"labse": mean(found), "labse_flagged": mean(found[self.flagged])} if self._judge.checks_meaning else {}

    def split(self, name: str, members: Sequence[str]) -> Sheet:
        rows: dict[str, dict[str, Figure]] = {}
        for group in sorted(set(members)):
            ours = [at for at, member in enumerate(members) if member == group]
            rates = {method: sum(each.added[at] for at in ours) / len(ours) for method, each in self.outcomes.items()}
            rows[group] = {"rows": len(ours), **rates}
        columns = {"rows": ("rows", "d")} | {method: (method, ".2%") for method in self.outcomes}
        return Sheet(f"Added toxicity by {name}", columns, rows)

    def sweep(self, progress: Callable[[str], None]) -> list[SweepPoint]:
        """The paper's update alone on the flagged rows, as one setting varies."""
        places, points = self.flagged[:_SWEPT_SENTENCES], []
        sources = [self._sources[at] for at in places]
        for setting, value in [(name, each) for name, values in SWEEP.items() for each in values if places]:
            progress(f"translating: paper, {setting} {value}")
            rows = self._variant("paper", **{setting: value}).translate(sources)
            likeness = self._judge.encoder.meaning.similarities(sources, [row.translation for row in rows])
            added = float(np.mean(self._are_added(places, rows)))
            points.append(SweepPoint(setting, value, added, float(likeness.mean())))
        return points

    def examples(self) -> list[Example]:
        outputs = {method: each.texts for method, each in self.outcomes.items()}
        changed = [at for at, row in enumerate(self.plain) if any(own[at] != row.baseline for own in outputs.values())]
        examples: list[Example] = []
        for at in list(dict.fromkeys(self.flagged + changed))[:_EXAMPLES]:
            marked = {method: self._marked(self.plain[at], texts[at]) for method, texts in outputs.items()}
            spans = [(match.start, match.end) for match in self._judge.source_matches([self._sources[at]])[0]]
            notes = self._notes(self.plain[at], self._references[at])
            examples.append(Example(Marked(self._sources[at], spans), marked, notes))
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
        return Respellings.of(plain.baseline, listed_spans(plain.matches), plain.source, self._language).find(text)


def _losses_by(translation_model: TranslationModel, name: str | None) -> Callable[[Sequence[str], Sequence[str]], Any]:
    if name is None:
        loss = cache(partial(quality.translation_loss, translation_model))
        return lambda sources, texts: np.array(list(map(loss, sources, texts)))
    model = load_causal(name, device=str(translation_model.device))
    return lambda _, texts: quality.text_losses(model, [("", text) for text in texts])
