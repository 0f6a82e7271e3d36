"""TermBase eXchange, versions 2 and 3."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from pyexpat import ExpatError, ParserCreate
from xml.etree.ElementTree import Element, ParseError, iterparse

from toxcls.errors import InputError, first_line
from toxcls.formats.read.text_file import refusing_unreadable
from toxcls.text.languages import describe_language, find_language

MAX_BYTES = 200 << 20
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUSES = "administrativeStatus", "normativeAuthorization", "usageStatus"
_RETIRED = re.compile("deprecated|superseded|obsolete|not ?recommended", re.IGNORECASE)


def read_tbx(name: str, source: str, target: str) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    tags: dict[str, None] = {}
    for concept in _concepts(name):
        terms: dict[str | None, list[Element]] = {}
        for section in _named(concept, "langSet", "langSec"):
            tag = section.get(_LANGUAGE) or section.get("lang", "")
            tags[tag] = None
            terms.setdefault(find_language(tag), []).extend(_named(section, "tig", "ntig", "termSec"))
        offered = [each for each in terms.get(target, []) if not _is_retired(each)]
        pairs += product(_texts(terms.get(source, [])), _texts(offered))
    if not pairs:
        wanted = f"both {describe_language(source)} and {describe_language(target)}"
        found = " ".join(", ".join(tags).split())[:200] or "none"
        raise InputError(f"{name} has no entry with current terms in {wanted}; its languages: {found}")
    return pairs


def _concepts(name: str) -> Iterator[Element]:
    with refusing_unreadable(name), Path(name).open("rb") as file:
        if Path(name).stat().st_size > MAX_BYTES:
            raise InputError(f"{name} is over {MAX_BYTES >> 20} MB, which is the limit; export only two languages")
        try:
            checker = ParserCreate()  # ElementTree would expand entities, and has no hook for them
            checker.EntityDeclHandler = _refuse_entity
            checker.ParseFile(file)
            for _, element in iterparse(name):
                if _local_name(element) in ("termEntry", "conceptEntry"):
                    yield element
                    element.clear()
        except (ExpatError, ParseError, ValueError, LookupError) as error:  # the last two are for encodings
            raise InputError(f"cannot read {name} as TBX: {first_line(error)}") from None


def _refuse_entity(*_: object) -> None:
    raise ValueError("it declares XML entities, which are not read; export it without them")


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _named(parent: Element, *names: str) -> list[Element]:
    return [element for element in parent.iter() if _local_name(element) in names]


def _texts(groups: list[Element]) -> list[str]:
    written = (" ".join("".join(term.itertext()).split()) for group in groups for term in _named(group, "term"))
    return list(filter(None, written))


def _is_retired(group: Element) -> bool:
    """A status is a note's type, or in one style of TBX 3 an element's name."""
    statuses = (each for each in group.iter() if each.get("type", _local_name(each)) in _STATUSES)
    return any(_RETIRED.search(status.text or "") for status in statuses)
