"""Makes a scorer from its name."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypedDict, Unpack

from toxcls import combining
from toxcls.allowing import Allowing
from toxcls.calibration.scorer import PERSPECTIVE, PERSPECTIVE_THRESHOLD, calibrated
from toxcls.errors import InputError, check_threshold
from toxcls.multilingual.scorer import ByLanguage
from toxcls.scorer import Scorer
from toxcls.standard import pairs_in, standard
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
from toxcls.thresholds import ByLabel, Thresholds, split_thresholds
from toxcls.wordlist.loading import allowed_phrases, names_a_list, survey
from toxcls.wordlist.scorer import finder_of

ENTRY_POINTS = "toxcls.scorers"
OTHER_LANGUAGES = "others"

_NEURAL_OPTIONS = {"lang", "threshold", "device", "precision", "batch_tokens", "window", "progress", "cuda_graphs"}
_LIST_OPTIONS = {"lang", "lists", "words", "look_alikes", "wildcards", "threshold", "threads"}
_HARMLESS_UNUSED = {"lang", "progress", "device", "threshold", "allow"}


class _Kind(NamedTuple):
    """What is known of a scorer before it is loaded. The defaults are a plug-in's."""

    factory: str = ""
    uses_model: bool = True
    is_word_list: bool = False  # it is made afresh, for each language
    can_gate: bool = False
    adds_lists: bool = False  # the factory gives a classifier, which is paired with each language's list


_BUILT_IN = {
    "standard": _Kind("toxcls.compiled.scorer:load_compiled", uses_model=False, adds_lists=True),
    "etox": _Kind("toxcls.wordlist.loading:load_word_list", uses_model=False, is_word_list=True),
    "compiled": _Kind("toxcls.compiled.scorer:load_compiled", uses_model=False, can_gate=True),
    "detoxify": _Kind("toxcls.neural.detoxify:load_detoxify"),
    "hf": _Kind("toxcls.neural.classifier:load_classifier"),
    "ask": _Kind("toxcls.neural.ask:load_diagnosis"),
}


class ScorerOptions(TypedDict, total=False):
    """The keywords of whatever loads a scorer, but for its language and device. docs/scorers.md describes them."""

    threshold: float | Thresholds
    cascade: Sequence[float] | None
    gate: bool
    gate_recall: float | None
    calibration: Location | None
    threads: int
    allow: Location | Iterable[Location]
    # Of word lists
    lists: Location | Iterable[Location] | None
    words: Iterable[str | tuple[str, float] | tuple[str, float, str]] | None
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


def load(name: str | Sequence[str] | None = None, **options: Unpack[LoadOptions]) -> Scorer:
    """Loads a scorer by name; docs/scorers.md lists the options, and each scorer takes those that it knows.

    With no name it is "standard", or "etox" if `lists`, `words` or `etox_compatible` is given.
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


def uses_models(scorer: str | Sequence[str] | None) -> bool:
    """Whether the `scorer` option names one that needs torch, and all of a machine's cores or a GPU."""
    return any(_kind_of(name).uses_model for name in ([scorer] if isinstance(scorer, str) else scorer or ()))


def _kind_of(name: str) -> _Kind:
    return _BUILT_IN.get(name.partition(":")[0], _Kind())


class _Member:
    """One of the scorers that are named, with the options that its factory declares."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        prefix, _, argument = name.partition(":")
        self.name, self.kind, self.arguments = name, _kind_of(name), [argument] if argument else []
        self.factory = resolve_name(self.kind.factory) if self.kind.factory else _plug_in(prefix)
        signature = inspect.signature(self.factory)
        try:
            signature.bind(*self.arguments)
        except TypeError:
            advice = f"write it as {prefix} alone" if argument else f"write it as {prefix}:MODEL"
            raise InputError(f"cannot use the scorer {name!r}; {advice}") from None
        known = set(signature.parameters)
        self.keeps_allow_list = "allow" in known
        if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
            known |= _NEURAL_OPTIONS if self.kind.factory else options.keys()
        self.options = {key: value for key, value in options.items() if key in known}
        self.list_options = {key: options[key] for key in _LIST_OPTIONS & options.keys() if self.kind.adds_lists}
        if self.kind.adds_lists:
            self.options.pop("lang", None)  # a list may read what the classifier does not
        self.loaded: Any = None
        self.languages: Sequence[str] | None = None  # once `by_language` has asked


class _AllowList:
    """It is read once for all the members of a scorer."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.phrases = allowed_phrases(options.get("allow"))
        self._wildcards = options.get("wildcards", False)

    def around(self, scorer: Scorer) -> Scorer:
        return Allowing(scorer, finder_of(self.phrases, self._wildcards)) if self.phrases else scorer


