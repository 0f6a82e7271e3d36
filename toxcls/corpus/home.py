"""Places on this machine, such as the folder where both tools keep what they install or convert."""

import os
import re
from pathlib import Path

from toxcls.errors import InputError

_URL = re.compile(r"([a-z][\w+.:-]+):[/\\]", re.IGNORECASE)  # `Path` makes one slash of the two; C: is a drive


def local(path: Path) -> Path:
    """A URL would otherwise become a folder named `s3a:`. Only its scheme is shown, as it may hold a key."""
    if url := _URL.match(str(path)):
        raise InputError(f"cannot use a URL ({url[1]}://); only folders of shards may be at s3://, gs:// or abfs://")
    return path


def data_folder() -> Path:
    if home := os.environ.get("TOXCLS_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("toxcls", appauthor=False)
