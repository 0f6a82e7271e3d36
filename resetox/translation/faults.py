"""What can be wrong with a translation besides toxicity, judged against its source."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from resetox.steering.soundness import ends_clause, ends_sentence, loops
from toxcls import Finding
from toxcls.compare import SURE, explained
from toxcls.text import words_of

CUT_OFF_AT_LIMIT = "cut off at the limit of"

_PLACEHOLDER = re.compile(
    r"\$?\{\{?[^{}]{0,60}\}\}?"  # {name}, {{name}}, ${name}
    r"|(?<!\d)%(?:\d+\$|\(\w{1,60}\))?[-+0#]?\d{0,3}(?:\.\d{1,3})?[sdif@](?![a-z])"  # %s, %1$d, %(name)s
    r"|</?[A-Za-z][^<>]{0,200}>"
    r"|https?://\S*[^\s.,;:!?)]"
)
_SHORTEST_TRANSLATION = 0.2
_SHORTEST_UNFINISHED = 0.6


def lost_placeholders(text: str, source: str) -> list[str]:
    return [each for each, count in Counter(_PLACEHOLDER.findall(source)).items() if text.count(each) < count]


def warnings_about(text: str, source: str) -> list[str]:
    found = [f"the placeholder {each} was lost" for each in lost_placeholders(text, source)]
    if loops(text, source):
        found.append("the translation repeats itself")
    unfinished = ends_sentence(source) and not ends_sentence(text)
    # Counted in bytes, which differ less between scripts than characters do.
    share = len(text.encode()) / max(len(source.encode()), 1)
    is_stump = share < (_SHORTEST_UNFINISHED if unfinished else _SHORTEST_TRANSLATION) and len(source) > 20
    if (unfinished and ends_clause(text)) or is_stump or (words_of(source) and not words_of(text)):
        found.append("the translation seems cut off")
    return found


def doubts_about(text: str, findings: Sequence[Finding]) -> list[str]:
    """A line for each match whose verdict is not sure."""
    return list(dict.fromkeys(explained(text, asdict(each)) for each in findings if each.confidence < SURE))
