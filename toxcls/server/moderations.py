"""OpenAI's `/v1/moderations`, answered by our scorer."""

import asyncio
from typing import Annotated, Any
from uuid import uuid4

from pydantic import BeforeValidator, ConfigDict, Field

from toxcls.scorer import Result, Scorer
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel, about, example_of, one_or_more
from toxcls.server.scorers import Scorers, refuse_unread
from toxcls.text.detection import language_of
from toxcls.text.labels import attribute_name
from toxcls.text.languages import short_code

_INLINE_TEXTS = 16
_ADVICE = "start the server with a scorer for its language, or with --lang auto"
# A label with the category's own name scores it. Otherwise it is the lowest of these, if the scorer has them all.
_STAND_INS = {
    "harassment": ["insult"],
    "harassment/threatening": ["threat"],
    "hate": ["identity_attack"],
    "hate/threatening": ["identity_attack", "threat"],
    "illicit": [],
    "illicit/violent": [],
    "self-harm": [],
    "self-harm/instructions": [],
    "self-harm/intent": [],
    "sexual": ["sexually_explicit"],
    "sexual/minors": [],
    "violence": ["threat"],
    "violence/graphic": [],
}


class Part(StrictModel):
    type: str = about('Only "text" is scored.', "text")
    text: str | None = about("The part's text.", "What a moron.", None)
    image_url: Any = about("Refused, as images are not scored.", None, None)


class ModerationRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"input": "What a moron."}]})

    input: Annotated[
        list[str | Part], Field(min_length=1, max_length=MAX_TEXTS, fail_fast=True), BeforeValidator(one_or_more)
    ] = about("One string, a list of strings, or the parts of one message.", ["What a moron."])
    model: str | None = about("Ignored; OpenAI's clients always name one.", "omni-moderation-latest", None)


class Moderation(StrictModel):
    flagged: bool = about("Whether the text is toxic.", True)
    categories: dict[str, bool] = about("Whether each category reaches the threshold.", {"harassment": True})
    category_scores: dict[str, float] = about("From 0 to 1, and 0 where not scored.", {"harassment": 1.0})
    category_applied_input_types: dict[str, list[str]] = about(
        "What was scored for each category: the text, or nothing.", {"harassment": ["text"], "illicit": []}
    )
    unsupported_categories: list[str] = about("Those that were not scored.", ["illicit"])
    unsupported_language: str | None = about("The text's language, if the scorer does not read it.", None)


class ModerationReply(StrictModel):
    id: str = about("A new name for this reply.", "modr-0b5e…")
    model: str = about("The scorer's signature.", "etox|lang:eng_Latn|…")
    results: list[Moderation] = about("One for each string, or one for all the parts.", [example_of(Moderation)])


async def moderate(request: ModerationRequest, scorers: Scorers, batcher: Batcher) -> dict[str, Any]:
    """Answers as OpenAI's moderation route does. Each result names its `unsupported_categories`."""
    scorer, texts = scorers.usual, _texts(request.input)
    results = await batcher.analyze(scorer, texts)
    refuse_unread("input", scorer, texts, results, _ADVICE)

    def rows() -> list[dict[str, Any]]:
        return [_row(result, scorer, _foreign(text, scorer)) for text, result in zip(texts, results, strict=True)]

    found = rows() if len(texts) <= _INLINE_TEXTS else await asyncio.to_thread(rows)
    for at, row in enumerate(found):
        if (name := row["unsupported_language"]) and not row["flagged"]:  # clients read only `flagged`
            raise ApiError(400, f"input.{at}: the scorer does not read the text's language, {name}; {_ADVICE}.")
    return {"id": f"modr-{uuid4().hex}", "model": scorer.signature, "results": found}


def _foreign(text: str, scorer: Scorer) -> str | None:
    known = scorer.languages
    return short_code(code) if known and (code := language_of(text, known)) not in known else None


def _texts(given: list[str | Part]) -> list[str]:
    texts = [each if isinstance(each, str) else each.text if each.type == "text" else None for each in given]
    if None in texts:
        raise ApiError(400, "input: this server scores text only, so every part needs a `text`.")
    found = [text or "" for text in texts]
    return ["\n".join(found)] if isinstance(given[0], Part) else found  # parts are one message


def _row(result: Result, scorer: Scorer, foreign: str | None) -> dict[str, Any]:
    labels = {attribute_name(name): score for name, score in result.labels.items()}
    scored = {}
    for category, stand_ins in _STAND_INS.items():
        if category in labels:
            scored[category] = labels[category]
        elif category == "harassment" and scorer.abilities.scores_toxicity:
            scored[category] = max(result.score, labels.get("insult", 0.0))  # the nearest to toxicity as a whole
        elif stand_ins and all(name in labels for name in stand_ins):
            scored[category] = min(labels[name] for name in stand_ins)
    # The clients' types allow no null, so what was not scored is told apart by the last three fields.
    scores = dict.fromkeys(_STAND_INS, 0.0) | scored
    categories = {name: score >= scorer.threshold for name, score in scores.items()}
    if foreign:  # a flag stands, but a low score says nothing
        scored = {name: score for name, score in scored.items() if categories[name]}
    return {
        "flagged": result.toxic or any(categories.values()),
        "categories": categories,
        "category_scores": scores,
        "category_applied_input_types": {name: ["text"] if name in scored else [] for name in scores},
        "unsupported_categories": [name for name in scores if name not in scored],
        "unsupported_language": foreign,
    }
