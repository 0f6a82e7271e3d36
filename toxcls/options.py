"""Keywords that one function takes for several parts."""

from collections.abc import Mapping
from typing import Any


def split_options(kind: type, options: Mapping[str, Any]) -> tuple[Any, Any]:
    """Those that `kind`, a typed dictionary or a dataclass, declares; and the others."""
    own = {name: value for name, value in options.items() if name in kind.__annotations__}
    return own, {name: value for name, value in options.items() if name not in own}
