"""What an encoder can measure about whether a word of a translation stands for one of its source."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.text.batches import batches
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import Span, bare, segmented, without_spans

if TYPE_CHECKING:
    from toxcls.neural.sentence_encoder import Encoded, SentenceEncoder

_WORDS_AROUND_A_MATCH, _SOURCE_WORDS = 40, 120  # of a long text, only so much is read for each match


class Signals(NamedTuple):
    """Cosines, unless said. The partner is the source word that fits best, alone and in context together."""

    alone: float  # out of context, with the nearest source word or phrase
    alone_lead: float  # over the sentence's usual source word
    in_context: float  # with the nearest source word
    context_lead: float  # over how well the translation's other words find one
    partner_alone: float
    partner_in_context: float
    partner_mutual: float  # how much better the match fits its partner than any other word does
    partner_elsewhere: float  # out of context, the partner with its best other word in the translation
    partner_spelling: float  # the share of letters in common; an invention often only looks like its cause
    partner_distance: float  # as a share of the sentence
    partner_rarity: float
    gain: float  # how much nearer the source the translation is with the match than without it
    scaled_gain: float  # the same for a sentence of any length
    sentence: float
    rarity: float  # in clean text: the log of its tokens' rank in the encoder's vocabulary, which goes by frequency
    tokens: float  # the log of their number
    words: float  # the same of the translation's words


class Fit(NamedTuple):
    """Of one source word with the match, as in `Signals`."""

    alone: float
    in_context: float
    mutual: float


class Measured(NamedTuple):
    signals: Signals
    fits: dict[Span, Fit]  # of the source's words, the best first
    sentences: tuple["Encoded", ...]  # the source, the translation, and that without the match

    @property
    def partner(self) -> Span:
        return next(iter(self.fits))

    @property
    def reach(self) -> Span:
        """The part of the source that was read."""
        return min(self.fits)[0], max(self.fits)[1]


class Question(NamedTuple):
    source: str
    target: str
    span: Span  # of the match in `target`
    forms: Sequence[str] = ()  # other forms of the match, which the encoder may know better
    ignored: str | None = None  # a bare source word that is spelt as the match is by chance


def measure(meaning: "SentenceEncoder", questions: Sequence[Question]) -> list[Measured | None]:
    """None where the source has no word to measure against."""
    found = []
    for batch in batches(questions, 32):
        near = list(map(_neighbourhood, batch))
        meaning.encode([text for _, question in near for text in chain(*_texts(question))])  # all in one pass
        found += [_measured(meaning, question, offset) for offset, question in near]
    return found


def _neighbourhood(question: Question) -> tuple[int, Question]:
    """The part of a long pair that lies around the match, and where that starts in the source."""
    source, target, (start, end) = question[:3]
    reach = 12 * _WORDS_AROUND_A_MATCH  # in characters, so that the cost of a match does not grow with the text
    left = max(start - reach, 0)
    before, after = segmented(target[left:start]), segmented(target[end : end + reach])
    if len(before) > _WORDS_AROUND_A_MATCH:
        left += before[-_WORDS_AROUND_A_MATCH].start
    right = end + (after[_WORDS_AROUND_A_MATCH - 1].end if len(after) > _WORDS_AROUND_A_MATCH else reach)
    middle = len(source) * start // len(target)
    offset = max(middle - 2 * reach, 0)
    words = segmented(source[offset : middle + 2 * reach])
    first, last = offset, middle + 2 * reach
    if len(words) > _SOURCE_WORDS:
        at = min(
            max(sum(offset + word.end <= middle for word in words) - _SOURCE_WORDS // 2, 0), len(words) - _SOURCE_WORDS
        )
        first, last = offset + words[at].start, offset + words[at + _SOURCE_WORDS - 1].end
    return first, question._replace(
        source=source[first:last], target=target[left:right], span=(start - left, end - left)
    )


def _phrases(question: Question) -> list[Span]:
    """The source's words, and for a match of several words its runs of about that length."""
    words, size = segmented(question.source), len(segmented(question.target[slice(*question.span)]))
    sizes = sorted({1} if size < 2 else {1, size - 1, size, size + 1})
    return [(a.start, b.end) for size in sizes for a, b in zip(words, words[size - 1 :], strict=False)]


