"""Each record's candidates in a prepared target, their log-odds, and the evidence for them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import fuzz

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entities import Entities
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.tables.columns import MISSING, Agreement
from linkwright.linkers.tables.explanation import account
from linkwright.linkers.tables.lookup.listing import Listing, facts_of, keys_of
from linkwright.linkers.tables.lookup.properties import Property
from linkwright.linkers.tables.lookup.rows import RowIndex
from linkwright.pipeline.explaining import quoted, versus

# Rows scored for each kind of likeness. Fixed, so that `top_k` changes no probability.
DEPTH = 25
_SURE = 12.0
# Two names conflict too if neither is covered this far by the other.
_UNLIKE = 0.35, 0.5
_CONFLICTS = ("another person", "another address", "another value", "opposites", "generation")


class Proposal(NamedTuple):
    """One record's candidates.

    Args:
        by: What found them: `spelling`, another linker's `name`, an `id`, or `properties` alone.
        log_odds: Before the properties are heard. The judge weighs spelling with them instead.
        labels: The name of each row that another linker matched.
    """

    by: str
    rows: Ints
    log_odds: Floats
    labels: list[str]

    @classmethod
    def alike(cls, by: str, rows: Ints, log_odds: float = 0.0) -> "Proposal":
        """Propose rows that nothing has told apart so far."""
        return cls(by, rows, np.full(len(rows), log_odds), [""] * len(rows))


class Batch:
    """Records that are scored together for speed. None has any effect on another.

    Args:
        index: The target's rows, if they are found by spelling.
    """

    def __init__(self, source: Entities, listing: Listing, index: RowIndex | None) -> None:
        self._source, self._listing, self._index = source, listing, index
        self._records = None if index is None else index.records(source)
        self._claims = {
            name: listing.property(name).claims(facts)
            for name, facts in sorted(facts_of(source).items())
            if name in listing.facts
        }
        self._types = self._claims.pop("type", None)

    def proposals(self, by_linker: Iterator[Proposal] | None) -> Iterator[Proposal]:
        """Yield each record's candidates, given those that a linker of names has found."""
        listing, size = self._listing, len(self._listing.entities)
        owners, labels = self._source.flat_labels()
        keys = keys_of(labels)
        places, bearers = listing.named(keys)
        written, keyed = labels.to_list(), keys.to_list()
        cosines = self._index.cosines(self._records) if self._index and self._records else None
        for record in range(len(self._source)):
            own = slice(*map(int, owners.searchsorted([record, record + 1])))
            names = list(filter(None, keyed[own]))
            support = sum(
                (each.support(record, size) for each in self._claims.values()), np.zeros(size)
            )
            allowed = self._allowed(record, size)
            namesakes = np.unique(bearers[slice(*places.searchsorted([own.start, own.stop]))])
            if cosines is not None:
                by_name, by_row = next(cosines)
                views = by_name, by_row, (by_name + 0.1) * support
                rows = np.concatenate([namesakes, *(_highest(view * allowed) for view in views)])
                found = Proposal.alike("spelling", np.unique(rows))
            else:
                assert by_linker is not None
                found = _with_namesakes(next(by_linker), namesakes, names, listing)
            if not names:
                # Before its properties are heard, a record is as likely any row as any other.
                rows = _highest(support * allowed, ties=True)
                found = Proposal.alike("properties", rows, 2 - math.log(size + 1))
            elif not len(namesakes) and (row := _identified(written[own][0], listing)) is not None:
                found = Proposal.alike("id", np.array([row]), _SURE)
            kept = allowed[found.rows]
            chosen = np.array(found.labels, object)[kept].tolist()
            yield Proposal(found.by, found.rows[kept], found.log_odds[kept], chosen)

    def scores(self, records: Ints, rows: Ints, start: Floats, by_spelling: Mask) -> pl.DataFrame:
        """Score pairs, each from its proposal's log-odds, or else by the judge.

        Returns:
            Their `own` log-odds, and what the `properties` say by themselves. Where the judge has
            compared the names, also how surely they are in `conflict`, or differ by a `slip`.
        """
        found = {name: each.agreement(records, rows) for name, each in self._claims.items()}
        said = sum(
            (self._claims[n].log_odds(each) for n, each in found.items()), np.zeros(len(rows))
        )
        scores, judged = start + said, np.flatnonzero(by_spelling)
        conflict, slip = np.full(len(rows), np.nan), np.zeros(len(rows))
        if self._index and self._records and len(judged):
            measured, _ = self._index.measure(self._records, records[judged], rows[judged])
            against = [measured.features.get(name, np.zeros(len(judged))) for name in _CONFLICTS]
            against.append(np.interp(measured.features["name covered, more"], _UNLIKE, (1, 0)))
            conflict[judged] = np.nan_to_num(against).max(axis=0)
            slip[judged] = _slips(measured.features) * (1 - conflict[judged])
            model, weighed = self._index.judging(measured, self._compared(found, judged))
            scores[judged] = model.log_odds(weighed)
        told = {"properties": said, "conflict": conflict, "slip": slip}
        return pl.DataFrame({"own": scores.round(5), **told})

    def account(self, row: int, by: str, start: float, label: str) -> Account:
        """Return the evidence for a candidate of the only record."""
        only, rows, listing = np.zeros(1, np.int64), np.array([row]), self._listing
        found = {name: each.agreement(only, rows) for name, each in self._claims.items()}
        found = {name: each for name, each in found.items() if each.levels[0] != MISSING}
        ours = {name: self._claims[name].values.to_list() for name in found}
        theirs = {name: listing.values(name, row) for name in found}
        if by == "spelling" and self._index and self._records:
            measured, views = self._index.measure(self._records, only, rows)
            for side, values in ((views.left, ours), (views.right, theirs)):
                side.written |= {name: pl.Series(["; ".join(own)]) for name, own in values.items()}
            judged = self._index.judging(measured, self._compared(found, only))
            return replace(account(*judged, views, 0, 0), competes=False, exclusive=False)
        evidence = [
            Evidence(
                name, versus(ours[name], theirs[name]), float(self._claims[name].log_odds(each)[0])
            )
            for name, each in found.items()
        ]
        if by == "properties":
            return Account(evidence, start)
        names = self._source.flat_labels()[1].to_list()
        detail = (
            versus(
                max(names, key=partial(fuzz.token_sort_ratio, label, processor=str.lower)), label
            )
            if by == "name"
            else f"{quoted(names[0])} is its id, and nobody's name"
        )
        return Account([Evidence(by, detail, start), *evidence], 0.0)

    def _compared(
        self, found: dict[str, Agreement], pairs: Ints
    ) -> dict[str, tuple[Property, Agreement]]:
        return {
            name: (self._claims[name].property, each.take(pairs)) for name, each in found.items()
        }

    def _allowed(self, record: int, size: int) -> Mask:
        """Mark the rows of the record's type, if the target has that type, and else all."""
        typed = (
            np.zeros(size, bool) if self._types is None else self._types.support(record, size) > 0
        )
        return typed if typed.any() else ~typed


