"""A compilation from start to end: checks, labels, training, and agreement on rows that were held out."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_auc_score

from toxcls.compiled import stored
from toxcls.compiled.gate import held_out_rows
from toxcls.compiling.student import load_base, outputs_of, train_student, tune_student
from toxcls.compiling.teacher import CachedTeacher, Targets
from toxcls.errors import InputError, as_texts
from toxcls.neural.examples import check_read, count_toxic, held_out, labelled
from toxcls.pretrained import MULTILINGUAL_ENCODER
from toxcls.scorer import TOXICITY, Scorer
from toxcls.storage import replacing
from toxcls.text.languages import check_languages, resolve_languages

EPOCHS = 6
LEAST_ROWS, _LEAST_OF_A_CLASS, MOST_CHARACTERS = 50, 10, 500_000_000
_HELD_OUT_EVERY, _MOST_HELD_OUT = 10, 20_000
_WORDS_IN_A_PART = 100


class CompileReport(NamedTuple):
    """The agreement with the teacher's verdicts, or the labels, on the rows that were held out."""

    path: Path
    rows: int
    held_out: int
    toxic: int
    auc: float
    same_verdict: float
    recall: float


def compile(
    texts: Iterable[str],
    labels: ArrayLike | Scorer,
    output: str | PathLike[str],
    *,
    lang: str | Iterable[str] | None = None,
    base: str | None = None,
    epochs: int = EPOCHS,
    seed: int = 0,
    progress: bool = False,
) -> CompileReport:
    """`labels` are a teacher, or numbers from 0 to 1. `compiled:OUTPUT` opens the result.

    With `base="compiled"` or `"compiled:FILE"`, it teaches that classifier, which keeps what else it knows.

    A teacher's labels are kept in OUTPUT.labels until the end, so a call that was stopped goes on where it was.
    """
    path, teacher = Path(output).expanduser(), labels if isinstance(labels, Scorer) else None
    rows, scores = _distinct(as_texts(texts), None) if teacher else _distinct(*labelled(texts, labels))
    languages, threshold = _languages(lang, teacher), teacher.threshold if teacher else 0.5
    if not (1 <= epochs <= 1000 and 0 <= seed < 2**32):
        raise InputError("epochs must be from 1 to 1,000, and the seed from 0 to 4,294,967,295")
    _check_replaceable(path)
    with replacing(path) as draft:
        load = partial(load_base, base or getattr(teacher, "base_model", "") or MULTILINGUAL_ENCODER)
        cached = CachedTeacher(teacher, path.with_name(path.name + ".labels"), progress) if teacher else None
        if cached:
            outputs_of(cached.label(rows[:8]))  # too many labels, and a bad base, are refused before the costly part
            start, scores = load(), cached.label(rows).values[:, 0]
            read = check_read([text not in cached.unread for text in rows])
            rows, scores = list(compress(rows, read)), scores[read]
        count_toxic(scores >= threshold, _LEAST_OF_A_CLASS)
        held = held_out(scores >= threshold, max(_HELD_OUT_EVERY, len(rows) // _MOST_HELD_OUT), seed)
        taught = list(compress(rows, ~held))
        if cached:
            taught = [part for text in taught for part in _parts(text)]
            targets, label_words = cached.label(taught, "parts of long texts"), partial(cached.label, what="words")
        else:
            start, targets, label_words = load(), Targets([TOXICITY], np.stack([scores[~held]] * 2, 1)), None
        if isinstance(start, stored.CompiledModel):
            model = tune_student(taught, targets, start, epochs, seed, progress)
            languages = list(dict.fromkeys([*start.description.languages, *languages]))
        else:
            model = train_student(taught, targets, label_words, start, epochs, seed, progress)

        tried = held_out_rows(model, list(compress(rows, held)), scores[held])
        model = model.described(languages=languages, teacher=teacher.signature if teacher else "labels")
        draft.write_bytes(model._replace(held_out=tried).as_bytes())
    if cached:
        cached.path.unlink(missing_ok=True)
    ours = tried[:, 0]
    toxic, flagged = scores[held] >= threshold, ours >= threshold
    figures = roc_auc_score(toxic, ours), np.mean(toxic == flagged), flagged[toxic].mean()
    return CompileReport(path, len(rows), len(ours), int(toxic.sum()), *map(float, figures))


def _distinct(texts: list[str], labels: NDArray[np.float32] | None) -> tuple[list[str], NDArray[np.float32]]:
    """A text that stood on both sides of the split would flatter the report. It gets the mean of its labels."""
    if sum(map(len, texts)) > MOST_CHARACTERS:
        raise InputError(f"a corpus may have {MOST_CHARACTERS:,} characters; a sample of it teaches as much")
    numbers = {"": 0}
    owners = np.array([numbers.setdefault(text.strip(), len(numbers)) for text in texts], np.int64)
    if len(numbers) - 1 < LEAST_ROWS:
        raise InputError(f"compiling needs at least {LEAST_ROWS} different texts, not {len(numbers) - 1}")
    return list(numbers)[1:], (np.bincount(owners, labels)[1:] / np.bincount(owners)[1:]).astype(np.float32)


def _languages(lang: str | Iterable[str] | None, teacher: Scorer | None) -> list[str]:
    named, known = resolve_languages(lang), teacher.languages if teacher else ()
    check_languages("the teacher", named, known)
    if not named and len(known) > 1:
        raise InputError("the teacher reads several languages, but its student only the corpus's; give --lang")
    return named or list(known)


def _check_replaceable(path: Path) -> None:
    if path.exists():
        try:
            stored.read(path)
        except InputError:
            raise InputError(f"{path} exists, and is no compiled classifier to replace; choose another name") from None


def _parts(text: str) -> Sequence[str]:
    """One label for a whole document would not say which of its words earned it."""
    words = text.split()
    if len(words) <= 1.5 * _WORDS_IN_A_PART:
        return [text]
    return [" ".join(words[at : at + _WORDS_IN_A_PART]) for at in range(0, len(words), _WORDS_IN_A_PART)]
