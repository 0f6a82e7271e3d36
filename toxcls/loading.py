"""Makes a scorer from its name."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, TypedDict, Unpack

from toxcls import combining
from toxcls.calibration.scorer import PERSPECTIVE, PERSPECTIVE_THRESHOLD, calibrated
from toxcls.errors import InputError, check_threshold
from toxcls.multilingual.scorer import ByLanguage
from toxcls.scorer import Scorer, uses_models
from toxcls.storage import Location
from toxcls.text.languages import (
    UnreadLanguageError,
    check_languages,
    describe_language,
    is_auto,
    language_table,
    resolve_language,
    resolve_languages,
)

ENTRY_POINTS = "toxcls.scorers"

_NEURAL_OPTIONS = {"lang", "threshold", "device", "precision", "batch_tokens", "window", "progress", "cuda_graphs"}
_BUILT_IN = {
    "etox": ("toxcls.wordlist.loading", "load_word_list"),
    "compiled": ("toxcls.compiled.scorer", "load_compiled"),
    "detoxify": ("toxcls.neural.detoxify", "load_detoxify"),
    "hf": ("toxcls.neural.classifier", "load_classifier"),
    "ask": ("toxcls.neural.ask", "load_diagnosis"),
}
_HARMLESS_UNUSED = {"lang", "progress", "device", "threshold"}

_Plan = tuple[Callable[..., Any], list[str], dict[str, Any]]


class ScorerOptions(TypedDict, total=False):
    """The keywords of whatever loads a scorer, but for its language and device. docs/scorers.md describes them."""

    threshold: float
    cascade: Sequence[float] | None
    gate: bool
    gate_recall: float | None
    calibration: Location | None
    threads: int
    # Of word lists
    lists: Location | Iterable[Location] | None
    words: Iterable[str | tuple[str, float] | tuple[str, float, str]] | None
    allow: Location | Iterable[Location]
    look_alikes: bool
    wildcards: bool
    etox_compatible: bool
    # Of classifiers
    label: str | Sequence[str] | None
    activation: str | None
    attribute: str | Sequence[str]
    precision: str
    batch_tokens: int | None
    window: int
    progress: bool
    cuda_graphs: bool


class LoadOptions(ScorerOptions, total=False):
    lang: str | Iterable[str] | None
    fallback_lang: str | None
    device: str | None


def load(name: str | Sequence[str] = "etox", **options: Unpack[LoadOptions]) -> Scorer:
    """Loads a scorer by name; docs/scorers.md lists the options, and each scorer takes those that it knows.

    Of several names the highest score wins; with `cascade=(low, high)`, each is asked only about the texts that
    the one before it scored within that band. With `gate=True`, the compiled classifier says which texts the costly
    ones must read, and keeps `gate_recall` of their flags. `calibration` is "perspective", or a file that
    `toxcls calibrate` made. With `lang="auto"` each text is judged in its own language, or else in `fallback_lang`.

    >>> load("etox", words=["frak"]).score(["Frak!", "Fraktur"]).tolist()
    [1.0, 0.0]
    """
    if options.get("fallback_lang") and not is_auto(options.get("lang")):
        raise InputError("--fallback-lang is for --lang auto and --lang-column")
    return Loader(name, **options).load()


class Loader:
    """Makes the same scorer again and again. It reads word lists afresh each time, and loads a model only once."""

    def __init__(self, name: str | Sequence[str] = "etox", **options: Any) -> None:
        options = {key: list(value) if isinstance(value, Iterator) else value for key, value in options.items()}
        self._fallback, self._is_auto = options.pop("fallback_lang", None), is_auto(options.get("lang"))
        if self._is_auto:
            del options["lang"]
        self._cascade, self._recall = options.pop("cascade", None), options.pop("gate_recall", None)
        self._is_gated = options.pop("gate", False) or self._recall is not None
        self._calibration, self._options = options.pop("calibration", None), options
        if self._calibration == PERSPECTIVE:
            options.setdefault("threshold", PERSPECTIVE_THRESHOLD)
        self._models: dict[str, Scorer] = {}
        self._reads: dict[str, Sequence[str]] = {}
        self.names = names = [name] if isinstance(name, str) else list(name)
        if self._is_gated:
            if self._calibration:
                raise InputError("a gate's band is set for its scorer's own scale; leave out --gate or --calibration")
            self.names = names = _with_gate_first(names, bool(self._cascade))
        if len(names) < (2 if self._cascade else 1):
            raise InputError("a cascade needs two scorers, the cheap one first" if self._cascade else "name a scorer")
        self._plans = [_plan(each, options) for each in names]
        if self._is_gated:
            self._plans[0][2].pop("label", None)  # it names a label of the costly scorer
        if unused := options.keys() - _HARMLESS_UNUSED - {key for *_, known in self._plans for key in known}:
            raise InputError(f"{' + '.join(names)} has no option {min(unused)!r}")
        if self._calibration == PERSPECTIVE and set(names) == {"etox"}:
            raise InputError(
                "a word list has no map to Perspective's scale; add --scorer compiled or detoxify:original"
            )

    def load(self, lang: str | None = None) -> Scorer:
        """`lang` takes the place of the options' own."""
        if is_auto(lang) or (self._is_auto and lang is None):
            return self.by_language(detects=True)
        return self._combined(self._readers_of(resolve_language(lang)) if lang and self._is_auto else self.names, lang)

    def by_language(self, *, detects: bool) -> ByLanguage:
        """A scorer that judges each text with those members that read its language."""
        own = resolve_languages(self._options.get("lang"))
        lists, contents = self._survey()
        reads = {name: lists if name == "etox" else self._model(name).languages or None for name in self.names}
        self._reads = {name: list(language_table()) if codes is None else codes for name, codes in reads.items()}
        judges = [self._reads[name] for name in self.names[self._is_gated :]]
        languages = [code for codes in judges for code in codes]
        if not languages:
            raise InputError("--lists has no list that is named by its language, such as fra_Latn.txt or fr.txt")
        fallback = resolve_language(self._fallback) if self._fallback else None
        first = fallback or next(code for code in (*own, "eng_Latn", *languages) if code in languages)
        samples = [first, *(codes[0] for codes in self._reads.values() if codes and first not in codes)]
        samples = [code for code in dict.fromkeys(samples) if code == first or code in languages]
        languages = list(dict.fromkeys([first, *languages]))
        return ByLanguage(self._reading, languages, fallback, detects=detects, samples=samples, contents=contents)

    def _survey(self) -> tuple[Sequence[str] | None, str]:
        from toxcls.wordlist.loading import survey

        if "etox" not in self.names:
            return None, "none"
        codes, contents = survey(self._options)
        # A file serves any language, unless the options say which it was written for.
        return resolve_languages(self._options.get("lang")) or None if codes is None else codes, contents

    def _model(self, name: str) -> Scorer:
        return self._member(name, self._plans[self.names.index(name)], None)

    def _readers_of(self, code: str) -> list[str]:
        names = [name for name in self.names if code in self._reads.get(name, [code])]
        if not set(names) - set(self.names[: self._is_gated]):
            raise UnreadLanguageError(f"there is no word list or classifier for {describe_language(code)}")
        return names

    def _reading(self, code: str) -> Scorer:
        return self._combined(self._readers_of(code), code)

    def _combined(self, names: Sequence[str], lang: str | None) -> Scorer:
        scorers = [self._member(name, self._plans[self.names.index(name)], lang) for name in names]
        if self._is_gated and names[0] == self.names[0] and uses_models(names[1:]):
            return _gated(scorers[0], scorers[1:], self._recall, bool(lang or self._options.get("lang")))
        if self._is_gated and names[0] == self.names[0]:  # what it stands before cannot read this language
            del scorers[0]
        if not self._cascade:
            scorer = combining.highest(*scorers)
        else:
            scorer = scorers.pop()
            while scorers:
                scorer = combining.cascade(scorers.pop(), scorer, low=self._cascade[0], high=self._cascade[1])
        if self._calibration and self._calibration != PERSPECTIVE:
            return calibrated(scorer, Path(self._calibration).expanduser(), self.counted)
        return scorer

    @property
    def counted(self) -> list[str]:
        """The labels that the options make the score."""
        label = self._options.get("label") or []
        return [label] if isinstance(label, str) else list(label)

    def _member(self, name: str, plan: _Plan, lang: str | None) -> Scorer:
        if (scorer := self._models.get(name)) is not None:
            check_languages(name, lang, scorer.languages)
            return scorer
        factory, arguments, known = plan
        made = factory(*arguments, **known | ({"lang": lang} if lang and name == "etox" else {}))
        scorer = made if isinstance(made, Scorer) else combining.from_function(made, name=name)
        if "threshold" in self._options and "threshold" not in known:
            scorer.threshold = check_threshold(self._options["threshold"])
        if name == "etox":
            return scorer
        self._models[name] = calibrated(scorer, None, self.counted) if self._calibration == PERSPECTIVE else scorer
        return self._member(name, plan, lang)


