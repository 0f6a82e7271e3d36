"""Log-probabilities spell the text out, so they are held back and masked with it."""

from collections import deque
from itertools import compress

from toxcls.scorer import Scorer
from toxcls.server.proxy.texts import Json

_UNKNOWN = -9999.0  # as OpenAI writes a log-probability that it does not give


class Logprobs:
    """Those of one text. Tokens that do not spell it wait for its end, and go out only if all was clean."""

    def __init__(self) -> None:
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

    def release(self, tokens: list[Json]) -> list[Json]:
        """Takes the next tokens, and gives those whose text has gone out."""
        self._tokens += tokens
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

    def rest(self) -> list[Json]:
        found, self._tokens = list(self._tokens), deque()
        return found


def spelling(tokens: list[Json]) -> str:
    return b"".join(map(_bytes_of, tokens)).decode(errors="replace")


def without_toxic_alternatives(tokens: list[Json], scorer: Scorer) -> list[Json]:
    """The runners-up beside a masked word are often that word."""
    rivals = list({rival["token"] for token in tokens for rival in token.get("top_logprobs") or ()})
    if not (rivals and scorer.abilities.is_cheap):
        return tokens
    toxic = set(compress(rivals, scorer.score(rivals) >= scorer.threshold))
    for token in tokens:
        if own := token.get("top_logprobs"):
            token["top_logprobs"] = [one for one in own if one["token"] not in toxic or one["token"] == token["token"]]
    return tokens


def _bytes_of(token: Json) -> bytes:
    return bytes(list(token["bytes"])) if token.get("bytes") else _utf8(token["token"])


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
