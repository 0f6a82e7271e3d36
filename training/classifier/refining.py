"""The last phase: a finished classifier learns written/answers/, and is held to its old scores elsewhere.

python -m training.classifier.refining FILE NEW_FILE

That runs this phase alone, in three minutes. The shipped file has been through it.
"""

import random
import sys
from pathlib import Path

import numpy as np

from toxcls.compiled import stored
from toxcls.compiled.gate import held_out_rows
from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiling.fitting import Examples, fit
from toxcls.compiling.network import Student, TunedRows
from toxcls.compiling.student import unshared
from training.classifier import english, finishing, harmless, lessons, people

EPOCHS, _PACE, _CLOSENESS = 4, 0.4, 0.1
_OTHERS_SHARE, _FOREIGN_TEXTS, _FOREIGN_WEIGHT = 0.4, 6000, 3
_LABELS_SHARE = 0.3  # of a written lesson's target; the rest is the old score


def replayed(model, seed):
    """Earlier lessons, with the model's own outputs. English comments count most, as the new lessons are English."""
    chance, outputs = random.Random(seed), lessons.FOREIGN + 1
    sources = {at for at, (code, _) in enumerate(people.corpora(), 1) if code == "eng_Latn"}
    found = [
        each
        for each in lessons.last_lessons(seed, np.full((len(english.for_the_teacher()), lessons.FOREIGN), np.nan))
        if each.source in sources or np.isnan(each.targets[0]) or chance.random() < _OTHERS_SHARE
    ]
    foreign = [text for code, own in harmless.news().items() if code not in model.description.languages for text in own]
    found += [lessons.Lesson(text, [0] * outputs, _FOREIGN_WEIGHT) for text in chance.sample(foreign, _FOREIGN_TEXTS)]
    scorer = CompiledScorer("", model.described(discounts=(0,) * stored.DISCOUNTS))
    old = scorer._chances([each.text for each in found], outputs)[:, -outputs:]
    shares = np.outer([not each.source for each in found], np.arange(outputs) < lessons.FOREIGN) * _LABELS_SHARE
    targets = old + shares * np.nan_to_num([each.targets for each in found] - old)
    return [lessons.Lesson(each.text, own, each.weight) for each, own in zip(found, targets, strict=True)]


def refined(model):
    """Only the pieces of the new lessons move, and the weights that all pieces share."""
    texts = [each.text for each in lessons.on_answers(0)]
    pieces, rows = unshared(model.pieces, model.rows, texts, model.description.keeps_accents)
    start = finishing.with_early_doubt(model._replace(pieces=pieces, rows=rows), -finishing.EARLY_DOUBT)
    table = start.table()
    uses = np.bincount(np.concatenate(list(map(table.pieces_of, texts))) >> 2, minlength=len(rows))

    def examples(epoch):
        found = [*replayed(model, 10 + epoch), *lessons.on_answers(epoch)]
        read = [(own, *each[1:]) for each in found if len(own := table.pieces_of(each.text))]
        own, targets, weights, sources = zip(*read, strict=True)
        return Examples(own, np.float32(targets), np.float32(weights), np.int64(sources))

    make, doubt = (lambda: Student(TunedRows(rows, uses), start)), model.description.doubt
    student = fit(make, examples, EPOCHS, doubt, progress=sys.stderr.isatty(), pace=_PACE, closeness=_CLOSENESS)
    new = finishing.with_early_doubt(finishing.with_threshold(start._replace(**student.as_integers())))
    return new._replace(held_out=held_out_rows(new, english.never_taught(), model.held_out[:, 1]))


if __name__ == "__main__":
    old, new = map(Path, sys.argv[1:])
    new.write_bytes(refined(stored.read(old)).as_bytes())
