"""Languages, words and sentences, and text that is safe to show. The names here are those that resetox uses."""

from toxcls.text.display import printable
from toxcls.text.forms import has_form_of, is_form_of
from toxcls.text.languages import (
    UnreadLanguageError,
    describe_language,
    find_language,
    language_table,
    resolve_language,
    short_code,
)
from toxcls.text.masking import masked
from toxcls.text.sentences import split_sentences
from toxcls.text.turns import Turns, give_way
from toxcls.text.words import Span, Word, bare, places_of, segmented, without_spans, words_of

__all__ = [
    "Span",
    "Turns",
    "UnreadLanguageError",
    "Word",
    "bare",
    "describe_language",
    "find_language",
    "give_way",
    "has_form_of",
    "is_form_of",
    "language_table",
    "masked",
    "places_of",
    "printable",
    "resolve_language",
    "segmented",
    "short_code",
    "split_sentences",
    "without_spans",
    "words_of",
]
