"""Translates whole texts: takes them apart into plain sentences, and builds a row from the sentences' rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from resetox.translation.layout import Layout, Splitter
from resetox.translation.markup.alphabet import Alphabet
from resetox.translation.markup.icu import Plan, SimpleMessage
from resetox.translation.markup.passage import Passage
from resetox.translation.markup.placing import restored
from resetox.translation.markup.stand_ins import SUPPLIES, StrippedSentence
from resetox.translation.result import Translation, confidence_of_all, worst
from resetox.translation.sentence import Sentence
from resetox.translation.sentence_translator import SentenceTranslator
from resetox.translation.settings import Settings
from resetox.translation.trace import Trace
from toxcls import Finding
from toxcls.compare.finding import DELETED
from toxcls.documents.pieces import Piece
from toxcls.documents.placeholders import pieces_in
from toxcls.text.scripts import script_of

_IN_PARTS = "a sentence was too long for the model, and was translated in parts"
_LONGEST_SENTENCE = 512  # tokens; no translation model is trained on more
_GROWTH = 2  # a translation may take so many tokens for each of its source


class Draft(NamedTuple):
    """A row, with what `repair` must know of it."""

    row: Translation
    hit_limit: bool
    doubts: list[str]  # the warnings that say that something may be wrong


@dataclass(eq=False)
class _Text:
    message: SimpleMessage
    pieces: list[Piece]
    layout: Layout
    warnings: list[str]
    sentences: dict[int, tuple[StrippedSentence, Sentence]] = field(default_factory=dict)
    baseline: Passage = field(init=False)
    translation: Passage = field(init=False)
    suggestion: Passage = field(init=False)


class TextTranslator:
    def __init__(self, sentences: SentenceTranslator) -> None:
        self.sentences, self._model, self._settings = sentences, sentences.model, sentences.settings
        self._alphabet = Alphabet(self._model.tokenizer)
        self._split = Splitter(self._model.source, self._model.target, self._settings.split_sentences, self._fits)

    def translate(self, sources: Sequence[str]) -> list[Draft]:
        plans = list(map(Plan, sources))
        texts = {each: self._taken_apart(each) for each in dict.fromkeys(m for plan in plans for m in plan.messages)}
        self._translate_plainly(list(texts.values()))
        sentences = list(dict.fromkeys(each for text in texts.values() for _, each in text.sentences.values()))
        rows = dict(zip(sentences, self.sentences.mitigated(sentences), strict=True))
        for text in texts.values():
            self._put_together(text, rows)
        return [self._draft(plan, [texts[each] for each in plan.messages], rows) for plan in plans]

    def _taken_apart(self, message: SimpleMessage) -> _Text:
        unknown = self._alphabet.unknown_in(message.text)
        pieces = pieces_in(message.text, unknown, message.counts)
        return _Text(message, pieces, self._split(message.text, pieces), _untranslated(message.text, pieces, unknown))

    def _fits(self, sentence: str) -> bool:
        room = max(self._settings.max_new_tokens, Settings.max_new_tokens) // _GROWTH
        limit = min(self._model.longest_source, _LONGEST_SENTENCE, room)
        return len(sentence.encode()) < limit // 2 or len(self._model.tokenize([sentence])[0]) <= limit

    def _translate_plainly(self, texts: Sequence[_Text]) -> None:
        """Where a stand-in goes astray, the sentence is tried with other ones."""
        faults: dict[tuple[_Text, int], float] = {
            (text, at): float("inf") for text in texts for at in range(len(text.layout.segments))
        }
        done: dict[tuple[str, str], Sentence] = {}
        for supply in SUPPLIES:
            tries = [(*place, *self._stripped(*place, supply)) for place in faults if faults[place]]
            new = list(dict.fromkeys(key for *_, key in tries if key not in done))
            done |= zip(new, self.sentences.plain([key[0] for key in new], [key[1] for key in new]), strict=True)
            for text, at, stripped, key in tries:
                if (count := stripped.faults_in(done[key].baseline)) < faults[text, at]:
                    faults[text, at], text.sentences[at] = count, (stripped, done[key])

    def _stripped(self, text: _Text, at: int, supply: Sequence[str]) -> tuple[StrippedSentence, tuple[str, str]]:
        """With its source and its original. Only a reviewer's decisions tell two of the same source apart."""
        message, (span, pieces) = text.message, text.layout.segments[at]
        stripped = StrippedSentence(message.text, span, pieces, supply, message.sample)
        source = self._alphabet.normalized(stripped.text)
        original = message.whole or message.text[slice(*span)]
        return stripped, (source, original if self.sentences.judge.decisions else source)

    def _put_together(self, text: _Text, rows: Mapping[Sentence, Translation]) -> None:
        baselines, translations, suggestions = [], [], []
        for stripped, sentence in text.sentences.values():
            row = rows[sentence]
            passage, warnings = restored(stripped, Passage(row.baseline, row.matches), sentence.trace.table)
            baselines.append(passage)
            if row.translation != row.baseline:
                passage, warnings = self._restored(stripped, sentence, row.translation)
            translations.append(passage)
            suggestions.append(self._restored(stripped, sentence, row.suggestion)[0] if row.suggestion else passage)
            text.warnings += row.warnings + warnings
        baseline, text.translation, text.suggestion = map(text.layout.joined, (baselines, translations, suggestions))
        matches = sorted([*baseline.matches, *self._copied(text.pieces, baseline)], key=lambda each: each.start)
        text.baseline = Passage(baseline.text, matches)

    def _restored(self, stripped: StrippedSentence, sentence: Sentence, text: str) -> tuple[Passage, list[str]]:
        return restored(stripped, Passage(text), Trace.of_text(self._model, sentence.source, text).table)

    def _copied(self, pieces: Sequence[Piece], baseline: Passage) -> Iterator[Finding]:
        """The listed words in what the model never saw. They are the source's own, but the row is not clean."""
        scorer = self.sentences.judge.scorer
        if scorer.abilities.names_words and pieces:
            unseen, seen = [piece.shown for piece in pieces], {(each.start, each.end) for each in baseline.matches}
            entries = {match.entry for result in scorer.analyze(unseen) for match in result.matches}
            for match in scorer.analyze([baseline.text])[0].matches if entries else ():
                if match.entry and match.entry in entries and (match.start, match.end) not in seen:
                    written = baseline.text[match.start : match.end]
                    yield Finding(match.entry, match.start, match.end, match.score, "copied", written)

    def _draft(self, plan: Plan, texts: Sequence[_Text], rows: Mapping[Sentence, Translation]) -> Draft:
        sentences = [each for text in texts for _, each in text.sentences.values()]
        baseline, matches = plan.built({text.message: text.baseline for text in texts})
        translation = plan.built({text.message: text.translation for text in texts}).text
        status = worst([*(rows[each].status for each in sentences), "kept" if matches else "clean"])
        if status == "failed" and self._settings.on_failure == "empty" and self._settings.method != "none":
            translation = ""
        doubts = list(dict.fromkeys([*plan.warnings, *(each for text in texts for each in text.warnings)]))
        warnings = [_IN_PARTS] * any(text.layout.was_cut for text in texts) + doubts
        steps = [step for each in sentences for step in each.steps]
        own = [rows[each] for each in sentences]
        review, is_deleted = bool(warnings) or any(each.review for each in own), any(each.deleted for each in own)
        suggested = {text.message: text.suggestion for text in texts}
        row = Translation(
            plan.source,
            translation,
            baseline,
            status,
            warnings + [DELETED] * is_deleted,
            list(matches),
            steps,
            confidence_of_all(own),
            review,
            plan.built(suggested).text if any(each.suggestion for each in own) else None,
            deleted=is_deleted,
        )
        return Draft(row, any(each.final.hit_limit for each in sentences), doubts)


def _untranslated(text: str, pieces: Sequence[Piece], unknown: set[str]) -> list[str]:
    """A name, or a quotation in another script, is right as it is. Any other word wanted translating."""
    words = [piece.shown for piece in pieces if piece.name == "word" and not piece.shown[0].isupper()]
    scripts = {script_of(char) for char in set(text) - unknown if char.isalpha()} if words else set()
    return [
        f"{word!r} was left untranslated, as the model does not know its letters"
        for word in words
        if any(char.isalpha() and char in unknown and (not scripts or script_of(char) in scripts) for char in word)
    ]
