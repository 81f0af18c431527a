"""The SQLite file of a review: a log of decisions, and a few settings."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike, owner_only

_APPLICATION_ID = int.from_bytes(b"LwRv")
_SCHEMA = f"""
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
"""
_STEPS = """
ALTER TABLE decisions ADD COLUMN step INTEGER;
UPDATE decisions SET step = number;
"""
# Each leads from one format version to the next. An empty file has version 0.
_MIGRATIONS = (_SCHEMA, _STEPS)


class Reference(NamedTuple):
    """An entity as it is stored, to be found again in inputs that have changed."""

    key: str
    name: str


class Entry(NamedTuple):
    """A stored decision."""

    action: str
    source: Reference
    target: Reference | None
    closes: bool


class Store:
    """Every change is on disk when its method returns. The caller keeps threads apart.

    One process at a time may have it open.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, file = path, Path(path).resolve()
        with self._reporting(), ExitStack() as opening:
            if not file.exists():
                owner_only(file)
            self._db = sqlite3.connect(
                file, timeout=1, isolation_level=None, check_same_thread=False
            )
            opening.callback(self._db.close)
            self._version()  # so that another program's file is left as it is
            # Shared within the process, where a notebook may open a review again.
            lock = FileLock(f"{file}.lock", 0, 0o600, thread_local=False, is_singleton=True)
            opening.enter_context(lock)
            owner_only(file)
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._migrate()
            self._closing = opening.pop_all()

    def entries(self) -> list[tuple[int, Entry]]:
        """Return the decisions, oldest first, each after the number of its step."""
        rows = self._run(
            "SELECT step, action, source_key, source_name, target_key, target_name, closes "
            "FROM decisions ORDER BY number"
        )
        return [
            (step, Entry(action, Reference(*ends[:2]), _optional(*ends[2:]), bool(closes)))
            for step, action, *ends, closes in rows
        ]

    def add(self, entries: Sequence[Entry]) -> int:
        """Store all of a step's decisions or none, and return its number, which is never reused."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        with self._reporting(), self._db:
            self._run("BEGIN IMMEDIATE")
            [(step,)] = self._run("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence")
            rows = (
                (time, action, *source, *(target or (None, None)), closes, step)
                for action, source, target, closes in entries
            )
            self._db.executemany(
                "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )
        return int(step)

    def remove(self, step: int) -> None:
        """Forget a step's decisions."""
        self._run("DELETE FROM decisions WHERE step = ?", step)

    def get(self, name: str, default: Any = None) -> Any:
        """Return a setting."""
        rows = self._run("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def put(self, name: str, value: Any) -> None:
        """Store a setting."""
        self._run("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        """Let go of the file."""
        self._closing.close()

    def _version(self) -> int:
        [(owner,)], [(version,)] = map(self._run, ("PRAGMA application_id", "PRAGMA user_version"))
        if not owner and not self._run("SELECT 1 FROM sqlite_master"):
            return 0
        if owner != _APPLICATION_ID:
            raise InputError(self.path, "this database does not hold a review")
        if not 1 <= version <= len(_MIGRATIONS):
            cause = f"the review has format version {version}, and this Linkwright reads 1 to"
            raise InputError(self.path, f"{cause} {len(_MIGRATIONS)}")
        return int(version)

    def _migrate(self) -> None:
        if script := "".join(_MIGRATIONS[self._version() :]):
            version = f"PRAGMA user_version = {len(_MIGRATIONS)};"
            self._db.executescript(f"BEGIN IMMEDIATE; {script} {version} COMMIT;")

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._reporting():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            cause = "another process has this review open; use its page, or stop it first"
            raise InputError(self.path, cause) from error
        except (sqlite3.Error, OSError) as error:
            cause = str(getattr(error, "strerror", None) or error)
            raise InputError(self.path, f"cannot keep the review here: {cause}") from error


def _optional(key: str | None, name: str) -> Reference | None:
    return None if key is None else Reference(key, name)
