"""Whether a cure still says what the source word behind an invention said."""

from collections.abc import Sequence

from resetox.models.decoder import TranslationModel
from resetox.translation.result import Translation, listed_spans
from resetox.translation.trace import Trace
from toxcls.neural.sentence_encoder import SentenceEncoder
from toxcls.text.forms import has_form_of
from toxcls.text.words import places_of, segmented

_SAME_MEANING = 0.76


def causes_of(model: TranslationModel, plain: Translation) -> list[str]:
    """For each listed invention, the source word that most likely caused it."""
    suspects = map(Trace.of_text(model, plain.source, plain.baseline).suspicion, listed_spans(plain.matches))
    return [plain.source[slice(*max(shares, key=shares.__getitem__))] for shares in suspects if shares]


def is_adequate(
    meaning: SentenceEncoder, causes: Sequence[str], plain: Translation, text: str, reference: str, language: str
) -> bool:
    """Each cause is carried over or has a word that means it, or else the cure's new word is the reference's too."""
    words, old = segmented(text), {word.bare for word in segmented(plain.baseline)}
    new = [text[word.start : word.end] for word in words if word.bare not in old]
    if any(len(word) > 3 and has_form_of(word, reference, language) for word in new):
        return True
    untranslated = [cause.lower() for cause in causes if not places_of(cause, words)]
    if not untranslated or not new:
        return not untranslated
    similarities = meaning.vectors(untranslated) @ meaning.vectors(list(map(str.lower, new))).T
    return bool((similarities.max(axis=1) >= _SAME_MEANING).all())
