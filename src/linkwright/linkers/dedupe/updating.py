"""One run on a store: rows come, change and go, and the clusters keep their ids."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints, Mask
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.linkers.dedupe.finding import Earlier, find_clusters
from linkwright.linkers.dedupe.job import Job, Settings
from linkwright.linkers.dedupe.result import Clusters
from linkwright.linkers.dedupe.verdicts import NOBODY, Verdicts
from linkwright.sources.clusters.numbering import NEW, renumber
from linkwright.sources.clusters.stack import Stack
from linkwright.sources.clusters.store import RowKey, Stored

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Update:
    """A store's rows with the new ones in and the removed ones out, before they are clustered.

    Args:
        places: Where each row was among the stored ones, or -1.
        changed: The rows that are new, or have other cells.
    """

    stored: Stored
    stack: Stack
    places: Ints
    changed: Mask

    @classmethod
    def of(
        cls, stored: Stored, new: Stack, tables: Mapping[str, Entities], removed: Ints
    ) -> "Update":
        """Replace the stored rows that `new` has too, and add its others at the end."""
        old, count = stored.stack, len(stored.stack)
        both, places = old.above(new) if new.headers else old, _find(old, new.keys)
        again = np.flatnonzero(places >= 0)
        if np.isin(places, removed).any():
            id_ = old.unique_ids[int(places[np.isin(places, removed)][0])]
            raise InputError("rows to remove", f"the row {id_!r} is also among those to add")
        differs = np.zeros(len(again), bool)
        for cells in both.cells:
            differs |= (
                cells.gather(places[again]).ne_missing(cells.gather(count + again)).to_numpy()
            )
        _check_tables(old, new, tables, again[differs])

        rows = np.append(np.arange(count), count + np.flatnonzero(places < 0))
        earlier = np.where(rows < count, rows, -1)
        rows[places[again[differs]]] = count + again[differs]
        kept = ~np.isin(earlier, removed)
        counts = (places < 0).sum(), differs.sum(), len(removed)
        _logger.info(
            "the store gains %s rows, changes %s and loses %s", *map("{:,}".format, counts)
        )
        stack = (
            both
            if np.array_equal(rows[kept], np.arange(len(both)))
            else both.rows(pl.Series(rows[kept]))
        )
        return cls(stored, stack, earlier[kept], rows[kept] >= count)

    def apply(self, given: Job, *, forget: bool) -> tuple[Clusters, Stored]:
        """Cluster what the changes touch. Return all the clusters, and what to store."""
        stored, stack, changed = self.stored, self.stack, self.changed.copy()
        settings = Settings(**stored.settings)
        verdicts = Verdicts(_located(stored.known, stack), _located(stored.rejected, stack))
        job = (
            given
            if forget
            else Job(stack, settings.then(given.settings), verdicts.then(given.verdicts))
        )

        cluster = np.append(stored.cluster, NEW)[self.places]
        probability = np.append(stored.probability, 0)[self.places]
        changed |= np.isin(cluster, np.delete(stored.cluster, self.places[self.places >= 0]))
        changed[_differing(verdicts, job.verdicts)] = True
        freed = {*settings.duplicate_free} ^ {*job.settings.duplicate_free}
        changed |= stack.keys["source"].is_in(sorted(freed)).to_numpy()
        changed |= replace(settings, duplicate_free=job.settings.duplicate_free) != job.settings

        found = (
            find_clusters(job, Earlier(cluster, probability, changed)) if changed.any() else None
        )
        groups, probability = (found.groups, found.probability) if found else (cluster, probability)
        ids = renumber(groups, cluster, stored.cluster, stored.next_id)
        known, rejected = (_named(pairs, stack) for pairs in vars(job.verdicts).values())
        state = Stored(
            stack, ids.cluster, probability, ids.next_id, asdict(job.settings), known, rejected
        )
        return Clusters(job, found, ids.cluster, probability, ids.changes), state


def _check_tables(old: Stack, new: Stack, tables: Mapping[str, Entities], changed: Ints) -> None:
    """Refuse to overwrite rows that only share a number, and doubt a table under a new name."""
    for name, table in tables.items():
        ids = table.table["id"]
        numbers = ids.cast(pl.Int64, strict=False)
        counted = numbers.count() == len(ids) and (numbers.diff().drop_nulls() == 1).all()
        if (
            table.origin.id_column is None
            and counted
            and name in new.keys["source"].gather(changed)
        ):
            raise InputError(
                name,
                "its rows have only numbers as ids, and the store has other rows under those; "
                "give it a column of ids, or another --name to add it as a new table",
            )
        for other, headers in old.headers.items() if name not in old.headers else ():
            stored = old.keys.filter(pl.col("source") == other)["id"]
            if (
                headers == new.headers[name]
                and table.origin.id_column
                and stored.is_in(ids.implode()).any()
            ):
                warn(
                    f"{name} is added as a new table, though the stored {other} has the same "
                    f"columns and some of its ids; to change those rows, give it --name {other}"
                )
                break


def _find(stack: Stack, keys: pl.DataFrame) -> Ints:
    """Return the position of each of these rows, or -1."""
    rows = stack.keys.with_row_index().filter(pl.col("id").is_in(keys["id"].implode()))
    found = keys.join(rows, ["source", "id"], "left", maintain_order="left")["index"]
    return found.cast(pl.Int64).fill_null(-1).to_numpy()


def _located(pairs: tuple[tuple[RowKey, RowKey | None], ...], stack: Stack) -> Ints:
    """Return stored pairs by position, without those that have lost a row."""
    keys = [end or (None, None) for pair in pairs for end in pair]
    rows = _find(stack, pl.DataFrame(keys, stack.keys.schema, orient="row")).reshape(-1, 2).T
    alone = np.array([second is None for _, second in pairs], bool)
    return rows[:, (rows[0] >= 0) & ((rows[1] >= 0) | alone)]


def _named(pairs: Ints, stack: Stack) -> tuple[Any, ...]:
    firsts, seconds = (stack.keys[end.clip(0)].rows() for end in pairs)
    partners = (None if row == NOBODY else key for row, key in zip(pairs[1], seconds, strict=True))
    return tuple(zip(firsts, partners, strict=True))


def _differing(old: Verdicts, new: Verdicts) -> list[int]:
    """Return the rows of the verdicts that only one of the two has."""
    ours, theirs = (
        {(kind, frozenset(pair)) for kind, pairs in vars(each).items() for pair in pairs.T.tolist()}
        for each in (old, new)
    )
    return [row for _, pair in ours ^ theirs for row in pair if row != NOBODY]
