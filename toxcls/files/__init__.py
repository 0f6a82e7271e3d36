"""What the commands `score`, `filter` and `compare` do, as functions. Their keywords are the commands' flags."""

from toxcls.files.comparing import compare
from toxcls.files.filtering import filter
from toxcls.files.scoring import score

__all__ = ["compare", "filter", "score"]
