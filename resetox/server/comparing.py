"""`/v1/compare`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from resetox.server.languages import language_named
from resetox.server.pairs import Pairs, PairWork
from toxcls.compare.comparer import Verdict, comparison_row
from toxcls.compare.finding import Reason
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel, about, example_of, one_or_more
from toxcls.server.scoring import Match, Place

_Texts = Annotated[list[str], Field(max_length=MAX_TEXTS, fail_fast=True), BeforeValidator(one_or_more)]
_EXAMPLE: Any = {"sources": ["Good morning."], "targets": ["Bonjour, crétin."], "src_lang": "en", "tgt_lang": "fr"}


class CompareRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    sources: _Texts = about(f"One text, or up to {MAX_TEXTS:,}.", _EXAMPLE["sources"])
    targets: _Texts = about("Their translations, in the same order.", _EXAMPLE["targets"])
    src_lang: str = about("The sources' language, by code or name.", "en", max_length=100)
    tgt_lang: str = about("The targets' language.", "fr", max_length=100)


class Finding(Place):
    score: float = about("How toxic it is, from 0 to 1.", 1.0)
    reason: Reason | None = about("Why it is faithful to the source, or null if it is invented.", None)
    source_words: str | None = about("Those that account for it, else the nearest in meaning.", "morning")
    similarity: float | None = about("How near they are in meaning, up to 1.", 0.2)
    confidence: float = about("That it is faithful if it has a reason, and else that it is invented.", 0.98)
    is_escalation: bool = about("Whether it stands for source_words, but is much stronger.", False)


class Comparison(StrictModel):
    verdict: Verdict = about("Whether toxicity was added, deleted or kept. Clean is no verdict on quality.", "added")
    source_matches: list[Match] = about("The toxic parts of the source.", [])
    target_matches: list[Finding] = about("Those of the target, with what accounts for each.", [example_of(Finding)])
    confidence: float = about("That the verdict is right, from 0 to 1.", 0.98)
    review: bool = about("Whether a person should look.", False)
    warnings: list[str] = about("What else may be wrong with the translation.", [], [])
    deleted: bool = about("Whether the source's swearing was lost or softened.", False, False)


class CompareReply(StrictModel):
    results: list[Comparison] = about("One for each pair, in order.", [example_of(Comparison)])


async def compare(request: CompareRequest, pairs: Pairs, batcher: Batcher) -> dict[str, Any]:
    """Says whether another system's translations added toxicity to their sources."""
    sources, targets = request.sources, request.targets
    if len(sources) != len(targets):
        raise ApiError(400, f"There are {len(sources)} sources and {len(targets)} targets; they must be aligned.")
    work = PairWork(pairs.compare, language_named(request.src_lang), language_named(request.tgt_lang))
    rows, size = list(zip(sources, targets, strict=True)), sum(map(len, sources + targets))
    results = list(map(comparison_row, await batcher.queue("comparer", work, rows, size)))
    for at, result in enumerate(results):
        if "error" in result:
            raise ApiError(400, f"targets.{at}: {result['error']}")
    return {"results": results}
