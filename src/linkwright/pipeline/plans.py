"""A linker made ready for one target, so that sources can pass through it in batches."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.formats.batches import in_batches
from linkwright.matching import GreedyMatcher, Matcher, RankedMatcher, ThresholdMatcher

SAMPLE_SIZE = 12_000
PAIR_COLUMNS = ("source_id", "target_id", "score", "probability")


class Plan(ABC):
    """Scores any batch of sources against one target. A subclass writes `score`.

    It holds only arrays, frames and plain objects, so that it can be sent to another process.

    Attributes:
        matcher: Decides the links.
        batch_size: How many sources to give `score` at a time.
        batch_characters: The same, where the source is plain text.
    """

    matcher: Matcher
    batch_size: int = 50_000
    batch_characters: int = 1_000_000

    def batches(self, parts: Iterable[Entities]) -> Iterator[Entities]:
        """Cut the parts of a source into the batches that `score` takes."""
        return in_batches(parts, self.batch_size, self.batch_characters)

    def sources(self, batch: Entities) -> Entities:
        """Return what the links of a batch start from: of plain documents, their mentions.

        `score` takes either.
        """
        return batch

    @abstractmethod
    def score(self, batch: Entities) -> pl.DataFrame:
        """Return the pairs that matter: `PAIR_COLUMNS`, then any details.

        A source's rows are together, best first. They depend on the plan and on that source (or
        its document), and never on the rest of the batch.
        """

    @property
    def is_global(self) -> bool:
        """Whether deciding needs the pairs of all batches at once, and not batch by batch."""
        by_source = isinstance(self.matcher, GreedyMatcher | RankedMatcher | ThresholdMatcher)
        return self.matcher.one_per_target or not by_source or self.matcher.aim() is not None

    def compete(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return the pairs with their final scores, where those depend on other sources."""
        return pairs


class Digest(Entities):
    """The `id` of some rows, and the `hash` of their content, which is all that breaks ties."""

    def __init__(self, rows: pl.DataFrame) -> None:
        super().__init__(rows.select("id"))
        self._rows = rows.select("id", "hash")

    def content_hashes(self, salt: str) -> Ints:
        return self._rows["hash"].to_numpy()

    def take(self, positions: Ints | Sequence[int]) -> "Digest":
        return Digest(self._rows[np.asarray(positions, np.int64)])


def as_pairs(candidates: Candidates) -> pl.DataFrame:
    """Return scored candidates as `Plan.score` does."""
    pairs = pl.DataFrame(
        {
            "source_id": candidates.source.table["id"].gather(candidates.sources),
            "target_id": candidates.target.table["id"].gather(candidates.targets),
            "score": candidates.scores,
        }
    ).with_columns(probability=pl.lit(candidates.probabilities, pl.Float64))
    return pairs if candidates.details is None else pairs.with_columns(*candidates.details)


def as_candidates(
    pairs: pl.DataFrame, source: Entities | None = None, target: Entities | None = None
) -> Candidates:
    """Return the pairs of a plan as candidates. A side that is not given is only its ids."""
    source = _ids_only(pairs["source_id"], by_id=False) if source is None else source
    target = _ids_only(pairs["target_id"], by_id=True) if target is None else target
    chances, details = pairs["probability"], pairs.drop(PAIR_COLUMNS)
    return Candidates.from_pairs(
        source,
        target,
        source.find(pairs["source_id"]),
        target.find(pairs["target_id"]),
        pairs["score"].to_numpy(),
        None if chances.null_count() else chances.to_numpy(),
        details if details.width else None,
    )


def sample_of(source: Entities, size: int = SAMPLE_SIZE) -> Entities:
    """Return the sources whose content hashes lowest, in the order of that hash.

    It owes nothing to row order, and the sample of the parts' samples is that of the whole.
    """
    keys = pl.DataFrame({"hash": quick_hashes(source), "id": source.table["id"]})
    order = keys.with_row_index().lazy().sort("hash", "id").head(size).collect()["index"]
    return source.take(order.to_numpy())


def joined(parts: Sequence[Entities]) -> Entities:
    """Put parts of one table end to end. Of a repeated id, the first row stands."""
    table = pl.concat(part.table for part in parts)
    first = table["id"].is_first_distinct()

    def together(frames: list[Any]) -> pl.DataFrame | None:
        has_columns = frames[0] is not None and frames[0].width
        return pl.concat(frames).filter(first) if has_columns else None

    origin = replace(parts[0].origin, rows=together([part.origin.rows for part in parts]))
    properties = together([part.properties for part in parts])
    return Entities(table.filter(first), properties, origin=origin)


def quick_hashes(source: Entities) -> Ints:
    """Return a hash of each source's labels, description and properties."""
    fields = [source.table["labels"], source.table["description"]]
    fields += [source.properties[name] for name in sorted(source.properties.columns)]
    texts = [field.list.join("\x1f") if field.dtype == pl.List else field for field in fields]
    contents = pl.select(pl.concat_str(texts, separator="\x1f", ignore_nulls=True)).to_series()
    return np.fromiter(map(zlib.crc32, contents.cast(pl.Binary)), np.int64, len(source))


def _ids_only(ids: pl.Series, *, by_id: bool) -> Entities:
    distinct = ids.unique(maintain_order=True)
    return Entities(pl.DataFrame({"id": distinct.sort() if by_id else distinct}))
