"""Guards the choices of one chat completion. A whole reply is a stream of one chunk."""

import json
from dataclasses import dataclass, field

from toxcls.server.proxy.guard import Guard
from toxcls.server.proxy.logprobs import KINDS, Logprobs, spelt_tokens
from toxcls.server.proxy.shapes import PADDING, REPEATS, Json, Path, Strings, Text, texts_in
from toxcls.streams.stream import Stream

_CONTENT = ("delta", 0), ("content", 0)


@dataclass
class _OpenText:
    stream: Stream
    last: Text
    pieces: list[str] = field(default_factory=list)

    @property
    def may_end_here(self) -> bool:
        """Not within a word, nor within a call's JSON. One that was stopped stays open, and so stays stopped."""
        if self.last.is_arguments:
            return _is_whole_object(self.pieces)
        return not (self.stream.stopped or (self.pieces[-1].rstrip(" ") or "a")[-1].isalnum())


class _Choice:
    def __init__(self, guard: Guard, has_logprobs: bool) -> None:
        self._guard, self._rules = guard, guard.rules
        self._open: dict[Path, _OpenText] = {}
        self._paths: set[Path] = set()
        self._logprobs = {kind: Logprobs(guard) for kind in KINDS if has_logprobs}
        self._changed: set[str] = set()  # the names of the texts that were
        self.is_stopped = self.is_finished = False

    async def guard(self, choice: Json, found: list[Text], is_last: bool) -> list[Json]:
        """Changes `choice`. Gives the choices that must go out before it, of text that was held back."""
        texts = [text for text in found if text.name != "signature"]
        signed = [text.path for text in found if text.name == "signature"]
        last_at, earlier = {text.path: text for text in texts}, []
        if self.is_finished and not self._paths.isdisjoint(last_at):
            raise ValueError("a text goes on after its end")
        for path, own in list(self._open.items()):
            if path not in last_at and (is_last or _is_within(path, signed) or _is_followed(own, choice, texts)):
                earlier += [own.last.alone(rest)] if (rest := await self._pass(own.last, "", True)) else []
        for text in texts:
            chunk, is_signed = text.holder[text.name], _is_within(text.path, signed)
            closes = (is_last or is_signed) if last_at[text.path] is text else not text.is_numbered
            closes |= text.is_arguments and text.path not in self._open and _is_whole_object([chunk])
            shown = await self._pass(text, chunk, closes)
            if is_signed and len(shown) > len(chunk):  # some clients keep only the part that has the signature
                earlier.append(text.alone(shown[: -len(chunk)]))
                shown = shown[-len(chunk) :]
            text.holder[text.name] = shown
        self.is_finished = is_last
        if self._changed:
            self._mark(choice)
        if self._logprobs:
            await self._pass_logprobs(choice)
        return earlier

    @property
    def only_writes_content(self) -> bool:
        return not (self._logprobs or self.is_finished or self.is_stopped) and self._open.keys() == {_CONTENT}

    async def guard_content(self, choice: Json) -> None:
        """As `guard`, of a choice that `only_writes_content` and has nothing else new."""
        delta = choice["delta"]
        delta["content"] = await self._pass(self._open[_CONTENT].last, delta["content"], False)
        if self._changed:
            self._mark(choice)

    async def _pass(self, text: Text, chunk: str, is_last: bool) -> str:
        rules = self._rules
        if self.is_stopped and not text.is_arguments:
            return ""
        if (own := self._open.get(text.path)) is None:
            on_toxic = "mask" if text.is_arguments else rules.on_toxic  # JSON that is cut short is no JSON
            own = self._open[text.path] = _OpenText(rules.scorer.stream(on_toxic, mask=rules.mask), text)
            self._paths.add(text.path)
        own.last, stream = text, own.stream
        own.pieces.append(chunk)
        shown = await rules.batcher.feed(stream, chunk, is_last)
        self._guard.note(stream, own.pieces)
        if stream.changed:
            self._changed.add(text.name)
            self._guard.is_changed = True
            self.is_stopped |= stream.stopped and not text.is_reasoning
        if is_last:
            self._guard.is_unread |= self._open.pop(text.path).stream.unread
        if self._logprobs and text.kind in [(kind,) for kind in KINDS]:
            self._logprobs[text.kind[0]].follow(chunk, shown)
        elif self._logprobs:
            self._logprobs["content"].spells_text = False  # servers put the tokens of reasoning and calls there too
        return shown

    def _mark(self, choice: Json) -> None:
        is_refused = self._rules.on_toxic == "stop" and self.is_finished and self._changed & {"arguments", "input"}
        if self.is_stopped or is_refused:
            choice["finish_reason"] = "content_filter"
        for message in _messages_of(choice):
            if "transcript" in self._changed and (message.get("audio") or {}).get("data"):
                message["audio"]["data"] = ""  # it says the word aloud

    async def _pass_logprobs(self, choice: Json) -> None:
        given, is_clean = _logprobs_of(choice), self.is_finished and not self._changed
        released = {kind: await own.release(given.get(kind), is_clean) for kind, own in self._logprobs.items()}
        if choice.get("logprobs") or any(released.values()):
            choice["logprobs"] = released


def _is_within(path: Path, blocks: list[Path]) -> bool:
    return any(path[: len(block)] == block for block in blocks)


def _is_followed(own: _OpenText, choice: Json, texts: list[Text]) -> bool:
    """The end of a text belongs before what follows it."""
    kind, is_reasoning = own.last.kind, own.last.is_reasoning
    calls = any(each.get("tool_calls") or each.get("function_call") for each in _messages_of(choice))
    follows = calls or any(text.kind == kind or (is_reasoning and not text.is_reasoning) for text in texts)
    return follows and own.may_end_here


