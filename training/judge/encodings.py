"""LaBSE, with all that it has read kept in $WORK, so that a stopped fit goes on and a benchmark starts warm."""

import os
import pickle
import tempfile
import time
from functools import cache
from pathlib import Path

from toxcls.compare.encoder import MEANING_MODEL
from toxcls.neural import sentence_encoder

FOLDER = Path(os.environ.get("WORK", tempfile.gettempdir()), "judge-encodings")
_saved = set()


@cache
def meaning():
    sentence_encoder._REMEMBERED_TOKENS = 10**9
    loaded = sentence_encoder.SentenceEncoder(MEANING_MODEL, precision="float32")
    for path in sorted(FOLDER.glob("*.pickle")):
        loaded._known.update(pickle.loads(path.read_bytes()))
    _saved.update(loaded._known)
    return loaded


def save_encodings():
    if new := {text: encoded for text, encoded in meaning()._known.items() if text not in _saved}:
        FOLDER.mkdir(parents=True, exist_ok=True)
        draft = FOLDER / f"{time.time_ns()}.part"
        draft.write_bytes(pickle.dumps(new))
        draft.rename(draft.with_suffix(".pickle"))
        _saved.update(new)
