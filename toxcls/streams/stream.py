"""Holds text back until every scorer has settled it, and then masks it or stops. `censor` is a stream of one chunk."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.streams.sentences import Sentences
from toxcls.streams.syntax import Syntax
from toxcls.streams.watchers import Cover, Finding, Watcher
from toxcls.text.masking import masked, outside
from toxcls.text.scripts import Scripts, Tally, why_foreign
from toxcls.text.words import Span

ON_TOXIC = "mask", "stop", "report"


class Answer(NamedTuple):
    """What a scorer says of a sentence."""

    findings: Sequence[Finding]
    is_unread: bool


class StreamPlan(NamedTuple):
    """How a scorer reads a stream: its cheap members by the character, and its costly ones by the sentence."""

    watchers: Sequence[Watcher] = ()
    costly: Sequence[Callable[[list[str]], list[Answer]]] = ()
    unbroken: Sequence[Watcher] = ()
    """They find the allowed phrases, within which no sentence ends."""
    verdict_of_parts: Callable[[], bool] | None = None
    """A combination's own answer to `is_unread`."""
    shortest: int = 0
    """Sentences are joined until they have so many characters."""

    def is_unread(self) -> bool:
        return self.verdict_of_parts() if self.verdict_of_parts else any(each.unread for each in self.watchers)

    def answer(self, text: str) -> Answer:
        """That of the watchers, which are used up by it."""
        found = [finding for each in self.watchers for finding in each.read(text, True)[1]]
        return Answer(found, not found and self.is_unread())


class _Question(NamedTuple):
    offset: int
    text: str
    masks: bool  # else it has code in it, and is only reported


