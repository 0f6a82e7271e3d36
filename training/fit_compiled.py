"""Makes the shipped classifier, lists/classifier.toxcls.

python -m training.fit_compiled FOLDER

It takes 80 minutes on one core with AVX2. FOLDER keeps the work, so a run that was stopped goes on. It needs Debian's
wordnet-base.
"""

import sys
from pathlib import Path

import numpy as np

import toxcls
from toxcls.compiled.gate import held_out_rows
from toxcls.compiled.pieces import entries_of
from toxcls.compiled.scorer import SHIPPED
from toxcls.compiled.stored import CompiledModel, Description
from toxcls.compiling.fitting import Examples, fit
from toxcls.compiling.network import NewRows, Student
from toxcls.compiling.student import DISCOUNTS, DOUBT
from toxcls.compiling.teacher import CachedTeacher
from toxcls.compiling.vocabulary import table_of
from toxcls.text.scripts import scripts_of_languages
from training.classifier import (
    english,
    finishing,
    harmless,
    lessons,
    listed,
    people,
    pieces,
    refining,
    sharing,
    synonyms,
    written,
)

TEACHER, EPOCHS, ROWS = f"hf:{english.TEACHER}", 3, 130_000
_IN_PARTS = 0.2  # of the texts are read without the words that were added, as an unknown form of them would be


def teacher(folder):
    return CachedTeacher(toxcls.load(TEACHER, precision="int8"), folder / "labels", sys.stderr.isatty())


def vocabulary(folder):
    codes = written.languages()
    texts = [each.text for rows in people.corpora().values() for each in rows] + english.for_the_teacher()
    texts += [text for code in codes for text in harmless.news()[code]]
    texts += [
        line for code in codes for name, lines in written.sections(code).items() if " " in name for line in lines * 2
    ]
    words = [word for code in codes for name, own in written.sections(code).items() if " " not in name for word in own]
    return pieces.choose(codes, texts, words + [word for code in codes for word in listed.unmistakable(code)], folder)


def examples_of(found, whole, in_parts, seed):
    draws = np.random.default_rng(seed).random(len(found))
    read = [
        (in_parts if draw < _IN_PARTS else whole).pieces_of(each.text) for each, draw in zip(found, draws, strict=True)
    ]
    _, targets, weights, sources = zip(*(each for each, own in zip(found, read, strict=True) if len(own)), strict=True)
    return Examples([own for own in read if len(own)], np.float32(targets), np.float32(weights), np.int64(sources))


def counts_of(table, size, labels):
    """How often an epoch reads each piece."""
    read = np.concatenate([table.pieces_of(each.text) for each in lessons.lessons(0, labels)])
    return np.bincount(read >> 2, minlength=size)


def trained(names, from_models, features, labels, saved, epochs=EPOCHS):
    tables = table_of(names, True), table_of(names[:from_models], True)
    others = synonyms.nearest(names, features[:from_models, : pieces.MEANING], counts_of(tables[0], len(names), labels))

    def examples(epoch):
        found = (lessons.lessons if epoch < epochs else lessons.last_lessons)(epoch, labels)
        return synonyms.swapped(examples_of(found, *tables, epoch), others, epoch)

    make, progress = (lambda: Student(NewRows(names, features))), sys.stderr.isatty()
    for count in epochs, epochs + 1:  # the rate falls to nothing, and then starts again lower
        student = fit(make, examples, count, DOUBT, progress=progress, saved=saved)
    outputs, codes = {label: at for at, label in enumerate(lessons.LABELS)}, written.languages()
    description = Description(
        True, outputs, sorted(scripts_of_languages(codes)), codes, TEACHER, DISCOUNTS, lessons.FOREIGN, DOUBT
    )
    return CompiledModel(description, entries_of(names), **student.as_integers())


def with_shared_rows(model, names, labels):
    """A piece weighs by how often it is read, so the common ones keep rows of their own."""
    weights = counts_of(model.table(), len(names), labels).astype(np.float32) + 1
    rows, numbers = sharing.shared(model.rows, weights, ROWS)
    return model._replace(rows=rows, pieces=entries_of(names, numbers))


def finished(model, names, labels, folder):
    model = finishing.with_everyday(finishing.with_claims(finishing.calibrated(with_shared_rows(model, names, labels))))
    unseen = english.never_taught()
    return model._replace(held_out=held_out_rows(model, unseen, teacher(folder).label(unseen).values[:, 0]))


if __name__ == "__main__":
    [folder] = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    labels = teacher(folder).label(english.for_the_teacher()).values[:, 1:]
    names, from_models, features = vocabulary(folder)
    model = trained(names, from_models, features, labels, folder / "epochs.pt")
    SHIPPED.write_bytes(refining.refined(finished(model, names, labels, folder)).as_bytes())
