"""OpenAI's `/v1/moderations`, answered by our scorer."""

import asyncio
from itertools import repeat
from typing import Annotated, Any
from uuid import uuid4

from pydantic import BeforeValidator, ConfigDict, Field

from toxcls.scorer import TOXICITY, Scorer
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.reading import Reading, highest_labels, read
from toxcls.server.routes import StrictModel, about, example_of, one_or_more
from toxcls.server.scorers import Scorers
from toxcls.text.labels import attribute_name
from toxcls.text.languages import short_code

_INLINE_TEXTS = 16
_ADVICE = "start the server with a scorer or a list for that language"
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
    flagged: bool = about("Whether the text is toxic, or any category is true.", True)
    categories: dict[str, bool] = about(
        "Whether each of OpenAI's 13 categories reaches the threshold of the label behind it.", {"harassment": True}
    )
    category_scores: dict[str, float] = about(
        "Each category's score, from 0 to 1, and 0 where it was not scored.", {"harassment": 1.0}
    )
    category_applied_input_types: dict[str, list[str]] = about(
        "What was scored for each category: the text, or nothing.", {"harassment": ["text"], "illicit": []}
    )
    unsupported_categories: list[str] = about("The categories that were not scored, whose 0 says nothing.", ["illicit"])
    unsupported_language: str | None = about(
        "Of a flagged text: a language in it that nothing read, or `und` if it is not known.", None
    )


class ModerationReply(StrictModel):
    id: str = about("A new name for this reply.", "modr-0b5e…")
    model: str = about("The signature of each scorer that read the input.", "etox|lang:eng_Latn|…")
    results: list[Moderation] = about("One for each string, or one for all the parts.", [example_of(Moderation)])


async def moderate(request: ModerationRequest, scorers: Scorers, batcher: Batcher) -> dict[str, Any]:
    """Answers as OpenAI's moderation route does. A text that was not read, or has a long passage that was not, is
    flagged or refused. Each result names its `unsupported_categories`."""
    texts, is_message = _texts(request.input), isinstance(request.input[0], Part)
    joined = ["\n".join(texts)] if is_message and texts[1:] else []  # a phrase may run on into the next part
    readings = await read(texts + joined, (), scorers, batcher)
    lazy = map(_row, [readings] if is_message else ([each] for each in readings), repeat(scorers.usual))
    rows = list(lazy) if len(texts) <= _INLINE_TEXTS else await asyncio.to_thread(lambda: list(lazy))
    for at, reading in enumerate(readings[: len(texts)]):
        if reading.why_unread and not rows[0 if is_message else at]["flagged"]:  # clients read only `flagged`
            raise ApiError(400, f"input.{at}: {reading.why_unread}; {_ADVICE}.")
    readers = dict.fromkeys(each for reading in readings for each in reading.readers)
    return {"id": f"modr-{uuid4().hex}", "model": " + ".join(each.signature for each in readers), "results": rows}


def _texts(given: list[str | Part]) -> list[str]:
    texts = [each if isinstance(each, str) else each.text if each.type == "text" else None for each in given]
    if None in texts:
        raise ApiError(400, "input: this server scores text only, so every part needs a `text`.")
    return [text or "" for text in texts]


def _row(readings: list[Reading], scorer: Scorer) -> dict[str, Any]:
    """Of one text, or of the parts of one message."""
    results = [each for reading in readings for each in reading.results]
    labels, toxic = highest_labels(results), any(each.toxic for each in results)
    reached = {
        attribute_name(name)
        for each in results
        for name, own in each.labels.items()
        if own >= scorer.threshold_of(name)
    }
    scored = {}
    for category, stand_ins in _STAND_INS.items():
        names = [category] if category in labels else stand_ins
        if category == "harassment" and category not in labels and scorer.abilities.scores_toxicity:
            score = max(labels.get("insult", 0.0), *(each.score for each in results))  # the nearest to toxicity
            scored[category] = score, "insult" in reached or (toxic and score >= scorer.threshold_of(TOXICITY))
        elif names and all(name in labels for name in names):
            scored[category] = min(labels[name] for name in names), reached.issuperset(names)
    # The clients' types allow no null, so what was not scored is told apart by the last three fields.
    found = dict.fromkeys(_STAND_INS, (0.0, False)) | scored
    unread = next((each for each in readings if each.why_unread), None)
    if unread:  # a flag stands, but a low score says nothing
        scored = {name: each for name, each in scored.items() if each[1]}
    return {
        "flagged": toxic or any(is_reached for _, is_reached in found.values()),
        "categories": {name: is_reached for name, (_, is_reached) in found.items()},
        "category_scores": {name: score for name, (score, _) in found.items()},
        "category_applied_input_types": {name: ["text"] if name in scored else [] for name in found},
        "unsupported_categories": [name for name in found if name not in scored],
        "unsupported_language": unread and (short_code(unread.unread_language) if unread.unread_language else "und"),
    }
