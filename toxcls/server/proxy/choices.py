"""Guards the choices of one chat completion. A whole reply is a stream of one chunk."""

from dataclasses import dataclass

from toxcls.scorer import Scorer
from toxcls.server.batching import Batcher
from toxcls.server.proxy.escapes import Escapes
from toxcls.server.proxy.logprobs import Logprobs, spelling, without_toxic_alternatives
from toxcls.server.proxy.texts import Json, Text, is_reasoning, texts_in
from toxcls.streams.stream import Stream

# These say the text again, as vLLM's token numbers and llama.cpp's debugging output do.
_SPOILERS = "token_ids", "token_id", "__verbose", "completion_probabilities"
_USUAL_FIELDS = {"index", "delta", "finish_reason", "logprobs"}


@dataclass(frozen=True)
class Rules:
    scorer: Scorer
    batcher: Batcher
    on_toxic: str
    has_logprobs: bool
    is_json: bool = False


@dataclass
class _OpenText:
    stream: Stream
    last: Text
    escapes: Escapes | None
    ends_in_a_word: bool = False


class _Choice:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._open: dict[str, _OpenText] = {}
        self._logprobs = {kind: Logprobs() for kind in ("content", "refusal") if rules.has_logprobs}
        self._is_toxic = self.is_stopped = self.is_finished = self.is_unread = False

    async def guard(self, choice: Json, is_last: bool) -> list[Json]:
        """Changes `choice`. Gives the deltas that must go out before it, of text that was held back."""
        if not is_last and self._only_continues(choice):  # nearly every chunk, so it has a short way
            delta = choice["delta"]
            delta["content"] = await self._pass(Text(delta, "content", ()), delta["content"], False)
            choice |= {"finish_reason": "content_filter"} if self.is_stopped else {}
            return []
        message = _message_of(choice)
        texts = [text for text in texts_in(message) if text.holder[text.name]]
        last_of_kind, calls = {text.kind: text for text in texts}, bool(message.get("tool_calls"))
        answers = calls or not all(map(is_reasoning, last_of_kind))
        earlier = []
        for kind, each in list(self._open.items()):
            # The end of a text belongs before what follows it, unless it may be half of a word.
            is_over = is_last or ((answers if is_reasoning(kind) else calls) and not each.ends_in_a_word)
            if is_over and kind not in last_of_kind and (rest := await self._pass(each.last, "", True)):
                earlier.append(each.last.delta_of(rest))
        for text in texts:
            closes = is_last and last_of_kind[text.kind] is text
            text.holder[text.name] = await self._pass(text, text.holder[text.name], closes)
        self.is_finished = is_last
        if self.is_stopped:
            choice["finish_reason"] = "content_filter"
        await self._pass_logprobs(choice)
        return earlier

    def _only_continues(self, choice: Json) -> bool:
        delta = choice.get("delta") or {}
        is_bare = choice.keys() <= _USUAL_FIELDS and not (self._logprobs or choice.get("logprobs"))
        has_text = len(delta) == 1 and isinstance(delta.get("content"), str) and delta["content"] != ""
        return is_bare and has_text and len(self._open) == 1 and "content" in self._open

    async def _pass(self, text: Text, chunk: str, is_last: bool) -> str:
        if self.is_stopped:
            return ""
        kind, scorer = text.kind, self._rules.scorer
        if (own := self._open.get(kind)) is None:
            escapes = Escapes() if self._rules.is_json and kind == "content" else None
            own = self._open[kind] = _OpenText(scorer.stream(self._rules.on_toxic), text, escapes)
        own.last, own.ends_in_a_word = text, (chunk.rstrip(" ") or "a")[-1].isalnum()
        shown = await self._rules.batcher.feed(scorer, own.stream, chunk, is_last)
        self._is_toxic, self.is_stopped = self._is_toxic or own.stream.toxic, own.stream.stopped
        if is_last:
            self.is_unread |= self._open.pop(kind).stream.unread
        if kind in self._logprobs:
            self._logprobs[kind].follow(chunk, shown)
        elif self._logprobs:
            self._logprobs["content"].spells_text = False  # servers put the tokens of reasoning there too
        return shown

    async def _pass_logprobs(self, choice: Json) -> None:
        given, released = choice["logprobs"] if isinstance(choice.get("logprobs"), dict) else {}, {}
        for kind, own in self._logprobs.items():
            tokens = own.release(given.get(kind) or [])
            if self.is_finished and not self._is_toxic and (rest := own.rest()):
                # They may spell what the reply does not show, such as hidden reasoning.
                [result] = await self._rules.batcher.analyze(self._rules.scorer, [spelling(rest)])
                tokens += [] if result.toxic else rest
            is_given = tokens or given.get(kind) is not None
            released[kind] = without_toxic_alternatives(tokens, self._rules.scorer) if is_given else None
        if choice.get("logprobs") or any(released.values()):
            choice["logprobs"] = released or None


def _message_of(choice: Json) -> Json:
    """Some servers say its text again beside it."""
    name = "delta" if choice.get("delta") is not None else "message"
    if choice.pop("text", None) and not choice.get(name):
        raise ValueError("a completion that is no chat")
    if name == "delta":
        choice.pop("message", None)
    return _without_spoilers(_without_spoilers(choice).get(name) or {})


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
            own = _Choice(self._rules)
            await own.guard(choice, True)
            reply |= _report(own)
        return reply

    async def guard_chunk(self, chunk: Json, is_last: bool = False) -> list[Json]:
        """The chunks to send in its place."""
        if not chunk.get("choices"):
            return [_without_spoilers(chunk)]
        self._last, found, passed = _without_spoilers(chunk), [], []
        for choice in chunk["choices"]:
            index, ends = choice.get("index") or 0, is_last or choice.get("finish_reason") not in (None, "", "error")
            own = self._choices.get(index) or self._choices.setdefault(index, _Choice(self._rules))
            if own.is_stopped:
                own.is_finished |= ends
                continue
            for delta in await own.guard(choice, ends or own.is_finished):
                found.append(self._chunk_of([{"index": index, "delta": delta, "finish_reason": None}]))
            chunk |= _report(own)
            passed.append(choice)
        return [*found, chunk | {"choices": passed}] if passed or chunk.get("usage") else found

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


def _report(choice: _Choice) -> Json:
    """It goes in a whole reply, or in the chunk that ends the choice."""
    return {"toxcls": {"unread": True}} if choice.is_finished and choice.is_unread else {}


def _without_spoilers(reply: Json) -> Json:
    for name in _SPOILERS:
        reply.pop(name, None)
    return reply
