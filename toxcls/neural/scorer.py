"""The one engine under every neural scorer: texts to windows, windows to batches, and scores back in order."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from toxcls.errors import InputError, as_texts, check_threshold
from toxcls.neural.runner import Progress, Runner, choose_device
from toxcls.neural.windows import Window, Windows
from toxcls.scorer import Match, Result, Scorer, disjoint
from toxcls.text.batches import batches
from toxcls.text.languages import check_languages
from toxcls.version import __version__

MAX_TEXT_LENGTH = 2_000_000
_TEXTS_AT_ONCE = 4096


class Options(NamedTuple):
    lang: str | Iterable[str] | None = None
    threshold: float = 0.5
    device: str | None = None
    precision: str = "auto"
    batch_tokens: int | None = None
    window: int = 128
    progress: bool = False
    cuda_graphs: bool = False

    def check(self, name: str, langs: Sequence[str]) -> None:
        """Before gigabytes are fetched. `langs` is empty if the model does not say which languages it reads."""
        check_threshold(self.threshold)
        choose_device(self.device)
        if self.window < 16 or (self.batch_tokens is not None and self.batch_tokens < 1):
            raise InputError("window must be at least 16, and batch_tokens at least 1")
        check_languages(name, self.lang, langs)


class NeuralScorer(Scorer):
    """A subclass sets `labels`, and says how texts become prompts and the network's output becomes scores."""

    labels: list[str]

    def __init__(self, identity: str, network: Any, tokenizer: Any, langs: Sequence[str], options: Options) -> None:
        self.threshold, self.languages = options.threshold, tuple(langs)
        self.base_model: str = tokenizer.name_or_path  # a student starts from its vocabulary
        self._identity, self._options = identity, options
        self._windows = Windows(tokenizer, network.config, options.window, self._prompts)
        device = choose_device(options.device)
        self._runner = Runner(
            network, self._forward, tokenizer, device, options.precision, options.batch_tokens, options.cuda_graphs
        )

    def _prompts(self, text: str) -> list[str]:
        """What the network reads about one text. Their outputs, side by side, are the labels."""
        return [text]

    @abstractmethod
    def _forward(self, network: Any, ids: Tensor, mask: Tensor) -> Tensor:
        """[B, outputs] for a batch that is padded on the right."""

    @abstractmethod
    def _toxicity(self, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """From [N, labels] to [N]."""

    @property
    def signature(self) -> str:
        return (
            f"{self._identity}|precision:{self._runner.precision}|window:{self._options.window}"
            f"|threshold:{self.threshold:g}|version:{__version__}"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.array([result.score for result in self._results(as_texts(texts))], np.float32)

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return [_with_matches(result, result.matches[:1]) for result in self._results(as_texts(texts))]

    def locate(self, texts: Iterable[str]) -> list[Result]:
        rows = as_texts(texts)
        results = zip(rows, self._results(rows), strict=True)
        return [_with_matches(result, disjoint(result.matches, len(text))) for text, result in results]

    def _results(self, texts: list[str]) -> list[Result]:
        """Each score is the highest in any window. The matches are all the toxic windows, the worst first."""
        if max(map(len, texts), default=0) > MAX_TEXT_LENGTH:
            raise InputError(f"a neural scorer reads texts of at most {MAX_TEXT_LENGTH:,} characters")
        distinct, results = list(dict.fromkeys(texts)), dict[str, Result]()
        hidden = not self._options.progress
        with tqdm(total=len(distinct), unit=" texts", unit_scale=True, leave=False, delay=1, disable=hidden) as meter:
            for part, windows in self._tokenized(list(batches(distinct, _TEXTS_AT_ONCE))):
                results.update(zip(part, self._results_of_part(part, windows, meter.update), strict=True))
        return [results[text] for text in texts]

    def _results_of_part(self, texts: list[str], windows: list[Window], progress: Progress) -> list[Result]:
        sequences = [ids for window in windows for ids in window.prompts]
        outputs = self._runner.run(sequences, lambda done: progress(done * len(texts) / len(sequences)))
        outputs = outputs.reshape(len(windows), -1)
        if not np.isfinite(outputs).all():
            raise FloatingPointError("the model's scores are not numbers; try --precision float32")
        highest = np.zeros((len(texts), len(self.labels)), np.float32)
        np.maximum.at(highest, [window.text for window in windows], outputs)
        results = [Result(0.0, False, dict(zip(self.labels, row, strict=True)), []) for row in highest.tolist()]
        for window, score in sorted(zip(windows, self._toxicity(outputs).tolist(), strict=True), key=lambda w: -w[1]):
            result = results[window.text]
            result.score = max(result.score, score)
            if score >= self.threshold:
                result.toxic = True
                result.matches.append(Match(None, *window.span, score))
        return self._with_unread(texts, results)

    def _tokenized(self, parts: list[list[str]]) -> Iterator[tuple[list[str], list[Window]]]:
        """The tokenizer releases the GIL, so it prepares the next part while the model runs."""
        if len(parts) < 2:
            yield from ((part, self._windows.of(part)) for part in parts)
            return
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(self._windows.of, parts[0])
            for at, part in enumerate(parts, 1):
                windows = coming.result()
                if at < len(parts):
                    coming = pool.submit(self._windows.of, parts[at])
                yield part, windows


def _with_matches(result: Result, matches: list[Match]) -> Result:
    """A copy, since a text that stands twice is scored once."""
    return replace(result, labels=dict(result.labels), matches=matches)
