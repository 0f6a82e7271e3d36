"""`/v1/score`."""

from typing import Any

from pydantic import ConfigDict

from toxcls.multilingual.scorer import ResultInLanguage
from toxcls.scorer import match_rows
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.flags import Flags
from toxcls.server.routes import StrictModel, about, example_of
from toxcls.server.scorers import Scorers, refuse_unread


class ScoreRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["What a moron.", "Hello."], "censor": True}]})

    texts: list[str] = about(f"Up to {MAX_TEXTS:,} texts.", ["What a moron."], max_length=MAX_TEXTS, fail_fast=True)
    lang: str | None = about("Their language, by code or name; else the server's.", "en", None, max_length=100)
    threshold: float | None = about("The score from which a text is toxic; else the server's.", 0.5, None)
    censor: bool | None = about("Whether to give each text with its toxic parts masked.", True, None)


class Place(StrictModel):
    entry: str | None = about("The list's entry, or null where a classifier found it.", "moron")
    start: int = about("Where it begins in the text, in code points from 0.", 7)
    end: int = about("Where it ends: the first code point after it.", 12)


class Match(Place):
    list: str | None = about("The list that has the entry, if any.", "starter")


class Score(StrictModel):
    score: float = about("How toxic the text is, from 0 to 1.", 1.0)
    toxic: bool = about("Whether the score reaches the threshold.", True)
    labels: dict[str, float] = about("A score for each kind of toxicity that the scorer knows.", {"toxicity": 1.0})
    matches: list[Match] = about("The toxic parts of the text.", [example_of(Match)])
    read_as: str | None = about(
        "With --lang auto, the language that it was read in, or several with +.", "eng_Latn", None
    )
    censored: str | None = about("With censor, the text with its toxic parts masked.", "What a *****.", None)


class ScoreReply(StrictModel):
    results: list[Score] = about("One for each text, in order.", [example_of(Score, "read_as")])
    signature: str = about("The scorer and its settings, to keep beside the scores.", "etox|lang:eng_Latn|…")


async def score(request: ScoreRequest, scorers: Scorers, batcher: Batcher, flags: Flags, mask: str) -> dict[str, Any]:
    """Says how toxic each text is, and where."""
    scorer = await scorers.chosen(request.lang or None, request.threshold)
    results = await batcher.analyze(scorer, request.texts)
    refuse_unread("texts", scorer, request.texts, results, "name its language as `lang`")
    flags.count_texts("/v1/score", scorer, request.texts, results)
    rows = []
    for each in results:
        row = {"score": each.score, "toxic": each.toxic, "labels": each.labels, "matches": match_rows(each.matches)}
        if isinstance(each, ResultInLanguage):
            row["read_as"] = each.read_as
        rows.append(row)
    if request.censor:
        for row, text in zip(rows, await batcher.censor(scorer, request.texts, mask), strict=True):
            row["censored"] = text
    return {"results": rows, "signature": scorer.signature}
