"""Takes the operator's key for the upstream out of what the upstream says."""

import re
from base64 import b64encode

from yarl import URL

_SHORTEST = 8  # a shorter key is a stand-in such as `EMPTY`, and a model may well write that word
_NAME_OF_A_KEY = re.compile("key|token|secret|pass|sig|auth|code", re.IGNORECASE)
_ERROR = re.compile(rb'"error":\s*[{"]')


class Keys:
    def __init__(self, url: URL, key: str | None) -> None:
        keys = {key, url.password}
        if url.user and (not url.password or len(url.user) >= 2 * _SHORTEST):
            keys.add(url.user)
        if url.user or url.password:
            keys.add(b64encode(f"{url.user or ''}:{url.password or ''}".encode("latin-1", "replace")).decode())
        for name, value in url.query.items():
            if _NAME_OF_A_KEY.search(name) or (len(value) >= _SHORTEST and "version" not in name.lower()):
                keys.add(value)
        ordered = sorted(filter(None, keys), key=len, reverse=True)
        long = [_spellings(each) for each in ordered if len(each) >= _SHORTEST]
        short = [rf"(?:(?<!\w)|(?<=\\[nt])){_spellings(each)}(?!\w)" for each in ordered if len(each) < _SHORTEST]
        self._long, self._all = (re.compile("|".join(own).encode()) if own else None for own in (long, long + short))

    def may_be_in(self, data: bytes) -> bool:
        return bool(self._all and self._all.search(data))

    def taken_out(self, data: bytes, *, is_completion: bool = False) -> bytes:
        pattern = self._long if self._all and is_completion and not _ERROR.search(data) else self._all
        return pattern.sub(b"***", data) if pattern else data


def _spellings(key: str) -> str:
    """A pattern for it as it is, in JSON, and in a URL."""

    def of(char: str) -> str:
        in_url = "".join(f"%{byte:02x}" for byte in char.encode()) + (r"|\+" if char == " " else "")
        return rf"(?i:\\?{re.escape(char)}|\\u{ord(char):04x}|{in_url})"

    return "".join(char if char.isascii() and char.isalnum() else of(char) for char in key)
