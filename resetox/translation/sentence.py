"""One sentence on its way through the translator."""

from dataclasses import dataclass, field

from resetox.translation.result import Intervention, listed_spans
from resetox.translation.search import Hypothesis
from resetox.translation.trace import Trace
from toxcls import Finding
from toxcls.text.words import Span


@dataclass(eq=False)
class Sentence:
    source: str  # as the model and the judge read it
    original: str  # with its markup, as a reviewer saw it
    plain: Hypothesis
    baseline: str  # the text of that
    trace: Trace  # of that
    findings: list[Finding] = field(default_factory=list)  # in that
    prefix: tuple[int, ...] = ()  # of that, which the next search starts with
    output: Hypothesis | None = None
    text: str | None = None  # what a method made of it
    inventions: list[Finding] | None = None  # in that; None until judged
    keeps_meaning: bool = False  # whether that is known of it
    doubts: list[str] = field(default_factory=list)  # why a person should look at that
    steps: list[Intervention] = field(default_factory=list)

    @property
    def listed_spans(self) -> list[Span]:
        return listed_spans(self.findings)

    @property
    def final(self) -> Hypothesis:
        return self.output or self.plain

    @property
    def translation(self) -> str:
        return self.baseline if self.text is None else self.text

    def settle(self, text: str, *doubts: str, keeps_meaning: bool = True) -> None:
        """On a cure, which has no invention."""
        self.text, self.inventions, self.keeps_meaning = text, [], keeps_meaning
        self.doubts += doubts
