"""Cuts a stream into what a costly scorer reads at once. The cuts do not depend on the chunks."""

import re

from toxcls.text.punctuation import SENTENCE_END
from toxcls.text.words import Span

_LONGEST = 400  # characters; about a neural scorer's window
_OVERLAP, _LONGEST_WORD = 60, 40
_TO_LAST_GAP = re.compile(r".*\s", re.DOTALL)


class Sentences:
    def __init__(self, shortest: int = 0) -> None:
        """No cut is made with fewer than `shortest` characters before or after it."""
        self._shortest, self.settled = shortest, 0
        """Where the unfinished sentence starts."""
        self._open = ""

    def read(self, chunk: str, is_last: bool) -> list[Span]:
        """Each finished sentence's place. The spaces around it are left out, so that they are not masked."""
        text, start, found = self._open + chunk, 0, []
        while start < len(text):
            if ending := SENTENCE_END.search(text, start + self._shortest, start + _LONGEST):
                if ending.end() + self._shortest <= len(text):
                    end = following = ending.end()
                elif is_last:
                    end = following = len(text)
                else:
                    break
            elif len(text) > start + _LONGEST:
                # The last words are read again with what follows, so that no phrase is scored only in halves.
                end = _after_a_word(text, start + _LONGEST)
                following = _after_a_word(text, end - _OVERLAP)
            elif is_last:
                end = following = len(text)
            else:
                break
            if sentence := text[start:end].strip():
                first = self.settled + text.index(sentence[0], start)
                found.append((first, first + len(sentence)))
            start = following
        self._open, self.settled = text[start:], self.settled + start
        return found


def _after_a_word(text: str, latest: int) -> int:
    """Half of an innocent word may be a listed one."""
    found = _TO_LAST_GAP.match(text, latest - _LONGEST_WORD, latest)
    return found.end() if found else latest
