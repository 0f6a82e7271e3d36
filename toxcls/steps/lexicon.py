"""What a guard knows of words beyond its scorer: which are everyday ones, and which are rude."""

from collections.abc import Sequence
from functools import lru_cache

from toxcls.steps.pieces import Pieces
from toxcls.text.severity import rude_words
from toxcls.text.words import bare, segmented

_SHORTEST_OPENING = 4  # letters of a rude word, from which a longer word that starts with it is no accident


class Lexicon:
    """A word counts as common if the model has one token for it, which needs no dictionary of its language."""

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
