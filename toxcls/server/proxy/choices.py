"""Guards the choices of one chat completion. A whole reply is a stream of one chunk."""

from dataclasses import dataclass

from toxcls.scorer import Scorer, toxic_spans
from toxcls.server.batching import Batcher
from toxcls.server.proxy.logprobs import Logprobs
from toxcls.server.proxy.texts import Json, Text, is_reasoning, texts_in
from toxcls.streams.guard import Guard
from toxcls.streams.stream import guard_of

# These say the text again, as vLLM's token numbers and llama.cpp's debugging output do.
_SPOILERS = "token_ids", "__verbose", "completion_probabilities"
_SENTENCE_ENDS = tuple(".!?。\n")


@dataclass(frozen=True)
class Rules:
    scorer: Scorer
    batcher: Batcher
    on_toxic: str
    has_logprobs: bool


@dataclass
class _Open:
    guard: Guard
    last: Text
    ends_sentence: bool = False


class _Choice:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._open: dict[str, _Open] = {}
        self._logprobs = {kind: Logprobs(rules.scorer) for kind in ("content", "refusal") if rules.has_logprobs}
        self._is_toxic = self.is_stopped = self.is_finished = False

    async def guard(self, choice: Json, is_last: bool) -> list[Json]:
        """Changes `choice`. Gives the deltas that must go out before it, of text that was held back."""
        holders = [_without_spoilers(choice).get("delta") or {}, choice.get("message") or {}]
        texts = [text for holder in holders for text in texts_in(holder) if text.holder[text.name]]
        texts += [Text(choice, "text", ())] if choice.get("text") else []
        last_of_kind = {text.kind: text for text in texts}
        answers = any(holder.get("tool_calls") for holder in holders) or not all(map(is_reasoning, last_of_kind))
        earlier = []
        for kind, each in list(self._open.items()):
            # The end of the reasoning belongs before the answer, unless it may be half of a word.
            is_over = is_last or (answers and each.ends_sentence and is_reasoning(kind))
            if is_over and kind not in last_of_kind and (rest := await self._pass(each.last, "", True)):
                earlier.append(each.last.delta_of(rest))
        for text in texts:
            closes = is_last and last_of_kind[text.kind] is text
            text.holder[text.name] = await self._pass(text, text.holder[text.name], closes)
        self.is_finished = is_last
        if self.is_stopped:
            choice["finish_reason"] = "content_filter"
        self._pass_logprobs(choice)
        return earlier

    async def _pass(self, text: Text, chunk: str, is_last: bool) -> str:
        if self.is_stopped:
            return ""
        kind, scorer = text.kind, self._rules.scorer
        own = self._open.get(kind) or _Open(guard_of(scorer.stream(self._rules.on_toxic)), text)
        self._open[kind], own.last, own.ends_sentence = own, text, chunk.rstrip(" ").endswith(_SENTENCE_ENDS)
        sentences = own.guard.take(chunk, is_last)
        results = await self._rules.batcher.analyze(scorer, sentences) if sentences else []
        shown = own.guard.release([toxic_spans(result, scorer.threshold) for result in results])
        self._is_toxic, self.is_stopped = self._is_toxic or own.guard.toxic, own.guard.stopped
        if is_last:
            del self._open[kind]
        if kind in self._logprobs:
            self._logprobs[kind].follow(chunk, shown)
        elif self._logprobs:
            self._logprobs["content"].spells_text = False  # servers put the tokens of reasoning there too
        return shown

    def _pass_logprobs(self, choice: Json) -> None:
        given, is_clean = choice.get("logprobs") or {}, self.is_finished and not self._is_toxic
        released = {}
        for kind, own in self._logprobs.items():
            own.add(given.get(kind) or [])
            released[kind] = own.release(is_clean) or ([] if given.get(kind) is not None else None)
        if given or any(released.values()):
            choice["logprobs"] = released or None


class Completion:
    def __init__(self, rules: Rules, count: int) -> None:
        self._rules, self._count = rules, count
        self._choices: dict[int, _Choice] = {}
        self._last: Json = {}

    @property
    def is_finished(self) -> bool:
        """Whether the client has had the end of every choice that has begun."""
        return bool(self._choices) and all(each.is_finished or each.is_stopped for each in self._choices.values())

    @property
    def is_unwanted(self) -> bool:
        """Whether the upstream is writing only what has been stopped."""
        choices = self._choices.values()
        return len(choices) >= self._count and self.is_finished and not all(each.is_finished for each in choices)

    async def guard_whole(self, reply: Json) -> Json:
        for choice in _without_spoilers(reply)["choices"]:
            await _Choice(self._rules).guard(choice, True)
        return reply

    async def guard_chunk(self, chunk: Json, is_last: bool = False) -> list[Json]:
        """The chunks to send in its place."""
        if not chunk.get("choices"):
            return [_without_spoilers(chunk)]
        self._last, found, kept = _without_spoilers(chunk), [], []
        for choice in chunk["choices"]:
            index, ends = choice.get("index") or 0, is_last or bool(choice.get("finish_reason"))
            own = self._choices.get(index) or self._choices.setdefault(index, _Choice(self._rules))
            if own.is_stopped:
                own.is_finished |= ends
                continue
            for delta in await own.guard(choice, ends or own.is_finished):
                found.append(self._chunk_of([{"index": index, "delta": delta, "finish_reason": None}]))
            kept.append(choice)
        return [*found, chunk | {"choices": kept}] if kept or chunk.get("usage") else found

    async def close(self) -> list[Json]:
        """The rest of each choice that the upstream ended without saying why."""
        choices = self._choices.items()
        ends: list[Json] = [
            {"index": at, "delta": {}, "finish_reason": None} for at, each in choices if not each.is_finished
        ]
        return await self.guard_chunk(self._chunk_of(ends), True) if ends else []

    def _chunk_of(self, choices: list[Json]) -> Json:
        shared = {name: self._last[name] for name in ("id", "object", "created", "model") if name in self._last}
        return shared | {"choices": choices}


def _without_spoilers(reply: Json) -> Json:
    for name in _SPOILERS:
        reply.pop(name, None)
    return reply
