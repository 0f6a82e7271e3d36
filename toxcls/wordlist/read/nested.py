"""Lists in JSON and YAML: arrays of words or of records, and mappings of words, categories or languages."""

import json
import re
from typing import Any, NamedTuple

from toxcls.errors import InputError
from toxcls.formats.read.json import Keys, Repeated, as_object, branches
from toxcls.formats.table import Record
from toxcls.text.languages import find_language
from toxcls.wordlist.read.builder import ListBuilder
from toxcls.wordlist.read.headings import CATEGORY, ENTRY, EntryColumn, is_kind_of_abuse, is_known, key_of, layout_of
from toxcls.wordlist.read.severities import RatedEntry, add_rated, is_rating, is_severity

MAX_DEPTH = 20
_WRAPPERS = *ENTRY, "data", "item", "list", "result", "row", "record", "value", "blocked", "banned", "category"
_ALLOWED = "allow", "allowed", "allowlist", "allowedword", "whitelist", "exception", "exclude", "ignore", "safe"
_ABOUT = "meta", "metadata", "info", "author", "source", "license", "language", "example", "note"
_SPACE = re.compile(r"[\s\ufeff]*")


class NotParsedError(InputError):
    pass


def from_json(text: str, origin: str) -> list[Any]:
    """Each value of the text, which may be JSON Lines. Numbers stay as written, since `69` may be an entry."""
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
                open_ones[-1].append(as_object(pairs) if isinstance(event, yaml.MappingEndEvent) else items)
    except yaml.YAMLError as error:
        place = f"{origin}, line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else origin
        problem = getattr(error, "problem", None) or "it has a control character"
        raise NotParsedError(f"{place}: not YAML: {problem}; an entry with symbols needs quotes") from None
    return open_ones[0]


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin} is nested more than {MAX_DEPTH} deep, the limit for a word list")


class _Context(NamedTuple):
    """What the keys above a value say of it."""

    path: Keys = ()
    rating: str = ""
    category: str = ""

    @property
    def place(self) -> str:
        return f"at {'.'.join(key[:40] for key in self.path) or 'the top'}"


def read_nested(builder: ListBuilder, values: list[Any]) -> None:
    walk = _Walk(builder)
    walk.read(values[0] if len(values) == 1 else values, _Context())
    add_rated(builder, walk.rows, walk.heading)


