"""Linking each record on its own, as a service must."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import expit, softmax

from linkwright.blocking import BlockingStrategy
from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities, Origin
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Account
from linkwright.core.internal import internal
from linkwright.core.source import EntitySource
from linkwright.core.system.progress import track
from linkwright.linkers.tables.lookup.listing import Listing
from linkwright.linkers.tables.lookup.rows import RowIndex
from linkwright.linkers.tables.lookup.scoring import DEPTH, Batch, Proposal
from linkwright.matching import GreedyMatcher, RankedMatcher
from linkwright.pipeline.judge import shipped_judges
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.registry import Method, Request, make_linker
from linkwright.text.scripts import in_other_script, other_script_share

# From `scripts/lookup_weights.py --fit`.
JUDGES = shipped_judges(__package__)
_RECORDS_PER_STEP = 1000
_NO_RIVAL, _TIE, _CLEAR_LEAD = -6.0, 0.01, 3.0
_SCORED = pl.Schema(
    {"own": float, "properties": float, "conflict": float, "slip": float, "source": int, "row": int}
)


class _Prepared:
    """A target, and what is worked out from it once."""

    def __init__(self, target: Entities | EntitySource, *, by_spelling: bool) -> None:
        self.target, self.revision = target, getattr(target, "revision", None)
        self.listing, self._by_spelling = Listing(target), by_spelling
        self._is_latin = other_script_share(self.listing.names["value"]) <= 0.5
        self._indexes: dict[bool, RowIndex] = {}

    def by_sound(self, source: Entities) -> Mask:
        """Mark the records that have a name in Latin letters where the target has not, or back."""
        return np.asarray(
            in_other_script(source.names).fill_null(False).to_numpy() == self._is_latin
        )

    def batch(self, source: Entities, by_sound: bool) -> Batch:
        if self._by_spelling and by_sound not in self._indexes:
            self._indexes[by_sound] = RowIndex(self.listing.entities, by_sound=by_sound)
        return Batch(source, self.listing, self._indexes.get(by_sound))


@dataclass(frozen=True, eq=False)
class _Explainer:
    """Scores a pair again, from what was `proposed` for each record."""

    source: Entities
    prepared: _Prepared
    proposed: dict[int, Proposal]

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        own = self.source.positions[source.id]
        row, found = self.prepared.listing.entities.positions[target.id], self.proposed[own]
        if not len(places := np.flatnonzero(found.rows == row)):
            return None
        record = self.source.take([own])
        batch = self.prepared.batch(record, bool(self.prepared.by_sound(record)[0]))
        return batch.account(
            row, found.by, float(found.log_odds[places[0]]), found.labels[places[0]]
        )


class LookupLinker(BaseLinker):
    """Links each record to at most one entity, whatever other records come with it.

    The target is prepared once. A record's name, or an id in its place, finds candidates, and the
    properties that both sides name alike count for or against each. A `type` that the target uses
    keeps to that type. `score` is the pair's own log-odds.

    Args:
        names: Finds candidates by name. By default, the judge of tables compares them.
        top_k: How many candidates to list for each record.
    """

    _breaks_ties_by_position = False

    def __init__(self, names: BaseLinker | None = None, *, top_k: int = DEPTH) -> None:
        self.matcher = GreedyMatcher(min_probability=0.5)
        self.top_k = self._depth_for(top_k, DEPTH)
        self._names = copy.copy(names)
        if self._names is not None:
            self._names.matcher = RankedMatcher()
        # A list, so that copies of this linker share the latest target.
        self._latest: list[_Prepared] = []

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        if job.scored and candidates.probabilities is not None:  # a subclass may drop them
            return candidates
        own = self._propose(candidates.source, self._latest[0].target, self.blocking)
        return own.keep(own.contains(candidates.sources, candidates.targets))

    def _propose(
        self, source: Entities, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> Candidates:
        if blocking is not self.blocking:
            raise LinkwrightError("the lookup method takes no blocker")
        pairs = self.judged(source, target)
        if self._impossible is not None:
            pairs = pairs.keep(~self._impossible(pairs))
        pairs = replace(pairs, probabilities=_chances(pairs).round(6), details=None)
        return pairs.keep(pairs.ranks <= self.top_k)

    def _scores_as_it_proposes(
        self, target: Entities | EntitySource, blocking: BlockingStrategy
    ) -> bool:
        return True

    @internal
    def judged(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        """Return all candidates with their own log-odds. Their details add a `lead` to `scores`."""
        prepared = self._prepare(target)
        proposed: dict[int, Proposal] = {}
        scored = [pl.DataFrame(schema=_SCORED)]
        by_sound = prepared.by_sound(source)
        steps = [
            (members[start : start + _RECORDS_PER_STEP], sound)
            for sound in (False, True)
            for members in [np.flatnonzero(by_sound == sound)]
            for start in range(0, len(members), _RECORDS_PER_STEP)
        ]
        for members, sound in track(steps if len(prepared.listing.entities) else [], "Looking up"):
            part = source.take(members)
            batch = prepared.batch(part, sound)
            found = list(batch.proposals(self._proposed(part, prepared) if self._names else None))
            proposed.update(zip(members.tolist(), found, strict=True))
            records = np.repeat(np.arange(len(found)), [len(each.rows) for each in found])
            rows = np.concatenate([each.rows for each in found])
            start = np.concatenate([each.log_odds for each in found])
            spelled = np.array([each.by == "spelling" for each in found])[records]
            scores = batch.scores(records, rows, start, spelled)
            scored.append(scores.with_columns(source=members[records], row=rows).cast(_SCORED))
        all_ = pl.concat(scored)
        # Namesakes lead together.
        own = pl.col("own")
        runner_up = own.filter(own < own.max() - _TIE).max().over("source").fill_null(_NO_RIVAL)
        all_ = all_.with_columns(lead=(own - runner_up).clip(0, _CLEAR_LEAD))
        pairs = Candidates.from_pairs(
            source,
            prepared.listing.entities,
            all_["source"],
            all_["row"],
            all_["own"],
            details=all_,
        )
        return pairs.explained_by(_Explainer(source, prepared, proposed))

    def listing(self, target: Entities | EntitySource) -> Listing:
        """Prepare a target, and return its rows."""
        return self._prepare(target).listing

    def _prepare(self, target: Entities | EntitySource) -> _Prepared:
        revision = getattr(target, "revision", None)
        for latest in self._latest[:]:
            if latest.target is target and latest.revision == revision:
                return latest
        self._latest[:] = [prepared := _Prepared(target, by_spelling=self._names is None)]
        return prepared

    def _proposed(self, source: Entities, prepared: _Prepared) -> Iterator[Proposal]:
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
        listed = labels.to_list()
        for start, end in zip(found.offsets, found.offsets[1:], strict=False):
            rows = np.array([positions[ids[j]] for j in found.targets[start:end]], np.int64)
            if not len(rows):
                yield Proposal.alike("name", rows)
                continue
            # The chance that any is right is shared by score, so that namesakes get as much each.
            any_ = np.clip(found.probabilities[start:end].sum(), 1e-6, 1 - 1e-4)
            shares = np.maximum(softmax(found.scores[start:end]), 1e-12)
            log_odds = np.log(shares * any_ / (1 - any_))
            yield Proposal("name", rows, log_odds, listed[start:end])


def _chances(pairs: Candidates) -> Floats:
    """Let each record's candidates share the probability with "none of them".

    The tables' judge expects rivals from both sides to follow. In their place, the chance that any
    of the candidates it judged is right, and how they share it, have weights of their own.
    """
    assert pairs.details is not None
    conflict, firsts = pairs.details["conflict"].to_numpy(), pairs.offsets[pairs.sources]
    judged = ~np.isnan(conflict)
    claims = np.where(judged, JUDGES["share"].log_odds(pairs.details), pairs.scores)
    highest = np.full(len(pairs.source), -np.inf)
    np.maximum.at(highest, pairs.sources, claims)
    odds = np.exp(claims - highest[pairs.sources])
    total = np.bincount(pairs.sources, odds)[pairs.sources]
    # Having no rival is no reason to forgive another given name or house number, as a twin's.
    raised = JUDGES["any"].log_odds(pairs.details)
    by_best = (raised - conflict * np.maximum(raised - pairs.scores, 0))[firsts]
    any_ = np.where(judged, by_best, pairs.scores[firsts] + np.log(total))
    return np.asarray(expit(any_) * odds / total)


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
