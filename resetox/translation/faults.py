"""What can be wrong with a translation besides toxicity, judged against its source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from resetox.steering.soundness import loops
from resetox.translation.kept.pieces import pieces_in
from toxcls import Finding
from toxcls.compare.finding import SURE, explained
from toxcls.text.punctuation import ends_clause, ends_sentence
from toxcls.text.scripts import script_of
from toxcls.text.words import words_of

CUT_OFF_AT_LIMIT = "cut off at the limit of"
LACKS_A_LETTER = "a letter or sign is missing, as the model has no token for it"

_SHORTEST_TRANSLATION, _SHORTEST_LONG_ONE, _SHORTEST_UNFINISHED = 0.2, 0.45, 0.6  # shares of the source's size
_SHORT, _LONG = 20, 60  # sizes
_LETTERS_IN_ONE = {"Han": 3.0, "Hangul": 1.9, "Kana": 1.9, "Ethiopic": 1.9}


def lost_placeholders(text: str, source: str) -> list[str]:
    kept = Counter(piece.text for piece in pieces_in(source))
    return [each for each, count in kept.items() if text.count(each) < count]


def warnings_about(text: str, source: str) -> list[str]:
    found = [f"the placeholder {each} was lost" for each in lost_placeholders(text, source)]
    if loops(text, source):
        found.append("the translation repeats itself")
    unfinished, size = ends_sentence(source) and not ends_sentence(text), _size(source)
    shortest = _SHORTEST_UNFINISHED if unfinished else _SHORTEST_LONG_ONE if size > _LONG else _SHORTEST_TRANSLATION
    is_stump = size > _SHORT and _size(text) < shortest * size
    if (unfinished and ends_clause(text)) or is_stump or (words_of(source) and not words_of(text)):
        found.append("the translation seems cut off")
    return found


def _size(text: str) -> float:
    """In letters of an alphabet, so that it is about the same in every language."""
    return sum(_LETTERS_IN_ONE.get(script_of(char) or "", 1) for char in text)


def doubts_about(text: str, findings: Sequence[Finding]) -> list[str]:
    """A line for each match whose verdict is not sure."""
    return list(dict.fromkeys(explained(text, asdict(each)) for each in findings if each.confidence < SURE))
