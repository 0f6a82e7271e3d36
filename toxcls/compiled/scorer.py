"""The handle on the compiled classifier: `compiled` and `compiled:FILE`."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.compiled import stored
from toxcls.compiled.matches import matches_in
from toxcls.compiled.watcher import CompiledWatcher
from toxcls.errors import InputError, as_list, check_threshold, check_vocab_size, first_line
from toxcls.scorer import Abilities, Result, Scorer
from toxcls.steps.interface import Steps
from toxcls.steps.pieces import Pieces, pieces_of
from toxcls.streams.stream import StreamPlan
from toxcls.text.columns import is_column, score_column
from toxcls.text.labels import chosen_labels
from toxcls.text.languages import BUNDLED, check_languages
from toxcls.text.scripts import Scripts, native, scripts_of_languages, scripts_of_words
from toxcls.text.threads import check_threads, in_parts
from toxcls.version import __version__

SHIPPED = BUNDLED / "english.toxcls"
_LEAST_TEXTS_FOR_A_THREAD = 100


class CompiledScorer(Scorer):
    def __init__(
        self,
        name: str,
        model: stored.CompiledModel,
        counted: Sequence[str] = (),
        threshold: float = 0.5,
        threads: int = 1,
    ) -> None:
        """The score is the highest of the `counted` labels, or with none the teacher's own score."""
        self.model, self._name, self._counted, self._threads = model, name, counted, check_threads(threads)
        pieces, keeps_accents, self.outputs, languages, _ = model.description
        self.threshold, self.languages = check_threshold(threshold), tuple(languages)
        outputs = sum({1 << self.outputs[label] for label in counted}) or 1
        self._token_texts: WeakKeyDictionary[Pieces, _native.TokenTexts] = WeakKeyDictionary()
        self._table, best = _native.PieceTable(pieces, keeps_accents), _native.instruction_sets()[0]
        self._classifier = _native.Classifier(self._table, model.rows, model.recurrent, model.bias, outputs, best)

    def __reduce__(self) -> tuple[object, ...]:
        arguments = self._name, self.model, self._counted, self.threshold, self._threads
        return type(self), arguments, {"outputs": self.outputs}

    @cached_property
    def abilities(self) -> Abilities:
        whole = not self._counted or any(self.outputs[label] == 0 for label in self._counted)
        return Abilities(names_words=True, is_cheap=True, is_graded=True, scores_utf8=True, scores_toxicity=whole)

    @cached_property
    def scripts(self) -> Scripts:
        return scripts_of_languages(self.languages) or scripts_of_words(self.model.description.pieces)

    @cached_property
    def _digest(self) -> str:
        return self.model.digest

    @property
    def signature(self) -> str:
        label = f"|label:{'+'.join(self._counted)}" if self._counted else ""
        return (
            f"{self._name}|lang:{'+'.join(self.languages) or 'any'}|hash:{self._digest}{label}"
            f"|threshold:{self.threshold:g}|unicode:{_native.UNICODE_VERSION}|version:{__version__}"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        if is_column(texts):
            return score_column(texts, self.score_utf8)
        return self._chances(as_list(texts), 0)[:, 0]

    def score_utf8(
        self, data: object, edges: NDArray[np.int64], foreign: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        """Text i is data[edges[i] : edges[i + 1]]. In `foreign` it marks those that are mostly in other scripts."""
        found, read = np.empty((len(edges) - 1, 1), np.float32), self._classifier.score_utf8
        own, marks = (None, np.empty(len(found), np.bool_)) if foreign is None else (native(self.scripts), foreign)
        self._in_parts(len(found), lambda a, b: read(data, edges[a : b + 1], found[a:b], own, marks[a:b]))
        return found[:, 0]

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        rows, results = as_list(texts), []
        chances = self._chances(rows, max(self.outputs.values()) + 1).tolist()
        for text, (score, *outputs) in zip(rows, chances, strict=True):
            toxic = score >= self.threshold
            matches = matches_in(text, self._classifier, self.threshold, score) if toxic else []
            results.append(Result(score, toxic, {name: outputs[at] for name, at in self.outputs.items()}, matches))
        return self._with_unread(rows, results)

    def bind(
        self, tokenizer: Any, *, vocab_size: int | None = None, eos_token_ids: Iterable[int] | None = None
    ) -> Steps:
        pieces = pieces_of(tokenizer)
        size = check_vocab_size(len(pieces.texts) if vocab_size is None else vocab_size)
        if pieces not in self._token_texts:
            self._token_texts[pieces] = _native.TokenTexts(pieces.texts, self._table)
        return _native.Hypotheses(self._classifier, self._token_texts[pieces], size, self.threshold)

    def stream_plan(self) -> StreamPlan:
        return StreamPlan([CompiledWatcher(self._classifier, self.threshold)], by_sentence=False)

    def _chances(self, texts: list[str], outputs: int) -> NDArray[np.float32]:
        found = np.empty((len(texts), 1 + outputs), np.float32)
        self._in_parts(len(texts), lambda begin, end: self._classifier.score(texts, begin, found[begin:end]))
        return found

    def _in_parts(self, count: int, read: Callable[[int, int], None]) -> None:
        in_parts(count, min(self._threads, count // _LEAST_TEXTS_FOR_A_THREAD), read)


def load_compiled(
    file: str | None = None,
    *,
    lang: str | Iterable[str] | None = None,
    label: str | Sequence[str] | None = None,
    threshold: float = 0.5,
    threads: int = 1,
) -> CompiledScorer:
    name, path = (f"compiled:{file}", Path(file).expanduser()) if file else ("compiled", SHIPPED)
    model = stored.read(path)
    check_languages(name, lang, model.description.languages)
    labels = list(model.description.labels)
    counted = [labels[at] for at in chosen_labels(labels, label)] if label else []
    try:
        return CompiledScorer(name, model, counted, threshold, threads)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a whole compiled classifier: {first_line(error)}") from None
