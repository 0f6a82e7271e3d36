"""Lists in JSON and YAML: arrays of words or of records, and mappings of words, categories or languages."""

import json
import re
from functools import partial
from typing import Any, NamedTuple

from toxcls.errors import InputError
from toxcls.text.languages import find_language
from toxcls.wordlist.read.gathered import Gathered
from toxcls.wordlist.read.headings import ENTRY, Layout, is_kind_of_abuse, is_known, key_of, layout_of, only_unknown
from toxcls.wordlist.read.severities import Rated, add_rated, is_rating, is_severity

MAX_DEPTH = 20
_WRAPPERS = *ENTRY, "data", "item", "list", "result", "row", "record", "value", "blocked", "banned", "category"
_ALLOWED = "allow", "allowed", "allowlist", "allowedword", "whitelist", "exception", "exclude", "ignore", "safe"
_ABOUT = "meta", "metadata", "info", "author", "source", "license", "language", "example", "note"
_SPACE = re.compile(r"[\s\ufeff]*")


class NotParsedError(InputError):
    pass


def from_json(text: str, origin: str) -> list[Any]:
    """Each value of the text, which may be JSON Lines. Numbers stay as written, since `69` may be an entry."""
    as_object = partial(_object, origin=origin)
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=as_object)
    values, end = [], 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            value, end = decoder.raw_decode(text, space.end())
            values.append(value)
    except RecursionError:
        raise _too_deep(origin) from None
    except json.JSONDecodeError as error:
        raise NotParsedError(f"{origin}, line {error.lineno}: not JSON: {error.msg}") from None
    return values


def from_yaml(text: str, origin: str) -> list[Any]:
    """Each document. Built from the parser's events, as a loader would make False of `no`, and lose `!frak`."""
    import yaml

    open_ones: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if getattr(event, "anchor", None) or getattr(event, "tag", None):
                line = getattr(event.start_mark, "line", 0) + 1
                raise NotParsedError(
                    f"{origin}, line {line}: in YAML, an entry that starts with *, & or ! needs quotes"
                )
            if isinstance(event, yaml.CollectionStartEvent):
                open_ones.append([])
                if len(open_ones) > MAX_DEPTH:
                    raise _too_deep(origin)
            elif isinstance(event, yaml.ScalarEvent):
                open_ones[-1].append(None if not event.style and event.value in ("", "~", "null") else event.value)
            elif isinstance(event, yaml.CollectionEndEvent):
                items = open_ones.pop()
                pairs = list(zip(map(str, items[::2]), items[1::2], strict=False))
                open_ones[-1].append(_object(pairs, origin) if isinstance(event, yaml.MappingEndEvent) else items)
    except yaml.YAMLError as error:
        place = f"{origin}, line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else origin
        problem = getattr(error, "problem", None) or "it has a control character"
        raise NotParsedError(f"{place}: not YAML: {problem}; an entry with symbols needs quotes") from None
    return open_ones[0]


def _object(pairs: list[tuple[str, Any]], origin: str) -> dict[str, Any]:
    found = dict(pairs)
    if lost := next((key for key, value in pairs if value != found[key]), None):
        raise InputError(f"{origin} has the key {lost[:40]!r} twice; keep one, or join them")
    return found


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is nested more than {MAX_DEPTH} deep, the limit for a word list")


class _Under(NamedTuple):
    """What the keys above a value say of it."""

    path: tuple[str | int, ...] = ()
    rating: str = ""
    category: str = ""

    @property
    def place(self) -> str:
        return f"at {'.'.join(map(str, self.path)) or 'the top'}"

    @property
    def is_item(self) -> bool:
        return bool(self.path) and isinstance(self.path[-1], int)

    def at(self, key: str | int) -> "_Under":
        return self._replace(path=(*self.path, key if isinstance(key, int) else key[:40]))


def read_nested(found: Gathered, values: list[Any]) -> None:
    walk = _Walk(found)
    walk.read(values[0] if len(values) == 1 else values, _Under())
    add_rated(found, walk.rows, walk.heading)


