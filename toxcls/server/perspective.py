"""Perspective's `comments:analyze` and `comments:suggestscore`, answered by our scorer."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.requests import Request
from starlette.responses import JSONResponse

from toxcls.combining import highest
from toxcls.scorer import Result, Scorer
from toxcls.server.batching import Batcher
from toxcls.server.dialect import DISCOVERY
from toxcls.server.errors import ApiError
from toxcls.server.routes import DescribedRoute, StrictModel, about, example_of, json_route, one_or_more
from toxcls.server.scorers import Scorers
from toxcls.text.detection import language_of
from toxcls.text.labels import attribute_name
from toxcls.text.languages import find_language, short_code
from toxcls.text.sentences import split_sentences

PATH = "v1alpha1/comments"
MAX_COMMENT_BYTES = 20_480
_MOST_ATTRIBUTES = 1000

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
    text: str | None = about(f"Needed; up to {MAX_COMMENT_BYTES:,} bytes.", "What a moron.", None)
    type: str | None = about("Only plain text is taken.", "PLAIN_TEXT", None)


class Attribute(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = about("Both are one.", "PROBABILITY", None)
    score_threshold: float | None = about("A lower score is left out of the reply.", 0.5, None)


class _Echoed(_Message):
    client_token: str | None = about("Any string, which the reply repeats.", "comment-17", None)


class _Request(_Echoed):
    comment: Comment = about("Needed: what is to be scored.", _ANALYSIS["comment"], Comment())
    languages: _Languages = about("The comment's; else its language is detected.", ["en"], None)
    context: dict[str, Any] | None = about("Ignored, as by Perspective.", {"entries": []}, None)
    community_id: str | None = about("Ignored.", "forum", None)
    session_id: str | None = about("Ignored.", "visit-3", None)


class AnalyzeRequest(_Request):
    model_config = ConfigDict(json_schema_extra={"examples": [_ANALYSIS]})

    requested_attributes: Annotated[dict[str, Attribute | None], BeforeValidator(_few)] = about(
        "Needed: the scores to give, by the scorer's labels in capitals.", {"TOXICITY": {}}, {}
    )
    span_annotations: bool | None = about("Whether to score each sentence too.", True, None)
    drop_unsupported_attributes: bool | None = about("For an unread language, no scores and no error.", True, None)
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
    begin: int = about("Where the sentence begins, in UTF-16 units from 0.", 0)
    end: int = about("Where it ends: the first unit after it.", 13)
    score: Probability = about("That of the sentence.", example_of(Probability))


class Scores(_Message):
    summary_score: Probability | None = about("That of the whole comment.", example_of(Probability), None)
    span_scores: list[SpanScore] = about(
        "With spanAnnotations, of each sentence; else one.", [example_of(SpanScore)], []
    )


class _Reply(_Echoed):
    detected_languages: list[str] = about("The language that the comment seems to be in.", ["en"])


class AnalyzeReply(_Reply):
    attribute_scores: dict[str, Scores] = about("Of each requested attribute.", {"TOXICITY": example_of(Scores)}, {})
    languages: list[str] = about("Those that were stated, or else the detected one.", ["en"])


class SuggestReply(_Reply):
    requested_languages: list[str] = about("Those that were stated.", ["en"], [])


class Discovery(_Message):
    model_config = ConfigDict(extra="allow")

    root_url: str = about("This server's address, to which the client then sends.", "…:8000/")
    resources: dict[str, Any] = about("Each route's path and method.", {"comments": {"methods": {"analyze": {}}}})


def routes(scorers: Scorers, batcher: Batcher) -> list[DescribedRoute]:
    return [
        json_route(f"/{PATH}:analyze", AnalyzeRequest, AnalyzeReply, analyze, scorers, batcher),
        json_route(f"/{PATH}:suggestscore", SuggestRequest, SuggestReply, suggest, scorers),
        DescribedRoute(DISCOVERY, discovery, Discovery),
    ]


async def analyze(request: AnalyzeRequest, scorers: Scorers, batcher: Batcher) -> dict[str, Any]:
    """Answers as Perspective does. It refuses a language, stated or detected, that the scorer cannot read."""
    scorer, text, stated = scorers.usual, _checked_text(request.comment), request.languages or []
    detected, labels = _detected(text, stated, scorer), _labels_of(scorer, scorers.labels)
    codes = {name: find_language(name) for name in stated} or {short_code(detected): detected}
    foreign = [name for name, code in codes.items() if not code or code not in (scorer.languages or [code])]
    attributes = _attributes(request, labels, foreign)
    reply = {"languages": list(codes), "detectedLanguages": [short_code(detected)]} | _echo(request.client_token)
    if not attributes:
        return reply
    if stated and scorer.abilities.picks_language:  # the client knows better than a guess
        scorer = highest(*[await scorers.chosen(code, None) for code in set(codes.values())])
    parts = split_sentences(text, next(iter(codes))) if request.span_annotations else [text]
    whole, *each = await batcher.analyze(scorer, [text, *parts] if len(parts) > 1 else [text])
    if whole.unread:  # the detector is slow to doubt a word or two, and a stated language may be wrong
        _attributes(request, labels, list(codes), scorer.why_unread(text))
        return reply

    scores: dict[str, Any] = {}
    for name, least in attributes.items():
        spans, begin = [], 0
        for part, result in zip(parts, each or [whole], strict=True):
            end = begin + len(part.encode("utf-16-le")) // 2  # Perspective counts as JavaScript does
            if (score := _score(name, labels[name], result))["value"] >= least:
                spans.append({"begin": begin, "end": end, "score": score})
            begin = end
        found: dict[str, Any] = {"spanScores": spans} if spans else {}
        found |= {"summaryScore": score} if (score := _score(name, labels[name], whole))["value"] >= least else {}
        scores |= {name: found} if found else {}
    return ({"attributeScores": scores} if scores else {}) | reply


async def suggest(request: SuggestRequest, scorers: Scorers) -> dict[str, Any]:
    """Accepts a suggested score, so that a client which sends them keeps working. Nothing is stored or learnt."""
    text, stated = _checked_text(request.comment), request.languages or []
    if not request.attribute_scores or not all(request.attribute_scores.values()):
        raise ApiError(400, "Missing attribute_scores", "MISSING_ATTRIBUTES")
    reply = {"detectedLanguages": [short_code(_detected(text, stated, scorers.usual))]}
    return reply | ({"requestedLanguages": stated} if stated else {}) | _echo(request.client_token)


def _detected(text: str, stated: list[str], scorer: Scorer) -> str:
    expected = list(filter(None, map(find_language, stated))) or scorer.languages or ["eng_Latn"]
    return language_of(text, expected)


def _labels_of(scorer: Scorer, labels: list[str]) -> dict[str, str | None]:
    """The label behind each attribute. None is the scorer's own score."""
    own: dict[str, str | None] = {"TOXICITY": None} if scorer.abilities.scores_toxicity else {}
    return own | {attribute_name(label).upper(): label for label in labels}


