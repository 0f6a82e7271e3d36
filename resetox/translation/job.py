"""One sentence on its way through the translator, and the search over many of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.translation.result import Intervention
from resetox.translation.search import Beam, Hypothesis, search
from resetox.translation.trace import Trace
from toxcls import Finding
from toxcls.compare.finding import invented
from toxcls.text.words import Span


@dataclass(eq=False)
class Job:
    source: str
    ids: list[int]
    plain: Hypothesis = field(init=False)
    baseline: str = ""
    findings: list[Finding] = field(default_factory=list)
    output: Hypothesis | None = None
    text: str | None = None  # what a method made of it
    residue: list[Finding] | None = None  # what is invented in that; None until judged
    steps: list[Intervention] = field(default_factory=list)
    keeps_meaning: bool = False  # whether that is known of it
    doubts: list[str] = field(default_factory=list)  # why a person should look at that
    trace: Trace = field(init=False)  # of the plain translation

    @property
    def listed_spans(self) -> list[Span]:
        return [(each.start, each.end) for each in invented(self.findings) if each.entry is not None]


def search_jobs(
    model: TranslationModel,
    jobs: Sequence[Job],
    method_for: Callable[[Sequence[Job]], Method[Beam]],
    beam_size: int,
    batch_size: int,
) -> list[list[Hypothesis]]:
    """In batches of about the same length, so that little is padding."""
    ordered = sorted(jobs, key=lambda job: -len(job.ids))
    found: dict[Job, list[Hypothesis]] = {}
    for start in range(0, len(ordered), batch_size):
        batch = ordered[start : start + batch_size]
        found.update(zip(batch, search(model, [job.ids for job in batch], beam_size, method_for(batch)), strict=True))
    return [found[job] for job in jobs]
