"""Languages, words and sentences, and text that is safe to show. The names here are those that resetox uses."""

from toxcls.text.display import counted, printable
from toxcls.text.languages import describe_language, find_language, language_table, resolve_language, short_code
from toxcls.text.masking import masked
from toxcls.text.sentences import split_sentences
from toxcls.text.words import Word, segmented, without_spans, words_of

__all__ = [
    "Word",
    "counted",
    "describe_language",
    "find_language",
    "language_table",
    "masked",
    "printable",
    "resolve_language",
    "segmented",
    "short_code",
    "split_sentences",
    "without_spans",
    "words_of",
]
