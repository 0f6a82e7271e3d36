"""What the reader of each form gathers."""

from toxcls.errors import InputError
from toxcls.scorer import TOXICITY
from toxcls.wordlist.entries import Entry, checked


class Gathered:
    """The entries of one list, and the doubts that its user should hear of."""

    def __init__(self, origin: str, turkic: bool, is_allow_list: bool) -> None:
        self.origin, self._turkic = origin, turkic
        self.is_allow_list = is_allow_list  # a phrase that is cut short there would hide matches
        self.entries: list[Entry] = []
        self.doubts: list[str] = []

    def add(self, place: str, text: str, weight: float = 1.0, category: str = "") -> None:
        try:
            self.entries.append(checked(Entry(text, weight, category or TOXICITY, self._turkic)))
        except InputError as error:
            raise self.fault(place, str(error)) from None

    def doubt(self, place: str, message: str) -> None:
        self.doubts.append(f"{self.origin}, {place}: {message}")

    def fault(self, place: str, message: str) -> InputError:
        return InputError(f"{self.origin}, {place}: {message}")
