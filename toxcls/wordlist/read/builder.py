"""Collects the entries that the reader of each form finds, with its warnings and errors."""

import warnings

from toxcls.errors import InputError
from toxcls.scorer import TOXICITY
from toxcls.wordlist.entries import Entry, checked


class ListBuilder:
    """The entries of one list. One that `is_trusted` is read as it is, as its user can do nothing about it."""

    def __init__(self, origin: str, is_allow_list: bool, is_trusted: bool) -> None:
        self.origin, self.is_trusted = origin, is_trusted
        self.is_allow_list = is_allow_list  # a phrase that is cut short there would hide matches
        self.entries: list[Entry] = []
        self._has_noted = is_trusted

    def add(self, place: str, text: str, weight: float = 1.0, category: str = "") -> None:
        try:
            self.entries.append(checked(Entry(text, weight, category or TOXICITY)))
        except InputError as error:
            raise self.fault(place, str(error)) from None

    def note(self, place: str, message: str) -> None:
        """Of a reading that the manual states. One is enough for a list."""
        if not self._has_noted:
            warnings.warn(f"{self.origin}, {place}: {message}", stacklevel=1)
        self._has_noted = True

    def doubt(self, place: str, message: str) -> None:
        """An entry would be lost, or could never match."""
        if not self.is_trusted:
            raise self.fault(place, message)

    def fault(self, place: str, message: str) -> InputError:
        return InputError(f"{self.origin}, {place}: {message}")
