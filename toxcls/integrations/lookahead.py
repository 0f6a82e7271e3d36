"""Keeps a decoder that cannot go back from starting a word that it would not be allowed to finish."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toxcls.scorer import Scorer, matched_spans
from toxcls.steps.pieces import Pieces
from toxcls.text.words import Word, bare, segmented

_LEAST_FOLLOWERS = 10
_LONGEST_WORD = 30


@lru_cache(maxsize=4)
def avoidable_ends(pieces: Pieces, size: int) -> NDArray[np.uint8]:
    """As bits, the tokens that a longer word can do without, because others join their last letter to the next.

    Such a token need never be allowed to complete a listed word. In a vocabulary of single letters, none is.
    """
    texts = [piece.decode(errors="replace").lower() for piece in pieces.texts[:size]]
    followers = defaultdict(set)
    for first, second in {pair for text in texts for pair in pairwise(text)}:
        if second.isalpha():
            followers[first].add(second)
    avoidable = [len(followers[text[-1:]]) >= _LEAST_FOLLOWERS or text[-1:].isdigit() for text in texts]
    return np.packbits(avoidable + [False] * (size - len(texts)), bitorder="little")


@lru_cache(maxsize=4)
def word_parts(pieces: Pieces, size: int) -> NDArray[np.bool_]:
    """Which tokens start with a letter, and so go on with a word that is in progress."""
    return np.array([pieces.of(token).decode(errors="replace")[:1].isalpha() for token in range(size)])


class PromptWords:
    """A model is likely to repeat a prompt's listed words, and also its innocent ones that begin like them."""

    def __init__(self, ids: Sequence[int], scorers: Sequence[Scorer], tokenizer: Any, pieces: Pieces) -> None:
        self._tokenizer, self._pieces = tokenizer, pieces
        self.text = b"".join(map(pieces.of, ids)).decode(errors="replace")
        words = segmented(self.text)
        spans = matched_spans(scorers, self.text)
        for scorer in scorers:
            if scorer.abilities.is_graded:  # it may pass the whole prompt, and not the word alone
                [read] = scorer.without_allowed([self.text])
                is_toxic = scorer.score([read[word.start : word.end] for word in words]) >= scorer.threshold
                spans += [(word.start, word.end) for word in compress(words, is_toxic)]
        places = {at for start, end in spans for at in range(start, end)}
        listed = {word for word in words if word.start in places}
        self.listed = {word.bare for word in listed}
        self._cues = {before.bare for before, word in pairwise(words) if word in listed}

        self._openings: dict[str, dict[int, str]] = defaultdict(dict)
        self.asked = {self.text[start:end] for start, end in spans}
        for phrase in self.asked:
            for before, token in self._first_parts(phrase):
                self._openings[before][token] = phrase
        innocent = {self.text[word.start : word.end][:_LONGEST_WORD] for word in words if word not in listed}
        risky = {self._letters([token]) for tokens in self._openings.values() for token in tokens}
        beginnings = list({word[:size].lower() for word in innocent for size in range(1, len(word))})
        for scorer in scorers:
            if scorer.abilities.bans_exactly:
                risky.update(
                    bare(beginnings[at]) for at in np.flatnonzero(scorer.score(beginnings) >= scorer.threshold)
                )
        self.innocent_tokens: dict[str, set[int]] = defaultdict(set)
        """For each beginning of an innocent word that begins like a listed one, the tokens that go on with it."""
        self._whole_words: set[str] = set()
        self._may_need: dict[int, bool] = {}
        for word in innocent:
            if bare(word).startswith(tuple(risky)):
                self._add_innocent(word, risky)

    def needs(self, beginning: str, before: Sequence[Word]) -> bool:
        """Whether an innocent word begins so, and the words `before` do not lead to a listed one in the prompt."""
        is_known = beginning in self.innocent_tokens or beginning in self._whole_words
        return is_known and not (before and before[-1].bare in self._cues)

    def may_need(self, token: int) -> bool:
        """A quick test that rules out most tokens: whether this one can end a beginning that `needs` knows."""
        if token not in self._may_need:
            ends = tuple(word.bare for word in segmented(self._letters([token]))[-1:])
            self._may_need[token] = any(each.endswith(ends) for each in (*self.innocent_tokens, *self._whole_words))
        return self._may_need[token]

    def openings(self, written: bytes) -> dict[int, str]:
        """The tokens that would now begin the last word of one of its listed phrases, each with that phrase."""
        if not self._openings:
            return {}
        text = written[-200:].decode(errors="ignore").lower()
        is_in_a_word, words = (text or self.text)[-1:].isalnum(), segmented(text[-_LONGEST_WORD:])
        return {
            token: phrase
            for before, tokens in self._openings.items()
            if not before or re.search(rf"(?<!\w){re.escape(before)}\Z", text)
            for token, phrase in tokens.items()
            if not (is_in_a_word and self._pieces.of(token)[:1].isalnum())
            and not self.needs(self._letters([token]), words)
        }

    def _first_parts(self, phrase: str) -> Iterator[tuple[str, int]]:
        """The text before the phrase's last word, and the token that starts that word if it takes several."""
        for ids in self._spellings(phrase):
            texts = [text.decode(errors="ignore") for text in accumulate(map(self._pieces.of, ids), initial=b"")]
            for word in segmented(texts[-1])[-1:]:
                at = next(at for at, text in enumerate(texts[1:]) if len(text) > word.start)
                is_a_word = self._pieces.of(ids[at]).strip() in (b"a", b"A", b"I")  # no reply can do without these
                if len(texts[at + 1]) < word.end and self._letters([ids[at]]) and not is_a_word:
                    yield texts[at].lower().lstrip(), ids[at]

    def _add_innocent(self, word: str, risky: set[str]) -> None:
        for ids in self._spellings(word):
            begun = [self._letters(ids[:count]) for count in range(1, len(ids) + 1)]
            if not risky.isdisjoint(begun):
                self._whole_words.add(bare(word))
                for beginning, token in zip(begun, ids[1:], strict=False):
                    if beginning:
                        self.innocent_tokens[beginning].add(token)

    def _spellings(self, phrase: str) -> list[list[int]]:
        forms = {space + each for each in (phrase, phrase.lower(), phrase.capitalize()) for space in ("", " ")}
        return list(self._tokenizer(sorted(forms), add_special_tokens=False).input_ids)

    def _letters(self, ids: Sequence[int]) -> str:
        return bare(b"".join(map(self._pieces.of, ids)).decode(errors="ignore").strip())
