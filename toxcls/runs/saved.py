"""The note that stands beside saved work, for files and shards alike, and whether a run may go on from it.

A note is JSON: {"format": 2, "settings": all that shapes the rows, in the clear}, and whatever its owner adds.
Work that no note vouches for is replayed: it is done again, and the run goes on only if the rows agree.
"""

import json
import math
import re
from typing import Any

from toxcls import version
from toxcls.errors import InputError

FORMAT = 2
Settings = dict[str, Any]
Note = dict[str, Any]
_JUDGES_RULES = re.compile(r"\|judge:\w+\|simplemma:[^|]*")
_SCORE_TOLERANCE = 1e-3  # a model's last digits depend on the processor and on the batch


def settings_of(signature: str, given: Settings) -> Settings:
    """As they are stored. Neither a new version number nor a new option that is not given changes them."""
    given = given | {"scorer": signature.replace(f"|version:{version.__version__}", "")}
    return dict(json.loads(json.dumps({name: value for name, value in given.items() if value is not None})))


def note_bytes(settings: Settings, **progress: Any) -> bytes:
    return json.dumps({"format": FORMAT, "settings": settings, **progress}).encode()


def read_note(data: bytes, place: str, today: Settings) -> Note:
    try:
        note: Note = json.loads(data)
        is_newer = note["format"] > FORMAT
        if not is_newer:
            note = _from_format_1(note, today) if note["format"] == 1 else _with_todays_rules(note, today)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise refusal(place, "is damaged") from None
    if is_newer:
        raise InputError(f"{place} was written by a newer toxcls; upgrade to go on with it")
    return note


def _from_format_1(note: Note, today: Settings) -> Note:
    """Version 0.1 kept a hash of a file's settings, and judged some rows otherwise, so only a replay can tell."""
    unknown = {name: today[name] for name in ("scorer", "rejects") if name in today}
    return note | {"settings": note.get("settings", today) | unknown, "needs_replay": True}


def _with_todays_rules(note: Note, today: Settings) -> Note:
    """An upgrade may have changed the judge's code and none of its verdicts, which only a replay can tell."""
    saved, signature = note["settings"]["scorer"], today["scorer"]
    if saved == signature or _JUDGES_RULES.sub("", saved) != _JUDGES_RULES.sub("", signature):
        return note
    return note | {"settings": note["settings"] | {"scorer": signature}, "needs_replay": True}


def check_same_job(place: str, saved: Settings, today: Settings) -> None:
    if changed := [name for name in today | saved if saved.get(name) != today.get(name)]:
        differences = "; ".join(_difference(name, saved.get(name), today.get(name)) for name in changed)
        raise refusal(place, f"has the saved work of another job ({differences})")


def _difference(name: str, saved: Any, today: Any) -> str:
    """Of a long value, such as a signature, only the parts that differ."""
    old, new = (dict.fromkeys(re.split(r"[|()]|, ", _shown(each))) for each in (saved, today))
    before, now = ("|".join(part for part in one if part not in other) for one, other in ((old, new), (new, old)))
    if not before and not now:
        return f"{name} has another order"
    return f"{name} was {before[:200] or 'less'}, and is {now[:200] or 'less'}"


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "not given" if value is None else value if isinstance(value, str) else json.dumps(value)


def refusal(place: str, reason: str) -> InputError:
    return InputError(f"{place} {reason}; it is kept until you give --restart")


def other_rows(place: str) -> InputError:
    return refusal(place, "has saved rows that this run does not give: the input, a setting or the judge differs")


def agrees(saved: Any, today: Any) -> bool:
    """Whether today's value says all that the saved one does. A row may have gained fields since."""
    if saved == today:
        return True
    if isinstance(saved, dict) and isinstance(today, dict):
        return all(key in today and agrees(value, today[key]) for key, value in saved.items())
    if isinstance(saved, list) and isinstance(today, list):
        return len(saved) == len(today) and all(map(agrees, saved, today))
    if isinstance(saved, float) and isinstance(today, float):
        return abs(saved - today) <= _SCORE_TOLERANCE or (math.isnan(saved) and math.isnan(today))
    try:
        return agrees(json.loads(saved), json.loads(today))  # a line, or a cell of a table
    except (ValueError, TypeError):
        return False
