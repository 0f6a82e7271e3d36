"""Perspective's `comments:analyze` and `comments:suggestscore`, answered by our scorer."""

import asyncio
import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.requests import Request
from starlette.responses import JSONResponse

from toxcls.server.batching import Batcher
from toxcls.server.comments import Part, parts_of
from toxcls.server.dialect import BATCH, DISCOVERY
from toxcls.server.errors import ApiError
from toxcls.server.http_batches import batch_route
from toxcls.server.reading import Reading, read
from toxcls.server.routes import DescribedRoute, StrictModel, about, example_of, json_route, one_or_more
from toxcls.server.scorers import Scorers
from toxcls.text.detection import languages_in
from toxcls.text.labels import attribute_name
from toxcls.text.languages import find_language, short_code

PATH = "v1alpha1/comments"
MAX_COMMENT_BYTES = 20_480
_MOST_ATTRIBUTES = 1000
_INLINE_CHARACTERS = 1000

_ANALYSIS: Any = {"comment": {"text": "What a moron."}, "requestedAttributes": {"TOXICITY": {}}}
_SUGGESTION: Any = {"comment": {"text": "Hello."}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}


_Languages = Annotated[Annotated[list[str], Field(max_length=500, fail_fast=True)] | None, BeforeValidator(one_or_more)]


def _few(attributes: Any) -> Any:
    if isinstance(attributes, dict) and len(attributes) > _MOST_ATTRIBUTES:
        raise ValueError(f"there may be {_MOST_ATTRIBUTES}")
    return attributes


class _Message(StrictModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)  # Google takes both spellings


class Comment(_Message):
    text: str | None = about(f"Needed: the comment, of up to {MAX_COMMENT_BYTES:,} bytes.", "What a moron.", None)
    type: str | None = about("PLAIN_TEXT, or HTML, whose text is scored without its tags.", "PLAIN_TEXT", None)