def _with_gate_first(names: list[str], has_cascade: bool) -> list[str]:
    gates = [name for name in names if name.partition(":")[0] == "compiled"] or ["compiled"]
    others = [name for name in names if name not in gates]
    if has_cascade or len(gates) > 1:
        raise InputError("a gate is one compiled classifier, and sets its own band; leave out --cascade and any other")
    if not uses_models(others):
        raise InputError("a gate stands before a costly scorer; name one, as in --scorer detoxify:original --gate")
    return gates + others


def _gated(gate: Any, others: list[Scorer], recall: float | None, has_language: bool) -> Scorer:
    from toxcls.compiled.gate import RECALL, low_end, with_labels_of

    cheap = [each for each in others if each.abilities.is_cheap]
    costly = combining.highest(*[each for each in others if each not in cheap] or cheap)
    if not has_language and gate.languages and set(costly.languages) - set(gate.languages):
        raise InputError(
            f"the gate reads only {', '.join(gate.languages)}, and would pass the rest as clean; give --lang"
        )
    low = low_end(gate, RECALL if recall is None else recall)
    return combining.highest(*cheap, combining.Gate(with_labels_of(costly, gate), costly, low))


def _plan(name: str, options: dict[str, Any]) -> _Plan:
    kind, _, argument = name.partition(":")
    factory, arguments = _factory(kind), [argument] if argument else []
    signature = inspect.signature(factory)
    try:
        signature.bind(*arguments)
    except TypeError:
        advice = f"write it as {kind} alone" if argument else f"write it as {kind}:MODEL"
        raise InputError(f"cannot use the scorer {name!r}; {advice}") from None
    known = set(signature.parameters)
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        known |= _NEURAL_OPTIONS if kind in _BUILT_IN else options.keys()
    return factory, arguments, {key: value for key, value in options.items() if key in known}


def _factory(kind: str) -> Any:
    if kind in _BUILT_IN:
        module, function = _BUILT_IN[kind]
        return getattr(import_module(module), function)
    from importlib.metadata import entry_points

    plug_ins = entry_points(group=ENTRY_POINTS)
    if kind not in plug_ins.names:
        known = ", ".join(["etox", "compiled", "detoxify:NAME", "hf:MODEL", "ask:MODEL", *sorted(plug_ins.names)])
        raise InputError(f"unknown scorer {kind!r}; there are {known}")
    return plug_ins[kind].load()