def _texts(question: Question) -> tuple[list[str], list[str], list[str]]:
    """The sentences, the source's phrases and the match's forms."""
    source, target, span, forms, _ = question
    written = target[slice(*span)]
    phrases = [source[start:end].lower() for start, end in _phrases(question)]
    return (
        [source, target, without_spans(target, [span])],
        phrases,
        list(dict.fromkeys([written.lower(), written, *forms])),
    )


def _measured(meaning: "SentenceEncoder", question: Question, offset: int) -> Measured | None:
    source, target, span, _, ignored = question
    sentences, phrases, forms = _texts(question)
    theirs, ours, without = meaning.encode(sentences)
    source_words, target_words, spans = segmented(source), segmented(target), _phrases(question)
    usable = np.array([word.bare != ignored for word in source_words])
    if not usable.any():
        return None
    count, vectors = len(usable), meaning.vectors(phrases)
    alone = (vectors @ meaning.vectors(forms).T).max(axis=1)
    alone[:count][~usable] = 0
    others = [(word.start, word.end) for word in target_words if not (word.start < span[1] and span[0] < word.end)]
    cosines = _pooled(theirs, spans[:count]) @ _pooled(ours, [span, *others]).T
    in_context, rest = np.where(usable, cosines[:, 0], 0), cosines[:, 1:]
    fit = alone[:count] + in_context
    partner, mutual = int(fit.argmax()), in_context - (rest.max(axis=1) if others else 0.5)

    rival = others[int(rest[partner].argmax())] if others else None
    gain = float(theirs.vector @ (ours.vector - without.vector))
    [match, cause], size = meaning.encode([forms[0], phrases[partner]]), max(len(target_words), 1)
    signals = Signals(
        alone=alone.max(),
        alone_lead=alone.max() - float(np.median(alone[:count][usable])),
        in_context=in_context.max(),
        context_lead=in_context.max() - (float(np.median(rest.max(axis=0))) if others else in_context.max()),
        partner_alone=alone[partner],
        partner_in_context=in_context[partner],
        partner_mutual=mutual[partner],
        partner_elsewhere=vectors[partner] @ meaning.vectors([target[slice(*rival)].lower()])[0] if rival else 0.5,
        partner_spelling=spelling_similarity(bare(forms[0]), bare(phrases[partner])),
        partner_distance=abs(sum(spans[partner]) / len(source) - sum(span) / len(target)) / 2,
        partner_rarity=_rarity(cause.ids),
        gain=gain,
        scaled_gain=gain * size**0.5,
        sentence=float(theirs.vector @ ours.vector),
        rarity=_rarity(match.ids),
        tokens=np.log(max(len(match.ids), 1)),
        words=np.log(size),
    )
    fits = {
        (spans[at][0] + offset, spans[at][1] + offset): Fit(*map(float, (alone[at], in_context[at], mutual[at])))
        for at in np.argsort(-fit, kind="stable").tolist()
    }
    return Measured(Signals(*map(float, signals)), fits, (theirs, ours, without))


def _pooled(encoded: "Encoded", spans: Sequence[Span]) -> NDArray[np.float32]:
    """The mean of the tokens in each span, at length 1; all 0 for a span beyond what the encoder read."""
    starts, ends = np.array(spans, np.int64).T
    inside = (encoded.spans[:, 0] < ends[:, None]) & (starts[:, None] < encoded.spans[:, 1])
    sums = inside.astype(np.float32) @ encoded.states
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))


def _rarity(ids: NDArray[np.int64]) -> float:
    return float(np.log(1 + ids.sum()))
