"""LibreTranslate's `/translate`, `/detect` and `/languages`."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict
from pydantic_core import PydanticCustomError
from starlette.requests import Request
from starlette.responses import JSONResponse

from resetox.server.languages import Detection, detected, language_named, name_of
from resetox.server.pairs import Pairs, PairWork
from resetox.server.request_texts import RequestTexts
from resetox.translation.result import Status
from toxcls.server.batching import MAX_TEXTS, Batcher
from toxcls.server.errors import ApiError
from toxcls.server.routes import StrictModel, about, example_of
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

    q: Annotated[str | list[str], BeforeValidator(_strings)] = about(
        f"One text, or up to {MAX_TEXTS:,}.", _EXAMPLE["q"]
    )

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateRequest(DetectRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    source: str = about('Its language, one of /languages, or "auto".', "en", max_length=100)
    target: str = about("The language to translate into.", "fr", max_length=100)
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda name: name or "text")] = about(
        "In HTML, only the texts are translated.", "text", "text"
    )
    alternatives: int = about("Taken for the sake of clients; none are given.", 0, 0)


class Detected(StrictModel):
    language: str = about("Its code.", "en")
    confidence: float = about("From 0 to 100.", 97.5)


class Language(StrictModel):
    code: str = about("What to send as source or target.", "en")
    name: str = about("In English.", "English")
    targets: list[str] = about("The codes of those that it can be translated into.", ["fr", "de"])


class TranslateReply(StrictModel):
    translated_text: str | list[str] = about("The translation.", "Bonjour.", alias="translatedText")
    status: Status | list[Status] = about(
        "Clean: nothing toxic was found, which is no verdict on quality. Kept: the source accounts for what was. "
        "Mitigated: invented toxicity was cured. Failed: no cure was found.",
        "clean",
    )
    review: bool | list[bool] = about("Whether a person should look.", False)
    confidence: float | list[float] = about("That the verdict on the model's own text is right, from 0 to 1.", 0.99)
    warnings: list[str] | list[list[str]] = about("What else may be wrong with the translation.", [])
    detected: Detected | list[Detected] | None = about(
        'If source is "auto", the language that was taken.', example_of(Detected), None, alias="detectedLanguage"
    )
    alternatives: list[str] | list[list[str]] = about("Empty, and only there if some were asked for.", [], [])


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
        """Translates without adding toxicity, from JSON or a form. If q is a list, so is each field of the reply."""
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
