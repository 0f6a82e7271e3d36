"""The part of the logits processor that keeps a guarded text readable."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from toxcls.combining import members_of
from toxcls.integrations.course import Course
from toxcls.integrations.foresight import Prompt, avoidable_ends, word_parts
from toxcls.scorer import Scorer
from toxcls.steps.lexicon import lexicon_of
from toxcls.steps.pieces import pieces_of
from toxcls.text.words import segmented

_CANDIDATES = 50
_SPREAD = 5.0  # in logits below the best sound token, as far as which others are judged and kept
_LEAST_SHARE_IN_A_WORD = 0.05  # a begun word that the model hardly thinks of finishing otherwise would be made up
_MOST_REFUSALS = 8
_SHORT_WORD = 4  # letters; so few, if they are no word that is known, start many words


class SoundWays:
    """For one call of `generate`. It changes scores in place."""

    def __init__(
        self,
        scorer: Scorer,
        lists: Sequence[Scorer],
        tokenizer: Any,
        end_ids: Collection[int] | None,
        ids: NDArray[Any],
    ) -> None:
        self._pieces, self._languages = pieces_of(tokenizer), tuple(scorer.languages)
        self._end_ids = list(self._pieces.end_ids if end_ids is None else end_ids)
        members = dict.fromkeys([*lists, *members_of(scorer)])
        self._namers = [each for each in members if each.abilities.names_words and each.abilities.is_cheap]
        rows = [tuple(row) for row in ids.tolist()]
        prompts = {row: Prompt(row, self._namers, tokenizer, self._pieces) for row in set(rows)}
        self._courses = [Course(prompts[row]) for row in rows]

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        self._courses = [
            replace(
                course,
                written=course.written + self._pieces.of(token),
                is_over=course.is_over or token in self._end_ids,
            )
            for course, token in zip((self._courses[at] for at in parents), tokens, strict=True)
        ]

    def ban_word_ends(self, packed: NDArray[np.uint8], scores: Tensor) -> None:
        """`packed` are the tokens that would complete a listed word, which could then only have letters glued to it."""
        packed = packed & avoidable_ends(self._pieces, scores.shape[1])
        rows, places = np.divmod(np.flatnonzero(packed != 0), packed.shape[1])
        found, bits = np.unpackbits(packed[rows, places, None], axis=1, bitorder="little").nonzero()
        rows, tokens = rows[found], places[found] * 8 + bits
        is_in_a_word = np.array([course.written[-1:].isalpha() for course in self._courses])
        doubtful = is_in_a_word[rows] & word_parts(self._pieces, scores.shape[1])[tokens]
        for at, course in enumerate(self._courses):
            if course.prompt.ways_on:
                doubtful[rows == at] |= np.fromiter(map(course.prompt.may_need, tokens[rows == at].tolist()), bool)
        spared = [at for at in np.flatnonzero(doubtful) if self._may_be_longer(self._courses[rows[at]], tokens[at])]
        rows, tokens = np.delete(rows, spared), np.delete(tokens, spared)
        scores[torch.from_numpy(rows), torch.from_numpy(tokens)] = -math.inf

    def narrow(self, scores: Tensor, plain: Tensor) -> list[int]:
        """Leaves only sound tokens in the rows that have been denied a word. Gives the rows that it ends."""
        is_quick = plain.is_cpu and plain.dtype == torch.float32
        wanted = (plain.numpy(force=True) if is_quick else plain).argmax(1).tolist()
        openings = [course.prompt.openings(course.written) for course in self._courses]
        for at, tokens in enumerate(openings):
            if tokens:
                scores[at, list(tokens)] = -math.inf
        ended, left = [], scores[range(len(wanted)), wanted].tolist()
        for at, course in enumerate(self._courses):
            if course.is_over:
                continue
            if left[at] == -math.inf:
                course = self._denied(course, wanted[at], openings[at].get(wanted[at]))
            if course.evasions:
                sound = self._sound(course, scores[at])
                if wanted[at] not in sound:
                    course = replace(course, refusals=course.refusals + 1)
                    sound = self._instead(course, wanted[at], sound, scores[at], plain[at])
                if sound:
                    _keep(scores[at], sound, scores[at, sound])
                else:
                    ended.append(at)
                    self._end(scores[at], course)
            self._courses[at] = course
        return ended

    def _may_be_longer(self, course: Course, token: int) -> bool:
        """Whether the listed word that this token completes is likelier to be the start of an innocent one."""
        piece = self._pieces.of(token).decode(errors="ignore")
        text = course.written[-60:].decode(errors="ignore") + piece
        if not (words := segmented(text)):
            return False
        word, lexicon = words[-1].bare, lexicon_of(self._pieces, self._languages)
        is_in_parts = words[-1].start < len(text) - len(piece)
        is_meant = course.evasions or course.prompt.has(word) or word in lexicon.common or (word,) in lexicon.rude
        return course.prompt.needs(word, words[:-1]) or (is_in_parts and len(word) <= _SHORT_WORD and not is_meant)

    def _denied(self, course: Course, token: int, begun: str | None) -> Course:
        piece = self._pieces.of(token)
        text = (course.written + piece).decode(errors="ignore")
        phrases = [
            text[match.start : match.end]
            for scorer in self._namers
            for match in scorer.analyze([text])[0].matches
            if match.score >= scorer.threshold and match.end >= len(course.text)
        ]
        return course.denied(piece, [begun] if begun else phrases, lexicon_of(self._pieces, self._languages))

    def _sound(self, course: Course, scores: Tensor) -> list[int]:
        values, tokens = (each.tolist() for each in scores.topk(min(_CANDIDATES, len(scores))))
        verdicts = course.judge([b"" if token in self._end_ids else self._pieces.of(token) for token in tokens])
        ways_on, least = course.ways_on(), -math.inf
        sound = []
        for token, value in zip(tokens, values, strict=True):
            if value <= least:
                break
            if next(verdicts) or token in ways_on:
                sound.append(token)
                least = max(least, value - _SPREAD)
        return sound

    def _instead(self, course: Course, wanted: int, sound: list[int], scores: Tensor, plain: Tensor) -> list[int]:
        """The tokens that may stand for a refused one."""
        if course.refusals > _MOST_REFUSALS and not course.ways_on():
            return []
        word = course.last_word(self._pieces.of(wanted))
        if word is None or word.start >= len(course.text):
            return sound
        closing = [token for token in sound if not self._pieces.of(token).decode(errors="ignore")[:1].isalnum()]
        if float(plain.float().softmax(-1)[sound].sum()) >= _LEAST_SHARE_IN_A_WORD:
            return sound
        return [token for token in course.ways_on() if scores[token] > -math.inf] or closing

    def _end(self, scores: Tensor, course: Course) -> None:
        """A text that stands at the end of a listed word cannot end there, and does so at a later step."""
        if self._end_ids and not any(each.score([course.text])[0] >= each.threshold for each in self._namers):
            ends = self._end_ids[:1]
            _keep(scores, ends, scores[ends].nan_to_num(neginf=-1e4))


def _keep(scores: Tensor, tokens: list[int], values: Tensor) -> None:
    scores.fill_(-math.inf)
    scores[tokens] = values
