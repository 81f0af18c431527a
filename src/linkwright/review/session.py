"""`Review`: everything that a page or a script does with a person's decisions."""

import threading
from collections import Counter
from typing import Any, Self

from linkwright.core.errors import LinkwrightError, require_positive, warn
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.formats import write_links
from linkwright.review import items
from linkwright.review.audit import Audit
from linkwright.review.decisions import Decision, ReviewedLinks, Verdict, verdicts_of
from linkwright.review.identity import Side
from linkwright.review.inputs import Inputs
from linkwright.review.order import least_certain_first
from linkwright.review.store import Reference, Store


class Review:
    """Links two data sets, and keeps a person's decisions on the links. Threads may share one.

    Args:
        database: The SQLite file, which is made if missing. A review goes on where it stopped.
        options: Those of `linkwright.link`.
    """

    _log: list[Decision]
    _audit: Audit | None
    _learned: int
    _base: Links
    _links: ReviewedLinks

    def __init__(self, source: Any, target: Any, database: PathLike, **options: Any) -> None:
        self._lock = threading.RLock()
        self._inputs = Inputs(source, target, options)
        self._store = Store(database)
        try:
            self._resume()
        except BaseException:
            self._store.close()
            raise

    def queue(self, limit: int = 20, offset: int = 0) -> list[str]:
        """Return the ids of sources with an undecided link or a near miss, least certain first."""
        if min(limit, offset) < 0:
            raise LinkwrightError("limit and offset must be 0 or more")
        return self._queue[offset : offset + limit]

    def item(self, source_id: str) -> dict[str, Any]:
        """Return a source's fields, sentence and decision, and its candidates with evidence."""
        with self._lock:
            source = self._source.get(source_id)
            waiting = self._audit.waiting(self._verdicts) if self._audit else []
            audited = [target for owner, target in waiting if owner == source_id]
            verdict = self._verdicts.get(source_id, Verdict())
            return items.describe(source, self._links, self._target, verdict, audited)

    def search(
        self, query: str, limit: int = 10, source_id: str | None = None
    ) -> list[dict[str, Any]]:
        """Find targets by name or id, and mark how they differ from a source if one is given."""
        require_positive("limit", limit)
        with self._lock:
            source = None if source_id is None else self._source.get(source_id)
            found = self._inputs.search(query.strip(), limit) if query.strip() else []
            return [items.summary(entity, source) for entity in found]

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
                "accepted": pairs[True],
                "rejected": pairs[False],
                "no_match": sum(verdict.closed and not verdict.accepted for verdict in verdicts),
                "decisions": len(self._log),
                "since_relink": sum(made.number > self._learned for made in self._log),
                "set_aside": self._set_aside,
            }

    def accept(self, source_id: str, target_id: str, *, also: bool = False) -> None:
        """Confirm a link, or put any other target in place of the source's links.

        Args:
            also: Keep the source's other links.
        """
        with self._lock:
            self._source.get(source_id)
            target_id = self._target.get(target_id).id
            if also or target_id in items.linked_targets(self._links, source_id):
                self._decide("accept", source_id, target_id, not self._open(source_id, target_id))
            else:
                self._decide("replace", source_id, target_id, True)

    def reject(self, source_id: str, target_id: str) -> None:
        """Rule out one pair. Relinking may find the source another target."""
        with self._lock:
            self._source.get(source_id)
            target_id = self._target.get(target_id).id
            verdict = self._verdicts.get(source_id, Verdict())
            if set(verdict.accepted) - {target_id}:
                closes = not self._open(source_id, target_id)
            else:
                closes = verdict.closed and not verdict.accepted
            self._decide("reject", source_id, target_id, closes)

    def no_match(self, source_id: str) -> None:
        """Say that a source has no target at all."""
        with self._lock:
            self._decide("no match", source_id, None, True)

    def undo(self) -> str | None:
        """Take back the last decision, and return its source's id, or `None` if there is none.

        If relinking has learned from that decision, this links again without it.
        """
        with self._lock:
            if not self._log:
                return None
            *log, last = self._log
            base = self._link(log) if last.number <= self._learned else self._base
            self._store.remove(last.number)
            self._log, self._base = log, base
            self._refresh()
            return last.source_id

    def relink(self) -> dict[str, int]:
        """Link again, learning from all decisions, and count the links `added` and `removed`."""
        with self._lock:
            before, base = set(self._links.pairs()), self._link(self._log)
            self._store.put("learned", self._latest)
            self._base, self._learned = base, self._latest
            self._refresh()
            after = set(self._links.pairs())
            return {"added": len(after - before), "removed": len(before - after)}

    def start_audit(self, size: int = 50, seed: int = 0) -> dict[str, Any] | None:
        """Draw undecided links at random, in place of any earlier sample, and return `audit()`."""
        with self._lock:
            audit = Audit.draw(self._links, size, seed, self._latest, self._learned)
            pairs = [(self._source.refer(s), self._target.refer(t)) for s, t in audit.pairs]
            self._store.put("audit", [pairs, audit.population, audit.drawn_after, audit.learned])
            self._audit = audit
            return self.audit()

    def audit(self) -> dict[str, Any] | None:
        """Return the sample's `remaining` source ids, or `None` if none was drawn.

        When none remain, `precision` and `interval` are those of the links that were undecided
        at the draw. `outdated` says that other decisions or relinking have changed those since.
        """
        with self._lock:
            if (audit := self._audit) is None:
                return None
            later = {made.source_id for made in self._log if made.number > audit.drawn_after}
            others = later - {source for source, _ in audit.pairs}
            outdated = bool(others) or self._learned != audit.learned
            return audit.report(self._verdicts) | {"outdated": outdated}

    def links(self) -> Links:
        """Return the links as they stand. Their table has a column `reviewed`."""
        return self._links

    def export(self, path: PathLike, *, join: bool = False, keep_unmatched: bool = False) -> None:
        """Write the links as `write_links` does, with the reviewed ones marked."""
        write_links(self._links, path, join=join, keep_unmatched=keep_unmatched)

    def close(self) -> None:
        """Let go of the database. Every decision is in it already."""
        with self._lock:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def _latest(self) -> int:
        return self._log[-1].number if self._log else 0

    def _resume(self) -> None:
        inputs, store = self._inputs, self._store
        self._target = Side(inputs.target, "target", store)
        # Only linking finds the mentions of plain text.
        first = inputs.link({}) if inputs.source.origin.kind == "text" else None
        sources = inputs.source if first is None else first.source
        self._source = Side(sources, "source", store)
        self._ties = sources.neutral_order("review")

        self._log = []
        entries = store.entries()
        for number, action, source, target, closes in entries:
            source_id, target_id = self._source.find(source), target and self._target.find(target)
            if source_id is not None and (target is None or target_id is not None):
                self._log.append(Decision(number, action, source_id, target_id, closes))
        self._set_aside = len(entries) - len(self._log)
        if self._set_aside:
            warn(
                f"{store.path}: {self._set_aside:,} of {len(entries):,} decisions are about rows "
                "that are gone or changed; they are kept, and count again if the rows return"
            )
        self._audit = None
        if stored := store.get("audit"):
            find_source, find_target = self._source.find, self._target.find
            ends = [(find_source(Reference(*s)), find_target(Reference(*t))) for s, t in stored[0]]
            self._audit = Audit([(s, t) for s, t in ends if s and t], *stored[1:])

        self._learned = store.get("learned", 0)
        learned = [made for made in self._log if made.number <= self._learned]
        self._base = self._link(learned) if learned or first is None else first
        for side in self._source, self._target:
            store.put(side.role, side.description)
        self._refresh()

    def _link(self, log: list[Decision]) -> Links:
        return self._inputs.link(verdicts_of(log))

    def _open(self, source_id: str, target_id: str) -> bool:
        """Tell whether the source has another link that is still to be decided."""
        settled = {target_id, *self._verdicts.get(source_id, Verdict()).accepted}
        return not settled.issuperset(items.linked_targets(self._links, source_id))

    def _decide(self, action: str, source_id: str, target_id: str | None, closes: bool) -> None:
        source = self._source.refer(source_id)
        target = None if target_id is None else self._target.refer(target_id)
        number = self._store.add(action, source, target, closes)
        self._log.append(Decision(number, action, source_id, target_id, closes))
        self._refresh()

    def _refresh(self) -> None:
        self._verdicts = verdicts_of(self._log)
        self._links = ReviewedLinks(self._base, self._verdicts, self._target)
        self._queue = least_certain_first(self._links, self._verdicts, self._ties)
