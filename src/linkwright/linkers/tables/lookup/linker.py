"""Linking each record on its own, as a service must."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import logsumexp, softmax

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities, Origin
from linkwright.core.entity import Entity, label_texts
from linkwright.core.errors import LinkwrightError
from linkwright.core.source import EntitySource
from linkwright.core.system.progress import track
from linkwright.linkers.tables.lookup.explanation import LookupExplainer
from linkwright.linkers.tables.lookup.listing import Listing, keys_of
from linkwright.linkers.tables.lookup.properties import Claim, claims_of
from linkwright.linkers.tables.lookup.rows import Likeness, RowIndex
from linkwright.linkers.tables.lookup.terms import Terms
from linkwright.matching import GreedyMatcher, RankedMatcher
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.registry import Method, Request, make_linker

# Rows scored for each kind of likeness. Fixed, so that `top_k` changes no probability.
_DEPTH = 25
_SURE = 12.0


@dataclass(frozen=True, eq=False)
class _Prepared:
    target: Entities | EntitySource
    revision: object
    listing: Listing
    rows: RowIndex | None


class LookupLinker(BaseLinker):
    """Links each record to at most one entity, whatever other records come with it.

    The target is prepared once. A record's name, or an id in its place, finds candidates, and the
    properties that both sides name alike count for or against each. A `type` that the target uses
    keeps to that type. `score` is the log-odds against having no partner.

    Args:
        names: Finds candidates by name. By default, their spelling and codes are compared.
        top_k: How many candidates to list for each record.
    """

    _breaks_ties_by_position = False

    def __init__(self, names: BaseLinker | None = None, *, top_k: int = _DEPTH) -> None:
        self.matcher = GreedyMatcher(min_probability=0.5)
        self.top_k = self._depth_for(top_k, _DEPTH)
        self._names = copy.copy(names)
        if self._names is not None:
            self._names.matcher = RankedMatcher()
        # A list, so that copies of this linker share the latest target.
        self._latest: list[_Prepared] = []

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if isinstance(candidates.explainer, LookupExplainer):  # the search has scored them
            return candidates
        own = self._propose(candidates.source, self._latest[0].target, self.blocking)
        return own.keep(own.contains(candidates.sources, candidates.targets))

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        if blocking is not self.blocking:
            raise LinkwrightError("the lookup method takes no blocker")
        prepared = self._prepare(target)
        found: list[tuple[Any, ...]] = [(np.zeros(0, np.int64),) * 2 + (np.zeros(0),) * 2]
        kept = []
        for place, terms in enumerate(self._scored(source, prepared)):
            scores = terms.scores()
            chances = np.exp(scores - logsumexp(np.append(scores, 0))).round(6)
            best = np.argsort(-scores.round(6), kind="stable")[: self.top_k]
            kept.append(terms.take(best))
            found.append((np.full(len(best), place), terms.rows[best], scores[best], chances[best]))
        places, rows, scores, chances = map(np.concatenate, zip(*found, strict=True))
        listing = prepared.listing
        scored = Candidates.from_pairs(
            source, listing.entities, places, rows, scores.round(6), chances
        )
        return scored.explained_by(LookupExplainer(source, listing, kept))

    def listing(self, target: Entities | EntitySource) -> Listing:
        """Prepare a target, and return its rows."""
        return self._prepare(target).listing

    def _prepare(self, target: Entities | EntitySource) -> _Prepared:
        revision = getattr(target, "revision", None)
        for latest in self._latest[:]:
            if latest.target is target and latest.revision == revision:
                return latest
        listing = Listing(target)
        rows = RowIndex(listing) if self._names is None else None
        self._latest[:] = [prepared := _Prepared(target, revision, listing, rows)]
        return prepared

    def _scored(self, source: Entities, prepared: _Prepared) -> Iterator[Terms]:
        listing, index = prepared.listing, prepared.rows
        owners, labels = source.flat_labels()
        names: list[list[str]] = [[] for _ in range(len(source))]
        for owner, key in zip(owners.tolist(), keys_of(labels), strict=True):
            names[owner] += [key] if key else []
        likenesses = None if index is None else index.compare(source, names)
        proposals = self._proposed(source, prepared) if index is None else None

        for place in track(range(len(source)), "Looking up"):
            record, keys = source[place], names[place]
            claims, allowed = _split_types(claims_of(record, listing), len(listing.entities))
            support = sum((c.agreeing * c.worth for c in claims), np.zeros(len(allowed)))
            namesakes = listing.named(keys)
            if index is not None and likenesses is not None:
                likeness = next(likenesses)
                terms = index.weigh(likeness, _nearest(likeness, support, allowed, namesakes))
            else:
                assert proposals is not None
                terms = _with_namesakes(next(proposals), namesakes, keys, listing)
            if not keys:
                # Before its properties are heard, a record is as likely any row as any other.
                rows = _highest(support * allowed, ties=True)
                terms = Terms(rows, [None] * len(rows), 2 - math.log(len(allowed) + 1))
            elif not len(namesakes) and (row := _identified(record, listing)) is not None:
                terms = Terms(np.array([row]), [None], by_name={"id": np.array([_SURE])})
            terms = terms.take(allowed[terms.rows])
            weighed = {claim.name: claim.weigh(listing, terms.rows, keys) for claim in claims}
            yield replace(terms, by_property=weighed)

    def _proposed(self, source: Entities, prepared: _Prepared) -> Iterator[Terms]:
        """Yield what the linker of names finds for each record, with its log-odds as one term."""
        assert self._names is not None
        told = [column for column in source.properties if column.name == "pos"]
        bare = Entities(
            source.table.select("id", "labels"), pl.DataFrame(told), origin=Origin("names")
        )
        found = self._names.link(bare, prepared.target).candidates
        if found.probabilities is None:
            raise LinkwrightError(f"{type(self._names).__name__} gives no probabilities")
        positions, ids = prepared.listing.entities.positions, found.target.ids
        labels = found.target.names.gather(found.targets).fill_null("")
        if found.details is not None and "alias" in found.details:
            labels = found.details["alias"].fill_null(labels)
        for start, end in zip(found.offsets, found.offsets[1:], strict=False):
            rows = np.array([positions[ids[j]] for j in found.targets[start:end]], np.int64)
            if not len(rows):
                yield Terms(rows, [])
                continue
            # The chance that any is right is shared by score, so that namesakes get as much each.
            any_ = np.clip(found.probabilities[start:end].sum(), 1e-6, 1 - 1e-4)
            shares = np.maximum(softmax(found.scores[start:end]), 1e-12)
            log_odds = np.log(shares * any_ / (1 - any_))
            yield Terms(rows, labels[int(start) : int(end)].to_list(), by_name={"name": log_odds})


def _split_types(claims: list[Claim], size: int) -> tuple[list[Claim], Mask]:
    """Return the claims that are evidence, and the rows that a claim of a type allows."""
    types = [claim.agreeing for claim in claims if claim.name == "type" and claim.agreeing.any()]
    others = [claim for claim in claims if claim.name != "type"]
    return others, types[0] if types else np.ones(size, bool)


def _nearest(likeness: Likeness, support: Floats, allowed: Mask, namesakes: Ints) -> Ints:
    if not likeness.names:
        return namesakes
    views = likeness.by_name, likeness.by_row, likeness.by_name * (1 + support)
    return np.unique(np.concatenate([namesakes, *(_highest(view * allowed) for view in views)]))


def _highest(values: Floats, *, ties: bool = False) -> Ints:
    """Return the places of the highest values above 0, and if asked, of all that tie for first."""
    places = np.flatnonzero(values > 0)
    if len(places) <= _DEPTH:
        return places
    best = places[np.argpartition(-values[places], _DEPTH)[:_DEPTH]]
    return np.union1d(best, np.flatnonzero(values == values.max())) if ties else best


def _with_namesakes(terms: Terms, namesakes: Ints, keys: list[str], listing: Listing) -> Terms:
    """Add the rows of the same name that a search for a few candidates had no room for."""
    found, missed = np.isin(terms.rows, namesakes), np.setdiff1d(namesakes, terms.rows)
    if not found.any() or not len(missed):
        return terms
    written = dict(listing.names.filter(pl.col("key").is_in(keys)).select("row", "value").rows())
    scores = terms.scores()
    return Terms(
        np.append(terms.rows, missed),
        [*terms.labels, *(written[row] for row in missed.tolist())],
        by_name={"name": np.append(scores, np.full(len(missed), scores[found].min()))},
    )


def _identified(record: Entity, listing: Listing) -> int | None:
    origin = listing.entities.origin
    if origin.rows is not None and origin.id_column is None:  # row numbers name nothing
        return None
    return listing.find(label_texts(record)[0].strip())


def from_request(method: Method, request: Request) -> LookupLinker:
    """Make a lookup that finds a table's rows by spelling, and other targets by their default."""
    options = request.options
    if by_spelling(request.target):
        if options.encoder not in (None, "none") or options.preset:
            raise LinkwrightError("the lookup method compares a table's rows without a model")
        return LookupLinker(**options.given("top_k"))
    task = getattr(request.target, "task", None) or "el"
    _, names = make_linker(None, replace(request, task=task, options=replace(options, top_k=None)))
    return LookupLinker(names, **options.given("top_k"))


def by_spelling(target: Entities | EntitySource) -> bool:
    """Tell a table, whose rows are compared as text, from a vocabulary of concepts or senses."""
    return isinstance(target, Entities) and target.origin.rows is not None