class _Walk:
    def __init__(self, builder: ListBuilder) -> None:
        self._builder, self.heading = builder, "weight"
        self.rows: list[RatedEntry] = []

    def read(self, value: Any, above: _Context, is_item: bool = False) -> None:
        if len(above.path) > MAX_DEPTH:
            raise _too_deep(self._builder.origin)
        for keys, each in branches(value, lambda keys, each: _is_record(each, bool(keys), is_item and not keys)):
            is_named = keys and isinstance(each, dict) and _lacks_its_entry(each)
            name = keys[-1] if is_named and key_of(keys[-1]) not in (*_ABOUT, *_ALLOWED) else None
            is_plain = keys and not isinstance(each, dict | list)
            if is_plain or not (context := self._below(above, keys[:-1] if name else keys)):
                continue  # it describes the file
            if isinstance(each, dict):
                self._record(each, context, is_item and not keys, name)
            elif not isinstance(each, list):
                self._add(context, each)
            elif is_item and not keys and _is_row(each):
                self._add(context, *each)
            else:
                for number, item in enumerate(self._single(each, context), 1):
                    self.read(item, context._replace(path=(*context.path, str(number))), is_item=True)

    def _single(self, value: Any, context: _Context) -> Any:
        if isinstance(value, Repeated):
            raise self._builder.fault(context.place, "a key is there twice; keep one, or join them")
        return value

    def _add(self, context: _Context, text: Any, rating: Any = None, category: Any = None) -> None:
        if text := _cell(text):
            self.rows.append(
                RatedEntry(context.place, text, _cell(rating) or context.rating, _cell(category) or context.category)
            )

    def _record(self, record: Record, context: _Context, is_item: bool, name: str | None) -> None:
        """`name` is the key above it, if that is its entry."""
        names, values = list(record), [self._single(each, context) for each in record.values()]
        layout = layout_of(names)
        key = names[layout.entry] if layout.entry >= 0 else EntryColumn().among([*names, "id"])  # or its one key
        if not name and all(map(_is_rating, values)) and not (layout.entry >= 0 and is_item):
            for text, rating in record.items():
                self._add(context, text, None if rating is True else rating)
        elif name or (key is not None and (is_item or _has_its_entry(record, False))):
            self.heading = layout.weight_heading or self.heading
            rating, category = (_cell([*values, None][at]) for at in (layout.weight, layout.category))
            self.read(
                name or record[key or ""],
                _Context(context.path, rating or context.rating, category or context.category),
            )
            for other, value in record.items():
                if value and isinstance(value, dict | list) and other != key and key_of(other) not in CATEGORY:
                    self._beside(other, value, context)
        elif all(is_kind_of_abuse(_cell(value)) for value in values):
            for text, category in record.items():
                self._add(context, text, None, category)
        else:
            problem = f"nothing shows which of {', '.join(names)[:100]} is the entry; name its key `entry`"
            raise self._builder.fault(context.place, problem)

    def _beside(self, key: str, value: Any, context: _Context) -> None:
        if key_of(key) in (*ENTRY, *_ALLOWED) or is_kind_of_abuse(key) or is_severity(key):
            if below := self._below(context, (key,)):
                self.read(value, below)
        elif key_of(key) not in _ABOUT:
            self._builder.doubt(context.place, f"{key[:40]!r} would not be read; name it `words`, or else `notes`")

    def _below(self, context: _Context, keys: Keys) -> _Context | None:
        """None if what lies there is no entry."""
        for key in keys:
            context, name = context._replace(path=(*context.path, key)), key_of(key)
            if name in _ALLOWED and not self._builder.is_allow_list:
                self._builder.doubt(context.place, "these would not be allowed; move them to a file for --allow")
                return None
            if name in _ABOUT:
                return None
            if is_rating(key):
                context = context._replace(rating=key, category=key if is_severity(key) else context.category)
            elif not (name in _WRAPPERS or name in _ALLOWED or (find_language(key) and not is_kind_of_abuse(key))):
                if not is_kind_of_abuse(key):
                    self._builder.note(context.place, f"{key[:40]!r} is taken for a category, and not for an entry")
                context = context._replace(category=key)
        return context


def _is_record(value: Record, has_key: bool, is_item: bool) -> bool:
    is_flat = not any(isinstance(each, dict | list) for each in value.values())
    return is_flat or _has_its_entry(value, is_item) or (has_key and _lacks_its_entry(value))


def _has_its_entry(value: Record, is_item: bool) -> bool:
    if (at := layout_of(list(value)).entry) < 0:
        return False
    return is_item or isinstance(list(value.values())[at], dict | list) or all(map(is_known, value))


def _lacks_its_entry(value: Record) -> bool:
    """As in {"frak": {"severity": 2}}."""
    layout = layout_of(list(value))
    has_more = any(isinstance(each, dict | list) and key_of(key) not in CATEGORY for key, each in value.items())
    return layout.entry < 0 and max(layout.weight, layout.category) >= 0 and not has_more


def _is_rating(value: Any) -> bool:
    return value is True or value is None or (isinstance(value, str) and is_rating(value))


def _is_row(items: list[Any]) -> bool:
    """Such as ["frak", 0.9, "insult"]."""
    return len(items) in (2, 3) and all(isinstance(each, str) for each in items) and is_rating(items[1])


def _cell(value: Any) -> str:
    first = next(iter(value), None) if isinstance(value, list) else value
    return "" if first is None else str(first).strip()
