"""LibreTranslate's `/translate`, `/detect` and `/languages`."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError
from starlette.requests import Request
from starlette.responses import JSONResponse

from resetox.server.languages import Detection, detected, language_named, name_of
from resetox.server.pairs import Pairs, PairWork
from resetox.server.request_texts import RequestTexts
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel
from toxcls.text.languages import language_table

_EXAMPLE: Any = {"q": "Good morning.", "source": "en", "target": "fr"}


def _strings(value: Any) -> Any:
    """Pydantic's own refusal would be about the first kind in the union alone."""
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or len(texts) > MAX_TEXTS or not all(isinstance(text, str) for text in texts):
        raise PydanticCustomError("texts", f"Input should be a string, or a list of at most {MAX_TEXTS:,} strings")
    return value


class DetectRequest(StrictModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"q": "Good morning to you all."}]})

    q: Annotated[str | list[str], BeforeValidator(_strings)]

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateRequest(DetectRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    source: str = Field(max_length=100)
    target: str = Field(max_length=100)
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda name: name or "text")] = "text"
    alternatives: int = 0


class LibreTranslate:
    def __init__(self, pairs: Pairs, batcher: Batcher) -> None:
        self._pairs, self._batcher = pairs, batcher

    async def languages(self, _: Request) -> JSONResponse:
        """Lists each language that is served, with those that it can be translated into."""
        targets = self._pairs.targets
        served = ((code, [*map(name_of, targets.get(code, []))]) for code in _languages_in(targets))
        names = language_table()
        return JSONResponse([{"code": name_of(code), "name": names[code].name, "targets": own} for code, own in served])

    async def detect(self, request: DetectRequest) -> list[dict[str, Any]]:
        """Gives the language of a text, with a confidence from 0 to 100."""
        found = await asyncio.to_thread(detected, request.texts, _languages_in(self._pairs.targets))
        return [_spelt(found)]

    async def translate(self, request: TranslateRequest) -> dict[str, Any]:
        """Gives translatedText, status, review, confidence and warnings. If q is a list, so is each of them."""
        target, is_auto = language_named(request.target), request.source.lower() == "auto"
        given = await asyncio.to_thread(RequestTexts, request.texts, request.format == "html")
        found = await asyncio.to_thread(self._detected, given, target) if is_auto else None
        source = found.language if found else language_named(request.source)
        targets = self._pairs.targets
        if target not in targets.get(source, ()) and not (source == target and target in _languages_in(targets)):
            pair = " into ".join(f"{language_table()[code].name} ({name_of(code)})" for code in (source, target))
            raise ApiError(400, f"This server does not translate {pair}; /languages lists what it does.")
        work = PairWork(self._pairs.translate, source, target)
        rows = await self._batcher.queue("translator", work, given.texts, sum(map(len, given.texts)))
        reply = await asyncio.to_thread(given.answered, rows)
        if found:
            reply["detectedLanguage"] = [_spelt(found)] * len(request.texts)
            for at, doubt in found.doubts.items():
                reply["warnings"][at].append(doubt)
                reply["review"][at] = True
        if request.alternatives > 0:
            reply["alternatives"] = [[]] * len(request.texts)
        return {name: values[0] for name, values in reply.items()} if isinstance(request.q, str) else reply

    def _detected(self, given: RequestTexts, target: str) -> Detection:
        sources = [source for source, targets in self._pairs.targets.items() if target in targets]
        return detected(given.words, _english_first(sources) or [target])


def _languages_in(targets: dict[str, list[str]]) -> list[str]:
    return _english_first(sorted(set(targets).union(*targets.values()), key=lambda code: language_table()[code].name))


def _english_first(codes: Sequence[str]) -> list[str]:
    """The first is taken where a text shows no language, and clients offer it first."""
    return sorted(codes, key=lambda code: code != "eng_Latn")


def _spelt(found: Detection) -> dict[str, Any]:
    return {"confidence": round(100 * found.chance, 1), "language": name_of(found.language)}
