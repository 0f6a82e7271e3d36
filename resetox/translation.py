"""One row of the result."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["clean", "kept", "mitigated", "failed"]


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    baseline: str
    """What the plain model gives."""
    status: Status
    """`clean` and `kept` are the model's own output; `failed` means that no cure was found."""
    warnings: list[str]
