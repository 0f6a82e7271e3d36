"""The compiled classifier before a costly one, which then reads only what might be toxic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.stored import DISCOUNTS, CompiledModel
from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.text.labels import usual_name

RECALL = 0.99
_LONGEST = 600  # characters; about a teacher's window, past which friendly text drowns an insult no further


def _as_gate(model: CompiledModel) -> CompiledModel:
    """The costly scorer discounts no sentence for its place in a long text, so its gate must not."""
    return model.described(discounts=(0,) * DISCOUNTS, digest=model.digest)


def held_out_rows(model: CompiledModel, texts: Sequence[str], teachers: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.stack([CompiledScorer("", _as_gate(model)).score(texts), teachers, list(map(len, texts))], axis=1).astype(
        np.float32
    )


@dataclass(frozen=True)
class LowEnd:
    """The score from which a text is passed on. It rises with the text's length, as stray scores do."""

    odds_for_a_character: float
    highest: float

    def __call__(self, length: int) -> float:
        odds = self.odds_for_a_character * min(max(length, 1), _LONGEST)
        return min(odds / (1 + odds), self.highest)


def low_end(gate: CompiledScorer, recall: float) -> LowEnd:
    """The highest that can be expected to keep `recall` of the teacher's flags, in text like the held-out rows.

    It errs on the safe side by half a standard error.
    """
    if not 0.5 <= recall < 1:
        raise InputError(f"a gate's recall must be at least 0.5 and below 1, not {recall}")
    rows = gate.model.held_out.astype(np.float64)
    scores, _, lengths = rows[rows[:, 1] >= gate.threshold].T
    may_miss = len(scores) * (1 - recall)
    if may_miss < 1 - 1e-9:
        needed = f"a recall of {recall:g} needs {math.ceil(1 / (1 - recall) - 1e-6)} flagged rows"
        advice = "lower the recall or the threshold, or compile from more text"
        raise InputError(f"{needed} among those that the gate held out, and it has {len(scores)}; {advice}")
    # A text that the gate flags is passed on whatever its length.
    odds = np.where(scores < gate.threshold, scores / (1 - scores).clip(1e-9) / lengths.clip(1, _LONGEST), 1e9)
    return LowEnd(float(np.sort(odds)[max(math.floor(may_miss - 1 - math.sqrt(may_miss) / 2), 0)]), gate.threshold)


def with_labels_of(costly: Scorer, gate: CompiledScorer) -> CompiledScorer:
    """So that a row has the same labels whichever of the two scored it."""
    outputs = {usual_name(label): output for label, output in gate.outputs.items()}
    theirs, gate = costly.analyze(["a"])[0].labels, gate.with_model(_as_gate(gate.model))
    if shared := {label: outputs[usual_name(label)] for label in theirs if usual_name(label) in outputs}:
        gate.outputs = shared
    return gate
