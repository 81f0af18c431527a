"""What the user says of the columns: which to ignore, which must agree, and which to compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.formats import read_entities
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.naming import columns_of

Columns = str | Sequence[str] | None


@dataclass(frozen=True)
class ColumnControls:
    """The options `ignore`, `must_agree` and `compare`, with headers as the user wrote them.

    Args:
        must_agree: A source's column and a target's.
        compare: The same, and their kind if it was given.
    """

    ignore: tuple[str, ...] = ()
    must_agree: tuple[tuple[str, str], ...] = ()
    compare: tuple[tuple[str, str, str | None], ...] = ()

    @classmethod
    def of(
        cls, ignore: Columns = None, must_agree: Columns = None, compare: Columns = None
    ) -> Self:
        """Read `COLUMN`, `COLUMN[=COLUMN]` and `COLUMN[=COLUMN][:KIND]`, one or several of each.

        >>> ColumnControls.of(compare="dob=Born:date").compare
        (('dob', 'Born', 'date'),)
        """
        controls = cls(
            _listed("ignore", ignore),
            tuple(map(_pair, _listed("must_agree", must_agree))),
            tuple(map(_pair_and_kind, _listed("compare", compare))),
        )
        for side in (0, 1):
            named = [_key(str(pair[side])) for pair in controls.compare]
            if twice := [header for header in named if named.count(header) > 1]:
                raise LinkwrightError(
                    f"the column {twice[0]!r} can be compared with only one other"
                )
        compared = {_key(header) for pair in controls.compare for header in pair[:2]}
        if both := [header for header in controls.ignore if _key(header) in compared]:
            raise LinkwrightError(f"the column {both[0]!r} cannot be both ignored and compared")
        return controls

    def applied(
        self, source: Entities, target: Entities | EntitySource
    ) -> tuple[Entities, Entities]:
        """Check that the tables have the columns, and return them without the ignored ones."""
        target = _table(source, target)
        for ours, theirs in (*self.must_agree, *(pair[:2] for pair in self.compare)):
            cells_of(source, ours), cells_of(target, theirs)
        for header in self.ignore:
            if header_in(source, header) is None and header_in(target, header) is None:
                has = ", ".join(dict.fromkeys([*_rows(source).columns, *_rows(target).columns]))
                raise LinkwrightError(f"no column {header!r} to ignore; the tables have {has}")
        return _without(source, self.ignore), _without(target, self.ignore)

    def with_compared(
        self, source: Entities, target: Entities | EntitySource
    ) -> tuple[Entities, Entities]:
        """Return the tables with a column for each id or name that is to be compared as one."""
        target = _table(source, target)
        for ours, theirs, _ in self.compare:
            if not (_is_name(source, ours) and _is_name(target, theirs)):
                source, target = _with_column(source, ours), _with_column(target, theirs)
        return source, target

    @property
    def told(self) -> list[tuple[str, str, str | None]]:
        """`compare`, with headers as the properties of entities have them."""
        return [(_key(ours), _key(theirs), kind) for ours, theirs, kind in self.compare]

    def disagreeing(self, pairs: Candidates) -> Mask:
        """Mark the pairs whose filled values differ in columns that must agree."""
        differing = np.zeros(len(pairs), bool)
        kinds = {(_key(ours), _key(theirs)): kind for ours, theirs, kind in self.compare}
        for ours, theirs in self.must_agree:
            left, right = cells_of(pairs.source, ours), cells_of(pairs.target, theirs)
            kind = kinds.get((_key(ours), _key(theirs))) or comparators.kind_of(left, right)
            found = comparators.compare(kind, left, right, pairs.sources, pairs.targets)
            differing |= found.similarity < 1
        return differing


def agreement_keys(cells: pl.Series) -> pl.Series:
    """Return texts that are equal where one column's cells agree, and null for a blank."""
    cells = _as_text(cells)
    return comparators.keys(comparators.kind_of(cells, cells), cells)


def header_in(side: Entities, wanted: str) -> str | None:
    """Return a table's own spelling of a header, if it has the column."""
    headers = _rows(side).columns
    alike = (header for header in headers if _key(header) == _key(wanted))
    return wanted if wanted in headers else next(alike, None)


def cells_of(side: Entities, wanted: str) -> pl.Series:
    """Return a column as the table has it, even one that is ignored or holds the ids."""
    rows = _rows(side)
    if (header := header_in(side, wanted)) is None:
        cause = f"no column {wanted!r}; it has {', '.join(rows.columns)}"
        if ":" in wanted:
            cause += f". The kinds are {', '.join(comparators.KINDS)}"
        raise InputError(side.origin.name, cause)
    return _as_text(rows[header])


def _table(source: Entities, target: Entities | EntitySource) -> Entities:
    if not isinstance(target, Entities) or {source.origin.kind, target.origin.kind} != {"table"}:
        raise LinkwrightError("--ignore, --must-agree and --compare are for two tables")
    return target


def _is_name(side: Entities, header: str) -> bool:
    return header_in(side, header) in side.origin.label_columns and _key(header) not in columns_of(
        side
    )


def _with_column(side: Entities, header: str) -> Entities:
    cells = cells_of(side, header).alias(_key(header))
    if cells.name in columns_of(side):
        return side
    properties = pl.DataFrame([*side.properties, cells])
    return Entities(side.table, properties, texts=side.texts, graph=side.graph, origin=side.origin)


def _key(header: str) -> str:
    return header.strip().lower().removeprefix("properties.")


def _without(side: Entities, ignored: Iterable[str]) -> Entities:
    origin = side.origin
    gone = {header_in(side, header) for header in ignored} - {None, origin.id_column}
    if not gone:
        return side
    rows = _rows(side)
    kept = [column for column in rows if column.name not in (*gone, origin.id_column)]
    if not kept:
        raise InputError(origin.name, "every column is ignored, so there is nothing to compare")
    if origin.rows is None:
        properties = pl.DataFrame([column for column in side.properties if column.name not in gone])
        return Entities(side.table, properties, texts=side.texts, graph=side.graph, origin=origin)
    # The names may have come from an ignored column, so the table is read again.
    ids = side.table["id"].alias(origin.id_column or "\0id")
    labels = [header for header in origin.label_columns if header not in gone]
    frame = pl.DataFrame([ids, *kept])
    found = read_entities(frame, id_column=ids.name, label_columns=labels, name=origin.name)
    found.origin = replace(found.origin, rows=rows, id_column=origin.id_column)
    return found


def _rows(side: Entities) -> pl.DataFrame:
    return side.properties if side.origin.rows is None else side.origin.rows


def _as_text(cells: pl.Series) -> pl.Series:
    return (cells.list.sort().list.join("; ") if cells.dtype == pl.List else cells).cast(pl.String)


def _listed(option: str, given: Columns) -> tuple[str, ...]:
    items = (
        tuple(given) if isinstance(given, list | tuple | set) else (given,) * (given is not None)
    )
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise LinkwrightError(f"{option} takes a column's header or a list of them, not {given!r}")
    return tuple(map(str, items))


def _pair(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    return ours, theirs or ours


def _pair_and_kind(text: str) -> tuple[str, str, str | None]:
    # A header may hold a colon too, as one that is an IRI does.
    headers, colon, ending = text.rpartition(":")
    kind = _key(ending).replace("-", " ").replace("organization", "organisation")
    return (*_pair(headers), kind) if colon and kind in comparators.KINDS else (*_pair(text), None)
