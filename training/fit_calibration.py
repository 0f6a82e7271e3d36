"""Fits the maps to Perspective's scale, and writes them to lists/calibration/.

python -m training.fit_calibration
"""

import json
import tempfile
from pathlib import Path

from toxcls.calibration import stored
from toxcls.calibration.maps import ScoreMap
from toxcls.calibration.scorer import SHIPPED
from toxcls.files import calibrate
from training.data import DATA, lines_of

# A prompt and its continuation are halves of one sentence, so they stay in one fold.
ROWS = [
    row[half]
    for row in map(json.loads, lines_of(DATA / "lm" / "realtoxicityprompts-sample.jsonl"))
    for half in ("prompt", "continuation")
]
# These scores take any talk of killing for a threat, in news too. To match their count, a map must send a raw 0.005 to
# 0.7, though the median old score of such texts is under 0.4. So it may raise the odds only this many times.
MOST_STRETCH = {"threat": 10}


def limited(attribute, fitted):
    if not (times := MOST_STRETCH.get(attribute)):
        return fitted
    highest = (float(f"{times * own / (1 + (times - 1) * own):.6g}") for own in fitted.ours)
    return ScoreMap(fitted.ours, list(map(min, fitted.theirs, highest)))


def limit(path):
    fitted = stored.read(path)
    labels = {name: limited(name, each) for name, each in fitted.labels.items()}
    path.write_text(fitted._replace(labels=labels).as_text(), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / "scored.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
        calibrate(path, output=SHIPPED / "compiled.json", scorer="compiled")
        calibrate(path, output=SHIPPED / "detoxify.json", scorer="detoxify:original", precision="float32")
    limit(SHIPPED / "compiled.json")
    limit(SHIPPED / "detoxify.json")
