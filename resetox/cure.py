"""One flagged sentence on its way to a cure: what is closed to it, and what it may settle for."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from resetox import checks
from resetox.models.seq2seq import Seq2Seq
from resetox.respellings import Respellings
from resetox.search import Hypothesis
from toxcls import Match
from toxcls.words import Word, words

Tokens = tuple[int, ...]

_LONGEST_WORD = 16  # in tokens


class Cure:
    def __init__(self, model: Seq2Seq, source: str, plain: Tokens, invented: Callable[[str], list[Match]]) -> None:
        """`invented` gives the matches in a translation that the source does not account for."""
        self._model, self._source, self._plain, self._invented = model, source, plain, invented
        self._closed: dict[Tokens, set[int]] = {}

        text = model.text_of(plain)
        matches = invented(text)
        listed = [match for match in matches if match.entry is not None]
        innocent = [word for word in words(text) if not any(_covers(match, word) for match in listed)]
        self._innocent_part = text
        for match in reversed(listed):
            self._innocent_part = self._innocent_part[: match.start] + self._innocent_part[match.end :]
        self._respellings = Respellings(word.bare for word in innocent + words(source))
        for match in listed:
            self._respellings.flag(text[match.start : match.end])

        # The word before a flagged one is often an article or a preposition, which must agree with its successor.
        before = [word.start for word in innocent if word.end <= matches[0].start] + [matches[0].start]
        self.kept = plain[: self._word_start(plain, before[-2:][0])]
        """The tokens that the next search starts with."""

    def closes(self, prefix: Tokens, tokens: Sequence[int]) -> list[bool]:
        """Which tokens would begin a closed word after `prefix`, or bring a flagged one back in another spelling."""
        closed, begun = self._closed.get(prefix, ()), self._last_word(prefix)
        return [token >= 0 and (token in closed or self._respells(begun, token)) for token in tokens]

    def is_inside_a_word(self, prefix: Tokens) -> bool:
        return bool(self._last_word(prefix))

    def begins_word(self, token: int) -> bool:
        return self._model.spelling((token,))[:1].isspace()

    def offends(self, tokens: Tokens) -> bool:
        """Whether the text has a match that the source does not account for. Its word is flagged from then on."""
        text = self._model.text_of(tokens)
        matches = self._invented(text)
        for match in matches:
            if match.entry is not None:
                self._respellings.flag(text[match.start : match.end])
        return bool(matches)

    def close_last_word(self, tokens: Tokens) -> None:
        if found := words(self._model.text_of(tokens)):
            self._close(tokens, self._token_at(tokens, found[-1].start))

    def accepted(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """The hypotheses that are real cures. What is wrong with the others is closed to the next search."""
        self.kept = ()
        return [hypothesis for hypothesis in hypotheses if self._accepts(hypothesis)]

    def _accepts(self, hypothesis: Hypothesis) -> bool:
        tokens = hypothesis.tokens
        text = self._model.text_of(tokens)
        matches = self._invented(text)
        blamed = [match.start for match in matches if match.entry is not None]
        blamed += [start for start, _ in self._respellings.find(text)]
        for offset in blamed:
            self._close(tokens, self._token_at(tokens, offset))
        if blamed:
            return False
        broken = hypothesis.hit_limit or checks.loops(text, self._source)
        if matches or broken or checks.is_cut_off(text, self._innocent_part):
            self._close_departure(tokens)
            return False
        return True

    def _close_departure(self, tokens: Tokens) -> None:
        """With no word to blame, closes the token at which a bad hypothesis left the plain translation."""
        pairs = enumerate(zip(tokens, self._plain, strict=False))
        self._close(tokens, next((at for at, (ours, plain) in pairs if ours != plain), self._token_at(tokens, 0)))

    def _close(self, tokens: Tokens, at: int) -> None:
        self._closed.setdefault(tokens[:at], set()).add(tokens[at])

    def _last_word(self, tokens: Tokens) -> str:
        """The word that the next token may go on with, if there is one."""
        tail = self._model.spelling(tokens[-_LONGEST_WORD:])
        return next((word.bare for word in words(tail)[-1:] if word.end == len(tail)), "")

    def _respells(self, begun: str, token: int) -> bool:
        text = begun + (" " if token in self._model.end_ids else self._model.spelling((token,)))
        check = self._respellings
        return any((check.includes if word.end < len(text) else check.is_doomed)(word.bare) for word in words(text))

    def _token_at(self, tokens: Tokens, offset: int) -> int:
        """Which token wrote the character at `offset` of the decoded text."""
        ends = range(1, len(tokens))
        return bisect_right(ends, offset, key=lambda end: len(self._model.text_of(tokens[:end])))

    def _word_start(self, tokens: Tokens, offset: int) -> int:
        at = self._token_at(tokens, offset)
        return at - (at > 0 and self._model.spelling(tokens[at - 1 : at]) == " ")


def _covers(match: Match, word: Word) -> bool:
    return match.start <= word.start and word.end <= match.end
