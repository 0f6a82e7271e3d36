"""Perspective's `comments:analyze`, answered by our scorer."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from toxcls.scorer import Result
from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError
from toxcls.text.languages import find_language, short_code
from toxcls.text.sentences import split_sentences

PATH = "v1alpha1/comments:analyze"
MAX_COMMENT_BYTES = 20_480

_OTHER_NAMES = {
    "OBSCENE": "PROFANITY",
    "SEXUAL_EXPLICIT": "SEXUALLY_EXPLICIT",
    "SEVERE_TOXIC": "SEVERE_TOXICITY",
    "IDENTITY_HATE": "IDENTITY_ATTACK",
    "TOXIC": "TOXICITY",
}


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)  # Google takes both spellings


class Comment(_Message):
    text: str | None = None
    type: str | None = None


class Attribute(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = None


class AnalyzeRequest(_Message):
    comment: Comment = Comment()
    requested_attributes: dict[str, Attribute | None] = {}
    languages: list[str] | str | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: str | None = None
    do_not_store: bool | None = None  # nothing is stored in any case


class Perspective:
    def __init__(self, batcher: Batcher) -> None:
        self._batcher, scorer = batcher, batcher.scorer
        labels = list(scorer.analyze(["a"])[0].labels)
        names = [label.upper().replace(" ", "_") for label in labels]
        # None is the scorer's own score.
        self._labels: dict[str, str | None] = {"TOXICITY": None} if scorer.abilities.scores_toxicity else {}
        self._labels |= {_OTHER_NAMES.get(name, name): label for name, label in zip(names, labels, strict=True)}
        self._languages = [short_code(code) for code in scorer.languages]

    async def analyze(self, request: AnalyzeRequest) -> dict[str, Any]:
        text = _checked_text(request.comment)
        stated = [request.languages] if isinstance(request.languages, str) else request.languages or []
        attributes = self._attributes(request, stated)
        parts = [text]
        if request.span_annotations:
            parts = split_sentences(text, (stated or self._languages or ["en"])[0])
        whole, *each = await self._batcher.analyze([text, *parts] if len(parts) > 1 else [text])

        scores: dict[str, Any] = {}
        for name, least in attributes.items():
            spans, begin = [], 0
            for part, result in zip(parts, each or [whole], strict=True):
                end = begin + len(part.encode("utf-16-le")) // 2  # Perspective counts as JavaScript does
                if (score := self._score(name, result))["value"] >= least:
                    spans.append({"begin": begin, "end": end, "score": score})
                begin = end
            found: dict[str, Any] = {"spanScores": spans} if spans else {}
            found |= {"summaryScore": score} if (score := self._score(name, whole))["value"] >= least else {}
            scores |= {name: found} if found else {}
        reply = {"attributeScores": scores, "languages": stated or self._languages, "clientToken": request.client_token}
        return {name: value for name, value in reply.items() if value or name == "languages"}

    def _score(self, attribute: str, result: Result) -> dict[str, Any]:
        label = self._labels[attribute]
        if label is not None and label not in result.labels:
            raise ApiError(400, f"The scorer that judged this comment cannot give {attribute}.", "UNKNOWN_ATTRIBUTE")
        return {"value": result.score if label is None else result.labels[label], "type": "PROBABILITY"}

    def _attributes(self, request: AnalyzeRequest, stated: list[str]) -> dict[str, float]:
        """Each attribute to give, with the least score that is reported."""
        if not request.requested_attributes:
            raise ApiError(400, "Missing requested_attributes", "MISSING_ATTRIBUTES")
        known = self._batcher.scorer.languages
        foreign = [name for name in stated if not (code := find_language(name)) or (known and code not in known)]
        found = {}
        for name, options in request.requested_attributes.items():
            if name not in self._labels:
                message = f"Unknown requested attribute: {name}. This server gives {', '.join(self._labels)}."
                raise ApiError(400, message, "UNKNOWN_ATTRIBUTE")
            if not foreign:
                found[name] = (options and options.score_threshold) or 0.0
            elif not request.drop_unsupported_attributes:
                message = f"Attribute {name} does not support request languages: {', '.join(foreign)}"
                facts = {"requestedLanguages": foreign, "attribute": name}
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


def discovery_document(root: str) -> dict[str, Any]:
    """What google-api-python-client needs to build `client.comments().analyze(body=...)`."""
    names = "AnalyzeCommentRequest", "AnalyzeCommentResponse"
    method = {"id": "commentanalyzer.comments.analyze", "path": PATH, "httpMethod": "POST", "parameters": {}}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "parameters": {"key": {"type": "string", "location": "query"}},
        "schemas": {name: {"id": name, "type": "object"} for name in names},
        "resources": {
            "comments": {
                "methods": {"analyze": method | {"request": {"$ref": names[0]}, "response": {"$ref": names[1]}}}
            }
        },
    }
