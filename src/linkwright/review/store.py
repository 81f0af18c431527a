"""The SQLite file of a review: a log of decisions, and a few settings."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike

_APPLICATION_ID = int.from_bytes(b"LwRv")
_FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    action TEXT NOT NULL CHECK (action IN ('accept', 'replace', 'reject', 'no match')),
    source_key TEXT NOT NULL,
    source_name TEXT NOT NULL,
    target_key TEXT,
    target_name TEXT,
    closes INTEGER NOT NULL
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {_FORMAT_VERSION};
COMMIT;
"""


class Reference(NamedTuple):
    """An entity as it is stored, to be found again in inputs that have changed."""

    key: str
    name: str


class Entry(NamedTuple):
    """A stored decision."""

    number: int
    action: str
    source: Reference
    target: Reference | None
    closes: bool


class Store:
    """Every change is on disk when its method returns. The caller keeps threads apart."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        with self._reporting():
            self._db = sqlite3.connect(
                Path(path).absolute(), timeout=1, isolation_level=None, check_same_thread=False
            )
            try:
                self._open()
            except BaseException:
                self._db.close()
                raise

    def entries(self) -> list[Entry]:
        """Return the decisions, oldest first."""
        rows = self._run(
            "SELECT number, action, source_key, source_name, target_key, target_name, closes "
            "FROM decisions ORDER BY number"
        )
        return [
            Entry(number, action, Reference(*ends[:2]), _optional(*ends[2:]), bool(closes))
            for number, action, *ends, closes in rows
        ]

    def add(self, action: str, source: Reference, target: Reference | None, closes: bool) -> int:
        """Store a decision, and return its number. Numbers are never used twice."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        values = time, action, *source, *(target or (None, None)), closes
        self._run("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)
        return int(self._run("SELECT last_insert_rowid()")[0][0])

    def remove(self, number: int) -> None:
        """Forget a decision."""
        self._run("DELETE FROM decisions WHERE number = ?", number)

    def get(self, name: str, default: Any = None) -> Any:
        """Return a setting."""
        rows = self._run("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def put(self, name: str, value: Any) -> None:
        """Store a setting."""
        self._run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        """Let go of the file."""
        self._db.close()

    def _open(self) -> None:
        self._db.execute("PRAGMA synchronous = EXTRA")
        [(owner,)], [(version,)] = map(self._run, ("PRAGMA application_id", "PRAGMA user_version"))
        if not owner and not self._run("SELECT 1 FROM sqlite_master"):
            self._db.executescript(_SCHEMA)
        elif owner != _APPLICATION_ID:
            raise InputError(self.path, "this database does not hold a review")
        elif version != _FORMAT_VERSION:
            cause = f"the review has format version {version}, and this Linkwright reads"
            raise InputError(self.path, f"{cause} {_FORMAT_VERSION}")

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._reporting():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(self.path, f"cannot keep the review here: {error}") from error


def _optional(key: str | None, name: str) -> Reference | None:
    return None if key is None else Reference(key, name)
