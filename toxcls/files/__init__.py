"""What `score`, `filter`, `compare` and `calibrate` do, as functions. Their keywords are the commands' flags."""

from toxcls.files.calibrating import calibrate
from toxcls.files.comparing import compare
from toxcls.files.filtering import filter
from toxcls.files.scoring import score

__all__ = ["calibrate", "compare", "filter", "score"]
