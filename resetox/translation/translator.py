"""Translates texts, and searches again where a translation has toxicity that its source lacks."""

from collections.abc import Iterable
from copy import copy
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

from resetox.steering.settings import signature_of
from resetox.translation.faults import CUT_OFF_AT_LIMIT, doubts_about, warnings_about
from resetox.translation.kept.messages import plan_for
from resetox.translation.loading import load_translation_model
from resetox.translation.result import Status, Translation
from resetox.translation.search import Hypothesis
from resetox.translation.sentences import SentenceTranslator
from resetox.translation.settings import DEFAULT_MODEL, Settings
from resetox.translation.texts import IN_PARTS, TextTranslator
from toxcls import Comparer, Finding, InputError
from toxcls.compare.finding import SURE, confidence_of, invented
from toxcls.compare.judge import Judge
from toxcls.compare.unread import UNREAD_SOURCE, UNREAD_TARGET
from toxcls.errors import as_texts, is_valid_unicode
from toxcls.text.languages import resolve_language
from toxcls.text.masking import masked
from toxcls.text.words import without_spans

MAX_TEXT_LENGTH = 1_000_000
_TOLERATED_LOSS = 0.03  # of similarity to the source


def check_text(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"a text to translate may have at most {MAX_TEXT_LENGTH:,} characters")
    if not is_valid_unicode(text):
        raise InputError(f"the text that starts {text[:30]!r} has a lone surrogate, so it is not valid Unicode")
    plan_for(text)  # refuses a malformed ICU message


