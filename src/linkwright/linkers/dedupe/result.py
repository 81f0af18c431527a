"""The result of deduplication."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Explanation
from linkwright.core.internal import internal
from linkwright.core.pandas_frames import to_pandas
from linkwright.core.system.files import PathLike
from linkwright.formats import write_table
from linkwright.formats.io.formulas import without_formulas
from linkwright.formats.tables.table import frame_of
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.dedupe.explanation import explain_rows
from linkwright.linkers.dedupe.finding import Earlier, Found, find_clusters
from linkwright.linkers.dedupe.job import Job
from linkwright.linkers.dedupe.verdicts import locate, read_verdicts
from linkwright.pipeline.notes import counted
from linkwright.sources.clusters.merging import Keep, merged_records
from linkwright.sources.clusters.numbering import CHANGES, in_order

_COPY_LOG_ODDS = 12.0


class Clusters:
    """Each row's cluster. `linkwright.dedupe` makes it, and `len` is the number of clusters.

    Attributes:
        cluster: Each row's cluster id, from 1.
        probability: That a row is the thing that its cluster is; or, if alone, has no duplicate.
        changes: What a run did to a store's ids. A row says that the `old` id was `merged` into
            the `new` one, that a part was `split` off to it, or that its last row was `removed`.
    """

    def __init__(
        self,
        job: Job,
        found: Found | None,
        cluster: Ints,
        probability: Floats,
        changes: pl.DataFrame | None = None,
        threshold: float | None = None,
    ) -> None:
        self._job, self._found, self._threshold = job, found, threshold
        self.cluster, self.probability = cluster, probability
        listed = pl.DataFrame(schema=CHANGES) if changes is None else changes
        self.changes = listed.cast(pl.String)

    @property
    def rows(self) -> Entities:
        """The rows of all tables. With several tables, an id is `TABLE:ID`."""
        return self._job.stack.entities

    @property
    def threshold(self) -> float | None:
        """The least probability at which clusters were joined, if any rows were clustered."""
        return self._found.lessons.threshold if self._found else self._threshold

    @cached_property
    def pairs(self) -> Candidates:
        """The pairs that were judged, both ways round, each with its own log-odds as its score."""
        table, pairs = self._job.table, self._covering(np.arange(len(self.cluster))).pairs
        originals = table.firsts[table.places]
        copies = np.flatnonzero(originals != np.arange(len(originals)))
        left = np.append(table.firsts[pairs.left], originals[copies])
        right = np.append(table.firsts[pairs.right], copies)
        scores = np.tile(np.append(pairs.own, np.full(len(copies), _COPY_LOG_ODDS)), 2)
        ends = np.append(left, right), np.append(right, left)
        return Candidates.from_pairs(self.rows, self.rows, *ends, scores, sigmoid(scores))

    def to_frame(self, *, join: bool = False) -> pl.DataFrame:
        """Return `id, cluster, probability` for each row, and its `source` among several tables.

        Args:
            join: Add the rows' own columns.
        """
        stack = self._job.stack
        columns = [
            stack.keys["id"],
            pl.Series("cluster", self.cluster).cast(pl.String),
            pl.Series("probability", self.probability, pl.Float64),
            *([stack.keys["source"]] if stack.is_several else []),
        ]
        for cells in stack.cells if join else ():
            taken = cells.name.strip().lower() in ("id", "cluster", "probability", "source")
            columns.append(cells.alias(f"row.{cells.name}") if taken else cells)
        return frame_of(columns, (column.name for column in columns))

    def to_pandas(self, *, join: bool = False) -> Any:
        """Return `to_frame` as a pandas frame."""
        return to_pandas(self.to_frame(join=join))

    def merged(self, keep: Keep = None) -> pl.DataFrame:
        """Return one record for each cluster, with the ids of its `rows`.

        Args:
            keep: Which filled value a column takes: `commonest` (the default), `longest`,
                `latest:COLUMN` or `source:TABLE`. One rule for all, or a rule by column.
        """
        return merged_records(self._job.stack, self.cluster, keep)

    def write(self, path: PathLike | None = None, *, join: bool = False) -> None:
        """Write `to_frame` in the format of the extension, or as TSV on standard output."""
        write_results(self.written(join=join), path)

    @internal
    def written(self, *, join: bool) -> pl.DataFrame:
        """Return the table that is written."""
        return self.to_frame(join=join).with_columns(pl.col("probability").round(4))

    def explain(self, id: str, other_id: str | None = None) -> Explanation:
        """Say why two rows are together, or are not.

        Args:
            other_id: By default the row's best partner.
        """
        given = pl.Series([str(each) for each in (id, other_id) if each is not None])
        row, *other = rows = locate(self._job.stack, given, "explain").tolist()
        if other == [row]:
            raise LinkwrightError(f"give two rows to explain, not {id!r} twice")
        found = self._covering(np.array(rows))
        return explain_rows(self._job, found, self.cluster, row, other[0] if other else None)

    def explanations(self) -> Iterator[Explanation]:
        """Explain each row that has duplicates beside its best partner, cluster by cluster."""
        rows = np.flatnonzero(pl.Series(self.cluster).is_duplicated().to_numpy())
        for row in rows[np.argsort(self.cluster[rows], kind="stable")].tolist():
            yield explain_rows(self._job, self._covering(rows), self.cluster, row, None)

    def again(self, *, known: Any = None, rejected: Any = None) -> "Clusters":
        """Cluster the same rows afresh with more known and rejected pairs. No store is written."""
        verdicts = self._job.verdicts.then(read_verdicts(known, rejected, self._job.stack))
        return clusters_of(replace(self._job, verdicts=verdicts))

    @internal
    def with_clusters(self, cluster: ArrayLike, probability: ArrayLike | None = None) -> "Clusters":
        """Return the same rows in other clusters."""
        chances = self.probability if probability is None else np.asarray(probability, float)
        return Clusters(self._job, self._found, np.asarray(cluster, np.int64), chances)

    @internal
    def obstacle(self, groups: Ints) -> str | None:
        """Say why the options and rejected pairs would not let these groups be clusters."""
        return self._job.obstacle(groups)

    def __len__(self) -> int:
        return pl.Series(self.cluster).n_unique()

    def __repr__(self) -> str:
        return f"Clusters({len(self):,} clusters of {len(self.cluster):,} rows)"

    def _covering(self, rows: Ints) -> Found:
        """Return work that placed these rows, doing it again for those that a store kept."""
        if self._found is None or not self._found.reopened[rows].all():
            changed = np.isin(np.arange(len(self.cluster)), rows)
            self._found = find_clusters(self._job, Earlier(self.cluster, self.probability, changed))
        return self._found


@dataclass(frozen=True)
class Tally:
    """What the closing line says of some clusters.

    Args:
        doubt: How many rows are expected to be in the wrong place.
    """

    clusters: int = 0
    rows: int = 0
    duplicated: int = 0
    largest: int = 0
    doubt: float = 0.0
    threshold: float | None = None

    @classmethod
    def of(cls, sizes: Ints, probability: Floats, threshold: float | None = None) -> "Tally":
        """Count clusters of these sizes, and rows with these probabilities."""
        figures = int((sizes > 1).sum()), int(sizes.max(initial=0)), float((1 - probability).sum())
        return cls(len(sizes), len(probability), *figures, threshold)

    def __add__(self, other: "Tally") -> "Tally":
        counts = self.clusters + other.clusters, self.rows + other.rows
        duplicated, largest = self.duplicated + other.duplicated, max(self.largest, other.largest)
        return Tally(*counts, duplicated, largest, self.doubt + other.doubt, self.threshold)

    def __str__(self) -> str:
        parts = [f"{counted(self.clusters, 'cluster')} of {counted(self.rows, 'row')}"]
        if self.threshold is not None:
            parts[0] += f", joined at probability {self.threshold:g} or more"
        if self.duplicated:
            parts.append(f"{self.duplicated:,} with duplicates, the largest of {self.largest:,}")
        parts.append(f"expect about {self.doubt:,.{int(self.doubt < 10)}f} rows in the wrong place")
        return "; ".join(parts)


def clusters_of(job: Job) -> Clusters:
    """Cluster all of a job's rows, and number the clusters in the order of the rows."""
    if not len(job.stack):
        return Clusters(job, None, np.zeros(0, np.int64), np.zeros(0))
    found = find_clusters(job)
    return Clusters(job, found, in_order(found.groups), found.probability)


def write_results(frame: pl.DataFrame, path: PathLike | None) -> None:
    """Write a table that holds users' text."""
    write_table(without_formulas(frame, path), path)