class Loader:
    """Makes the same scorer again and again. It reads word lists afresh each time, and loads a model only once."""

    def __init__(self, name: str | Sequence[str] | None = None, **given: Unpack[LoadOptions]) -> None:
        options: dict[str, Any] = {
            key: list(each) if isinstance(each, Iterator) else each for key, each in given.items()
        }
        self._fallback, self._is_auto = options.pop("fallback_lang", None), is_auto(options.get("lang"))
        if self._is_auto:
            del options["lang"]
        self._cascade, self._recall = options.pop("cascade", None), options.pop("gate_recall", None)
        is_gated = options.pop("gate", False) or self._recall is not None
        self._calibration, self._options = options.pop("calibration", None), options
        self._of_labels, self._has_checked_labels = dict[str, float](), False
        if isinstance(options.get("threshold"), Mapping):
            general, self._of_labels = split_thresholds(options.pop("threshold"))
            options |= {} if general is None else {"threshold": general}
        if self._calibration == PERSPECTIVE:
            options.setdefault("threshold", PERSPECTIVE_THRESHOLD)
        if name is None:
            name = "etox" if names_a_list(options) or options.get("etox_compatible") else "standard"
        names = [name] if isinstance(name, str) else list(name)
        if is_gated:
            if self._calibration:
                raise InputError("a gate's band is set for its scorer's own scale; leave out --gate or --calibration")
            names = _with_gate_first(names, bool(self._cascade))
        if len(names) < (2 if self._cascade else 1):
            raise InputError("a cascade needs two scorers, the cheap one first" if self._cascade else "name a scorer")
        self._members = [_Member(each, options) for each in names]
        self._gate = self._members.pop(0) if is_gated else None
        known = {key for member in self._members for key in member.options | member.list_options}
        if self._gate:
            self._gate.options.pop("label", None)  # it names a label of the costly scorer
            known |= self._gate.options.keys()
        if unused := options.keys() - _HARMLESS_UNUSED - known:
            raise InputError(f"{' + '.join(names)} has no option {min(unused)!r}")
        self.has_only_word_lists = all(member.kind.is_word_list for member in self._members)
        if self._calibration == PERSPECTIVE and self.has_only_word_lists:
            raise InputError(
                "a word list has no map to Perspective's scale; give --scorer standard or detoxify:original"
            )

    def load(self, lang: str | None = None) -> Scorer:
        """`lang` takes the place of the options' own."""
        if lang == OTHER_LANGUAGES:
            return self._stand_in()
        if is_auto(lang) or (self._is_auto and lang is None):
            return self.by_language(detects=True)
        if lang and self._is_auto:
            return self._for_language(resolve_language(lang))
        return self._combined(self._gate, self._members, lang)

    def _stand_in(self) -> Scorer:
        """The shipped classifier, for the languages that a scorer with its labels and its scale lacks."""
        is_alike = any(each.name == "standard" or each.name.startswith("detoxify") for each in self._members)
        if not is_alike or self.counted or self._calibration not in (None, PERSPECTIVE):
            raise UnreadLanguageError("the shipped classifier cannot stand in for this scorer")
        options = {key: self._options[key] for key in ("threshold", "allow") if key in self._options}
        scorer = Loader("compiled", calibration=self._calibration, **options).load()
        return ByLabel(scorer, self._of_labels) if self._of_labels else scorer

    def by_language(self, *, detects: bool) -> ByLanguage:
        """A scorer that reads each text with those members that know its language."""
        own, contents = resolve_languages(self._options.get("lang")), "none"
        everyone, wanted = [*filter(None, [self._gate]), *self._members], []
        for member in everyone:
            if member.kind.is_word_list:
                listed, serves_all, contents = survey(self._options)
                # A file serves any language, unless the options say which it was written for.
                member.languages = own or list(language_table()) if serves_all else listed
            else:
                member.languages = self._made(member).languages or list(language_table())
            if member.kind.adds_lists:
                listed, serves_all, contents = survey(self._options)
                paired = [code for code in member.languages if pairs_in(member.loaded, code)]
                member.languages = [*member.languages, *listed, *own * serves_all]
                wanted += [_english_or_first(codes) for codes in (paired, listed) if codes]
        languages = [code for member in self._members for code in member.languages or ()]
        if not languages:
            raise InputError("--lists has no list that is named by its language, such as fra_Latn.txt or fr.txt")
        fallback = resolve_language(self._fallback) if self._fallback else None
        first = fallback or next(code for code in (*own, "eng_Latn", *languages) if code in languages)
        others = [each.languages[0] for each in everyone if each.languages and first not in each.languages]
        samples = list(dict.fromkeys([first, *(code for code in others if code in languages), *wanted]))
        languages = list(dict.fromkeys([first, *languages]))
        load = partial(self._for_language, is_guessed=detects)
        return ByLanguage(load, languages, fallback, detects=detects, samples=samples, contents=contents)

    def _for_language(self, code: str, is_guessed: bool = False) -> Scorer:
        def reads(member: _Member) -> bool:
            return member.languages is None or code in member.languages

        if not (members := list(filter(reads, self._members))):
            raise UnreadLanguageError(f"there is no word list or classifier for {describe_language(code)}")
        return self._combined(self._gate if self._gate and reads(self._gate) else None, members, code, is_guessed)

    def _combined(
        self, gate: _Member | None, members: list[_Member], lang: str | None, is_guessed: bool = False
    ) -> Scorer:
        scorer = self._at_one_threshold(gate, members, lang, is_guessed)
        if not self._of_labels:
            return scorer
        by_label = ByLabel(scorer, self._of_labels)
        if not self._has_checked_labels:  # in a later language, a word list may be all that there is
            by_label.check_labels()
            self._has_checked_labels = True
        return by_label

    def _at_one_threshold(
        self, gate: _Member | None, members: list[_Member], lang: str | None, is_guessed: bool
    ) -> Scorer:
        allow = _AllowList(self._options)
        scorers = [self._ready(member, lang, allow, is_guessed) for member in members]
        if gate and any(member.kind.uses_model for member in members):
            check_languages(gate.name, lang, self._made(gate).languages)
            return _gated(gate.loaded, scorers, self._recall, bool(lang or self._options.get("lang")), allow)
        if not self._cascade:
            scorer = combining.highest(*scorers)
        else:
            scorer = scorers.pop()
            while scorers:
                scorer = combining.cascade(scorers.pop(), scorer, low=self._cascade[0], high=self._cascade[1])
        if self._calibration and self._calibration != PERSPECTIVE:
            return calibrated(scorer, Path(self._calibration).expanduser(), self.counted, scorer.signature)
        return scorer

    @property
    def counted(self) -> list[str]:
        """The labels that the options make the score."""
        label = self._options.get("label") or []
        return [label] if isinstance(label, str) else list(label)

    def _ready(self, member: _Member, lang: str | None, allow: _AllowList, is_guessed: bool) -> Scorer:
        if member.kind.is_word_list:
            options = member.options | {"allow": allow.phrases} | ({"lang": lang} if lang else {})
            word_list: Scorer = member.factory(**options)
            return word_list
        plain = self._made(member)

        def finished(scorer: Scorer) -> Scorer:
            if self._calibration == PERSPECTIVE:
                scorer = calibrated(scorer, None, self.counted, plain.signature)
            return scorer if member.keeps_allow_list else allow.around(scorer)

        if member.kind.adds_lists:
            return standard(member.loaded, lang, member.list_options | {"allow": allow.phrases}, finished, is_guessed)
        check_languages(member.name, lang, plain.languages)
        return finished(plain)

    def _made(self, member: _Member) -> Scorer:
        if member.loaded is None:
            made = member.factory(*member.arguments, **member.options)
            scorer = made if isinstance(made, Scorer) else combining.from_function(made, name=member.name)
            if "threshold" in self._options and "threshold" not in member.options:
                scorer.threshold = check_threshold(self._options["threshold"])
            member.loaded = scorer
        return member.loaded  # type: ignore[no-any-return]


