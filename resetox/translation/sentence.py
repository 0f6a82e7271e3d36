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
    confidence: float = 1.0  # in the verdict on that
    is_softened: bool = False
    prefix: tuple[int, ...] = ()  # of that, which the next search starts with
    output: Hypothesis | None = None
    text: str | None = None  # what a method made of it
    inventions: list[Finding] | None = None  # in that; None until judged
    keeps_meaning: bool = False  # whether that is known of it
    doubts: list[str] = field(default_factory=list)  # why a person should look at that
    is_carried_over: bool = False  # some or all of the source stands in it, untranslated
    suggestion: str | None = None  # a whole translation, of which the judge is not sure
    steps: list[Intervention] = field(default_factory=list)

    @property
    def listed_spans(self) -> list[Span]:
        return listed_spans(self.findings)

    @property
    def listed_words(self) -> list[str]:
        return [self.baseline[start:end] for start, end in self.listed_spans]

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

    def withdraw(self) -> None:
        """Leaves the plain translation, and makes a suggestion of the cure if that is a whole translation."""
        if self.text is not None and not self.suggestion and not self.is_carried_over:
            self.suggestion = self.text
        self.text, self.inventions, self.doubts = None, None, []
