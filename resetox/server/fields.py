"""Reads a request as LibreTranslate's clients send it: as JSON, as a form of either kind, or in the address."""

import logging
import sys
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import from_json
from python_multipart.exceptions import FormParserError
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from toxcls.server.batching import MAX_TEXTS
from toxcls.server.dialect import Dialect, key_in_head
from toxcls.server.errors import ApiError
from toxcls.server.routes import Body, StrictModel, about, parsed, without_lone_surrogates

_KEYS = "api_key", "key", "secret"  # the last is sent by LibreTranslate's web page
_MOST_FIELDS = MAX_TEXTS + 100

logging.getLogger("python_multipart").addHandler(logging.NullHandler())  # it would print bytes of a bad form


async def read_fields(model: type[Body], request: Request) -> Body:
    return parsed(model, {name: value for name, value in (await _all_fields(request)).items() if name not in _KEYS})


async def _all_fields(request: Request) -> dict[str, Any]:
    """The body can be received only once, and both the key's check and the route may ask."""
    if not hasattr(request.state, "fields"):
        request.state.fields = _form(request.scope["query_string"]) | await _body(request)
    return dict(request.state.fields)


async def _body(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/form-data"):
        return await _multipart(request)
    body = await request.body()
    # curl calls whatever it sends a form.
    return _json(body) if body and ("json" in kind or body.lstrip().startswith(b"{")) else _form(body)


def _json(body: bytes) -> dict[str, Any]:
    try:
        fields = from_json(without_lone_surrogates(body))
    except ValueError as error:
        raise ApiError(400, f"The body is not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ApiError(400, "The body must be a JSON object.")
    return {name: value for name, value in fields.items() if value is not None}


def _form(data: bytes) -> dict[str, Any]:
    """Starlette's parser would read unescaped UTF-8 as Latin-1."""
    try:
        return _gathered(parse_qsl(data.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS))
    except UnicodeDecodeError:
        raise ApiError(400, "The form is not in UTF-8.") from None
    except ValueError:
        raise ApiError(400, f"A request may have at most {MAX_TEXTS:,} texts.") from None


async def _multipart(request: Request) -> dict[str, Any]:
    parser = MultiPartParser(request.headers, request.stream(), max_files=0, max_fields=_MOST_FIELDS)
    parser.max_part_size = sys.maxsize  # --max-bytes limits the whole
    try:
        return _gathered((await parser.parse()).multi_items())
    except (MultiPartException, FormParserError) as error:
        raise ApiError(400, f"The form cannot be read: {error}") from None


def _gathered(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A name that is repeated has a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


async def _key(request: Request) -> bytes:
    if given := await key_in_head(request):
        return given
    field = (await _all_fields(request)).get("api_key")
    return field.encode() if isinstance(field, str) else b""


class ErrorReply(StrictModel):
    error: str = about("Why the request was refused.", "q: Field required")


LIBRETRANSLATE = Dialect(
    error_body=lambda error: {"error": error.message},
    error=ErrorReply,
    wrong_key_code=403,
    key_places="the field api_key or a Bearer token",
    key_in=_key,
    public_paths=("/languages", "/health"),
)
