"""`ClusterReview`: everything that a page or a script does with a person's view of clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.system.files import PathLike
from linkwright.linkers.dedupe.result import Clusters, write_results
from linkwright.review import exports, items, listing
from linkwright.review.base import BaseReview
from linkwright.review.clusters.groups import Groups, apart, regrouped, together
from linkwright.review.clusters.standing import Standing
from linkwright.review.identity import Side
from linkwright.review.journal import Journal

_STATES = ("open", "decided", "several", "all")


class ClusterReview(BaseReview[Clusters]):
    """Keeps a person's decisions on clusters. Any row's id stands for its cluster.

    Args:
        clusters: What `linkwright.dedupe` returned.
        database: The SQLite file, which is made if missing. A review goes on where it stopped.
    """

    kind = "clusters"
    _now: Standing

    def __init__(self, clusters: Clusters, database: PathLike) -> None:
        self._first = clusters
        super().__init__(database)

    def queue(self, limit: int = 20, offset: int = 0) -> list[str]:
        """Return the first row of each cluster that is still to be seen, least certain first."""
        return listing.page(self._now.queue, limit, offset)

    def find(
        self,
        state: str = "all",
        *,
        query: str = "",
        min_probability: float = 0,
        max_probability: float = 1,
    ) -> list[str]:
        """Return the first row of each cluster that meets all of these conditions.

        Args:
            state: `open` is the queue. `decided` lists the latest first, and `several` the
                clusters of more than one row.
            query: An id, or words of a name, of any of its rows.
            min_probability: With `max_probability`, bounds on its least certain row.
        """
        listing.check_filters(state, _STATES, min_probability, max_probability)
        with self._lock:
            now = self._now
            if state in ("open", "decided"):
                named = [made.source_id for made in reversed(self._journal.decisions())]
                ids = now.queue if state == "open" else now.leaders(named)
            else:
                sizes = now.sizes[now.clusters.cluster[now.firsts]]
                ids = now.ids(now.firsts[sizes > (state == "several")])
            if query := query.strip():
                wanted = set(ids)
                ids = [id_ for id_ in now.leaders(self._rows.matching(query)) if id_ in wanted]
            if (min_probability, max_probability) == (0, 1):
                return list(ids)
            return [i for i in ids if min_probability <= now.probability(i) <= max_probability]

    def item(self, id: str) -> dict[str, Any]:
        """Return a cluster's `rows`, and the nearest other clusters as its `candidates`."""
        with self._lock:
            return self._now.item(self._rows.get(id).id)

    def search(self, query: str, limit: int = 10, *, id: str) -> list[dict[str, Any]]:
        """Find other clusters by a row's name or id, as candidates for this one."""
        require_positive("limit", limit)
        with self._lock:
            now, found = self._now, self._rows.search(query.strip(), 5 * limit)
            own = now.leaders([self._rows.get(id).id])
            others = [other for other in now.leaders(found) if other not in own]
            return [now.candidate(other, id) for other in others[:limit]]

    def why(self, id: str, other_id: str | None = None) -> dict[str, Any]:
        """Say why two rows are together or are not; by default, a row and its best partner."""
        with self._lock:
            explanation = self._now.clusters.explain(id, other_id)
            other = explanation.target_id
            pair = {"id": id, "other_id": other, "together": self._together(id, other)}
            return items.reasons(explanation) | pair

    def progress(self) -> dict[str, Any]:
        """Count the rows, the clusters and the decisions."""
        with self._lock:
            now = self._now
            return {
                "name": self._rows.name,
                "rows": len(now.confirmed),
                "clusters": len(now.firsts),
                "remaining": len(now.queue),
                "finished": int(now.confirmed[now.firsts].sum()),
                **self._journal.counts(),
            }

    def confirm(self, id: str) -> None:
        """Say that a cluster's rows are one thing; of a row by itself, that it has no duplicate."""
        with self._lock:
            self._decide(together(self._members(id), whole=True))

    def split(self, ids: str | Sequence[str]) -> None:
        """Take one row out of its cluster, or several that are one thing and become a cluster."""
        with self._lock:
            taken = list(dict.fromkeys([ids] if isinstance(ids, str) else ids))
            members = self._members(taken[0]) if taken else []
            if not set(taken) < set(members):
                raise LinkwrightError("choose some rows of one cluster, and not all of them")
            rest = sorted(set(members) - set(taken))
            self._decide([*together(taken, whole=len(taken) > 1), *apart(taken, rest)])

    def merge(self, id: str, other_id: str) -> None:
        """Make two clusters one, and confirm it."""
        with self._lock:
            ours, theirs = self._two_clusters(id, other_id)
            rows = [self._first.rows.positions[each] for each in (*ours, *theirs)]
            groups = np.arange(len(self._first.cluster))
            groups[rows] = rows[0]
            if cause := self._first.obstacle(groups):
                raise LinkwrightError(f"these cannot be one cluster: {cause}")
            self._decide(together([*ours, *theirs], whole=True))

    def keep_apart(self, id: str, other_id: str) -> None:
        """Say that two clusters are different things."""
        with self._lock:
            self._decide(apart(*self._two_clusters(id, other_id)))

    def relink(self) -> dict[str, int]:
        """Cluster again with all decisions, and count the clusters `before` and `after`."""
        with self._lock:
            before = len(self._now.firsts)
            self._learn()
            return {"before": before, "after": len(self._now.firsts)}

    def clusters(self) -> Clusters:
        """Return the clusters as they stand. The rows of a confirmed one have probability 1."""
        return self._now.clusters

    def export(self, path: PathLike, *, join: bool = False) -> None:
        """Write the clusters with a column `reviewed`, and the decisions for `dedupe`'s options.

        Beside `clusters.csv`, those are `clusters.known.csv` and `clusters.rejected.csv`.
        """
        with self._lock:
            groups, rows = self._groups, self._rows
            decided: dict[str, Sequence[tuple[str, str | None]]] = {
                "known": groups.known(),
                "rejected": groups.rejected(),
            }
            paths = {kind: exports.path_beside(path, kind) for kind in decided}
            frame = self.clusters().to_frame(join=join).with_columns(pl.col("probability").round(4))
            name = "row.reviewed" if join else "reviewed"
            frame = frame.rename({"reviewed": name}, strict=False)
            write_results(frame.with_columns(reviewed=self._now.confirmed), path)
            for kind, pairs in decided.items():
                write_results(exports.labelled(pairs, rows, rows), paths[kind])

    @internal
    def rules(self) -> dict[str, bool]:
        return {"probabilities": True}

    @internal
    def lines(self, ids: list[str]) -> list[dict[str, Any]]:
        with self._lock:
            return [self._now.line(id_) for id_ in ids]

    def _resume(self) -> None:
        self._rows = Side(self._first.rows, "rows", self._store)
        self._journal = Journal(self._store, self._rows, self._rows)
        self._base = self._link(self._journal.learned)
        self._store.put(self._rows.role, self._rows.description)
        self._refresh()
        # Changed inputs may have brought together rows that were decided to be apart.
        if any(self._together(*pair) for pair in self._groups.rejected()):
            self._learn()

    def _link(self, step: int) -> Clusters:
        groups = Groups.after(made for n, made in self._journal.steps.items() if n <= step)
        known, rejected = groups.known() or None, groups.rejected() or None
        return (
            self._first.again(known=known, rejected=rejected) if known or rejected else self._first
        )

    def _refresh(self) -> None:
        journal, base = self._journal, self._base
        later = [made for number, made in journal.steps.items() if number > journal.learned]
        self._groups = Groups.after(journal.steps.values())
        cluster = regrouped(base.cluster, later, base.rows.positions)
        self._now = Standing(base, cluster, self._groups)
        self._revision += 1

    def _members(self, id: str) -> list[str]:
        return self._now.members(self._rows.get(id).id)

    def _together(self, id: str, other_id: str | None) -> bool:
        cluster, rows = self._now.clusters.cluster, self._first.rows.positions
        return other_id is not None and bool(cluster[rows[id]] == cluster[rows[other_id]])

    def _two_clusters(self, id: str, other_id: str) -> tuple[list[str], list[str]]:
        ours, theirs = self._members(id), self._members(other_id)
        if ours == theirs:
            raise LinkwrightError(f"{id!r} and {other_id!r} are in one cluster")
        return ours, theirs
