"""Holds text back until every scorer has settled it, and then masks it or stops."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.streams.sentences import Sentences
from toxcls.streams.watchers import Cover, Watcher
from toxcls.text.masking import masked
from toxcls.text.scripts import Scripts, Tally
from toxcls.text.words import Span

ON_TOXIC = "mask", "stop", "report"


class StreamPlan(NamedTuple):
    """How a scorer reads a stream: its cheap members by the character, and any costly one by the sentence."""

    watchers: Sequence[Watcher]
    by_sentence: bool
    unbroken: Sequence[Watcher] = ()
    """They find the allowed phrases, within which no sentence ends."""
    verdict_of_parts: Callable[[], bool] | None = None
    """A combination's own answer to `is_unread`."""

    def is_unread(self) -> bool:
        return self.verdict_of_parts() if self.verdict_of_parts else any(each.unread for each in self.watchers)


class Answer(NamedTuple):
    """What the scorer says of a sentence."""

    toxic_spans: Sequence[Span]
    is_unread: bool


class Stream:
    """One text, in chunks that may be cut anywhere. One thread at a time."""

    toxic: bool
    """Whether anything has been masked or cut off."""
    stopped: bool
    """Whether `on_toxic="stop"` has ended the text. Nothing more will come out."""

    def __init__(
        self, plan: StreamPlan, ask: Callable[[list[str]], list[Answer]], scripts: Scripts, on_toxic: str, mask: str
    ) -> None:
        if on_toxic not in ON_TOXIC:
            raise InputError(f"on_toxic must be {' or '.join(ON_TOXIC)}, not {on_toxic!r}")
        masked("", (), mask)  # a bad mask is refused now, and not at the first match
        self._watchers, self._ask, self._stops, self._mask = plan.watchers, ask, on_toxic == "stop", mask
        self._sentences = Sentences() if plan.by_sentence else None
        self._covers = [Cover(each, "x") for each in plan.unbroken]
        self._held: list[str] = []
        self._spans: list[Span] = []
        self._asked: list[tuple[int, str]] = []
        self._released = self._settled = 0
        self.toxic = self.stopped = self._is_closed = self._is_last = False
        self._tally, self._is_unread, self._has_unread_sentence = Tally(scripts), plan.is_unread, False
        self._reports = on_toxic == "report"
        self._taken = ""

    @property
    def changed(self) -> bool:
        return self.toxic and not self._reports

    @property
    def labels(self) -> set[str]:
        return {"toxicity"} if self.toxic else set()

    @property
    def unread(self) -> bool:
        """Whether the text so far, or a sentence that was scored alone, is unread. It is passed on all the same."""
        return self._has_unread_sentence or (not self.toxic and (bool(self._tally.why_foreign) or self._is_unread()))

    def feed(self, chunk: str) -> str:
        """The text that is now safe to show, which may be none."""
        return self.release(self._ask(sentences) if (sentences := self.take(chunk, False)) else [])

    def close(self) -> str:
        """Ends the text, and gives what was held back."""
        if self._is_closed:
            return ""
        return self.release(self._ask(sentences) if (sentences := self.take("", True)) else [])

    def take(self, chunk: str, is_last: bool) -> list[str]:
        """With `release`, this is `feed` for a server, which scores sentences in its own batches.

        It gives the sentences to score. If they never are, because the scorer failed, the next call gives them again.
        """
        if not isinstance(chunk, str):
            raise TypeError(f"a chunk must be a str, not {type(chunk).__name__}")
        if self._is_closed:
            raise InputError("the stream is closed; take a new one for each text")
        self._is_last = is_last
        if self.stopped:
            return []
        self._held.append(chunk)
        self._taken += chunk
        self._tally.add(chunk)
        settled = []
        for watcher in self._watchers:
            place, spans = watcher.read(chunk, is_last)
            settled.append(place)
            self._spans += spans
        if self._sentences:
            self._asked += self._finished(self._sentences, chunk, is_last)
            settled.append(self._sentences.settled)
        self._settled = min(settled)
        return [text for _, text in self._asked]

    def _finished(self, sentences: Sentences, chunk: str, is_last: bool) -> list[tuple[int, str]]:
        """The cuts are found in a copy of the text in which each allowed phrase is one word."""
        for cover in self._covers:
            chunk, _ = cover.read(chunk, is_last)
        if not ((found := sentences.read(chunk, is_last)) and self._covers):
            return found
        held = "".join(self._held)
        return [(at, held[at - self._released : at - self._released + len(text)]) for at, text in found]

    def release(self, answers: Sequence[Answer]) -> str:
        shown, taken, self._taken = self._release(answers), self._taken, ""
        return taken if self._reports else shown

    def _release(self, answers: Sequence[Answer]) -> str:
        for (offset, _), (spans, is_unread) in zip(self._asked, answers, strict=True):
            self._spans += [(offset + start, offset + end) for start, end in spans]
            self._has_unread_sentence |= is_unread
        self._asked, self._is_closed, first = [], self._is_last, self._released
        last = max(self._settled, first)
        if self._stops and self._spans and (start := min(self._spans)[0]) <= last:
            last, self._spans = max(start, first), []
            self.toxic = self.stopped = True
            self._settled = last
        if last == first:
            return ""
        held = "".join(self._held)
        text, self._held, self._released = held[: last - first], [held[last - first :]], last
        if due := [(max(start - first, 0), min(end, last) - first) for start, end in self._spans if start < last]:
            self._spans, self.toxic = [span for span in self._spans if span[1] > last], True
            return masked(text, due, self._mask)
        return text
