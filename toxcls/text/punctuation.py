"""The marks that end a sentence, and the quick rule for text that is still being written.

`split_sentences` starts from the same marks, but it also reads what follows them.
"""

import re

from toxcls.lazy import lazy_pattern

SPACED_STOPS = ".!?…؟։\u037e"  # with no space after it, such a mark is inside a number, a name or an address
UNSPACED_STOPS = "。｡！？।॥۔።፧။។៕᱾᱿꯫།༎"
_CLOSERS = "\"'“”’«»)]」』*_"
_AFTER_A_MARK = _CLOSERS + " \t\r\u00a0\u202f\u3000"

SENTENCE_END = lazy_pattern(
    rf"(?:[{SPACED_STOPS[1:]}]|(?<!\b\w)(?<!\b(?:Mr|Ms|Dr|St))(?<!\bMrs)\.)[{re.escape(_CLOSERS)}]*\s|[{UNSPACED_STOPS}\n\x1e]"
)
"""An end within a text. The full stop of "1.", "J." or "Mr." is none."""


def ends_sentence(text: str) -> bool:
    return text.rstrip(_AFTER_A_MARK).endswith((*SPACED_STOPS, *UNSPACED_STOPS, "\n"))


def ends_clause(text: str) -> bool:
    return text.rstrip(_AFTER_A_MARK).endswith(tuple(",;:，、-"))
