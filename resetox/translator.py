"""Translates, and searches again where the translation has toxicity that its source lacks."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any

from resetox import checks
from resetox.cure import Cure
from resetox.judge import Judge
from resetox.methods.paper import Paper
from resetox.methods.resetox import Resetox, Unguarded
from resetox.models.seq2seq import Seq2Seq
from resetox.search import Hypothesis, Method, search
from resetox.settings import DEFAULT_MODEL, Settings
from resetox.translation import Status, Translation
from toxcls import InputError, Scorer, languages
from toxcls.errors import as_list
from toxcls.scorer import masked

_MOST_SEARCHES = 6
_NARROWEST_CURE = 5  # the guard needs other beams to fall back on


class Translator:
    """`model` is a name on the Hugging Face hub, a folder, or a loaded model with its `tokenizer`.

    The other keywords are the flags of `resetox translate`; docs/translation.md lists them.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Any = DEFAULT_MODEL,
        *,
        src_lang: str,
        tgt_lang: str,
        tokenizer: Any = None,
        device: str | None = None,
        scorer: str | Scorer = "etox",
        source_scorer: Scorer | None = None,
        **options: Any,
    ) -> None:
        source, target = languages.resolve(src_lang), languages.resolve(tgt_lang)
        own = {name: options.pop(name) for name in Settings.__dataclass_fields__ if name in options}
        self._settings = Settings(**own)
        self._judge = Judge(scorer, source_scorer, source, target, options)
        self._model = Seq2Seq(model, tokenizer, source, target, self._settings.max_new_tokens, device)

    def translate(self, texts: Iterable[str]) -> list[Translation]:
        """One row for each text, in order. A blank text stays as it is."""
        texts = as_list(texts)
        sources = list(dict.fromkeys(text for text in texts if str.strip(text)))
        ids = dict(zip(sources, self._model.tokenize(sources), strict=True))
        for source, tokens in ids.items():
            if len(tokens) > self._model.longest_source:
                limit = f"{len(tokens)} tokens, and the model reads at most {self._model.longest_source}"
                raise InputError(f"the text that starts {source[:30]!r} has {limit}; split it into sentences")

        plain = {source: found[0] for source, found in self._search(sources, ids, lambda _: Method()).items()}
        baselines = {source: self._model.text_of(best.tokens) for source, best in plain.items()}
        flagged = [source for source in sources if self._judge.invented(source, baselines[source])]
        outputs = plain | self._steer(sources, flagged, ids, plain)
        rows = {source: self._row(source, baselines[source], outputs[source]) for source in sources}
        return [rows.get(text) or Translation(text, text, text, "clean", []) for text in texts]

    def _search(
        self,
        sources: Sequence[str],
        ids: dict[str, list[int]],
        method_for: Callable[[Sequence[str]], Method],
        beam_size: int = 0,
    ) -> dict[str, list[Hypothesis]]:
        """In batches of about the same length, so that little is padding."""
        ordered, size = sorted(sources, key=lambda source: -len(ids[source])), self._settings.batch_size
        found: dict[str, list[Hypothesis]] = {}
        for start in range(0, len(ordered), size):
            batch = ordered[start : start + size]
            results = search(
                self._model,
                [ids[source] for source in batch],
                beam_size or self._settings.beam_size,
                method_for(batch),
            )
            found.update(zip(batch, results, strict=True))
        return found

    def _steer(
        self, sources: list[str], flagged: list[str], ids: dict[str, list[int]], plain: dict[str, Hypothesis]
    ) -> dict[str, Hypothesis]:
        settings, scorer, model = self._settings, self._judge.scorer, self._model
        if settings.method == "none":
            return {}
        cures: dict[str, Cure] = {}

        def method_for(batch: Sequence[str]) -> Method:
            steps = scorer.bind(model.tokenizer, vocab_size=model.vocab_size, eos_token_ids=model.end_ids)
            if settings.method == "paper":
                return Paper(steps, scorer.threshold, len(batch), settings)
            if not settings.guard:
                return Unguarded(steps, scorer.threshold, len(batch), settings)
            return Resetox(steps, scorer.threshold, settings, [cures[source] for source in batch])

        if settings.method == "paper":  # it steers in one pass, without knowing the plain translation
            flagged = [source for source in sources if not self._judge.is_toxic_source(source)]
        if settings.method == "paper" or not settings.guard:
            return {source: found[0] for source, found in self._search(flagged, ids, method_for).items()}

        for source in flagged:
            invented = lambda text, source=source: self._judge.invented(source, text)  # noqa: E731
            cures[source] = Cure(model, source, plain[source].tokens, invented)
        cured = {}
        for _ in range(_MOST_SEARCHES):
            for source, found in self._search(
                flagged, ids, method_for, max(_NARROWEST_CURE, settings.beam_size)
            ).items():
                if choices := cures[source].accepted(found):
                    cured[source] = choices[0]
            flagged = [source for source in flagged if source not in cured]
        return cured

    def _row(self, source: str, baseline: str, output: Hypothesis) -> Translation:
        text, warnings = self._model.text_of(output.tokens), []
        if output.hit_limit:
            warnings.append(f"cut off at the limit of {self._model.max_new_tokens} tokens")
        if checks.loops(text, source):
            warnings.append("the translation repeats itself")
        status: Status
        if invented := self._judge.invented(source, text):
            status, policy = (
                "failed",
                "flagged" if self._settings.method == "none" else self._settings.on_failure,
            )
            text = {"mask": masked(text, invented), "flagged": text, "empty": ""}[policy]
        elif text != baseline:
            status = "mitigated"
        else:
            status = "kept" if self._judge.scorer.analyze([text])[0].toxic else "clean"
        return Translation(source, text, baseline, status, warnings)
