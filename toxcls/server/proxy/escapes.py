"""A reply that was asked for as JSON is scored as its reader will see it, and stays JSON when it is masked."""

import json
import re
from collections import deque

_HIGH = r"\\u[dD][89abAB][0-9a-fA-F]{2}"
_PIECE = re.compile(rf'{_HIGH}\\u[dD][c-fC-F][0-9a-fA-F]{{2}}|\\u[0-9a-fA-F]{{4}}|\\["\\/bfnrt]|.', re.DOTALL)
_UNFINISHED = re.compile(rf"(?:{_HIGH})?(?:\\(?:u[0-9a-fA-F]{{0,3}})?)?")


class Escapes:
    def __init__(self) -> None:
        self._unfinished = ""
        self._held: deque[tuple[str, str]] = deque()  # as written, and as read

    def read(self, chunk: str, is_last: bool) -> str:
        """One character for each escape. A string's quotes become line breaks, so that no sentence leaves it."""
        text, self._unfinished, found = self._unfinished + chunk, "", []
        for piece in _PIECE.finditer(text):
            if not is_last and piece[0][0] == "\\" and _UNFINISHED.fullmatch(text, piece.start()):
                self._unfinished = text[piece.start() :]
                break
            found.append(json.loads(f'"{piece[0]}"') if len(piece[0]) > 1 else piece[0].replace('"', "\n"))
            self._held.append((piece[0], found[-1]))
        return "".join(found)

    def written(self, shown: str) -> str:
        """What the guard released, in the reply's own spelling and of the same length."""
        pieces = ((char, *self._held.popleft()) for char in shown)
        return "".join([own if char == read or own == '"' else char * len(own) for char, own, read in pieces])
