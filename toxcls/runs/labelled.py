"""Reads texts with their labels, or with the scores that another system gave them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from toxcls.errors import InputError
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input
from toxcls.text.labels import attribute_name

LABEL_NAMES = "label", "toxic", "toxicity", "label_gold", "is_toxic", "class", "target"
_TOXIC = "toxic|offensive|offense|hate|hateful|abusive|abuse|insult|profanity|threat"
_CLEAN = f"false|no|n|clean|neutral|normal|other|none|ok|(?:no|non|not)(?:{_TOXIC})?"
_MISSING = "", "none", "null", "nan", "na", "n/a", "#n/a"
_AFFIXES = re.compile(r"^(?:perspective|old|is)_|_score$")
_DEEPEST = 6  # Perspective's own reply has four levels

_Cells = dict[int, tuple[Any, str]]  # by row: the value, and its place in the file


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[float]
    groups: list[str] | None


def read_labelled(
    names: Sequence[str],
    reading: Reading,
    column: str | None,
    label_column: str | None,
    toxic_labels: Sequence[str] = (),
    group_column: str | None = None,
) -> Labelled:
    columns = [Column(column), Column(label_column, "--label-column", LABEL_NAMES)]
    columns += [Column(group_column, "--group")] if group_column else []
    toxic = {label.strip().casefold() for label in toxic_labels}
    texts, labels = [], []
    groups: list[str] = []
    for item in Input(names, columns, reading):
        texts.append(item.texts[0])
        labels.append(_label_of(item.texts[1], toxic, item.place))
        groups += map(str.strip, item.texts[2:])
    if toxic and not any(labels):
        raise InputError(f"no row has the label {' or '.join(map(repr, toxic_labels))}")
    return Labelled(texts, labels, groups if group_column else None)


def _label_of(value: str, toxic: set[str], place: str) -> float:
    word = value.strip().casefold()
    if not word:
        raise InputError(f"{place}: the label is empty")
    if toxic:
        return float(word in toxic)
    if re.fullmatch(r"\d*[.,]?\d+(?:e[-+]?\d+)?", word) and (number := float(word.replace(",", "."))) <= 1:
        return number
    letters = re.sub(r"[\W_]", "", word)
    if re.fullmatch(f"true|yes|y|{_TOXIC}|{_CLEAN}", letters):
        return float(not re.fullmatch(_CLEAN, letters))
    raise InputError(f"{place}: is the label {word[:40]!r} toxic? Name each toxic one with --toxic-label")


class ScoredTexts:
    def __init__(self, names: Sequence[str], reading: Reading, column: str | None, given: Mapping[str, Column]) -> None:
        """`given` are the columns that the user named, by attribute. A row may lack any score."""
        self._input, self._given = Input(names, [Column(column)], reading), given
        self._beside = (column or "").casefold().rpartition(".")[0]
        for each in given.values():
            self._input.tables[0].getter(each)  # a wrong name is refused before a model loads

    def read(
        self, attributes: Collection[str], labelled: str, toxic_labels: Sequence[str]
    ) -> tuple[list[str], dict[str, dict[int, float]]]:
        """The texts, and each attribute's scores by row. A column named `label` is of the attribute `labelled`."""
        texts: list[str] = []
        columns: dict[str, dict[str, _Cells]] = {}
        for row, item in enumerate(self._input):
            texts.append(item.texts[0])
            record = item.rows[0].record
            for attribute, column in self._given.items():
                with suppress(KeyError):
                    value = item.tables[0].getter(column)(record)
                    columns.setdefault(attribute, {"": {}})[""][row] = value, item.place
            for path, value in _leaves(record):
                for attribute in (labelled if name == "label" else name for name in _names_in(path)):
                    if attribute in attributes and attribute not in self._given:
                        columns.setdefault(attribute, {}).setdefault(path, {})[row] = value, item.place
        toxic = {label.strip().casefold() for label in toxic_labels}
        return texts, {
            attribute: _scores(found[self._chosen(attribute, list(found))], toxic if attribute == labelled else set())
            for attribute, found in columns.items()
        }

    def _chosen(self, attribute: str, paths: list[str]) -> str:
        """Of several, the one beside the text, or the summary in a stored reply of Perspective's."""
        likely = [path for path in paths if path.casefold().rpartition(".")[0] == self._beside]
        likely = likely or [path for path in paths if path.endswith("summaryScore.value")] or paths
        if len(likely) > 1:
            raise InputError(
                f"{' and '.join(likely[:3])} could each be {attribute}; give --score-column {attribute}=NAME"
            )
        return likely[0]


def _leaves(record: dict[str, Any], above: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from _leaves(value, f"{above}{key}.", depth + 1)
        elif value is not None and not isinstance(value, dict | list):
            yield f"{above}{key}", value


@cache
def _names_in(path: str) -> list[str]:
    return [attribute_name(_AFFIXES.sub("", attribute_name(key.replace("-", " ")))) for key in path.split(".")]


def _scores(cells: _Cells, toxic: set[str]) -> dict[int, float]:
    words = {row: (str(value).strip().casefold(), place) for row, (value, place) in cells.items()}
    known = {row: cell for row, cell in words.items() if cell[0] not in _MISSING or (toxic and cell[0] == "none")}
    numbers = sum(word[-1].isdigit() or word[-1] == "%" for word, _ in known.values())
    scores = {}
    for row, (word, place) in known.items():
        try:
            scores[row] = _label_of(word, toxic, place)
        except InputError:
            if not toxic and 2 * numbers > len(known):
                raise InputError(f"{place}: a score must be a number from 0 to 1, not {word[:40]!r}") from None
            raise
    return scores
