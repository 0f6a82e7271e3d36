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
from toxcls.neural.runner import Runner, choose_device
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

    def check(self, name: str, known: Sequence[str]) -> None:
        """Before gigabytes are fetched. `known` is empty if the model does not say which languages it reads."""
        check_threshold(self.threshold)
        choose_device(self.device)
        if self.window < 16 or (self.batch_tokens is not None and self.batch_tokens < 1):
            raise InputError("window must be at least 16, and batch_tokens at least 1")
        check_languages(name, self.lang, known)


class NeuralScorer(Scorer):
    """A subclass sets `labels`, and says how texts become prompts and the network's output becomes scores."""

    labels: list[str]

    def __init__(self, identity: str, network: Any, tokenizer: Any, known: Sequence[str], options: Options) -> None:
        self.threshold, self.languages = options.threshold, tuple(known)
        self.base_model: str = tokenizer.name_or_path  # a student starts from its vocabulary
        self._identity, self._options = identity, options
        self._windows = Windows(tokenizer, network.config, options.window, self._prompts)
        device = choose_device(options.device)
        padding = next(each for each in (tokenizer.pad_token_id, tokenizer.eos_token_id, 0) if each is not None)
        self._runner = Runner(
            network, self._forward, padding, device, options.precision, options.batch_tokens, options.cuda_graphs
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
        return self._judge(as_texts(texts))[0]

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return [replace(result, matches=result.matches[:1]) for result in self._results(as_texts(texts))]

    def locate(self, texts: Iterable[str]) -> list[Result]:
        rows = as_texts(texts)
        found = zip(rows, self._results(rows), strict=True)
        return [replace(result, matches=disjoint(result.matches, len(text))) for text, result in found]

    def _results(self, rows: list[str]) -> list[Result]:
        """Their matches are all the toxic windows, the worst first."""
        results = []
        scores, labels, found = self._judge(rows)
        for score, outputs, windows in zip(scores.tolist(), labels.tolist(), found, strict=True):
            results.append(Result(score, bool(windows), dict(zip(self.labels, outputs, strict=True)), windows))
        return self._with_unread(rows, results)

    def _judge(self, texts: list[str]) -> tuple[NDArray[np.float32], NDArray[np.float32], list[list[Match]]]:
        """Each text's score, each label's highest score in any window, and its toxic windows."""
        if max(map(len, texts), default=0) > MAX_TEXT_LENGTH:
            raise InputError(f"a neural scorer reads texts of at most {MAX_TEXT_LENGTH:,} characters")
        numbers: dict[str, int] = {}
        order = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
        scores = np.zeros(len(numbers), np.float32)
        found: list[list[Match]] = [[] for _ in numbers]
        labels = np.zeros((len(numbers), len(self.labels)), np.float32)

        done = 0
        with _Progress(len(numbers), self._options.progress) as progress:
            for count, windows in self._tokenized(list(batches(numbers, _TEXTS_AT_ONCE))):
                sequences = [ids for window in windows for ids in window.prompts]
                outputs = self._runner.run(sequences, progress.part(count / len(sequences))).reshape(len(windows), -1)
                if not np.isfinite(outputs).all():
                    raise FloatingPointError("the model's scores are not numbers; try --precision float32")
                toxicity, owners = self._toxicity(outputs), done + np.array([window.text for window in windows])
                np.maximum.at(labels, owners, outputs)
                np.maximum.at(scores, owners, toxicity)
                for at in np.argsort(-toxicity, kind="stable").tolist():
                    if (score := float(toxicity[at])) >= self.threshold:
                        start, end = windows[at].span
                        found[owners[at]].append(Match(None, start, end, score))
                done += count
        return scores[order], labels[order], [found[at] for at in order]

    def _tokenized(self, parts: list[list[str]]) -> Iterator[tuple[int, list[Window]]]:
        """The tokenizer releases the GIL, so it prepares the next part while the model runs."""
        if len(parts) < 2:
            yield from ((len(part), self._windows.of(part)) for part in parts)
            return
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(self._windows.of, parts[0])
            for at, part in enumerate(parts, 1):
                windows = coming.result()
                if at < len(parts):
                    coming = pool.submit(self._windows.of, parts[at])
                yield len(part), windows


class _Progress:
    def __init__(self, total: int, shown: bool) -> None:
        self._meter = tqdm(total=total, unit=" texts", unit_scale=True, leave=False, delay=1) if shown else None

    def part(self, texts_for_each_sequence: float) -> Any:
        return lambda sequences: self._meter and self._meter.update(sequences * texts_for_each_sequence)

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._meter is not None:
            self._meter.close()
