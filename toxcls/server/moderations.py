"""OpenAI's `/v1/moderations`, answered by our scorer."""

from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

from toxcls.scorer import Result, Scorer
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.scorers import Scorers
from toxcls.text.labels import attribute_name

# A label with the category's own name judges it. Otherwise it is the lowest of these, if the scorer has them all.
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


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: str | None = None


class ModerationRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"input": "What a moron."}]})

    input: str | list[str] | list[Part] = Field(union_mode="left_to_right")


class Moderations:
    def __init__(self, scorers: Scorers, batcher: Batcher) -> None:
        self._scorers, self._batcher = scorers, batcher

    async def moderate(self, request: ModerationRequest) -> dict[str, Any]:
        """Answers as OpenAI's moderation route does. Each result names its `unsupported_categories`."""
        scorer = self._scorers.usual
        results = await self._batcher.analyze(scorer, _texts(request.input))
        return {
            "id": f"modr-{uuid4().hex}",
            "model": scorer.signature,
            "results": [_row(each, scorer) for each in results],
        }


def _texts(given: str | list[str] | list[Part]) -> list[str]:
    if isinstance(given, str):
        return [given]
    if not 0 < len(given) <= MAX_TEXTS:
        raise ApiError(400, f"input: a list must have from 1 to {MAX_TEXTS} texts.")
    texts = [each if isinstance(each, str) else each.text if each.type == "text" else None for each in given]
    if None in texts:
        raise ApiError(400, "input: this server judges text only, so every part needs a `text`.")
    found = [text or "" for text in texts]
    return ["\n".join(found)] if isinstance(given[0], Part) else found  # parts are one message


def _row(result: Result, scorer: Scorer) -> dict[str, Any]:
    labels = {attribute_name(name): score for name, score in result.labels.items()}
    judged = {}
    for category, stand_ins in _STAND_INS.items():
        if category in labels:
            judged[category] = labels[category]
        elif category == "harassment" and scorer.abilities.scores_toxicity:
            judged[category] = max(result.score, labels.get("insult", 0.0))  # the nearest to toxicity as a whole
        elif stand_ins and all(name in labels for name in stand_ins):
            judged[category] = min(labels[name] for name in stand_ins)
    # The clients' types allow no null, so what was not judged is told apart by the last two fields.
    scores = dict.fromkeys(_STAND_INS, 0.0) | judged
    categories = {name: score >= scorer.threshold for name, score in scores.items()}
    return {
        "flagged": result.toxic or any(categories.values()),
        "categories": categories,
        "category_scores": scores,
        "category_applied_input_types": {name: ["text"] if name in judged else [] for name in scores},
        "unsupported_categories": [name for name in scores if name not in judged],
    }