class Stream:
    """One text, in chunks that may be cut anywhere. One thread at a time."""

    labels: set[str]
    """Of all that has been found, even where it was not masked."""
    changed: bool
    """Whether anything has been masked or cut off."""
    stopped: bool
    """Whether `on_toxic="stop"` has ended the text. Nothing more will come out."""

    def __init__(self, plan: StreamPlan, scripts: Scripts, on_toxic: str, mask: str) -> None:
        if on_toxic not in ON_TOXIC:
            raise InputError(f"on_toxic must be {', '.join(ON_TOXIC[:-1])} or {ON_TOXIC[-1]}, not {on_toxic!r}")
        masked("", (), mask)  # a bad mask is refused now, and not at the first match
        self.plan, self._scripts, self._on_toxic, self._mask = plan, scripts, on_toxic, mask
        self._syntax, self._sentences = Syntax(), Sentences(plan.shortest) if plan.costly else None
        self._covers = [Cover(each, "x") for each in plan.unbroken]
        self._held, self._taken = list[str](), list[str]()  # as the scorers read it, and as it came
        # These wait until it is known what of them is code.
        self._findings, self._finished = [deque[Finding]() for _ in plan.watchers], deque[Span]()
        self._asked, self._spans = list[_Question](), list[Span]()
        self._released = self._settled = 0
        self.labels, self._tally = set(), Tally(scripts)
        self.changed = self.stopped = self._is_closed = self._is_last = self._has_unread_sentence = False

    @property
    def toxic(self) -> bool:
        return bool(self.labels)

    @property
    def unread(self) -> bool:
        """Whether the text so far, or a sentence that was scored alone, is unread. It is passed on all the same."""
        is_foreign = bool(self._tally.why_foreign) or self.plan.is_unread()
        return self._has_unread_sentence or (is_foreign and not self.toxic)

    def feed(self, chunk: str) -> str:
        """The text that is now safe to show, which may be none."""
        return self._passed(self.take(chunk, False))

    def close(self) -> str:
        """Ends the text, and gives what was held back."""
        return "" if self._is_closed else self._passed(self.take("", True))

    def _passed(self, sentences: list[str]) -> str:
        return self.release([ask(sentences) for ask in self.plan.costly] if sentences else ())

    def take(self, chunk: str, is_last: bool) -> list[str]:
        """With `release`, this is `feed` for a caller that asks the plan's costly members in batches of its own.

        It gives the sentences to score. If they never are, because the scorer failed, the next call gives them again.
        """
        if not isinstance(chunk, str):
            raise TypeError(f"a chunk must be a str, not {type(chunk).__name__}")
        if self._is_closed:
            raise InputError("the stream is closed; take a new one for each text")
        self._is_last = is_last
        if self.stopped:
            return []
        if self._on_toxic == "report":
            self._taken.append(chunk)
        self._held.append(chunk := self._syntax.read(chunk, is_last))
        self._tally.add(chunk)
        settled = []
        for watcher, waiting in zip(self.plan.watchers, self._findings, strict=True):
            place, findings = watcher.read(chunk, is_last)
            waiting += findings
            while waiting and waiting[0].end <= self._syntax.settle(is_last):
                self._place(waiting.popleft())
            settled.append(min(place, waiting[0].start) if waiting else place)
        if self._sentences:
            # The cuts are found in a copy of the text in which each allowed phrase is one word.
            for cover in self._covers:
                chunk, _ = cover.read(chunk, is_last)
            self._finished += self._sentences.read(chunk, is_last)
            while self._finished and self._finished[0][1] <= self._syntax.settle(is_last):
                self._ask(*self._finished.popleft())
            settled.append(self._finished[0][0] if self._finished else self._sentences.settled)
        self._settled = min(settled)
        return [each.text for each in self._asked]

    def _text(self, start: int, end: int) -> str:
        self._held = ["".join(self._held)]
        return self._held[0][start - self._released : end - self._released]

    def _free(self, start: int, end: int) -> list[Span]:
        """What may be masked of a span. The mere signs between two pieces of code are left too."""
        if (parts := self._syntax.free(start, end)) == [(start, end)]:
            return parts
        texts = ((first, self._text(first, last)) for first, last in parts)
        words = ((first, text) for first, text in texts if any(map(str.isalnum, text)))
        return [(first + len(text) - len(text.lstrip()), first + len(text.rstrip())) for first, text in words]

    def _place(self, finding: Finding) -> None:
        free = self._free(finding.start, finding.end)
        if finding.is_faint and (not free or self._syntax.is_in_code(finding.start, finding.end)):
            return
        self.labels.update(finding.labels)
        free = [] if finding.is_spared else free
        code = outside((finding.start, finding.end), free)
        if not (free and code):
            self._spans += free
        elif finding.is_toxic_without:
            self._spans += free if finding.is_toxic_without(code) else ()
        elif not any(char.isalnum() for span in code for char in self._text(*span)):  # half a phrase is no abuse
            self._spans += free

    def _ask(self, start: int, end: int) -> None:
        text, code = self._text(start, end), outside((start, end), self._free(start, end))
        prose = masked(text, [(first - start, last - start) for first, last in code], " ")
        self._asked += [_Question(start, each, each == prose) for each in dict.fromkeys([text, prose]) if each.strip()]

    def release(self, answers: Sequence[Sequence[Answer]]) -> str:
        """`answers` has those of each costly member."""
        for (offset, text, masks), *own in zip(self._asked, *answers, strict=True):
            for each in (finding for answer in own for finding in answer.findings):
                self.labels.update(each.labels)
                self._spans += (
                    self._free(offset + each.start, offset + each.end) if masks and not each.is_spared else ()
                )
            if masks and all(answer.is_unread for answer in own):
                self._has_unread_sentence |= not self.plan.watchers or bool(why_foreign(text, self._scripts))
        self._asked, self._is_closed = [], self._is_last
        if self._on_toxic != "report":
            return self._shown()
        self._spans, taken, self._taken = [], self._taken, []
        self._shown()
        return "".join(taken)

    def _shown(self) -> str:
        first = self._released
        last = max(self._settled, first)
        if self._on_toxic == "stop" and self._spans and (start := min(self._spans)[0]) <= last:
            self._settled = last = max(start, first)
            self._spans, self.changed, self.stopped = [], True, True
        if last == first:
            return ""
        held = "".join(self._held)
        text, self._held, self._released = held[: last - first], [held[last - first :]], last
        if due := [(max(start - first, 0), min(end, last) - first) for start, end in self._spans if start < last]:
            self._spans, self.changed = [span for span in self._spans if span[1] > last], True
            text = masked(text, due, self._mask)
        return self._syntax.written(text)
