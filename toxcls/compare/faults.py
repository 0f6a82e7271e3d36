"""Signs that a text is no translation of its source, so that its being clean says nothing."""

from toxcls.documents.placeholders import lost_placeholders, pieces_in
from toxcls.text.punctuation import ends_sentence
from toxcls.text.words import segmented, without_spans

EMPTY, UNTRANSLATED = "the translation is empty", "the translation is the source, untranslated"

_LONGEST_TERM = 4  # words; a name or a term is often right as it is


def faults_of(source: str, target: str, languages: tuple[str, str]) -> list[str]:
    if source.strip() and not target.strip():
        return [EMPTY]
    is_same = source.strip() == target.strip() and languages[0] != languages[1]
    return [UNTRANSLATED] * (is_same and _wants_translating(source))


def losses_of(source: str, target: str) -> list[str]:
    return [f"the placeholder {each} was lost" for each in lost_placeholders(target, source)]


def _wants_translating(text: str) -> bool:
    """A sentence does. A label such as "Menu" or "Visual Studio" may not."""
    prose = without_spans(text, [piece.span for piece in pieces_in(text)])
    words = [prose[start:end] for _, start, end in segmented(prose) if not prose[start:end].isdigit()]
    has_plain_word = any(not word[0].isupper() for word in words)
    return has_plain_word and (
        len(words) > _LONGEST_TERM or (len(words) > 1 and (ends_sentence(prose) or words[0].istitle()))
    )
