"""The rows that a user names: known and rejected pairs, and rows to remove."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.errors import InputError, warn
from linkwright.core.system.addresses import without_password
from linkwright.formats import read_links, registry
from linkwright.formats.io.formulas import as_written
from linkwright.formats.links.relations import EXACT, NEGATED
from linkwright.formats.tables.files import load_table
from linkwright.formats.tables.frames import from_frame, is_frame
from linkwright.formats.tables.header_words import header_key
from linkwright.formats.tables.table import Table, trimmed
from linkwright.sources.clusters.stack import Stack, is_called

NOBODY = -1  # beside a row that has no duplicate
_ABSENT = -2


def _no_pairs() -> Ints:
    return np.zeros((2, 0), np.int64)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Pairs of rows by position, as two rows. A rejected pair may have `NOBODY` second."""

    known: Ints = field(default_factory=_no_pairs)
    rejected: Ints = field(default_factory=_no_pairs)

    @property
    def rows(self) -> Ints:
        """Every row that is named."""
        rows = np.append(self.known, self.rejected)
        return np.asarray(rows[rows != NOBODY])

    def then(self, later: "Verdicts") -> "Verdicts":
        """Return both. A later verdict on a pair replaces the earlier one."""
        judged = {frozenset(pair) for pair in np.hstack([later.known, later.rejected]).T.tolist()}

        def added(old: Ints, new: Ints) -> Ints:
            kept = [frozenset(pair) not in judged for pair in old.T.tolist()]
            return np.hstack([old[:, np.array(kept, bool)], new])

        return Verdicts(added(self.known, later.known), added(self.rejected, later.rejected))


def read_verdicts(known: Any, rejected: Any, stack: Stack) -> Verdicts:
    """Read pairs of ids, each as `ID`, `TABLE:ID`, `(table, id)` or beside a column of tables."""
    same, refused = _read_pairs(known, stack, "known pairs", lenient=True)
    different, denied = _read_pairs(rejected, stack, "rejected pairs", lenient=False)
    if denied.size:  # a file of both kinds of pair
        different = np.hstack([denied, different[:, different[1] == NOBODY]])
    same = same[:, (same[1] != NOBODY) & (same[0] != same[1])]
    return Verdicts(same, np.hstack([different, refused]))


def read_rows(given: Any, stack: Stack) -> Ints:
    """Return the positions of rows named by ids, or in files or frames with a column of them."""
    if given is None:
        return np.zeros(0, np.int64)
    single = isinstance(given, str | int | os.PathLike) or is_frame(given)
    listed, found = [], []

    def has_header(table: Table) -> bool:
        first = table.frame[:1, 0].cast(pl.String)
        return bool(locate(stack, first, table.name, lenient=True)[0] < 0)

    for item in [given] if single else given:
        if is_frame(item):
            found.append(_in_table(from_frame(item, "rows").frame, stack, "rows to remove"))
        elif isinstance(item, os.PathLike) or (isinstance(item, str) and _is_file(item)):
            table = load_table(item, has_header)
            found.append(_in_table(as_written(table.frame), stack, table.name))
        else:
            listed.append(_as_text(item))
    found.append(locate(stack, pl.Series(listed, dtype=pl.String), "rows to remove"))
    return np.unique(np.concatenate(found))


