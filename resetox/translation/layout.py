"""Cuts a text into the sentences that a model can translate, and puts their translations back in its layout."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from toxcls.text import short_code, split_sentences

_LINE_BREAK = re.compile(r"(\r\n|[\n\r\v\f\x85\u2028\u2029])")
_BREATH = re.compile(r"[;:,，；、]\s*"), re.compile(r"\s+")
_UNSPACED = "Hans", "Hant", "Jpan"


class Layout(NamedTuple):
    sentences: list[str]
    gaps: list[str]  # before each sentence, and after the last
    was_cut: bool  # a sentence was too long, and is in parts

    def joined(self, translations: Sequence[str]) -> str:
        return "".join(gap + text for gap, text in zip(self.gaps, [*translations, ""], strict=True))

    def offsets(self, translations: Sequence[str]) -> Iterator[int]:
        """Where each translation starts in `joined`."""
        at = 0
        for gap, text in zip(self.gaps, translations, strict=False):
            yield at + len(gap)
            at += len(gap) + len(text)


class Splitter:
    def __init__(self, source: str, target: str, split: bool, fits: Callable[[str], bool]) -> None:
        self._language, self._split, self._fits = short_code(source), split, fits
        self._space = "" if target[4:] in _UNSPACED else " "

    def __call__(self, text: str) -> Layout:
        whole = list(self._sentences(text))
        parts = [part for sentence in whole for part in self._fitting(sentence)]
        sentences: list[str] = []
        gaps = [""]
        for part in parts:
            if core := part.strip():
                before, _, after = part.partition(core)
                gaps[-1] += before
                if sentences and gaps[-1] in ("", " "):
                    gaps[-1] = self._space
                sentences.append(core)
                gaps.append(after)
            else:
                gaps[-1] += part
        return Layout(sentences, gaps, len(parts) > len(whole))

    def _sentences(self, text: str) -> Iterator[str]:
        if not self._split:
            yield text
            return
        for line in _LINE_BREAK.split(text):
            sentence = ""
            for part in split_sentences(line, self._language) if line.strip() else [line]:
                sentence += part
                if not "!" <= sentence[-1:] <= "~":  # with no space after it, a full stop is inside a URL or a tag
                    yield sentence
                    sentence = ""
            yield sentence

    def _fitting(self, sentence: str) -> Iterator[str]:
        if len(sentence) < 2 or self._fits(sentence):
            yield sentence
            return
        middle, reach = len(sentence) // 2, len(sentence) // 4
        choices = (
            [each.end() for each in pattern.finditer(sentence, middle - reach, middle + reach)] for pattern in _BREATH
        )
        cut = min(next(filter(None, choices), [middle]), key=lambda place: abs(place - middle))
        yield from self._fitting(sentence[:cut])
        yield from self._fitting(sentence[cut:])
