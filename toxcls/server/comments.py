"""What there is to score in a comment, plain or HTML, and where each sentence of it lies."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from toxcls.documents.html import Html
from toxcls.text.sentences import split_sentences


class Part(NamedTuple):
    """`begin` and `end` are in the comment as it was sent, in UTF-16 units, as Perspective counts."""

    text: str
    begin: int
    end: int


def parts_of(comment: str, is_html: bool, language: str | None) -> list[Part]:
    """The whole comment, and then with a `language` its sentences."""
    places = [0, *accumulate(1 + (char > "\uffff") for char in comment)]
    if not is_html:
        return [Part(comment, 0, places[-1]), *_sentences(comment, places, places[1:], language)]
    page, texts, sentences = Html(comment), list[str](), list[Part]()
    for text in (unit.original for unit in (*page.units, *page.notes())):
        letters = [each for piece in text.pieces for each in piece.letters(comment) for _ in each.shown]
        begins, ends = [places[each.start] for each in letters], [places[each.end] for each in letters]
        texts += [each.plain for each in (text, text.apart()) if each]
        sentences += _sentences(text.plain, begins, ends, language)
    return [Part("\n\n".join(texts), 0, places[-1]), *sorted(sentences, key=lambda part: part.begin)]


def _sentences(text: str, begins: list[int], ends: list[int], language: str | None) -> Iterator[Part]:
    done = 0
    for sentence in split_sentences(text, language) if language else ():
        yield Part(sentence, begins[done], ends[done + len(sentence) - 1])
        done += len(sentence)
