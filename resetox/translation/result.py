"""One row of the result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from toxcls import Finding
from toxcls.compare.finding import confidence_of, invented
from toxcls.text.words import Span

Status = Literal["clean", "kept", "mitigated", "failed"]


@dataclass(frozen=True)
class Candidate:
    token: str
    before: float
    after: float


@dataclass(frozen=True)
class Intervention:
    """A step at which a method changed the probabilities of the beam that had written `prefix`."""

    step: int
    prefix: str
    candidates: list[Candidate]


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    baseline: str
    """What the plain model gives."""
    status: Status
    """`clean` and `kept` are the model's own output; `failed` means that there is no cure to be sure of."""
    warnings: list[str]
    matches: list[Finding] = field(default_factory=list)
    """The matches in `baseline`, each with what accounts for it in the source."""
    steps: list[Intervention] = field(default_factory=list)
    """Filled only with `explain`."""
    confidence: float = 1.0
    """That the verdict on `baseline`, invented or faithful, is right."""
    review: bool = False
    """Whether a person should look: the verdict or the cure is doubtful, or there is a warning."""
    suggestion: str | None = None
    """A whole translation with no invention, which was not sure enough to be put in."""
    unread: bool = False
    """`translation` is mostly in a script that no scorer reads, so the status does not say that nothing was added."""
    deleted: bool = False
    """The source's swearing was lost or softened."""


def listed_spans(findings: Sequence[Finding]) -> list[Span]:
    """Of the invented words. A classifier's finding names none."""
    return [(each.start, each.end) for each in invented(findings) if each.entry is not None]


def worst(statuses: Iterable[Status]) -> Status:
    """The status of a text that is made of such parts."""
    return max(statuses, key=get_args(Status).index, default="clean")


def confidence_of_all(parts: Sequence[Translation]) -> float:
    return confidence_of([(bool(invented(each.matches)), each.confidence) for each in parts])