def _english_or_first(codes: Sequence[str]) -> str:
    return "eng_Latn" if "eng_Latn" in codes else codes[0]


def _with_gate_first(names: list[str], has_cascade: bool) -> list[str]:
    gates = [name for name in names if _kind_of(name).can_gate] or ["compiled"]
    others = [name for name in names if name not in gates]
    if has_cascade or len(gates) > 1:
        raise InputError("a gate is one compiled classifier, and sets its own band; leave out --cascade and any other")
    if not uses_models(others):
        raise InputError("a gate stands before a costly scorer; name one, as in --scorer detoxify:original --gate")
    return gates + others


def _gated(gate: Any, others: list[Scorer], recall: float | None, has_language: bool, allow: _AllowList) -> Scorer:
    from toxcls.compiled.gate import RECALL, low_end, with_labels_of

    cheap = [each for each in others if each.abilities.is_cheap]
    costly = combining.highest(*[each for each in others if each not in cheap] or cheap)
    if not has_language and gate.languages and set(costly.languages) - set(gate.languages):
        other = min(set(costly.languages) - set(gate.languages))
        raise InputError(f"the gate does not read {other}, and would pass it as clean; give --lang")
    low = low_end(gate, RECALL if recall is None else recall)
    return combining.highest(*cheap, combining.Gate(allow.around(with_labels_of(costly, gate)), costly, low))


def _plug_in(name: str) -> Any:
    from importlib.metadata import entry_points

    plug_ins = entry_points(group=ENTRY_POINTS)
    if name not in plug_ins.names:
        known = ", ".join(["standard, etox, compiled, detoxify:NAME, hf:MODEL, ask:MODEL", *sorted(plug_ins.names)])
        raise InputError(f"unknown scorer {name!r}; there are {known}")
    return plug_ins[name].load()