class _Walk:
    def __init__(self, found: Gathered) -> None:
        self._found, self.heading = found, "weight"
        self.rows: list[Rated] = []

    def read(self, value: Any, under: _Under) -> None:
        if len(under.path) > MAX_DEPTH:
            raise _too_deep(self._found.origin)
        if isinstance(value, dict):
            self._mapping(value, under)
        elif isinstance(value, list) and under.is_item and _is_row(value):
            self._add(under, *value)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                self.read(item, under.at(number))
        else:
            self._add(under, value)

    def _add(self, under: _Under, text: Any, rating: Any = None, category: Any = None) -> None:
        if text := _cell(text):
            self.rows.append(Rated(under.place, text, _cell(rating) or under.rating, _cell(category) or under.category))

    def _record(self, record: dict[str, Any], under: _Under, layout: Layout, text: Any) -> None:
        cells = [*record.values(), None]
        self.heading = layout.weight_heading or self.heading
        details = _cell(cells[layout.weight]), _cell(cells[layout.category])
        self.read(text, _Under(under.path, details[0] or under.rating, details[1] or under.category))

    def _mapping(self, mapping: dict[str, Any], under: _Under) -> None:
        names, values = list(mapping), list(mapping.values())
        layout, inner = layout_of(names), [key for key in names if isinstance(mapping[key], list | dict)]
        if all(map(_is_rating, values)) and not (layout.entry >= 0 and under.is_item):
            for key, value in mapping.items():
                self._add(under.at(key), key, None if value is True else value)
        elif layout.entry >= 0 and (names[layout.entry] in inner or under.is_item or all(map(is_known, names))):
            self._record(mapping, under.at(names[layout.entry]), layout, values[layout.entry])
            self._beside([key for key in inner if key != names[layout.entry]], mapping, under, layout)
        elif inner:
            for key in inner:
                self._section(key, mapping[key], under)
        elif (at := only_unknown(names)) >= 0 and under.is_item:
            self._record(mapping, under, layout, values[at])
        elif all(is_kind_of_abuse(_cell(value)) for value in values):
            for key, value in mapping.items():
                self._add(under.at(key), key, None, value)
        else:
            keys = ", ".join(names)[:100]
            raise self._found.fault(under.place, f"nothing shows which of {keys} is the entry; name its key `entry`")

    def _beside(self, keys: list[str], mapping: dict[str, Any], under: _Under, layout: Layout) -> None:
        for key in keys:
            if key_of(key) in ENTRY or is_kind_of_abuse(key) or is_severity(key):
                self._section(key, mapping[key], under)
            elif mapping[key] and list(mapping).index(key) != layout.category and key_of(key) not in _ABOUT:
                self._found.doubt(under.at(key).place, "these are not read as entries")

    def _section(self, key: str, value: list[Any] | dict[str, Any], above: _Under) -> None:
        under, name = above.at(key), key_of(key)
        layout = layout_of(list(value)) if isinstance(value, dict) else None
        if name in _ABOUT:
            return
        if name in _ALLOWED and not self._found.is_allow_list:
            self._found.doubt(under.place, "these are not read as entries; give them to --allow")
        elif isinstance(value, dict) and layout and layout.entry < 0 and max(layout.weight, layout.category) >= 0:
            self._record(value, under, layout, key)
        elif is_rating(key):
            self.read(value, under._replace(rating=key, category=key if is_severity(key) else under.category))
        elif name in _WRAPPERS or name in _ALLOWED or (find_language(key) and not is_kind_of_abuse(key)):
            self.read(value, under)
        else:
            if not is_kind_of_abuse(key):
                self._found.doubt(under.place, f"{key[:40]!r} is taken for a category, and not for an entry")
            self.read(value, under._replace(category=key))


def _is_rating(value: Any) -> bool:
    return value is True or value is None or (isinstance(value, str) and is_rating(value))


def _is_row(items: list[Any]) -> bool:
    """Such as ["frak", 0.9, "insult"]."""
    return len(items) in (2, 3) and all(isinstance(each, str) for each in items) and is_rating(items[1])


def _cell(value: Any) -> str:
    first = next(iter(value), None) if isinstance(value, list) else value
    return "" if first is None else str(first).strip()
