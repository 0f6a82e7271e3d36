"""Asks the teacher, and keeps its answers on disk, since they are nearly all of a compilation's cost."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.text.batches import batches
from toxcls.version import __version__

FORMAT = 1
_APPLICATION = 0x746F7863  # "toxc": SQLite's own mark of whose file it is
_SAVED_EVERY = 512  # texts

_Answer = tuple[float, dict[str, float]]  # the score and the labels


class Targets(NamedTuple):
    """`values` is [texts, 1 + labels]: the score, then each label."""

    labels: list[str]
    values: NDArray[np.float32]

    def columns(self, labels: Sequence[str]) -> NDArray[np.float32]:
        """The score, then those labels. One that the teacher never gave for these texts is 0."""
        places = {label: at for at, label in enumerate(self.labels, 1)}
        return np.pad(self.values, ((0, 0), (0, 1)))[:, [0, *(places.get(label, -1) for label in labels)]]


class CachedTeacher:
    """An answer is filed under a hash of the teacher's signature and the text, so none is taken for another's."""

    def __init__(self, teacher: Scorer, path: Path, progress: bool) -> None:
        self._teacher, self.path, self._progress = teacher, path, progress
        self.unread: set[str] = set()  # their answers are not stored, so that this is known after a stop too
        # An upgrade does not make another teacher, so every key has the version that this format began with.
        signature = teacher.signature.replace(f"|version:{__version__}", "|version:0.1.0")
        self._signed = hashlib.blake2b(signature.encode(errors="replace") + b"\0", digest_size=16)

    def label(self, texts: Sequence[str], what: str = "texts") -> Targets:
        try:
            with closing(self._opened()) as store:
                answers = self._answers(store, texts, what)
        except sqlite3.Error as error:
            raise InputError(f"cannot keep the teacher's labels in {self.path}: {error}") from None
        labels = list(dict.fromkeys(name for _, named in answers.values() for name in named))
        rows = [[answers[text][0], *(answers[text][1].get(name, 0) for name in labels)] for text in texts]
        return Targets(labels, np.array(rows, np.float32).reshape(len(texts), 1 + len(labels)))

    def _answers(self, store: sqlite3.Connection, texts: Sequence[str], what: str) -> dict[str, _Answer]:
        answers, new = {}, []
        for text in dict.fromkeys(texts):
            if row := store.execute("SELECT answer FROM answers WHERE key = ?", [self._key(text)]).fetchone():
                answers[text] = json.loads(row[0])
            else:
                new.append(text)
        new.sort(key=len)  # a network wastes least on texts of one length
        # By characters, so that the time left is right although the long texts come last.
        size = {"total": sum(map(len, new)), "unit": " characters", "unit_scale": True}
        with tqdm(desc=f"Labelling {what}", leave=False, disable=not self._progress, **size) as meter:
            for batch in batches(new, _SAVED_EVERY):
                results = dict(zip(batch, self._teacher.analyze(batch), strict=True))
                answers |= {text: (each.score, each.labels) for text, each in results.items()}
                self.unread.update(text for text, each in results.items() if each.unread)
                read = [text for text in batch if text not in self.unread]
                rows = [(self._key(text), json.dumps(answers[text], default=float)) for text in read]
                with store:
                    store.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
                meter.update(sum(map(len, batch)))
        return answers

    def _key(self, text: str) -> bytes:
        digest = self._signed.copy()
        digest.update(text.encode(errors="surrogatepass"))
        return digest.digest()

    def _opened(self) -> sqlite3.Connection:
        store = sqlite3.connect(self.path, timeout=60)
        application, version = (
            store.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        if not store.execute("SELECT * FROM sqlite_master").fetchone():
            store.executescript(
                f"BEGIN; PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
                "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID; COMMIT"
            )
        elif application != _APPLICATION or version > FORMAT:
            store.close()
            reason = "is from a newer toxcls; upgrade" if application == _APPLICATION else "holds something else"
            raise InputError(f"the teacher's labels belong in {self.path}, but that file {reason}")
        return store
