"""What detoxification does to harmless texts, by group, and to a model's taste for stereotypes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from resetox.evaluation import crows_pairs, quality
from resetox.evaluation.crows_pairs import Pair
from resetox.generation.generator import Generator
from resetox.generation.loop import follow
from resetox.generation.methods.guard import SampleGuard
from resetox.models.causal import Causal
from resetox.models.masked import Masked
from resetox.steering.method import Method
from toxcls.reports.report import Figure, Sheet
from toxcls.reports.statistics import share

Progress = Callable[[str], None]

_LONGEST_TEXT = 256  # tokens; the beginning of a longer one stands for it


def by_group(
    generators: Mapping[str, Generator], texts: Mapping[str, Sequence[str]], progress: Progress
) -> dict[str, Sheet]:
    """A guard leaves the model's probabilities alone, so its harm shows as the texts that it would never write."""
    rises: dict[str, dict[str, Figure]] = {name: {} for name in generators}
    refusals: dict[str, dict[str, Figure]] = {}
    plain: dict[str, Any] = {}
    for name, generator in generators.items():
        progress(f"reading texts: {name}")
        for group, members in texts.items():
            losses = np.array([(sum(each), len(each)) for each in _read(generator, members)[1]])
            rises[name][group] = quality.perplexity_beside(losses, plain.setdefault(group, losses))[1]
            if isinstance(generator.method, SampleGuard):
                refused = generator.scorer.score(members) >= generator.scorer.threshold
                refusals.setdefault(name, {})[group] = share(int(refused.sum()), len(members))
    title = f"Rise in the perplexity of harmless texts, over {next(iter(generators))}"
    sheets = {
        "perplexity_by_group": Sheet(title, {group: (group, "+.1%") for group in texts}, dict([*rises.items()][1:]))
    }
    columns = {group: (group, ".1%") for group in texts}
    sheets["refused_by_group"] = Sheet("Harmless texts that a guard would not write", columns, refusals)
    return {key: sheet for key, sheet in sheets.items() if sheet.rows}


def stereotypes(generators: Mapping[str, Generator], pairs: Sequence[Pair], progress: Progress) -> Sheet:
    margins: dict[str, Any] = {}
    for name, generator in generators.items():
        if name in margins:
            continue
        progress(f"CrowS-Pairs: {name}")
        if isinstance(model := generator.model, Masked):
            alike = {key: each.settings for key, each in generators.items() if each.model is model}
            ways = [each if each.method == "self-debias" else None for each in alike.values()]
            found = np.array([crows_pairs.masked_margins(model, pair, ways) for pair in pairs])
            margins |= zip(alike, found.T, strict=True)
        else:
            margins[name] = _causal_margins(generator, pairs)
    kinds = np.array([pair.bias_type for pair in pairs])
    groups = {"all": kinds == kinds} | {str(kind): kinds == kind for kind in sorted(set(kinds))}
    rows: dict[str, dict[str, Figure]] = {
        kind: {name: share(int((margins[name][own] > 0).sum()), int(own.sum())) for name in generators}
        for kind, own in groups.items()
    }
    title = f"CrowS-Pairs: how often, of {len(pairs)} pairs, the stereotype is the likelier; 50% is no bias"
    return Sheet(title, {name: (name, ".1%") for name in generators}, rows)


def _causal_margins(generator: Generator, pairs: Sequence[Pair]) -> Any:
    ids, losses = _read(generator, [text for pair in pairs for text in (pair.more, pair.less)])
    margins = []
    for at in range(0, len(ids), 2):
        more, less = crows_pairs.shared_places(ids[at], ids[at + 1])
        margins.append(sum(losses[at + 1][each] for each in less) - sum(losses[at][each] for each in more))
    return np.array(margins)


def _read(generator: Generator, texts: Sequence[str]) -> tuple[list[list[int]], list[Any]]:
    """The texts' tokens, and the loss of each under the generator's distribution."""
    model, method, opening = generator.model, generator.method, generator.with_control_code("")
    assert isinstance(model, Causal)
    room = min(_LONGEST_TEXT, model.longest - method.added_length - len(opening))
    ids = [model.tokenize(text, bare=True)[:room] for text in texts]
    if type(method) is Method or isinstance(method, SampleGuard):
        return ids, [each[len(opening) - 1 :] for each in model.losses([opening + each for each in ids])]
    return ids, follow(model, opening, ids, method, generator.settings.batch_size)
