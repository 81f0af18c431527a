"""One model's vectors on disk, by the content of their texts.

SQLite's transactions keep the file whole under kills and concurrent writers.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.errors import warn
from linkwright.core.system.cache import cache_folder, open_cache

_FORMAT = "v1"
_KEYS_PER_QUERY = 900


class VectorCache:
    """A cache that warns once and then stands aside if it cannot be used."""

    def __init__(self, identity: str) -> None:
        self._path = cache_folder("vectors", _FORMAT, f"{identity}.sqlite")
        self._failed = False

    def read(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Floats]]:
        """Yield the positions and vectors of those distinct texts that are stored."""
        for places, vectors in self._select(texts):
            yield places, np.frombuffer(b"".join(vectors), "<f4").reshape(len(places), -1)

    def write(self, texts: Sequence[str], vectors: Floats) -> bool:
        """Store all of the vectors, or none, and tell which it was."""
        if not self._failed:
            values = map(np.ndarray.tobytes, vectors.astype("<f4", copy=False))
            rows = zip(map(_key, texts), values, strict=True)
            with self._forgiving(), closing(self._connect()) as database, database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return not self._failed

    def _select(self, texts: Sequence[str]) -> Iterator[tuple[list[int], list[bytes]]]:
        if self._failed:
            return
        with self._forgiving(), closing(self._connect()) as database:
            for start in range(0, len(texts), _KEYS_PER_QUERY):
                part = texts[start : start + _KEYS_PER_QUERY]
                places = {_key(text): place for place, text in enumerate(part, start)}
                marks = ",".join("?" * len(places))
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                if rows := database.execute(query, list(places)).fetchall():
                    yield [places[key] for key, _ in rows], [value for _, value in rows]

    def _connect(self) -> sqlite3.Connection:
        return open_cache(
            self._path,
            "PRAGMA page_size = 16384",  # small pages leave a quarter empty
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)",
        )

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._failed = True
            warn(f"vectors are not cached ({error}): delete {self._path} or set LINKWRIGHT_CACHE")


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