class Attribute(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = about(
        "Either gives a score from 0 to 1.", "PROBABILITY", None
    )
    score_threshold: float | None = about("A lower score is left out of the reply.", 0.5, None)


class _Echoed(_Message):
    client_token: str | None = about("Any string, which the reply repeats.", "comment-17", None)


class _Request(_Echoed):
    comment: Comment = about("Needed: what is to be scored.", _ANALYSIS["comment"], Comment())
    languages: _Languages = about("The comment's, as ISO codes; else they are detected.", ["en"], None)
    context: dict[str, Any] | None = about(
        "What came before the comment. Ignored, as by Perspective.", {"entries": []}, None
    )
    community_id: str | None = about("The site that the comment is from. Ignored.", "forum", None)
    session_id: str | None = about("A name for the drafts of one comment. Ignored.", "visit-3", None)


class AnalyzeRequest(_Request):
    model_config = ConfigDict(json_schema_extra={"examples": [_ANALYSIS]})

    requested_attributes: Annotated[dict[str, Attribute | None], BeforeValidator(_few)] = about(
        "Needed: the scores to give. The default scorer has TOXICITY, SEVERE_TOXICITY, PROFANITY, THREAT, INSULT and "
        "IDENTITY_ATTACK; another has its labels, in capitals.",
        {"TOXICITY": {}},
        {},
    )
    span_annotations: bool | None = about("Whether to score each sentence too.", True, None)
    drop_unsupported_attributes: bool | None = about(
        "Whether to leave out, with no error, an attribute that the server lacks, or lacks in the comment's language.",
        True,
        None,
    )
    do_not_store: bool | None = about("Ignored, as nothing is stored in any case.", True, None)


class SuggestRequest(_Request):
    model_config = ConfigDict(json_schema_extra={"examples": [_SUGGESTION]}, extra="ignore")  # it scores nothing

    attribute_scores: Annotated[dict[str, dict[str, Any]], BeforeValidator(_few)] = about(
        "Needed, though ignored: the scores that the client would give.", _SUGGESTION["attributeScores"], {}
    )


class Probability(_Message):
    value: float = about("From 0 to 1.", 0.9)
    type: Literal["PROBABILITY"] = about("The kind of score.", "PROBABILITY")


class SpanScore(_Message):
    begin: int = about("Where the sentence begins in the comment as sent, in UTF-16 units from 0.", 0)
    end: int = about("Where it ends: the first unit after it.", 13)
    score: Probability = about("The sentence's score.", example_of(Probability))


class Scores(_Message):
    summary_score: Probability | None = about("The whole comment's score.", example_of(Probability), None)
    span_scores: list[SpanScore] = about(
        "With spanAnnotations, a score for each sentence that was read; else one for the whole.",
        [example_of(SpanScore)],
        [],
    )


class _Reply(_Echoed):
    detected_languages: list[str] = about("Those that the comment seems to be in, the main one first.", ["en"])


class AnalyzeReply(_Reply):
    attribute_scores: dict[str, Scores] = about(
        "The scores of each requested attribute, by its name.", {"TOXICITY": example_of(Scores)}, {}
    )
    languages: list[str] = about("The languages that were stated, or else those detected.", ["en"])


class SuggestReply(_Reply):
    requested_languages: list[str] = about("The languages that were stated.", ["en"], [])


class Discovery(_Message):
    model_config = ConfigDict(extra="allow")

    root_url: str = about("This server's address, to which the client then sends.", "…:8000/")
    batch_path: str = about("Where a batch is sent, after that address.", "batch")
    resources: dict[str, Any] = about("Each route's path and method.", {"comments": {"methods": {"analyze": {}}}})


def routes(scorers: Scorers, batcher: Batcher) -> list[DescribedRoute]:
    single = [
        json_route(f"/{PATH}:analyze", AnalyzeRequest, AnalyzeReply, analyze, scorers, batcher),
        json_route(f"/{PATH}:suggestscore", SuggestRequest, SuggestReply, suggest, scorers),
    ]
    batch = batch_route([each.path for each in single], json.dumps(_ANALYSIS))
    return [*single, batch, DescribedRoute(DISCOVERY, discovery, Discovery)]


async def analyze(request: AnalyzeRequest, scorers: Scorers, batcher: Batcher) -> dict[str, Any]:
    """Answers as Perspective does. It refuses a comment only if no scorer reads any of its languages."""
    text, stated, names = _checked_text(request.comment), _readable(request, scorers), request.languages
    wanted, is_html = _wanted(request, scorers), request.comment.type == "HTML"
    how = text, is_html, short_code(_detected(text, stated, scorers)) if request.span_annotations else None
    parts = parts_of(*how) if len(text) <= _INLINE_CHARACTERS else await asyncio.to_thread(parts_of, *how)
    if not parts[0].text:
        raise ApiError(400, "Comment must have text beside its markup.", "COMMENT_EMPTY")
    whole, *each = await read([part.text for part in (parts if parts[2:] else parts[:1])], stated, scorers, batcher)
    sentences = list(zip(parts[1:] or parts, each or [whole], strict=True))
    detected = list(dict.fromkeys(map(short_code, whole.languages)))
    reply = {"languages": names or detected, "detectedLanguages": detected} | _filled(clientToken=request.client_token)

    scores, is_read = {}, whole.is_read and bool(stated or not names)
    for name, (label, least) in wanted.items():
        if is_read and (label is None or label in whole.labels):
            scores[name] = _scores(label, least, whole, sentences)
        elif not request.drop_unsupported_attributes:
            why = f"; {whole.why_unread}" if whole.why_unread else ""
            message = f"Attribute {name} does not support request languages: {', '.join(names or detected)}{why}"
            facts = {"requestedLanguages" if names else "detectedLanguages": names or detected, "attribute": name}
            raise ApiError(
                400, message, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", languageNotSupportedByAttributeError=facts
            )
    return _filled(attributeScores=_filled(**scores)) | reply


async def suggest(request: SuggestRequest, scorers: Scorers) -> dict[str, Any]:
    """Accepts a suggested score, so that a client which sends them keeps working. Nothing is stored or learnt."""
    text, stated = _checked_text(request.comment), _readable(request, scorers)
    if not request.attribute_scores or not all(request.attribute_scores.values()):
        raise ApiError(400, "Missing attribute_scores", "MISSING_ATTRIBUTES")
    reply = {"detectedLanguages": [short_code(_detected(text, stated, scorers))]}
    return reply | _filled(requestedLanguages=request.languages, clientToken=request.client_token)


def _readable(request: _Request, scorers: Scorers) -> list[str]:
    codes = dict.fromkeys(filter(None, map(find_language, request.languages or ())))
    return [code for code in codes if code in (scorers.languages or [code])]


def _detected(text: str, stated: list[str], scorers: Scorers) -> str:
    return languages_in(text, stated or scorers.languages or ["eng_Latn"])[0][0]


def _filled(**fields: Any) -> dict[str, Any]:
    """Google leaves out what is empty."""
    return {name: value for name, value in fields.items() if value}


def _wanted(request: AnalyzeRequest, scorers: Scorers) -> dict[str, tuple[str | None, float]]:
    """The label behind each attribute, or None for the scorer's own score, and the least score that is reported."""
    if not request.requested_attributes:
        raise ApiError(400, "Missing requested_attributes", "MISSING_ATTRIBUTES")
    known: dict[str, str | None] = {"TOXICITY": None} if scorers.usual.abilities.scores_toxicity else {}
    known |= {label.upper(): label for label in map(attribute_name, scorers.labels)}
    found = {}
    for name, options in request.requested_attributes.items():
        if name in known:
            found[name] = known[name], (options and options.score_threshold) or 0.0
        elif not request.drop_unsupported_attributes:
            message = f"Unknown requested attribute: {name}. This server gives {', '.join(known)}."
            raise ApiError(400, message, "UNKNOWN_ATTRIBUTE")
    return found


def _scores(label: str | None, least: float, whole: Reading, sentences: list[tuple[Part, Reading]]) -> dict[str, Any]:
    def score(reading: Reading) -> dict[str, Any] | None:
        value = reading.score if label is None else reading.labels.get(label)
        is_given = reading.is_read and value is not None and value >= least
        return {"value": value, "type": "PROBABILITY"} if is_given else None

    spans = [{"begin": at.begin, "end": at.end, "score": own} for at, each in sentences if (own := score(each))]
    return _filled(spanScores=spans, summaryScore=score(whole))


def _checked_text(comment: Comment) -> str:
    if not comment.text:
        raise ApiError(400, "Comment must be non-empty.", "COMMENT_EMPTY")
    if (size := len(comment.text.encode())) > MAX_COMMENT_BYTES:
        raise ApiError(400, f"Comment text was too many bytes: {size}, over {MAX_COMMENT_BYTES}.", "COMMENT_TOO_LONG")
    if comment.type not in (None, "PLAIN_TEXT", "HTML", "TEXT_TYPE_UNSPECIFIED"):
        raise ApiError(400, "A comment's type is PLAIN_TEXT or HTML.", "UNSUPPORTED_TEXT_TYPE")
    return comment.text


async def discovery(request: Request) -> JSONResponse:
    """Describes Perspective's routes to Google's client, in Google's discovery format, which has further fields."""
    schemas = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
    names = [name + side for name in schemas.values() for side in ("Request", "Response")]
    methods = {
        verb: {
            "id": f"commentanalyzer.comments.{verb}",
            "path": f"{PATH}:{verb}",
            "httpMethod": "POST",
            "parameters": {},
            "request": {"$ref": f"{name}Request"},
            "response": {"$ref": f"{name}Response"},
        }
        for verb, name in schemas.items()
    }
    document = {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": str(request.base_url),
        "baseUrl": str(request.base_url),
        "servicePath": "",
        "batchPath": BATCH.lstrip("/"),
        "parameters": {"key": {"type": "string", "location": "query"}},
        "schemas": {name: {"id": name, "type": "object"} for name in names},
        "resources": {"comments": {"methods": methods}},
    }
    return JSONResponse(document)
