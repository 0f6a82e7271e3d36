"""A calibration's file, which is JSON, and which scorers it suits."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from toxcls.calibration.maps import ScoreMap
from toxcls.errors import InputError, first_line

FORMAT = 1
_LARGEST_FILE = 16_000_000
_CONTENTS = re.compile(r"\|(?:hash|revision):")
_PARTS = re.compile(
    r"(?:highest|cascade|standard)\(|etox-compatible|(?:function|\|(?:hash|revision|attributes|activation)):[^|]+"
)
_HARMLESS_SETTINGS = re.compile(r"\|(?:threshold|precision|version|allow):[^|,)]*")


class Calibration(NamedTuple):
    scorer: str  # the signature of the one that it was fitted for
    counted: list[str]  # the labels that `--label` made its score
    score: ScoreMap
    labels: dict[str, ScoreMap]  # by `attribute_name`

    def as_text(self) -> str:
        labels = {name: each._asdict() for name, each in self.labels.items()}
        return (
            json.dumps({"format": FORMAT} | self._asdict() | {"score": self.score._asdict(), "labels": labels}) + "\n"
        )

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.score, self.labels]).encode()).hexdigest()[:12]

    def suits(self, signature: str) -> bool:
        return _model_in(signature) == _model_in(self.scorer)


def _model_in(signature: str) -> list[str]:
    """Its weights and how they are put together, under any path. A plug-in that names none is all its signature."""
    return _PARTS.findall(signature) if _CONTENTS.search(signature) else [_HARMLESS_SETTINGS.sub("", signature)]


def named(signature: str) -> str:
    """Enough of it to tell one scorer from another in a message."""
    name, parts = re.split(r"[|(]", signature)[0], _model_in(signature)
    shown = [part.lstrip("|") for part in parts if part.startswith("|")]
    return f"{name} ({', '.join(shown)})" if shown else parts[0]


def read(path: Path) -> Calibration:
    try:
        with path.open("rb") as file:
            data = json.loads(file.read(_LARGEST_FILE))
        if data["format"] <= FORMAT:
            labels = {name: _map(each) for name, each in data["labels"].items()}
            return Calibration(str(data["scorer"]), list(map(str, data["counted"])), _map(data["score"]), labels)
    except OSError as error:
        advice = "give `perspective`, or a file that `toxcls calibrate` made"
        raise InputError(f"cannot read the calibration {path}: {error.strerror}; {advice}") from None
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{path} is not a whole calibration: {cause}") from None
    raise InputError(f"{path} was made by a newer toxcls; upgrade to use it")


def _map(points: dict[str, list[float]]) -> ScoreMap:
    found = ScoreMap(list(map(float, points["ours"])), list(map(float, points["theirs"])))
    if not found.is_sound():
        raise ValueError("a map must rise, within 0 to 1")
    return found