def _is_whole_object(pieces: list[str]) -> bool:
    try:
        return pieces[-1].rstrip().endswith("}") and isinstance(json.loads("".join(pieces)), dict)
    except (ValueError, RecursionError):
        return False


def _messages_of(choice: Json) -> list[Json]:
    return [choice[name] for name in ("delta", "message") if choice.get(name)]


def _logprobs_of(choice: Json) -> Json:
    return given if isinstance(given := choice.get("logprobs"), dict) else {}


def _blank_padding(reply: Json) -> list[str]:
    names = [name for name in PADDING if isinstance(reply.get(name), str) and reply[name].isalnum()]
    for name in names:
        reply[name] = "x" * len(reply[name])
    return names


def _outline_of(chunk: Json, padding: list[str]) -> Json | None:
    """All of a chunk but its content, its padding, and numbers such as its time."""
    match chunk:
        case {"choices": [{"delta": {"content": str()} as delta} as choice]}:
            outline = {name: 0 if type(value) is int or name in padding else value for name, value in chunk.items()}
            outline["choices"] = choice | {"delta": delta | {"content": None}}
            return outline
    return None


class Completion:
    """A shape that is not known to be safe raises one of `UNKNOWN_SHAPE`."""

    def __init__(self, guard: Guard, count: int = 1, has_logprobs: bool = False) -> None:
        self.guard, self._count, self._has_logprobs = guard, count, has_logprobs
        self._choices: dict[int, _Choice] = {}
        self._last: Json = {}
        self._outline: Json | None = None  # of the last chunk, if all that it had to guard was content

    @property
    def is_finished(self) -> bool:
        """Whether the client has had the end of every choice that has begun."""
        return bool(self._choices) and all(each.is_finished or each.is_stopped for each in self._choices.values())

    @property
    def is_unwanted(self) -> bool:
        """Whether the upstream is writing only what has been stopped."""
        choices = self._choices.values()
        return len(choices) >= self._count and self.is_finished and not all(each.is_finished for each in choices)

    async def guard_whole(self, reply: Json) -> None:
        found, _ = await self._texts_of(reply, _blank_padding(reply))
        if "choices" not in reply and not reply.get("error"):
            raise ValueError("no chat completion")
        for choice, texts in found:
            await _Choice(self.guard, self._has_logprobs).guard(choice, texts, True)

    async def guard_chunk(self, chunk: Json, is_last: bool = False) -> list[Json]:
        """The chunks to send in its place."""
        padding = _blank_padding(chunk)
        if self._outline and not is_last and _outline_of(chunk, padding) == self._outline:  # nearly every chunk
            [choice] = chunk["choices"]
            if (own := self._choices[choice.get("index") or 0]).only_writes_content:
                await own.guard_content(choice)
                return [chunk]
        self._outline = None
        found, has_others = await self._texts_of(chunk, padding)
        if not found:
            return [chunk]
        self._last, earlier, passed = chunk, [], []
        for choice, texts in found:
            index, ends = choice.get("index") or 0, is_last or choice.get("finish_reason") not in (None, "", "error")
            own = self._choices.get(index) or self._choices.setdefault(index, _Choice(self.guard, self._has_logprobs))
            if own.is_stopped:
                own.is_finished |= ends
                continue
            for each in await own.guard(choice, texts, ends or own.is_finished):
                earlier.append(self.chunk_of(index, each))
            passed.append(choice)
        chunk["choices"] = passed
        if not has_others and [[text.path for text in texts] for _, texts in found] == [[_CONTENT]]:
            self._outline = _outline_of(chunk, padding)
        return [*earlier, chunk] if passed or chunk.get("usage") or chunk.get("error") else earlier

    async def close(self) -> list[Json]:
        """The rest of each choice that the upstream ended without saying why."""
        ends = [self.chunk_of(index, {}) for index, each in self._choices.items() if not each.is_finished]
        return [each for end in ends for each in await self.guard_chunk(end, True)]

    def chunk_of(self, index: int, choice: Json) -> Json:
        shared = {name: self._last[name] for name in ("id", "object", "created", "model") if name in self._last}
        return shared | {"choices": [{"index": index, "delta": {}, "finish_reason": None} | choice]}

    async def _texts_of(self, reply: Json, padding: list[str]) -> tuple[list[tuple[Json, list[Text]]], bool]:
        """Each choice with its texts, and whether there were other strings to mask, which is done by now."""
        choices = reply.get("choices") or []
        if not self.guard.rules.only_reports:
            self._drop_repeats(reply, choices)
        found = [(choice, list(texts_in(choice))) for choice in choices]
        guarded = {(id(text.holder), text.name) for _, texts in found for text in texts if text.name != "signature"}
        if self._has_logprobs:
            guarded |= {(id(each), "token") for choice in choices for each in spelt_tokens(_logprobs_of(choice))}
        guarded.update((id(reply), name) for name in padding)
        await self.guard.other_strings(strings := Strings(reply, guarded))
        if strings.others and not (choices or reply.get("choices") == [] or reply.get("error") or reply.get("usage")):
            raise ValueError("text in another API's shape")
        return found, bool(strings.others)

    def _drop_repeats(self, reply: Json, choices: list[Json]) -> None:
        for choice in choices:
            if ("message" in choice or "text" in choice) and any(texts_in({"delta": choice.get("delta")})):
                choice.pop("message", None)
                choice.pop("text", None)
            if not self._has_logprobs and choice.get("logprobs"):
                choice["logprobs"] = None
        for holder in reply, *choices, *(each for choice in choices for each in _messages_of(choice)):
            for name in holder.keys() & REPEATS:
                if holder[name] is not None:
                    del holder[name]


UNKNOWN_SHAPE = ValueError, LookupError, TypeError, AttributeError, RecursionError
