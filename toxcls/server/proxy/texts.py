"""Finds the model's own words in a message or a delta, in each shape that servers give them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

# Reasoning comes first, as it does in a stream.
_REASONING = (
    *("reasoning_content", "reasoning", "reasoning_details", "thinking", "thinking_blocks", "summary"),
    *("reasoningContent", "reasoningContentBlocks", "reasoningText"),  # Bedrock's, which LiteLLM passes on
)
_FIELDS = *_REASONING, "provider_specific_fields", "content", "text", "refusal", "audio", "transcript"
_RANKS = {name: at for at, name in enumerate(_FIELDS)}
_DEEPEST = 8


class Text(NamedTuple):
    """It is `holder[name]`. The texts of one `kind` in a choice continue each other."""

    holder: Json
    name: str
    above: tuple[tuple[str, bool, Json], ...]  # on the way to it: a field, whether it is a list, and the part's tags

    @property
    def kind(self) -> str:
        if not self.above:
            return self.name
        return ".".join([*(field for field, *_ in self.above), self.name]).replace("content.text", "content")

    def delta_of(self, text: str) -> Json:
        """A delta of the same shape, with nothing but `text` in it."""
        delta: Json = {self.name: text}
        for field, is_list, tags in reversed(self.above):
            delta = {field: [tags | delta] if is_list else delta}
        return delta


def is_reasoning(kind: str) -> bool:
    return any(name in _REASONING for name in kind.split("."))


def texts_in(holder: Json, above: tuple[tuple[str, bool, Json], ...] = ()) -> Iterator[Text]:
    if len(above) > _DEEPEST:
        raise ValueError("nested too deep")
    for name in sorted(holder.keys() & _RANKS.keys(), key=_RANKS.__getitem__):
        value = holder[name]
        if isinstance(value, str):
            yield Text(holder, name, above)
        elif value is not None:
            for part in value if isinstance(value, list) else [value]:
                tags = {tag: part[tag] for tag in part.keys() & ("type", "index")}
                yield from texts_in(part, (*above, (name, isinstance(value, list), tags)))
