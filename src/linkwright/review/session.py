"""`Review`: everything that a page or a script does with a person's decisions."""

from collections import Counter
from typing import Any

from linkwright.core.arrays import Floats
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.linkers.dedupe.result import write_results
from linkwright.pipeline.deciding import has_exclusive_targets
from linkwright.review import exports, items, listing
from linkwright.review.audit import Audit
from linkwright.review.base import BaseReview
from linkwright.review.decisions import ReviewedLinks, Verdict, accepted_pairs, verdicts_of
from linkwright.review.identity import Side
from linkwright.review.inputs import Inputs
from linkwright.review.journal import Decision, Journal
from linkwright.review.order import least_certain_first
from linkwright.review.store import Reference


class Review(BaseReview[Links]):
    """Links two data sets, and keeps a person's decisions on the links. Threads may share one.

    Args:
        database: The SQLite file, which is made if missing. A review goes on where it stopped.
        options: Those of `linkwright.link`.
    """

    kind = "links"
    _audit: Audit | None
    _links: ReviewedLinks

    def __init__(self, source: Any, target: Any, database: PathLike, **options: Any) -> None:
        self._inputs = Inputs(source, target, options)
        super().__init__(database)

    def queue(self, limit: int = 20, offset: int = 0) -> list[str]:
        """Return the ids of sources with an undecided link or a near miss, least certain first."""
        return listing.page(self._queue, limit, offset)

    def sources(
        self,
        state: str = "all",
        *,
        query: str = "",
        min_probability: float = 0,
        max_probability: float = 1,
    ) -> list[str]:
        """Return the ids of the sources that meet all of these conditions.

        Args:
            state: `open` is the queue, and `linked` its part with links. `unlinked` have neither a
                link nor a "no match". `decided`, `accepted`, `rejected` and `no match` list the
                latest decision first.
            query: An id, or words of a name. The best fit comes first.
            min_probability: With `max_probability`, bounds on what the linker gave a source's
                weakest link, or else its best candidate.
        """
        listing.check_filters(state, listing.STATES, min_probability, max_probability)
        with self._lock:
            source = self._links.source
            ids = listing.in_state(state, self._links, self._verdicts, self._queue)
            if query := query.strip():
                wanted = set(ids)
                ids = [id_ for id_ in self._source.matching(query) if id_ in wanted]
            if (min_probability, max_probability) == (0, 1):
                return list(ids)
            chances = self._required(listing.source_probabilities(self._base))
            within = (chances >= min_probability) & (chances <= max_probability)
            return [id_ for id_ in ids if within[source.positions[id_]]]

    def item(self, source_id: str) -> dict[str, Any]:
        """Return a source's fields, sentence and decision, and its candidates with evidence."""
        with self._lock:
            source = self._source.shown(source_id)
            audited = [target for owner, target in self._audited if owner == source_id]
            verdict = self._verdict(source_id)
            return items.describe(source, self._links, self._target, verdict, audited)

    def search(
        self, query: str, limit: int = 10, source_id: str | None = None
    ) -> list[dict[str, Any]]:
        """Find targets by name or id, and mark how they differ from a source if one is given."""
        require_positive("limit", limit)
        with self._lock:
            source = None if source_id is None else self._source.shown(source_id)
            ids = self._target.search(query.strip(), limit) if query.strip() else []
            found = map(self._target.shown, ids)
            if source is None:
                return [items.summary(entity) for entity in found]
            return [items.as_candidate(entity, source, self._links) for entity in found]

    def progress(self) -> dict[str, Any]:
        """Count the sources, the links and the decisions."""
        with self._lock:
            verdicts = self._verdicts.values()
            pairs = Counter(right for verdict in verdicts for right in verdict.targets.values())
            return {
                "source": self._source.name,
                "target": self._target.name,
                "sources": len(self._links.source),
                "links": len(self._links),
                "undecided_links": int(self._links.undecided.sum()),
                "remaining": len(self._queue),
                "decided": len(verdicts),
                "finished": len(self._verdicts.keys() - self._queue),
                "accepted": pairs[True],
                "rejected": pairs[False],
                "no_match": sum(verdict.status == "no match" for verdict in verdicts),
                **self._journal.counts(),
            }

    def accept(
        self, source_id: str, target_id: str, *, also: bool = False, move: bool = False
    ) -> None:
        """Confirm a link, or put any other target in place of the source's links.

        Args:
            also: Keep the source's other links.
            move: Reject the links of other sources to this target, in the same step. Matching one
                to one needs that where such a link is accepted or known.
        """
        with self._lock:
            self._source.get(source_id)
            target_id = self._target.get(target_id).id
            linked = items.linked_targets(self._links, source_id)
            holders = self._links.holders(target_id)
            holders.pop(source_id, None)
            if self._one_to_one and not move and not all(holders.values()):
                raise LinkwrightError(
                    f"links are one to one, and {min(holders)!r} has {target_id!r}; move it"
                )
            if self._one_to_one and also and set(linked) - {target_id}:
                raise LinkwrightError(f"links are one to one, and {source_id!r} has one already")
            step = [self._rejection(holder, target_id) for holder in holders if move]
            if also or target_id in linked:
                closes = not self._open(source_id, target_id)
                step.append(Decision("accept", source_id, target_id, closes))
            else:
                step += [Decision("reject", source_id, replaced) for replaced in linked]
                step.append(Decision("replace", source_id, target_id, True))
            self._decide(step)

    def accept_above(self, probability: float, *, dry_run: bool = False) -> int:
        """Accept every undecided link of at least this probability in one step, and count them.

        Links that an audit still asks about are left to it.

        Args:
            dry_run: Only count.
        """
        listing.check_probability(probability)
        with self._lock:
            links, audited = self._links, set(self._audited)
            likely = self._required(links.candidates.probabilities) >= probability
            pairs = [pair for pair in links.among(links.undecided & likely) if pair not in audited]
            if not dry_run:
                settled = {*pairs, *accepted_pairs(self._verdicts)}
                still_open = {s for s, _ in set(links.pairs()) - settled}
                self._decide([Decision("accept", s, t, s not in still_open) for s, t in pairs])
            return len(pairs)

    def reject(self, source_id: str, target_id: str) -> None:
        """Rule out one pair. Relinking may find the source another target."""
        with self._lock:
            self._source.get(source_id)
            self._decide([self._rejection(source_id, self._target.get(target_id).id)])

    def no_match(self, source_id: str, *, keep_confirmed: bool = False) -> None:
        """Say that a source has no target at all.

        Args:
            keep_confirmed: Say only that it has none besides its accepted and known links.
        """
        with self._lock:
            self._source.get(source_id)
            linked = items.linked_targets(self._links, source_id)
            kept = [t for t in linked if keep_confirmed and not self._links.holders(t)[source_id]]
            step = [Decision("reject", source_id, t) for t in linked if kept and t not in kept]
            step += [Decision("accept", source_id, target, True) for target in kept]
            self._decide(step or [Decision("no match", source_id, None, True)])

    def relink(self) -> dict[str, int]:
        """Link again, learning from all decisions, and count the links `added` and `removed`."""
        with self._lock:
            before = set(self._links.pairs())
            self._learn()
            after = set(self._links.pairs())
            return {"added": len(after - before), "removed": len(before - after)}

    def start_audit(self, size: int = 50, seed: int = 0) -> dict[str, Any] | None:
        """Draw undecided links at random, in place of any earlier sample, and return `audit()`."""
        with self._lock:
            journal = self._journal
            audit = Audit.draw(self._links, size, seed, journal.latest, journal.learned)
            pairs = [(self._source.refer(s), self._target.refer(t)) for s, t in audit.pairs]
            self._store.put("audit", [pairs, audit.population, audit.drawn_after, audit.learned])
            self._audit = audit
            self._revision += 1
            return self.audit()

    def audit(self) -> dict[str, Any] | None:
        """Return the sample's `remaining` source ids, or `None` if none was drawn.

        When none remain, `precision` and `interval` are those of the links that were undecided
        at the draw. `outdated` says that other decisions or relinking have changed those since.
        """
        with self._lock:
            if (audit := self._audit) is None:
                return None
            later = {made.source_id for made in self._journal.decisions(after=audit.drawn_after)}
            others = later - {source for source, _ in audit.pairs}
            outdated = bool(others) or self._journal.learned != audit.learned
            return audit.report(self._verdicts) | {"outdated": outdated}

    def links(self) -> Links:
        """Return the links as they stand. Their table has a column `reviewed`."""
        return self._links

    def export(
        self,
        path: PathLike,
        *,
        join: bool = False,
        keep_unmatched: bool = False,
        rejected: PathLike | None = None,
    ) -> None:
        """Write the links as `write_links` does, with the reviewed ones marked.

        Args:
            rejected: Where to write the rejected pairs and each "no match", for `link`'s option of
                that name. Beside `links.csv` it is `links.rejected.csv` by default.
        """
        with self._lock:
            rejected = rejected or exports.path_beside(path, "rejected")
            denied = exports.rejections(self._verdicts, self._source, self._target)
            exports.write_reviewed(self._links, denied, path, join, keep_unmatched)
            write_results(denied, rejected)

    @internal
    def rules(self) -> dict[str, bool]:
        base = self._base
        return {
            "one_to_one": self._one_to_one,
            "exclusive": has_exclusive_targets(base),
            "probabilities": base.candidates.probabilities is not None,
        }

    @internal
    def lines(self, ids: list[str]) -> list[dict[str, Any]]:
        with self._lock:
            chances = listing.source_probabilities(self._base)
            return [items.line(id_, self._links, self._verdict(id_), chances) for id_ in ids]

    @property
    def _one_to_one(self) -> bool:
        return getattr(self._base.matcher, "one_per_target", False)

    @property
    def _audited(self) -> list[tuple[str, str]]:
        return self._audit.waiting(self._verdicts) if self._audit else []

    def _resume(self) -> None:
        inputs, store = self._inputs, self._store
        self._target = Side(inputs.target, "target", store)
        # Only linking finds the mentions of plain text.
        first = inputs.link({}) if inputs.source.origin.kind == "text" else None
        sources = inputs.source if first is None else first.source
        self._source = Side(sources, "source", store)
        self._ties = sources.neutral_order("review")

        self._journal = journal = Journal(store, self._source, self._target)
        self._audit = None
        if stored := store.get("audit"):
            find_source, find_target = self._source.find, self._target.find
            ends = [(find_source(Reference(*s)), find_target(Reference(*t))) for s, t in stored[0]]
            self._audit = Audit([(s, t) for s, t in ends if s and t], *stored[1:])

        taught = journal.decisions(up_to=journal.learned)
        self._base = self._link(journal.learned) if taught or first is None else first
        for side in self._source, self._target:
            store.put(side.role, side.description)
        self._refresh()

    def _link(self, step: int) -> Links:
        return self._inputs.link(verdicts_of(self._journal.decisions(up_to=step)))

    def _verdict(self, source_id: str) -> Verdict:
        return self._verdicts.get(source_id, Verdict())

    def _required(self, probabilities: Floats | None) -> Floats:
        if probabilities is None:
            raise LinkwrightError("this method gives no probabilities")
        return probabilities

    def _open(self, source_id: str, target_id: str) -> bool:
        """Tell whether the source has another link that is still to be decided."""
        settled = {target_id, *self._verdict(source_id).accepted}
        return not settled.issuperset(items.linked_targets(self._links, source_id))

    def _rejection(self, source_id: str, target_id: str) -> Decision:
        verdict = self._verdict(source_id)
        if set(verdict.accepted) - {target_id}:
            return Decision("reject", source_id, target_id, not self._open(source_id, target_id))
        return Decision("reject", source_id, target_id, verdict.status == "no match")

    def _refresh(self) -> None:
        self._verdicts = verdicts_of(self._journal.decisions())
        self._revision += 1
        self._links = ReviewedLinks(self._base, self._verdicts, self._target)
        self._queue = least_certain_first(self._links, self._verdicts, self._ties)
