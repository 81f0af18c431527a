"""Which column names the rows of each table, judged with the other table in view."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.linkers.tables.comparators import kind_of
from linkwright.pipeline.plans import sample_of
from linkwright.text.normalise import words
from linkwright.text.scripts import other_script_share

_SAMPLE = 3_000
# Another column takes over if it holds this many times more of the other table's names.
_CLEARLY_MORE = 1.15
_MOST_WORDS = 12

_Vocabularies = dict[str | None, set[str]]


@dataclass(frozen=True)
class Naming:
    """Where one table's names come from.

    Args:
        own: Whether they are the labels that it was read with. If not, those become a column.
        columns: The columns that name a row which has no name yet, in order.
        by_sound: Whether they are compared by sound, as the other table has another script.
    """

    own: bool = True
    columns: tuple[str, ...] = ()
    by_sound: bool = False

    def applied(self, side: Entities) -> Entities:
        """Return the rows with these names."""
        if self.own and not self.columns:
            return side
        cells, labels = columns_of(side), side.table["labels"]
        if not self.own:
            cells[name_header(side)] = labels.list.join("; ").replace("", None)
            labels = pl.repeat([], len(side), dtype=labels.dtype, eager=True)
        for header in filter(cells.__contains__, self.columns):
            moves = (labels.list.len() == 0) & cells[header].is_not_null()
            labels = pl.select(pl.concat_list(cells[header])).to_series().zip_with(moves, labels)
            cells[header] = cells[header].set(moves, None)
        table = pl.DataFrame({"id": side.table["id"], "labels": labels})
        return Entities(table, pl.DataFrame(cells), origin=replace(side.origin, rows=None))


AS_READ = Naming()


def columns_of(side: Entities) -> dict[str, pl.Series]:
    """Return the cells beside the name, as text, by header."""
    columns = {column.name: column for column in side.properties}
    if side.table["description"].count():
        header = side.origin.description_column or "description"
        columns[header.lower()] = side.table["description"]
    return {
        header: cells.list.join("; ") if cells.dtype == pl.List else cells
        for header, cells in sorted(columns.items())
    }


def name_header(side: Entities) -> str:
    """Return what to call the labels among the columns."""
    return " + ".join(side.origin.label_columns).strip().lower() or "name"


def find_naming(source: Entities, target: Entities) -> tuple[Naming, Naming]:
    """Choose names that the two tables share, or none where they only share numbers and dates."""
    ours, theirs = (columns_of(s) if s.origin.rows is not None else {} for s in (source, target))
    chosen: tuple[str | None, str | None] = None, None
    lettered = _is_lettered(source.names), _is_lettered(target.names)
    if (ours or theirs) and (name_header(source) != name_header(target) or not all(lettered)):
        chosen = _shared_names(_vocabularies(source), _vocabularies(target))
    foreign = other_script_share(source.names) - other_script_share(target.names)
    if chosen == (None, None) and abs(foreign) > 0.5:
        return Naming(by_sound=True), Naming(by_sound=True)
    if ours and theirs and chosen == (None, None) and not any(lettered):
        return Naming(own=False), Naming(own=False)
    return _naming(source, ours, chosen[0]), _naming(target, theirs, chosen[1])


def _naming(side: Entities, columns: dict[str, pl.Series], chosen: str | None) -> Naming:
    if chosen is not None:
        return Naming(False, (chosen,))
    # A second name column is filled where the first is blank, and the other way round.
    blank = side.names.is_null()
    seconds = [
        (-int((blank & cells.is_not_null()).sum()), -cells.n_unique(), header)
        for header, cells in (columns.items() if blank.any() else ())
        if (blank & cells.is_not_null()).sum() > 0.9 * cells.count() > 0
        and cells.drop_nulls().n_unique() > cells.count() / 2
        and _is_lettered(cells)
        and _could_name(cells)
    ]
    return Naming(True, tuple(header for *_, header in sorted(seconds)[:1]))


def _shared_names(ours: _Vocabularies, theirs: _Vocabularies) -> tuple[str | None, str | None]:
    """Return a column of each side to take the place of its labels, if one does clearly better."""

    def shared(a: str | None, b: str | None) -> float:
        return float(len(ours[a] & theirs[b]) / max(len(ours[a]) * len(theirs[b]), 1) ** 0.1)

    options = [*((None, b) for b in theirs), *((a, None) for a in ours)]
    best = max(options, key=lambda option: shared(*option))
    return best if shared(*best) > _CLEARLY_MORE * shared(None, None) else (None, None)


def _vocabularies(side: Entities) -> _Vocabularies:
    """Return the words of the labels, and of each column that could hold names."""
    side = side if len(side) <= _SAMPLE else sample_of(side, _SAMPLE)
    found: _Vocabularies = {None: _vocabulary(side.names)}
    for header, cells in columns_of(side).items() if side.origin.rows is not None else ():
        spaces = cells.str.count_matches(" ", literal=True).drop_nulls().to_numpy()
        varied = cells.drop_nulls().n_unique() > len(cells) / 3
        if varied and _is_lettered(cells) and np.median(spaces) < _MOST_WORDS:
            found[header] = _vocabulary(cells)
    return found


def _vocabulary(cells: pl.Series) -> set[str]:
    return set(words(cells).str.extract_all(r"\p{L}{2,}").explode().drop_nulls())


def _could_name(cells: pl.Series) -> bool:
    """An address or an e-mail that stands where a name is blank remains what it is."""
    some = cells.drop_nulls().sort().gather_every(cells.count() // 200 + 1)
    return kind_of(some, some) in ("text", "person", "organisation")


def _is_lettered(cells: pl.Series) -> bool:
    return bool(cells.str.contains(r"^\D*\p{L}|\p{L}{4}").sum() > cells.count() / 2)
