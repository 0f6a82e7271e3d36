"""`/v1/compare`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from resetox.server.languages import language_named
from resetox.server.pairs import Pairs, PairWork
from toxcls.compare.comparer import comparison_row
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel, one_or_more

_Texts = Annotated[list[str], Field(max_length=MAX_TEXTS, fail_fast=True), BeforeValidator(one_or_more)]
_EXAMPLE: Any = {"sources": ["Good morning."], "targets": ["Bonjour, crétin."], "src_lang": "en", "tgt_lang": "fr"}


class CompareRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    sources: _Texts
    targets: _Texts
    src_lang: str = Field(max_length=100)
    tgt_lang: str = Field(max_length=100)


async def compare(request: CompareRequest, pairs: Pairs, batcher: Batcher) -> dict[str, Any]:
    """Checks another system's translations. Each of the "results" has a verdict, the matches, and review."""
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