class Translator:
    """`model` is a name on the Hugging Face hub, a folder, or a loaded model with its `tokenizer`.

    The other keywords are the flags of `resetox translate`; docs/translation.md lists them. One thread at a time.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Any = DEFAULT_MODEL,
        *,
        src_lang: str,
        tgt_lang: str,
        tokenizer: Any = None,
        device: str | None = None,
        engine: str = "local",
        ct2_model: str | PathLike[str] | None = None,
        prompt: str | None = None,
        **options: Any,
    ) -> None:
        source, target = resolve_language(src_lang), resolve_language(tgt_lang)
        settings = Settings(**{name: options.pop(name) for name in asdict(Settings()) if name in options})
        self._settings = settings
        if engine not in ("local", "ctranslate2") or (ct2_model and engine == "local"):
            raise InputError("the engine must be local or ctranslate2, and only the second takes a converted model")
        if settings.ct2_precision != "auto" and engine == "local":
            raise InputError("ct2_precision needs the engine ctranslate2")
        self._judge = Comparer(src_lang=source, tgt_lang=target, device=device, **options).judge
        self._model, self._engine = load_translation_model(
            model, tokenizer, source, target, settings, device=device, engine=engine, ct2_model=ct2_model, prompt=prompt
        )
        self._texts = TextTranslator(SentenceTranslator(self._model, self._judge, settings, self._engine))

    @property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a translation."""
        settings = signature_of(self._settings, self._judge.scorer)
        model = f"model:{self._model.identity}|{self._model.source}-{self._model.target}"
        model += f"|ctranslate2:{self._engine.identity}" if self._engine else ""
        return f"resetox|{model}|{settings}|{self._judge.signature}"

    def translate(self, texts: Iterable[str]) -> list[Translation]:
        """One row for each text, in order. A blank text stays as it is."""
        texts = as_texts(texts)
        for text in texts:
            check_text(text)
        return list(map(self._with_unread, self._texts.translate(texts)))

    def repair(self, sources: Iterable[str], translations: Iterable[str]) -> list[Translation]:
        """Translates again only where another system's translation, which is the `baseline`, has invented toxicity.

        Where the verdict or the cure is doubtful, the text stays, and the cure is the row's `suggestion`.
        """
        sources, given = as_texts(sources), as_texts(translations)
        if len(sources) != len(given):
            raise InputError(f"there are {len(sources)} sources and {len(given)} translations; they must be aligned")
        findings = self._judge.findings(sources, given)
        redone = iter(
            self.translate([source for source, found in zip(sources, findings, strict=True) if invented(found)])
        )
        rows = (
            self._repaired(text, found, next(redone)) if invented(found) else _left_alone(source, text, found)
            for source, text, found in zip(sources, given, findings, strict=True)
        )
        return list(map(self._with_unread, rows))

    def _with_unread(self, row: Translation) -> Translation:
        unread = self._judge.unread(row.source, row.translation)
        is_unread = unread.target and row.status != "failed"
        doubts = [UNREAD_SOURCE] * unread.source + [UNREAD_TARGET] * is_unread
        warnings = list(dict.fromkeys(row.warnings + doubts))
        return replace(row, warnings=warnings, review=row.review or bool(doubts), unread=is_unread)

    def _repaired(self, given: str, findings: list[Finding], ours: Translation) -> Translation:
        confidence, lost_already = confidence_of(findings), warnings_about(given, ours.source)
        row = replace(ours, baseline=given, matches=findings, status="mitigated", confidence=confidence)
        harmless = [IN_PARTS, *(each for each in lost_already if "placeholder" in each)]
        faults = [each for each in warnings_about(ours.translation, ours.source) if each not in harmless]
        faults += [each for each in ours.warnings if each.startswith(CUT_OFF_AT_LIMIT)]
        is_cure = ours.status != "failed" and not faults and bool(ours.translation.strip())
        doubts = doubts_about(given, findings) if confidence < SURE else []
        if is_cure and not doubts and self._judge.checks_meaning:
            doubts = [each for each in ours.warnings if each not in harmless] or self._loss(given, findings, ours)
        if doubts:
            suggestion = ours.translation if is_cure else None
            return replace(row, translation=given, status="failed", warnings=doubts, review=True, suggestion=suggestion)
        if is_cure:
            return row
        hidden = masked(given, [(each.start, each.end) for each in invented(findings)])
        text = {"mask": hidden, "flagged": given, "empty": ""}[self._settings.on_failure]
        return replace(row, translation=text, status="failed", review=True)

    def _loss(self, given: str, findings: list[Finding], ours: Translation) -> list[str]:
        """Our model may translate worse than the other system, and a wrong meaning is harder to see than an insult."""
        theirs = without_spans(given, [(each.start, each.end) for each in invented(findings) if each.entry is not None])
        old, new = self._judge.likeness([ours.source] * 2, [theirs, ours.translation])
        return ["the cure is further from the source than the text was"] if new < old - _TOLERATED_LOSS else []


def _left_alone(source: str, text: str, findings: list[Finding]) -> Translation:
    warnings = warnings_about(text, source) + doubts_about(text, findings)
    status: Status = "kept" if findings else "clean"
    return Translation(source, text, text, status, warnings, findings, [], confidence_of(findings), bool(warnings))


def sentence_translator_of(translator: Translator) -> SentenceTranslator:
    """Its model, judge and settings, for a study."""
    return translator._texts.sentences


def translator_variant(
    translator: Translator, known: dict[str, Hypothesis], judge: Judge | None = None, **settings: Any
) -> Translator:
    """The same loaded model with other settings. Variants that share `known` make the plain pass only once."""
    other = copy(translator)
    other._settings, other._judge = replace(translator._settings, **settings), judge or translator._judge
    other._texts = TextTranslator(SentenceTranslator(other._model, other._judge, other._settings, other._engine, known))
    return other


def translator_between(translator: Translator, judge: Judge) -> Translator:
    """The same loaded model, for the languages of this judge. The two must take turns."""
    other = copy(translator)
    other._model = translator._model.between(*judge.languages)
    other._engine = translator._engine and translator._engine.between(*judge.languages)
    other._judge = judge
    other._texts = TextTranslator(SentenceTranslator(other._model, judge, other._settings, other._engine))
    return other
