"""Reads texts with their labels, for training and evaluation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input

LABEL_NAMES = "label", "toxic", "toxicity", "label_gold", "is_toxic", "class", "target"
_TOXIC = "toxic|offensive|offense|hate|hateful|abusive|abuse|insult|profanity|threat"
_CLEAN = f"false|no|n|clean|neutral|normal|other|none|ok|(?:no|non|not)(?:{_TOXIC})?"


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
        labels.append(label_of(item.texts[1], toxic, item.place))
        groups += map(str.strip, item.texts[2:])
    if toxic and not any(labels):
        raise InputError(f"no row has the label {' or '.join(map(repr, toxic_labels))}")
    return Labelled(texts, labels, groups if group_column else None)


def label_of(value: str, toxic: set[str], place: str) -> float:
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
