"""The one folder that holds everything Linkwright downloads or can make again."""

import os
import sqlite3
from pathlib import Path

from platformdirs import user_cache_path

from linkwright.core.system.files import owner_only

_WAIT_SECONDS = 60


def cache_folder(*parts: str) -> Path:
    """Name a folder under `$LINKWRIGHT_CACHE`, or else the user's cache. It may not exist yet."""
    chosen = os.environ.get("LINKWRIGHT_CACHE")
    root = Path(chosen).expanduser() if chosen else user_cache_path("linkwright", appauthor=False)
    return root.absolute().joinpath(*parts)


def open_cache(path: Path, *setup: str) -> sqlite3.Connection:
    """Open a SQLite file that is its owner's alone, and run the statements that set it up."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    owner_only(path)
    database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level="IMMEDIATE")
    try:
        for statement in setup:
            database.execute(statement)
    except sqlite3.Error:
        database.close()
        raise
    return database
