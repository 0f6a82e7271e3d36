"""Where both tools keep what they install or convert."""

import os
from pathlib import Path


def data_folder() -> Path:
    if home := os.environ.get("TOXCLS_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("toxcls", appauthor=False)
