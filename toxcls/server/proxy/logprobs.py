"""Log-probabilities spell the text out, so they are held back and masked with it."""

from collections import deque

from toxcls.server.proxy.guard import Guard
from toxcls.server.proxy.shapes import Json

KINDS = "content", "refusal"
_UNKNOWN = -9999.0  # as OpenAI writes a log-probability that it does not give


class Logprobs:
    """Those of one text. Tokens that do not spell it wait for its end, and go out only if all was clean."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._tokens: deque[Json] = deque()
        self._unreleased: deque[str] = deque()
        self._written = bytearray()  # what has been released and not yet matched with tokens, as the model wrote it
        self._shown: deque[bytes] = deque()  # for each of those bytes, what the client got
        self.spells_text = True

    def follow(self, written: str, shown: str) -> None:
        """The text that came in, and the text that went out."""
        self._unreleased += written
        for char in shown:
            own = self._unreleased.popleft()
            data = _utf8(own)
            self._written += data
            self._shown += (
                [data[at : at + 1] for at in range(len(data))]
                if own == char
                else [_utf8(char), *[b""] * (len(data) - 1)]
            )

    async def release(self, tokens: list[Json] | None, has_ended_clean: bool) -> list[Json] | None:
        """Takes the next tokens, and gives those whose text has gone out."""
        self._tokens += tokens or []
        found = self._of_shown_text()
        if has_ended_clean and self._tokens:  # they may spell what the reply does not show, such as hidden reasoning
            rest, self._tokens = list(self._tokens), deque()
            found += rest if await self._guard.whole(text := _spelling(*rest)) == text else []
        await self._drop_toxic_rivals(found)
        return found or (None if tokens is None else [])

    def _of_shown_text(self) -> list[Json]:
        found = []
        while self._tokens and self.spells_text:
            token = self._tokens[0]
            data = _bytes_of(token)
            self.spells_text = bool(data) and data.startswith(self._written[: len(data)])
            if not self.spells_text or len(data) > len(self._written):
                break
            del self._written[: len(data)]
            self._tokens.popleft()
            shown = b"".join([self._shown.popleft() for _ in data])
            masked = {"token": shown.decode(errors="replace"), "logprob": _UNKNOWN, "bytes": list(shown)}
            found.append(token if shown == data else masked | {"top_logprobs": []})
        return found

    async def _drop_toxic_rivals(self, tokens: list[Json]) -> None:
        """The runners-up beside a masked word are often that word."""
        rivals = [(token, [_spelling(each) for each in token.get("top_logprobs") or ()]) for token in tokens]
        masked = await self._guard.masked(each for token, own in rivals for each in own if each != _spelling(token))
        for token, own in rivals:
            if toxic := {at for at, each in enumerate(own) if each != _spelling(token) and masked[each] != each}:
                token["top_logprobs"] = [each for at, each in enumerate(token["top_logprobs"]) if at not in toxic]
                self._guard.is_changed = True


def spelt_tokens(logprobs: Json) -> list[Json]:
    """The tokens and runners-up whose `token` says no more than their `bytes`, which are read here."""
    tokens = [token for kind in KINDS for token in logprobs.get(kind) or ()]
    tokens += [rival for token in tokens for rival in token.get("top_logprobs") or ()]
    return [token for token in tokens if token["token"] == _spelling(token)]


def _spelling(*tokens: Json) -> str:
    return b"".join(map(_bytes_of, tokens)).decode(errors="replace")


def _bytes_of(token: Json) -> bytes:
    return bytes(list(token["bytes"])) if token.get("bytes") else _utf8(token["token"])


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
