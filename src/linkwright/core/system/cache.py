"""The one folder that holds everything Linkwright downloads or can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*parts: str) -> Path:
    """Name a folder under `$LINKWRIGHT_CACHE`, or else the user's cache. It may not exist yet."""
    chosen = os.environ.get("LINKWRIGHT_CACHE")
    root = Path(chosen).expanduser() if chosen else user_cache_path("linkwright", appauthor=False)
    return root.absolute().joinpath(*parts)
