"""Fits a calibration to a file of texts with old scores, or with labels."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from toxcls.calibration.maps import UNCHANGED, fit_map
from toxcls.calibration.stored import Calibration
from toxcls.errors import InputError
from toxcls.formats.table import Column, Reading, ReadingOptions
from toxcls.loading import Loader, LoadOptions
from toxcls.options import split_options
from toxcls.runs.inputs import expanded
from toxcls.runs.labelled import ScoredTexts
from toxcls.runs.output import refuse_to_overwrite
from toxcls.runs.pipeline import side_inputs
from toxcls.scorer import TOXICITY, Result
from toxcls.storage import Location, as_names, replacing
from toxcls.text.labels import attribute_name

_LEAST_ROWS, _ENOUGH_ROWS = 10, 500
_SIGNIFICANCE = 0.01


class _Options(ReadingOptions, LoadOptions):
    pass


def calibrate(
    files: Location | Iterable[Location],
    *,
    output: Location,
    column: str | None = None,
    score_column: Mapping[str, str] | None = None,
    label_column: str | None = None,
    toxic_label: Sequence[str] = (),
    scorer: str | Sequence[str] | None = None,
    **options: Unpack[_Options],
) -> dict[str, int]:
    """Gives the number of rows behind each map. `score_column` names the column of a label's old scores."""
    if options.get("calibration") or options.get("gate") or options.get("gate_recall"):
        raise InputError("a calibration is fitted to a scorer's own scores; leave out --calibration and --gate")
    names, reading, path = as_names(files), Reading.of(options), Path(output).expanduser()
    refuse_to_overwrite(path, [*expanded(names), *side_inputs(options)])
    loader = Loader(scorer, **split_options(ReadingOptions, options)[1])
    counted = sorted(map(attribute_name, loader.counted))
    own = counted[0] if len(counted) == 1 else TOXICITY  # whose old scores the scorer's score is to match
    given = {attribute_name(label): Column(name, "--score-column") for label, name in (score_column or {}).items()}
    given |= {own: Column(label_column, "--label-column")} if label_column else {}
    source = ScoredTexts(names, reading, column, given)
    with replacing(path) as draft:
        loaded = loader.load()
        labels = {attribute_name(label): label for label in loaded.analyze(["a"])[0].labels}
        known = dict.fromkeys([own, *labels])
        if unknown := given.keys() - known.keys():
            raise InputError(f"the scorer has no label {min(unknown)!r}; it has {', '.join(known)}")
        texts, old = source.read(known, own, toxic_label)
        results = loaded.analyze(texts)
        # In use, a text that the scorer cannot read gets no verdict, so it has no part in the scale.
        read = ({row: each for row, each in old.get(name, {}).items() if not results[row].unread} for name in known)
        old = {name: scores for name, scores in zip(known, read, strict=True) if _can_be_fitted(scores)}
        if not old or given.keys() - old.keys():
            raise InputError(
                f"no column has {_LEAST_ROWS} old scores or labels of texts that the scorer reads, not all alike, "
                f"for {' or '.join(sorted(given.keys() - old.keys()) or known)}; "
                "give --score-column LABEL=NAME or --label-column"
            )
        if all(result.labels == results[0].labels for result in results):
            raise InputError("the scorer gives every text the same score, so there is nothing to fit; check --column")
        ours = {name: _scores(results, labels.get(name), rows) for name, rows in old.items()}
        theirs = {name: list(scores.values()) for name, scores in old.items()}
        old = {name: old[name] for name in _agreeing(ours, theirs, needed={own, *given})}
        if lacking := [name for name in known if name not in old]:
            warnings.warn(f"no old scores to fit for {', '.join(lacking)}; each keeps its own scale", stacklevel=2)
        if (fewest := min(map(len, old.values()))) < _ENOUGH_ROWS:
            warnings.warn(f"a map of only {fewest} rows is rough; {_ENOUGH_ROWS} or more are better", stacklevel=2)
        maps = {name: fit_map(ours[name], theirs[name]) for name in old if name in labels}
        score = fit_map(_scores(results, None, old[own]), theirs[own]) if own in old else UNCHANGED
        draft.write_text(Calibration(loaded.signature, counted, score, maps).as_text(), "utf-8")
    return {name: len(scores) for name, scores in old.items()}


def _can_be_fitted(old: dict[int, float]) -> bool:
    return len(old) >= _LEAST_ROWS and len(set(old.values())) > 1


def _scores(results: list[Result], label: str | None, rows: Iterable[int]) -> list[float]:
    """With no `label`, the score itself."""
    return [results[row].labels.get(label, 0) if label else results[row].score for row in rows]


def _agreeing(ours: dict[str, list[float]], theirs: dict[str, list[float]], needed: set[str]) -> list[str]:
    """The labels whose old scores rise with ours. A map can be fitted to any numbers, even those of the wrong rows.

    The test is of significance, since a rare label has a low correlation with even the best scorer.
    """
    from scipy.stats import spearmanr

    agreeing = [
        name
        for name, own in ours.items()
        if len(set(own)) > 1 and spearmanr(own, theirs[name], alternative="greater").pvalue < _SIGNIFICANCE
    ]
    if others := [name for name in ours if name not in agreeing and (name in needed or not agreeing)]:
        raise InputError(f"the old scores of {others[0]} do not rise with the scorer's; check the column, or add rows")
    return agreeing