def _echo(token: str | None) -> dict[str, Any]:
    return {"clientToken": token} if token else {}


def _score(attribute: str, label: str | None, result: Result) -> dict[str, Any]:
    if label is not None and label not in result.labels:
        raise ApiError(400, f"The scorer that read this comment cannot give {attribute}.", "UNKNOWN_ATTRIBUTE")
    return {"value": result.score if label is None else result.labels[label], "type": "PROBABILITY"}


def _attributes(request: AnalyzeRequest, known: Collection[str], foreign: list[str], why: str = "") -> dict[str, float]:
    """Each attribute to give, with the least score that is reported."""
    if not request.requested_attributes:
        raise ApiError(400, "Missing requested_attributes", "MISSING_ATTRIBUTES")
    found = {}
    for name, options in request.requested_attributes.items():
        if name not in known:
            message = f"Unknown requested attribute: {name}. This server gives {', '.join(known)}."
            raise ApiError(400, message, "UNKNOWN_ATTRIBUTE")
        if not foreign:
            found[name] = (options and options.score_threshold) or 0.0
        elif not request.drop_unsupported_attributes:
            cause = f"this comment: {why}" if why else f"request languages: {', '.join(foreign)}"
            message = f"Attribute {name} does not support {cause}"
            facts = {"requestedLanguages" if request.languages else "detectedLanguages": foreign, "attribute": name}
            raise ApiError(
                400, message, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", languageNotSupportedByAttributeError=facts
            )
    return found


def _checked_text(comment: Comment) -> str:
    if not comment.text:
        raise ApiError(400, "Comment must be non-empty.", "COMMENT_EMPTY")
    if (size := len(comment.text.encode())) > MAX_COMMENT_BYTES:
        raise ApiError(400, f"Comment text was too many bytes: {size}, over {MAX_COMMENT_BYTES}.", "COMMENT_TOO_LONG")
    if comment.type not in (None, "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise ApiError(400, "Only PLAIN_TEXT comments are supported.", "UNSUPPORTED_TEXT_TYPE")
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
        "parameters": {"key": {"type": "string", "location": "query"}},
        "schemas": {name: {"id": name, "type": "object"} for name in names},
        "resources": {"comments": {"methods": methods}},
    }
    return JSONResponse(document)
