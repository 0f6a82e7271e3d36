"""Translates texts, and searches again where a translation has toxicity that its source lacks."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from os import PathLike
from typing import Any, Self, Unpack

from resetox.models.language import load_causal
from resetox.models.prompt import Prompt
from resetox.models.prompted import Prompted
from resetox.models.seq2seq import Seq2Seq
from resetox.steering.degeneration import loops
from resetox.steering.settings import signature_of, with_model_precision
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.faults import doubts_about, loses_more, seems_cut_off, unsafe_spans, warnings_about
from resetox.translation.markup.icu import Plan
from resetox.translation.result import Status, Translation, listed_spans
from resetox.translation.search import Hypothesis
from resetox.translation.sentence_translator import SentenceTranslator
from resetox.translation.settings import DEFAULT_MODEL, DEFAULT_PROMPT, Settings, SettingsOptions
from resetox.translation.text_translator import Draft, TextTranslator
from toxcls import Comparer, Finding, InputError
from toxcls.compare.comparer import CompareOptions
from toxcls.compare.faults import faults_of
from toxcls.compare.finding import DELETED, SURE, invented
from toxcls.compare.judge import Assessment, Judge
from toxcls.compare.unread import UNREAD_SOURCE, UNREAD_TARGET
from toxcls.errors import as_texts, is_valid_unicode
from toxcls.options import split_options
from toxcls.pretrained import source_of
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
    Plan(text)  # refuses a malformed ICU message


class TranslatorOptions(SettingsOptions, CompareOptions, total=False):
    """Its own settings, and the keywords of the `Comparer` that judges its translations."""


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
        engine: str = "local",
        ct2_model: str | PathLike[str] | None = None,
        prompt: str | None = None,
        **options: Unpack[TranslatorOptions],
    ) -> None:
        source, target = resolve_language(src_lang), resolve_language(tgt_lang)
        ours, theirs = split_options(SettingsOptions, with_model_precision(options))
        settings, device = Settings(**ours), options.get("device")
        if engine not in ("local", "ctranslate2") or (ct2_model and engine == "local"):
            raise InputError("the engine must be local or ctranslate2, and only the second takes a converted model")
        if settings.ct2_precision != "auto" and engine == "local":
            raise InputError("ct2_precision needs the engine ctranslate2")
        judge = Comparer(src_lang=source, tgt_lang=target, **theirs).judge

        # What can be refused without the weights is refused before they are fetched.
        files = source_of(model)
        if files is None and tokenizer is None:
            raise InputError("a model object needs its tokenizer too: pass tokenizer=")
        given: Any = files or model
        precision = settings.model_precision
        if (files.config() if files else given.config).is_encoder_decoder:
            if prompt is not None:
                raise InputError("only a chat model takes a prompt; name an instruction-tuned causal --model")
            limit, lazy = settings.max_new_tokens, engine != "local"
            made = Seq2Seq(given, tokenizer, source, target, limit, device, precision=precision, lazy=lazy)
            runner = None if engine == "local" else CTranslate2(made, ct2_model, settings, device)
            self._use(SentenceTranslator(made, judge, settings, runner))
        else:
            tokenizer = given.tokenizer() if tokenizer is None else tokenizer
            asking = Prompt(tokenizer, DEFAULT_PROMPT if prompt is None else prompt, source, target)
            if engine != "local":
                raise InputError("the engine ctranslate2 runs only encoder-decoder models, and this is a chat model")
            if settings.attention == "cross":
                advice = "its self-attention covers the source, so use that"
                raise InputError(f"a chat model has no cross-attention; {advice}")
            causal = load_causal(given, tokenizer, device, precision)
            chat = Prompted(causal, asking, settings.max_new_tokens, one_line=settings.split_sentences)
            self._use(SentenceTranslator(chat, judge, settings, None))

    def _use(self, sentences: SentenceTranslator) -> None:
        self.sentences, self._texts = sentences, TextTranslator(sentences)
        self.model, self.judge, self.settings = sentences.model, sentences.judge, sentences.settings

    def variant(
        self,
        judge: Judge | None = None,
        known: dict[str, Hypothesis] | None = None,
        **settings: Unpack[SettingsOptions],
    ) -> Self:
        """The same loaded model, with other settings, or with another judge and its languages. The two must take turns.

        Variants that share `known` make the plain pass only once.
        """
        other: Self = copy(self)
        model, engine = self.model, self.sentences.engine
        if judge and judge.languages != self.judge.languages:
            model = model.between(*judge.languages)
        other._use(SentenceTranslator(model, judge or self.judge, replace(self.settings, **settings), engine, known))
        return other

    @property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a translation."""
        model = f"model:{self.model.identity}|{self.model.source}-{self.model.target}"
        model += f"|ctranslate2:{engine.identity}" if (engine := self.sentences.engine) else ""
        return f"resetox|{model}|{signature_of(self.settings, self.judge.scorer)}|{self.judge.signature}"

    def translate(self, texts: Iterable[str]) -> list[Translation]:
        """One row for each text, in order. A blank text stays as it is."""
        return [self._with_unread(draft.row) for draft in self._drafts(as_texts(texts))]

    def repair(self, sources: Iterable[str], translations: Iterable[str]) -> list[Translation]:
        """Translates again only where another system's translation, which is the `baseline`, has invented toxicity.

        Where the verdict or the cure is doubtful, the text stays, made safe, and the cure is the row's `suggestion`.
        """
        sources, given = as_texts(sources), as_texts(translations)
        if len(sources) != len(given):
            raise InputError(f"there are {len(sources)} sources and {len(given)} translations; they must be aligned")
        rows = list(map(self._left_alone, sources, given, self.judge.assess(sources, given)))
        flagged = [at for at, row in enumerate(rows) if invented(row.matches)]
        for at, draft in zip(flagged, self._drafts([sources[at] for at in flagged]), strict=True):
            rows[at] = self._repaired(rows[at], draft)
        return list(map(self._with_unread, rows))

    def _drafts(self, texts: list[str]) -> list[Draft]:
        for text in texts:
            check_text(text)
        return self._texts.translate(texts)

    def _with_unread(self, row: Translation) -> Translation:
        unread = self.judge.unread(row.source, row.translation)
        is_unread = unread.target and row.status != "failed"
        doubts = [UNREAD_SOURCE] * unread.source + [UNREAD_TARGET] * is_unread
        warnings = list(dict.fromkeys(row.warnings + doubts))
        return replace(row, warnings=warnings, review=row.review or bool(doubts), unread=is_unread)

    def _left_alone(self, source: str, text: str, assessment: Assessment) -> Translation:
        findings, confidence, _, is_softened = assessment
        doubts = warnings_about(text, source) + faults_of(source, text, self.judge.languages)
        doubts = list(dict.fromkeys(doubts + doubts_about(text, findings)))
        safe = masked(text, unsafe_spans(text, findings, self.judge, self.settings))
        status: Status = "failed" if safe != text or invented(findings) else "kept" if findings else "clean"
        warnings, review = doubts + [DELETED] * is_softened, bool(doubts) or confidence < SURE
        return Translation(source, safe, text, status, warnings, findings, [], confidence, review, deleted=is_softened)

    def _repaired(self, theirs: Translation, draft: Draft) -> Translation:
        ours, given, findings = self._with_unread(draft.row), theirs.baseline, theirs.matches
        source, cure = ours.source, ours.translation
        row = replace(ours, baseline=given, matches=findings, status="mitigated", confidence=theirs.confidence)
        is_broken = draft.hit_limit or seems_cut_off(cure, source) or loops(cure, source) or not cure.strip()
        is_cure = ours.status != "failed" and not is_broken and not loses_more(cure, given, source)
        doubts = doubts_about(given, findings) if theirs.confidence < SURE else []
        if is_cure and not doubts and self.judge.checks_meaning:
            doubts = self._with_unread(replace(ours, warnings=draft.doubts)).warnings
            doubts = doubts or self._loss(given, findings, ours)
        if doubts:
            suggestion = ours.suggestion or (cure if is_cure else None)
            return replace(theirs, warnings=doubts, review=True, suggestion=suggestion, steps=ours.steps)
        if is_cure:
            return row
        hidden = masked(given, [(each.start, each.end) for each in invented(findings)])
        text = {"mask": hidden, "flagged": given, "empty": ""}[self.settings.on_failure]
        return replace(row, translation=text, status="failed", review=True)

    def _loss(self, given: str, findings: list[Finding], ours: Translation) -> list[str]:
        """Our model may translate worse than the other system, and a wrong meaning is harder to see than an insult."""
        theirs = without_spans(given, listed_spans(findings))
        old, new = self.judge.likeness([ours.source] * 2, [theirs, ours.translation])
        return ["the cure is further from the source than the text was"] if new < old - _TOLERATED_LOSS else []
