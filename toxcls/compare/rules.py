"""Names all that a verdict rests on besides its settings, so that two judges' verdicts never meet in one file.

A stopped run that differs only in this is replayed, and not refused: see toxcls/runs/saved.py.
"""

import hashlib
from functools import cache
from pathlib import Path

from toxcls.compare.opinion import classifier
from toxcls.text.languages import BUNDLED

_PACKAGE = Path(__file__).parents[1]
_CODE = "compare/**/*.py", "text/*.py"
_DATA = "judge.json", "senses/*.tsv", "severity/*.tsv"


@cache
def rules_signature() -> str:
    """It is a digest of the files themselves, as a number that is raised by hand gets forgotten."""
    from importlib.metadata import version

    digest = hashlib.sha256()
    for folder, patterns in (_PACKAGE, _CODE), (BUNDLED, _DATA):
        for path in (path for pattern in patterns for path in sorted(folder.glob(pattern))):
            digest.update(path.read_text("utf-8").encode())  # as text, so that line ends do not count
    digest.update(classifier().model.digest.encode())
    return f"judge:{digest.hexdigest()[:12]}|simplemma:{version('simplemma')}"
