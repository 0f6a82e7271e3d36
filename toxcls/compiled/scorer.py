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
from toxcls.compiled.matches import CompiledWatcher
from toxcls.compiled.pieces import everyday_key
from toxcls.errors import InputError, as_list, check_threshold, check_vocab_size, first_line
from toxcls.scorer import Abilities, Result, Scorer
from toxcls.steps.interface import Steps
from toxcls.steps.pieces import Pieces, pieces_of
from toxcls.streams.stream import StreamPlan
from toxcls.text.columns import is_column, score_column
from toxcls.text.labels import chosen_labels
from toxcls.text.languages import BUNDLED, check_languages
from toxcls.text.scripts import Scripts, native, scripts_of_languages, why_foreign
from toxcls.text.threads import check_threads, in_parts
from toxcls.version import __version__

SHIPPED = BUNDLED / "classifier.toxcls"
_LEAST_TEXTS_FOR_A_THREAD = 100
_MOST_NAMED = 20  # languages in a signature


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
        self.outputs, self._suspects = model.description.labels, list[Scorer]()
        self.threshold, self.languages = check_threshold(threshold), tuple(model.description.languages)
        outputs = sum({1 << self.outputs[label] for label in counted}) or 1
        self._token_texts: WeakKeyDictionary[Pieces, _native.TokenTexts] = WeakKeyDictionary()
        self._table = model.table()
        self._classifier = model.classifier(self._table, outputs)

    def __reduce__(self) -> tuple[object, ...]:
        arguments = self._name, self.model, self._counted, self.threshold, self._threads
        return type(self), arguments, {"outputs": self.outputs, "_suspects": self._suspects}

    def with_model(self, model: stored.CompiledModel) -> "CompiledScorer":
        return type(self)(self._name, model, self._counted, self.threshold, self._threads)

    def everyday(self, entries: Sequence[str], language: str | None) -> list[bool]:
        """Which of a list's entries are known to have an everyday sense in that language, or with None in any."""
        keys, known = np.array([everyday_key(each, language) for each in entries], np.uint64), self.model.everyday
        return list((known.searchsorted(keys, "right") > known.searchsorted(keys)).tolist())

    def with_suspects(self, word_list: Scorer) -> "CompiledScorer":
        """The same scores, but in a toxic sentence the list's words are named too."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _suspects=[word_list])
        return twin

    @cached_property
    def abilities(self) -> Abilities:
        whole = not self._counted or any(self.outputs[label] == 0 for label in self._counted)
        return Abilities(
            names_words=True,
            is_cheap=True,
            is_graded=True,
            reconsiders=bool(self.model.verdict.any()),
            scores_utf8=True,
            scores_toxicity=whole,
        )

    @cached_property
    def scripts(self) -> Scripts:
        return scripts_of_languages(self.languages) or Scripts(self.model.description.scripts)

    @cached_property
    def _digest(self) -> str:
        return self.model.digest

    @property
    def signature(self) -> str:
        label = f"|label:{'+'.join(self._counted)}" if self._counted else ""
        suspects = "".join(f"|suspects:({each.signature})" for each in self._suspects)
        languages = "+".join(self.languages) if len(self.languages) <= _MOST_NAMED else len(self.languages)
        return (
            f"{self._name}|lang:{languages or 'any'}|hash:{self._digest}{label}{suspects}"
            f"|threshold:{self.threshold:g}|unicode:{_native.UNICODE_VERSION}|version:{__version__}"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        if is_column(texts):
            return score_column(texts, self.score_utf8)
        return self._chances(as_list(texts), 0)[:, 0]

    def score_utf8(
        self, data: object, edges: NDArray[np.int64], foreign: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        """Text i is data[edges[i] : edges[i + 1]]. In `foreign` it marks those that are mostly in other languages."""
        found, read = np.empty((len(edges) - 1, 2), np.float32), self._classifier.score_utf8
        own, marks = (None, np.empty(len(found), np.bool_)) if foreign is None else (native(self.scripts), foreign)
        self._in_parts(len(found), lambda a, b: read(data, edges[a : b + 1], found[a:b], own, marks[a:b]))
        marks |= found[:, 1] > 0
        return found[:, 0]

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        rows, results = as_list(texts), []
        chances = self._chances(rows, max(self.outputs.values()) + 1).tolist()
        for text, (score, is_foreign, *outputs) in zip(rows, chances, strict=True):
            toxic = score >= self.threshold
            labels = {name: outputs[at] for name, at in self.outputs.items()}
            matches = [match for match, _ in self._watcher().matches(text, True)] if toxic else []
            results.append(Result(score, toxic, labels, matches, bool(is_foreign) and not toxic))
        return self._with_unread(rows, results)

    def why_unread(self, text: str) -> str:
        return why_foreign(text, self.scripts) or "the text is in a language that the classifier does not read"

    def bind(
        self, tokenizer: Any, *, vocab_size: int | None = None, eos_token_ids: Iterable[int] | None = None
    ) -> Steps:
        pieces = pieces_of(tokenizer)
        size = check_vocab_size(len(pieces.texts) if vocab_size is None else vocab_size)
        if pieces not in self._token_texts:
            self._token_texts[pieces] = _native.TokenTexts(pieces.texts, self._table)
        return _native.Hypotheses(self._classifier, self._token_texts[pieces], size, self.threshold)

    def stream_plan(self) -> StreamPlan:
        return StreamPlan([self._watcher()])

    def doubt_after(self, text: str) -> float:
        """The logit that its last sentence will turn out toxic. Without that output, nothing is sure to be harmless."""
        tracer = _native.Tracer(self._classifier, self.threshold)
        tracer.read(text, False)
        return tracer.doubt if self.model.description.doubt else np.inf

    def _watcher(self) -> CompiledWatcher:
        return CompiledWatcher(self._classifier, self.threshold, self._suspects, self.outputs)

    def _chances(self, texts: list[str], outputs: int) -> NDArray[np.float32]:
        found = np.empty((len(texts), 2 + outputs), np.float32)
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