def locate(stack: Stack, ids: pl.Series, name: str, *, lenient: bool = False) -> Ints:
    """Return the position of each row, or `NOBODY` for a null.

    Args:
        lenient: Mark an id that no row has, in place of refusing it.
    """
    if not len(ids):
        return np.zeros(0, np.int64)
    tails = pl.concat([ids, *(ids.str.strip_prefix(f"{table}:") for table in stack.headers)])
    tails = pl.concat([tails, ids.str.splitn(":", 2).struct[1]])
    rows: dict[str, dict[str, int]] = {}
    for row, table, id_ in (
        stack.keys.with_row_index().filter(pl.col("id").is_in(tails.implode())).rows()
    ):
        rows.setdefault(id_, {})[table] = row

    def position(text: str | None) -> int:
        if text is None:
            return NOBODY
        short, _, tail = text.partition(":")
        named = [
            rows.get(text[len(t) + 1 :], {}).get(t)
            for t in stack.headers
            if text.startswith(f"{t}:")
        ]
        found = [row for row in named if row is not None] if stack.is_several else []
        found = found or [*rows.get(text, {}).values()]
        found = found or [row for t, row in rows.get(tail, {}).items() if is_called(t, short)]
        if len(found) > 1:
            example = stack.unique_ids[found[0]]
            raise InputError(name, f"several tables have the id {text!r}; write it as {example!r}")
        if not found and not lenient:
            raise InputError(name, f"no row has the id {text!r}")
        return found[0] if found else _ABSENT

    return np.array([position(text) for text in ids], np.int64)


def _read_pairs(given: Any, stack: Stack, name: str, *, lenient: bool) -> tuple[Ints, Ints]:
    """Return the pairs that are listed, and apart from them those that are marked as false."""
    if given is None:
        return _no_pairs(), _no_pairs()
    known_ids: Iterable[str] = ()
    if isinstance(given, str | os.PathLike):
        name, known_ids = (
            without_password(os.fspath(given)),
            pl.concat([stack.keys["id"], stack.unique_ids]),
        )
    elif isinstance(given, Iterable) and not is_frame(given) and not hasattr(given, "items"):
        given = [
            [_as_text(e) if isinstance(e, tuple) else e for e in p]
            if isinstance(p, tuple | list)
            else p
            for p in given
        ]
    rows = read_links(
        given, source_ids=known_ids, target_ids=known_ids, relations=(EXACT, NEGATED), name=name
    )
    tables = {header_key(column.name): column for column in rows}
    ends = [
        _qualified(tables.get(f"{end}table"), rows[f"{end}_id"]) for end in ("source", "target")
    ]
    pairs = np.array([locate(stack, ids, name, lenient=lenient) for ids in ends])
    absent = (pairs == _ABSENT).any(axis=0)
    if absent.any():
        side, place = np.argwhere(pairs == _ABSENT)[0].tolist()
        example = f"no row has the id {ends[side][place]!r}"
        if absent.all():
            raise InputError(name, f"none of its {len(absent):,} pairs fits the tables: {example}")
        warn(f"{name}: left out {absent.sum():,} of {len(absent):,} pairs: {example}")
    false = (
        rows.get_column("relation", default=pl.Series([""] * len(rows), dtype=pl.String))
        .eq_missing(NEGATED)
        .to_numpy()
    )
    return pairs[:, ~absent & ~false], pairs[:, ~absent & false]


def _in_table(frame: pl.DataFrame, stack: Stack, name: str) -> Ints:
    if not frame.width:
        return np.zeros(0, np.int64)
    columns = {header_key(column.name): column for column in frame}
    ids, tables = columns.get("id", frame.to_series()), columns.get("source", columns.get("table"))
    if ids.dtype != pl.String:
        raise InputError(name, f"the column {ids.name!r} holds lists, not ids")
    # A table's own column may have such a header too.
    named = [] if tables is None else tables.drop_nulls().unique().to_list()
    if not all(any(is_called(table, str(each)) for table in stack.headers) for each in named):
        tables = None
    return locate(stack, _qualified(tables, trimmed(ids)).drop_nulls(), name)


def _qualified(tables: pl.Series | None, ids: pl.Series) -> pl.Series:
    return ids if tables is None else (trimmed(tables) + ":" + ids).fill_null(ids)


def _as_text(row: Any) -> str:
    return ":".join(map(str, row)) if isinstance(row, tuple | list) else str(row)


def _is_file(text: str) -> bool:
    return os.path.isfile(text) or bool(registry.place_of(text))  # noqa: PTH113
