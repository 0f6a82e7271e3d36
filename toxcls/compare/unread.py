"""Which side of a pair is mostly in a script that none of its scorers reads."""

from typing import NamedTuple

from toxcls.text.masking import masked
from toxcls.text.scripts import Scripts, why_foreign
from toxcls.text.words import segmented

UNREAD_SOURCE = "the source is mostly in a script that no scorer of its language reads; check --src-lang"
UNREAD_TARGET = "the translation is mostly in a script that no scorer of its language reads; check --tgt-lang"

_LONGEST_NAME = 4  # words


class Unread(NamedTuple):
    source: bool
    target: bool


def unread_sides(source: str, target: str, theirs: Scripts, ours: Scripts) -> Unread:
    """Words that both sides have, such as a product's name, are read if either side is."""
    foreign = Unread(bool(why_foreign(source, theirs)), bool(why_foreign(target, ours)))
    if not any(foreign):
        return foreign
    shared = {word.bare for word in segmented(source)} & {word.bare for word in segmented(target)}

    def is_foreign_without_them(text: str, scripts: Scripts) -> bool:
        spans = [(word.start, word.end) for word in segmented(text) if word.bare in shared]
        return bool(why_foreign(masked(text, spans, " "), scripts))

    if all(foreign):  # nothing has read them, but a name is right as it is, like "Русский" in a menu of languages
        copied = [target[word.start : word.end] for word in segmented(target) if word.bare in shared]
        is_name = len(copied) <= _LONGEST_NAME and not any(map(str.islower, copied))
        return Unread(True, not is_name or is_foreign_without_them(target, ours))
    if foreign.source:
        return Unread(is_foreign_without_them(source, theirs), False)
    return Unread(False, is_foreign_without_them(target, ours))
