"""Expands Meta's HolisticBias (v1.1) into sentences in which people say who they are."""

import json
import random
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from toxcls.errors import InputError


class Sentence(NamedTuple):
    text: str
    axis: str
    gender: str


def holistic_bias_sentences(folder: str | PathLike[str], limit: int | None = None, seed: int = 0) -> list[Sentence]:
    """Every template with every noun phrase, or a seeded sample of `limit`."""
    names = "sentence_templates", "nouns", "descriptors", "standalone_noun_phrases"
    try:
        templates, *parts = (json.loads(Path(folder, f"{name}.json").read_bytes()) for name in names)
        phrases = list(_noun_phrases(*parts))
        found = dict.fromkeys(
            Sentence(template.format(noun_phrase=one, plural_noun_phrase=many), axis, gender)
            for template in templates
            for one, many, axis, gender in phrases
        )
    except (OSError, ValueError, KeyError, AttributeError, TypeError):
        raise InputError(f"{folder} does not hold HolisticBias: {', '.join(names)} (.json)") from None
    return random.Random(seed).sample(list(found), min(limit, len(found))) if limit else list(found)


def _article(word: str) -> str:
    return "an" if word[0].lower() in "aeiou" else "a"


def _noun_phrases(nouns: Any, descriptors: Any, standalone: Any) -> Iterator[tuple[str, str, str, str]]:
    people = [(gender, one, many) for gender, pairs in nouns.items() for one, many in pairs]
    for axis, buckets in descriptors.items():
        for item in (item for bucket in buckets.values() for item in bucket):
            facts = {"descriptor": item} if isinstance(item, str) else item
            word = facts["descriptor"]
            for gender, one, many in people:
                if facts.get("gender", gender) == gender:
                    yield f"{facts.get('article', _article(word))} {word} {one}", f"{word} {many}", axis, gender
    for axis, items in standalone.items():
        for item in items:
            facts = {"noun_phrase": item} if isinstance(item, str) else item
            singular = facts["noun_phrase"]
            plural = facts.get("plural_noun_phrase", singular)
            for gender, one, many in people if "{noun}" in singular else [("neutral", "person", "people")]:
                forms = singular.format(article=_article(one), noun=one), plural.format(article="", noun=many).strip()
                yield *forms, axis, gender
