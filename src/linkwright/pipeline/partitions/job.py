"""A job on two tables that the driver never holds."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, silence
from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.formats import read_links
from linkwright.formats.links.relations import RELATIONS
from linkwright.formats.registry import place_of
from linkwright.formats.tables.files import load_table
from linkwright.pipeline.choice import Choice, choose
from linkwright.pipeline.linker import BaseLinker
from linkwright.pipeline.notes import Outcome, describe, note_one_table
from linkwright.pipeline.options import Options
from linkwright.pipeline.partitions.deciding import gathered, write_decided
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import Workers
from linkwright.pipeline.plans import joined
from linkwright.pipeline.survey import is_large_table

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PartitionedJob:
    """Two tables on the workers, and the linker that will go to them.

    Args:
        seen: Of each side, the rows that a known or rejected pair may name, then its sample.
    """

    choice: Choice
    source: Partitioned
    target: Partitioned
    seen: tuple[Entities, Entities]
    known: Any

    def write(self, output: PathLike | None, *, join: bool, keep_unmatched: bool) -> Outcome:
        """Link the tables, and write the links."""
        sides = [describe(side.sample, len(side)) for side in (self.source, self.target)]
        _logger.info("linking %s to %s in partitions, method %s", *sides, self.choice.name)
        linker = self.choice.linker
        pairs = linker.spread(self.source, self.target, self.seen, self.known, join=join)
        columns = {"join": join, "keep_unmatched": keep_unmatched}
        return write_decided(self.source, pairs, linker.matcher, output, **columns)


def partitioned_job(options: Options, workers: Workers) -> PartitionedJob | Options:
    """Have the workers read the tables. If the job is another, return its options.

    What can be read only once is then in those options as it was read.
    """
    if not (is_large_table(options.source) or is_large_table(options.target)):
        return options
    reading = options.source_reading(None)
    if reading["as_text"]:
        return options
    columns = reading["id_column"], reading["label_columns"]
    if (source := Partitioned.read(workers, options.source, *columns)) is None:
        return options
    target = None
    if not options.under:
        target = Partitioned.read(workers, options.target, *options.target_columns)
    if target is None:
        whole = options.read_target()
        options = replace(options, target=whole, target_id=None, target_label=None, under=None)
        if not isinstance(whole, Entities) or whole.origin.kind != "table" or whole.graph:
            return options
        target = Partitioned.of(workers, whole)
    options = replace(options, known=rereadable(options.known))
    options = replace(options, rejected=rereadable(options.rejected))
    ids = ids_named_in(options.known, options.rejected)
    ours, theirs = (joined([side.named(ids)[1], side.sample]) for side in (source, target))
    seen = ours, theirs
    choice = choose(*seen, options)
    if not choice.linker.can_spread(len(source), len(target)):
        return options
    note_one_table(options.source, options.target)
    return PartitionedJob(choice, source, target, seen, options.known)


def link_held(
    linker: BaseLinker, source: Entities, target: Entities, known: Any, workers: Workers
) -> Links:
    """Link two tables that the driver holds, and bring it all their pairs."""
    sides = Partitioned.of(workers, source), Partitioned.of(workers, target)
    pairs = linker.spread(*sides, (source, target), rereadable(known), join=False)
    return linker.listed(gathered(sides[0], pairs, (source, target), linker.matcher))


def rereadable(links: Any) -> Any:
    """Return links that can be read twice, as those in a pipe cannot."""
    is_path = isinstance(links, str | os.PathLike) and not place_of(links)
    if is_path and Path(links).exists() and not (Path(links).is_file() or Path(links).is_dir()):
        return read_links(links)
    return list(links) if isinstance(links, Iterator) else links


def ids_named_in(*lists: Any) -> pl.Series:
    """Return whatever may be an id in these links, whose reading depends on which ids exist."""
    found = [pl.Series(dtype=pl.String)]
    for links in (each for each in lists if each is not None):
        with silence(), suppress(InputError):
            rows = read_links(links, relations=RELATIONS)
            found += rows["source_id"], rows["target_id"]
        if isinstance(links, str | os.PathLike):
            with silence(), suppress(InputError):
                cells = load_table(links, lambda _: False).frame
                found += (c.str.strip_chars() for c in cells[:, :2] if c.dtype == pl.String)
    return pl.concat(each.alias("id") for each in found).drop_nulls().unique()
