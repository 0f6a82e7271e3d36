"""What `score`, `filter`, `compare` and `calibrate` do, as functions. Their keywords are the commands' flags."""

from typing import TYPE_CHECKING

from toxcls.lazy import lazy_exports

if TYPE_CHECKING:
    from toxcls.files.calibrating import calibrate
    from toxcls.files.comparing import compare
    from toxcls.files.filtering import filter
    from toxcls.files.scoring import score
else:
    __getattr__, __dir__ = lazy_exports(
        __name__, {"calibrating": "calibrate", "comparing": "compare", "filtering": "filter", "scoring": "score"}
    )

__all__ = ["calibrate", "compare", "filter", "score"]
