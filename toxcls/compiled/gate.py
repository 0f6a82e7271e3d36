"""The compiled classifier before a costly one, which then reads only what might be toxic."""

import math
from copy import copy

import numpy as np

from toxcls.compiled.scorer import CompiledScorer
from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.text.labels import usual_name

RECALL = 0.99


def low_end(gate: CompiledScorer, recall: float) -> float:
    """The score from which texts are passed on, so that `recall` of the teacher's flags are kept.

    It is set on rows that took no part in training, and errs on the safe side by what their number leaves in doubt.
    """
    if not 0.5 <= recall < 1:
        raise InputError(f"a gate's recall must be at least 0.5 and below 1, not {recall}")
    ours, teachers = gate.model.held_out.T
    flagged = np.sort(ours[teachers >= gate.threshold])
    may_miss = len(flagged) * (1 - recall)
    if may_miss < 1 - 1e-9:
        needed = f"a recall of {recall:g} needs {math.ceil(1 / (1 - recall) - 1e-6)} flagged rows"
        advice = "lower the recall or the threshold, or compile from more text"
        raise InputError(f"{needed} among those that the gate held out, and it has {len(flagged)}; {advice}")
    return min(float(flagged[max(math.floor(may_miss - math.sqrt(may_miss)), 0)]), gate.threshold)


def with_labels_of(costly: Scorer, gate: CompiledScorer) -> CompiledScorer:
    """So that a row has the same labels whichever of the two scored it."""
    outputs = {usual_name(label): output for label, output in gate.outputs.items()}
    theirs = costly.analyze(["a"])[0].labels
    if shared := {label: outputs[usual_name(label)] for label in theirs if usual_name(label) in outputs}:
        gate = copy(gate)
        gate.outputs = shared
    return gate
