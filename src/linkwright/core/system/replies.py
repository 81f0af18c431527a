"""A web service's replies on disk, by the content of their requests.

SQLite's transactions keep the file whole under kills, threads and other processes.
"""

import hashlib
import json
import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from linkwright.core.errors import warn
from linkwright.core.system.cache import cache_folder, open_cache
from linkwright.core.system.files import PathLike

_FORMAT = "v1"
_TABLE = "CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, stored REAL, reply TEXT)"


class ReplyCache:
    """Keeps JSON replies to JSON requests. If it cannot, it warns once and stands aside.

    Only a request's hash is stored.

    Args:
        name: The service, which names the file.
        folder: By default `replies` in Linkwright's cache.
        max_age: Seconds after which a reply no longer counts. By default they all do.
    """

    def __init__(
        self, name: str, folder: PathLike | None = None, max_age: float | None = None
    ) -> None:
        home = cache_folder("replies") if folder is None else Path(folder)
        self.path = home / f"{name}-{_FORMAT}.sqlite"
        self._max_age = math.inf if max_age is None else max_age
        self._failed = False

    def get(self, request: Any) -> Any:
        """Return the stored reply, or `None`."""
        if not self._failed:
            with self._forgiving(), closing(self._connect()) as database:
                query = "SELECT reply FROM replies WHERE key = ? AND stored > ?"
                row = database.execute(query, (_key(request), time.time() - self._max_age))
                return json.loads(found[0]) if (found := row.fetchone()) else None
        return None

    def put(self, *exchanges: tuple[Any, Any]) -> None:
        """Store `(request, reply)` pairs: all of them, or none."""
        rows = [(_key(request), time.time(), json.dumps(reply)) for request, reply in exchanges]
        if rows and not self._failed:
            with self._forgiving(), closing(self._connect()) as database, database:
                database.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        return open_cache(self.path, _TABLE)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            self._failed = True
            warn(f"replies are not cached ({error}): delete {self.path} or set LINKWRIGHT_CACHE")


def _key(request: Any) -> bytes:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).digest()
