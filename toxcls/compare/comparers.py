"""Makes comparers for any pairs of languages, which share their models."""

from typing import Any

from toxcls.compare.comparer import Comparer
from toxcls.loading import Loader
from toxcls.scorer import Scorer

_CHECKS = "faithfulness", "meaning_model", "margin"


class Comparers:
    """It takes the keywords of `Comparer`, and reads word lists afresh each time. One thread at a time may compare."""

    def __init__(self, **options: Any) -> None:
        self._checks = {name: options.pop(name) for name in _CHECKS if name in options}
        self._loader, self._options = Loader(options.pop("scorer", "etox"), **options), options
        self._encoders: dict[str, Any] = {}

    def scorer_for(self, language: str) -> Scorer:
        return self._loader.load(language)

    def between(self, source: str, target: str, glossary: Any = None) -> Comparer:
        options = self._checks | self._options
        comparer = Comparer(src_lang=source, tgt_lang=target, scorer=self._loader, glossary=glossary, **options)
        comparer.judge.faithfulness.encoders = self._encoders
        return comparer
