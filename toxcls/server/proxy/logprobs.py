"""Log-probabilities spell the text out, so they are held back and masked with it."""

from collections import deque

from toxcls.scorer import Scorer
from toxcls.server.proxy.texts import Json

_UNKNOWN = -9999.0  # as OpenAI writes a log-probability that it does not give


class Logprobs:
    """Those of one text. Tokens that do not spell it wait for its end, and go out only if all was clean."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._entries: deque[Json] = deque()
        self._unreleased: deque[str] = deque()
        self._written = bytearray()  # what has been released and not yet matched with tokens, as the model wrote it
        self._shown: deque[bytes] = deque()  # for each of those bytes, what the client got
        self.spells_text = True

    def add(self, entries: list[Json]) -> None:
        self._entries += entries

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

    def release(self, with_the_rest: bool) -> list[Json]:
        found = []
        while self._entries and self.spells_text:
            entry = self._entries[0]
            data = bytes(entry["bytes"]) if entry.get("bytes") else _utf8(entry["token"])
            self.spells_text = bool(data) and data.startswith(self._written[: len(data)])
            if not self.spells_text or len(data) > len(self._written):
                break
            del self._written[: len(data)]
            self._entries.popleft()
            shown = b"".join([self._shown.popleft() for _ in data])
            masked = {"token": shown.decode(errors="replace"), "logprob": _UNKNOWN, "bytes": list(shown)}
            found.append(entry if shown == data else masked | {"top_logprobs": []})
        if with_the_rest:
            found += self._entries
            self._entries.clear()
        return [self._without_toxic_rivals(entry) for entry in found]

    def _without_toxic_rivals(self, entry: Json) -> Json:
        """The runners-up beside a masked word are often that word."""
        rivals = entry.get("top_logprobs")
        if not rivals or not self._scorer.abilities.is_cheap:
            return entry
        toxic = self._scorer.score([rival["token"] for rival in rivals]) >= self._scorer.threshold
        kept = [each for each, bad in zip(rivals, toxic, strict=True) if not bad or each["token"] == entry["token"]]
        return entry | {"top_logprobs": kept}


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
