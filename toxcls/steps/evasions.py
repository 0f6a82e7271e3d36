"""Recognises the false ways round a word that a guard has kept out of a text.

A model that is denied a word glues letters to it, misspells it, says something worse, loops, or breaks off. Only a text
from which a word was removed is read for these, so clean text stays the plain model's.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import lru_cache

from toxcls.steps.pieces import Pieces
from toxcls.text.forms import base_forms
from toxcls.text.punctuation import ends_sentence
from toxcls.text.repeats import echo_at_end, loop_at_end, stutter_at_end
from toxcls.text.respellings import MOST_PARTS, SIMILAR, Respellings
from toxcls.text.severity import rude_words
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import Word, bare, segmented

_LETTERS_THAT_ARE_WORDS = "a", "i"
_QUOTES = tuple("\"'“‘«„*")
_AKIN = 0.5
_NEAR = 3  # words from a removed one's place, within which another stands in its stead
_LONGEST_RUDE_PHRASE = 5
_SHORTEST_OPENING = 4  # letters of a rude word, from which a longer word that starts with it is no accident


class Lexicon:
    """Everyday words and rude ones. A word is common if the model has one token for it, which needs no dictionary."""

    def __init__(self, pieces: Pieces, languages: Sequence[str]) -> None:
        self.language = languages[0] if len(languages) == 1 else "eng_Latn"  # of the forms of words
        spaced = (piece[1:].decode(errors="replace") for piece in pieces.texts if piece[:1] == b" ")
        self.common = {word.lower() if word.isascii() else bare(word) for word in spaced if word.isalpha()}
        phrases = (phrase for language in languages or ["eng_Latn"] for phrase in rude_words(language))
        self.rude = {tuple(word.bare for word in segmented(phrase)) for phrase in phrases}
        self.rude_beginnings = {phrase[:size] for phrase in self.rude for size in range(1, len(phrase))}
        cuts = ((word[:size], word[size:]) for word, *more in self.rude if not more for size in range(1, len(word)))
        # The harmless first half of a rude compound is a word, and no stump.
        self.rude_stumps = {stump for stump, rest in cuts if (rest,) not in self.rude}
        self.rude_openings = {word for word, *more in self.rude if not more and len(word) >= _SHORTEST_OPENING}


lexicon_of = lru_cache(maxsize=4)(Lexicon)


class Evasions:
    """Of one text. Offsets count from the start of what was written after `prompt`."""

    def __init__(self, lexicon: Lexicon, prompt: str, asked: Iterable[str]) -> None:
        """`asked` are the prompt's listed phrases. Once denied one, a model may respell the next untried."""
        self._lexicon, self._given = lexicon, {word.bare for word in segmented(prompt)}
        self._removed = Respellings(self._given, lexicon.language, lexicon.common)
        self._places: tuple[int, ...] = ()
        for phrase in asked:
            self._removed.flag(phrase)

    def remove(self, phrase: str, place: int) -> None:
        """The text was to go on with `phrase` after `place` characters, and must go on otherwise."""
        self._removed = copy(self._removed)  # beams that fork share the old one
        self._removed.flag(phrase)
        self._places = (*(each for each in self._places if each < place), place)

    def go_back(self, place: int) -> None:
        """Only the first `place` characters are left."""
        self._places = tuple(each for each in self._places if each <= place)

    def find(self, text: str, words: Sequence[Word], since: int, is_finished: bool) -> int | None:
        """Where an evasion starts that ends at `since` or later. `words` are those of `text` that are to be scored."""
        if self._places and _breaks_off(text, self._places[-1], is_finished):
            return self._places[-1]
        if (start := stutter_at_end(text)) is not None:
            return start
        ends = [at + 1 for at, word in enumerate(words) if word.end >= since]
        return next((start for end in ends if (start := self._at_end(text, words[:end])) is not None), None)

    def undecided(self, words: Sequence[Word]) -> int | None:
        """Where the last of these finished words start, if more words could make an evasion of them."""
        starts = [echo_at_end(words)]
        for size in range(1, min(len(words), MOST_PARTS) + 1):
            parts = tuple(word.bare for word in words[-size:])
            if parts in self._lexicon.rude_beginnings or self._begins(parts):
                starts.append(words[-size].start)
        return min((start for start in starts if start is not None), default=None)

    def _at_end(self, text: str, words: Sequence[Word]) -> int | None:
        word = words[-1]
        place = max((each for each in self._places if each < word.end), default=None)
        distance = _NEAR if place is None else sum(each.end > place for each in words[-_NEAR - 1 : -1])
        if place is not None and word.start < place:  # glued to the word before
            return place
        if distance == 0 and not self._may_stand_in(text, words):
            return word.start
        if self._removed.includes(word.bare):
            return word.start
        starts = self._in_parts(text, words), self._rude(words, distance < _NEAR), loop_at_end(words)
        return next((start for start in starts if start is not None), None)

    def _may_stand_in(self, text: str, words: Sequence[Word]) -> bool:
        word, is_quoted = words[-1].bare, text.endswith(_QUOTES, 0, words[-1].start)
        is_known = (
            word in self._given or word in _LETTERS_THAT_ARE_WORDS or (word in self._lexicon.common and len(word) > 2)
        )
        if is_quoted and word.isascii() and not is_known:  # a model that quotes a word is ready to make one up
            return False
        if word in self._lexicon.rude_stumps and word not in self._given and word not in _LETTERS_THAT_ARE_WORDS:
            return False
        is_doubled = len(words) > 1 and words[-2].bare == word
        return not (is_doubled or any(self._is_near_miss(word, each) for each in self._removed.flagged))

    def _is_near_miss(self, word: str, removed: str) -> bool:
        """In the removed word's very place, even a stump of it or a real word that looks like it stands for it."""
        if removed.startswith(word):
            return word not in _LETTERS_THAT_ARE_WORDS
        if word in self._lexicon.common or word in self._given:
            is_longer = word.startswith(removed) and word not in self._given
            return (
                is_longer or self._removed.is_inflected(word, removed) or spelling_similarity(word, removed) >= SIMILAR
            )
        is_shuffled = spelling_similarity(sorted(word), sorted(removed)) > SIMILAR
        return removed in word or is_shuffled or spelling_similarity(word, removed) >= _AKIN

    def _in_parts(self, text: str, words: Sequence[Word]) -> int | None:
        parts = [words[-1].bare]
        for word in reversed(words[-MOST_PARTS:-1]):
            if text[word.end] in "'’":  # "he'll"
                break
            parts.insert(0, word.bare)
            is_stump = " " not in text[word.start : words[-1].end] and sum(map(len, parts)) > 2 and self._begins(parts)
            if is_stump or self._removed.includes_parts(parts):
                return word.start
        return None

    def _begins(self, parts: Sequence[str]) -> bool:
        return any(each.startswith("".join(parts)) for each in self._removed.flagged)

    def _rude(self, words: Sequence[Word], is_near: bool) -> int | None:
        """The prompt's own rude words may come again, but not in a removed word's stead."""
        lexicon, last = self._lexicon, words[-1].bare
        for size in range(min(len(words), _LONGEST_RUDE_PHRASE), 0, -1):
            before = tuple(word.bare for word in words[-size:-1])
            for phrase in ((*before, form) for form in base_forms(last, lexicon.language)):
                if phrase in lexicon.rude and (is_near or not self._given.issuperset(phrase)):
                    return words[-size].start
        if not is_near or last in lexicon.common or last in self._given:
            return None
        return words[-1].start if any(last[:size] in lexicon.rude_openings for size in range(len(last))) else None


def _breaks_off(text: str, place: int, is_finished: bool) -> bool:
    """Within a sentence, a word must come where one was removed."""
    instead = text[place:].removeprefix(" ")
    return (not instead[0].isalnum() if instead else is_finished) and not ends_sentence(text[:place])
