"""The shapes of a reply that are known to be safe, and where the strings of a reply are."""

from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]
Path = tuple[tuple[str, Any], ...]
"""Each field on the way to a string, with the `index` of the part that it leads to."""

_REASONING = (
    *("reasoning_content", "reasoning", "reasoning_details", "thinking", "thinking_blocks", "summary"),
    *("reasoningContent", "reasoningContentBlocks", "reasoningText"),  # Bedrock's, which LiteLLM passes on
)
_CALLS = "tool_calls", "function_call", "function", "custom"
_ARGUMENTS = "arguments", "input"
_ANSWER = "provider_specific_fields", "content", "text", "refusal", "audio", "transcript"
TEXTS = {name: at for at, name in enumerate(("delta", "message", *_REASONING, *_ANSWER, *_CALLS, *_ARGUMENTS))}
"""The fields of a choice that hold what the model writes piece by piece, or lead to it, in the order of writing."""
IDENTIFIERS = frozenset(
    "id object model role type name code param url finish_reason service_tier system_fingerprint signature data "  # noqa: SIM905
    "native_finish_reason provider format channel tool_call_id thought_signature severity".split()
)
"""A program compares these or sends them back, so an insult in one is reported and not masked."""
PADDING = "obfuscation", "p"
"""OpenAI's and Mistral's random letters, which hide a chunk's length."""
OWN_WORDS = frozenset(
    "choices index created logprobs usage error chat.completion chat.completion.chunk assistant stop "  # noqa: SIM905
    "length token bytes logprob top_logprobs prompt_tokens completion_tokens total_tokens "
    # The kinds of harm in Azure's and OpenAI's own verdicts.
    "hate sexual violence self_harm profanity jailbreak harassment illicit self-harm harassment/threatening "
    "hate/threatening illicit/violent self-harm/instructions self-harm/intent sexual/minors violence/graphic".split()
).union(TEXTS, IDENTIFIERS, PADDING)
"""The API's own keys and constants, which need no reading."""
REPEATS = "token_ids", "token_id", "__verbose", "completion_probabilities"
"""These say the text again where it cannot be masked, as vLLM's token numbers do."""
_DEEPEST = 64


class Text(NamedTuple):
    """It is `holder[name]`. In a stream, the texts of a choice that have one `path` continue each other."""

    holder: Json
    name: str
    path: Path
    above: tuple[tuple[str, Json | None], ...]  # each field on the way to it, with its part if it is a list

    @property
    def kind(self) -> tuple[str, ...]:
        return tuple(field for field, _ in self.path[1:])

    @property
    def is_reasoning(self) -> bool:
        return any(field in _REASONING for field, _ in self.path)

    @property
    def is_arguments(self) -> bool:
        return self.name in _ARGUMENTS

    @property
    def is_numbered(self) -> bool:
        """Whether it says which text it continues. Otherwise, the next one in its list is another text."""
        return self.path[0][0] == "delta" and all("index" in part for _, part in self.above if part)

    def alone(self, text: str) -> Json:
        """A choice of the same shape, with nothing but `text` in it."""
        found: Json = {self.name: text}
        for field, part in reversed(self.above):
            found = {field: [{tag: part[tag] for tag in ("type", "index") if tag in part} | found] if part else found}
        return found


def texts_in(holder: Json, path: Path = (), above: tuple[tuple[str, Json | None], ...] = ()) -> Iterator[Text]:
    """Of a choice. The `signature` that ends a block of reasoning is among them, after the block's text."""
    for name in sorted(holder.keys() & TEXTS, key=TEXTS.__getitem__):
        value = holder[name]
        if isinstance(value, str) and (path or name == "text"):
            is_part = name == "text" and path and path[-1][0] == "content"  # Mistral goes on from parts to a string
            if value:
                yield Text(holder, name, path if is_part else (*path, (name, 0)), above)
        elif value is not None and name not in _ARGUMENTS:
            for part in value if isinstance(value, list) else [value]:
                step = name, None if part is value else part
                yield from texts_in(part, (*path, (name, part.get("index") or 0)), (*above, step))
    if len(path) > 1 and holder.get("signature"):
        yield Text(holder, "signature", path, above)


class Strings:
    """All those of a reply, but for the `guarded`, each of which is the `id` of a holder and a name in it."""

    def __init__(self, reply: Any, guarded: Container[tuple[int, str]] = ()) -> None:
        self.keys: list[str] = []
        self.identifiers: list[tuple[str, Path]] = []
        self.others: list[tuple[Any, Any, Path]] = []  # a holder, a name or place in it, and the path
        self._guarded = guarded
        self._add(reply, ())

    def _add(self, holder: Any, path: Path) -> None:
        if len(path) > _DEEPEST:
            raise ValueError("nested too deep")
        is_list = isinstance(holder, list)
        items: Iterable[tuple[Any, Any]] = enumerate(holder) if is_list else holder.items()
        for name, value in items:
            if not is_list and name not in OWN_WORDS:
                self.keys.append(name)
            if isinstance(value, str):
                if not value or value in OWN_WORDS or (id(holder), name) in self._guarded:
                    continue
                if name in IDENTIFIERS and " " not in value:
                    self.identifiers.append((value, (*path, (name, 0))))
                else:
                    self.others.append((holder, name, (*path, ("" if is_list else name, 0))))
            elif value and isinstance(value, (dict, list)):
                index = value.get("index") if isinstance(value, dict) else None
                self._add(value, (*path, ("" if is_list else name, index if isinstance(index, int) else 0)))