def _slips(features: dict[str, Floats]) -> Mask:
    """Mark names with the same words but for a letter or two, as in a record typed in haste."""
    same_words = (features["rarest lone word, more"] == 0) & (features["name spelling"] > 0.85)
    return np.asarray(same_words & (features["respelt word, more"] > 0))


def _highest(values: Floats, *, ties: bool = False) -> Ints:
    """Return the places of the highest values above 0, and if asked, of all that tie for first."""
    places = np.flatnonzero(values > 0)
    if len(places) <= DEPTH:
        return places
    best = places[np.argpartition(-values[places], DEPTH)[:DEPTH]]
    return np.union1d(best, np.flatnonzero(values == values.max())) if ties else best


def _with_namesakes(
    found: Proposal, namesakes: Ints, keys: list[str], listing: Listing
) -> Proposal:
    """Add the rows of the same name that a search for a few candidates had no room for."""
    if set(found.rows.tolist()).issuperset(namesakes.tolist()):
        return found
    among, missed = np.isin(found.rows, namesakes), np.setdiff1d(namesakes, found.rows)
    if not among.any():
        return found
    written = dict(listing.names.filter(pl.col("key").is_in(keys)).select("row", "value").rows())
    return Proposal(
        found.by,
        np.append(found.rows, missed),
        np.append(found.log_odds, np.full(len(missed), found.log_odds[among].min())),
        [*found.labels, *(written[row] for row in missed.tolist())],
    )


def _identified(name: str, listing: Listing) -> int | None:
    origin = listing.entities.origin
    if origin.rows is not None and origin.id_column is None:  # row numbers name nothing
        return None
    return listing.find(name.strip())
