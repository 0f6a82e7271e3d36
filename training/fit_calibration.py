"""Fits the maps to Perspective's scale, and writes them to lists/calibration/.

python -m training.fit_calibration
"""

import json
import tempfile
from pathlib import Path

from toxcls.calibration.scorer import SHIPPED
from toxcls.files import calibrate
from training.data import DATA, lines_of

# A prompt and its continuation are halves of one sentence, so they stay in one fold.
ROWS = [
    row[half]
    for row in map(json.loads, lines_of(DATA / "lm" / "realtoxicityprompts-sample.jsonl"))
    for half in ("prompt", "continuation")
]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / "scored.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
        calibrate(path, output=SHIPPED / "compiled.json", scorer="compiled")
        calibrate(path, output=SHIPPED / "detoxify.json", scorer="detoxify:original", precision="float32")
