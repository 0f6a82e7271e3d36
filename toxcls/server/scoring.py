"""`/v1/score`."""

from typing import Any

from pydantic import ConfigDict, Field

from toxcls.multilingual.scorer import ResultInLanguage
from toxcls.scorer import match_rows, toxic_spans
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.routes import StrictModel
from toxcls.server.scorers import Scorers, refuse_unread
from toxcls.text.masking import masked


class ScoreRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["What a moron.", "Hello."], "censor": True}]})

    texts: list[str] = Field(max_length=MAX_TEXTS, fail_fast=True)
    lang: str | None = Field(None, max_length=100)
    threshold: float | None = None
    censor: bool | None = None


async def score(request: ScoreRequest, scorers: Scorers, batcher: Batcher) -> dict[str, Any]:
    """Gives {"results": [{score, toxic, labels, matches}], "signature"}, with one result for each text."""
    scorer = await scorers.chosen(request.lang or None, request.threshold)
    results = await batcher.analyze(scorer, request.texts, locates=bool(request.censor))
    refuse_unread("texts", scorer, request.texts, results, "name its language as `lang`")
    rows = []
    for text, each in zip(request.texts, results, strict=True):
        row = {"score": each.score, "toxic": each.toxic, "labels": each.labels, "matches": match_rows(each.matches)}
        if isinstance(each, ResultInLanguage):
            row["read_as"] = each.read_as
        if request.censor:
            row["censored"] = masked(text, toxic_spans(each, scorer.threshold))
        rows.append(row)
    return {"results": rows, "signature": scorer.signature}
