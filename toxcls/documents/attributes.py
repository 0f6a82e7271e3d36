"""Finds attributes in a start tag of HTML or XML, since the parsers say only where the whole tag is."""

import re
from collections.abc import Iterator

_NAME = re.compile(r"<[^\s/>]*")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""", re.ASCII)
_QUOTES = {2: '"', 3: "'", 4: ""}
# The last word of a name that says that its value is text, as in `data-tooltip` and `aria-valuetext`.
names_text = re.compile(
    "(abbr|alt|caption|comment|content|description|download|heading|label|message|note|placeholder|srcdoc"
    "|summary|.text|tip|title)$"
).search


def attribute_values(tag: str) -> Iterator[tuple[str, int, int, str]]:
    """Each one's name, where its value starts and ends, and the quote around that."""
    name = _NAME.match(tag)
    for found in _ATTRIBUTE.finditer(tag, name.end() if name else 0):
        if (group := found.lastindex) in _QUOTES:
            yield found[1], found.start(group), found.end(group), _QUOTES[group]


def with_attribute(tag: str, name: str, value: str) -> str:
    """`value` needs no escaping."""
    for found, start, end, _ in attribute_values(tag):
        if found == name:
            return tag[:start] + value + tag[end:]
    end = len(tag.removesuffix(">").removesuffix("/").rstrip())
    return f'{tag[:end]} {name}="{value}"{tag[end:]}'
