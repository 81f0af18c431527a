"""From each partition's scored pairs to its links, and from those to one file.

A partition's pairs are a frame, by source and best first, of `row` (in the partition), `place` (in
the target), `score`, `probability` and `known`, and of what `briefly` says of the target's row.
"""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities, Origin
from linkwright.core.links import Links, own_columns
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.core.system.progress import track
from linkwright.formats.io.formulas import without_formulas
from linkwright.formats.links.files import written_frame
from linkwright.formats.tables.stream import encoded, write_encoded, write_into
from linkwright.matching import Matcher
from linkwright.matching.thresholds import Aim
from linkwright.pipeline.notes import Outcome
from linkwright.pipeline.partitions.tables import Partitioned
from linkwright.pipeline.partitions.workers import DRIVER, Held, Workers
from linkwright.pipeline.plans import Digest


def briefly(part: Entities, start: int, *, join: bool) -> pl.DataFrame:
    """Return what deciding and writing need of a part of the target."""
    brief = pl.DataFrame(
        {
            "place": np.arange(start, start + len(part)),
            "id": part.table["id"],
            "name": part.names,
            "hash": part.content_hashes("target"),
        }
    )
    return brief.with_columns(own=pl.DataFrame(own_columns(part)).to_struct()) if join else brief


def gathered(
    source: Partitioned, pairs: list[Held], whole: tuple[Entities, Entities], matcher: Matcher
) -> Links:
    """Bring all the pairs to a driver that holds both sides, and decide them there."""
    frames = zip(map(source.workers.get, pairs), source.starts, strict=False)
    every = pl.concat(frame.with_columns(pl.col("row") + start) for frame, start in frames)
    return matcher.match(_candidates(every, *whole), known=every["known"].to_numpy())


def write_decided(
    source: Partitioned,
    pairs: list[Held],
    matcher: Matcher,
    output: PathLike | None,
    **columns: bool,
) -> Outcome:
    """Decide and write each partition's links where it lies.

    Args:
        matcher: One of ours, which looks at one source at a time unless it is one to one.
        columns: The options of `written_frame`.
    """
    workers, parts = source.workers, list(zip(source.parts, pairs, strict=True))
    chosen: list[Any] = [None] * len(parts)
    if matcher.one_per_target:
        eligible = [workers.start(_eligible, *part, matcher) for part in parts]
        decided, *chosen = workers.split(1 + len(parts), _one_to_one, eligible, matcher)
        matcher = workers.get(decided)
    elif (aim := matcher.aim()) is not None:
        possible = [workers.start(_possible, *part, matcher) for part in parts]
        matcher = matcher.with_min_probability(workers.get(workers.start(_aimed, possible, aim)))
    written = [
        workers.split(2, _block, *part, mask, matcher, output, not number, columns)
        for number, (part, mask) in enumerate(zip(parts, chosen, strict=True))
    ]
    outcome = Outcome()
    for counted, _ in track(written, "Writing"):
        outcome.add(workers.get(counted))
    write_blocks(workers, [block for _, block in written], output)
    return outcome


def write_blocks(workers: Workers, blocks: list[Held], output: PathLike | None) -> None:
    """Put `encoded` rows end to end. A worker beside the driver does it, if it may write there."""
    if output is None or (Path(output).exists() and not Path(output).is_file()):
        write_encoded(map(workers.get, blocks), output)
        return
    with atomic_file(output) as scratch:
        try:
            workers.get(workers.start(_append, workers.later(blocks), scratch, output, on=DRIVER))
        except (PermissionError, FileNotFoundError):
            write_into(scratch, map(workers.get, blocks), output)


def _append(blocks: Iterable[bytes], scratch: Path, output: PathLike) -> None:
    scratch.stat()  # a worker in another container would write a file that nobody sees
    write_into(scratch, blocks, output)


def _candidates(
    pairs: pl.DataFrame, source: Entities, target: Entities | None = None
) -> Candidates:
    columns = pairs["place"].to_numpy()
    if target is None:
        _, firsts, columns = np.unique(columns, return_index=True, return_inverse=True)
        target = _target(pairs[firsts])
    offsets = np.searchsorted(pairs["row"].to_numpy(), np.arange(len(source) + 1))
    scores, chances = pairs["score"].to_numpy(), pairs["probability"].to_numpy()
    return Candidates(source, target, offsets, columns, scores, chances)


def _target(brief: pl.DataFrame) -> Entities:
    own = brief["own"].struct.unnest() if "own" in brief else None
    return Entities(brief.select("id", labels=pl.concat_list("name")), origin=Origin(rows=own))


def _possible(source: Entities, pairs: pl.DataFrame, matcher: Matcher) -> tuple[Floats, float]:
    return matcher.possible_links(_candidates(pairs, source), pairs["known"].to_numpy())


def _aimed(possible: list[tuple[Floats, float]], aim: Aim) -> float:
    chances, expected = zip(*possible, strict=True)
    return aim.threshold(-np.sort(-np.concatenate(chances)), sum(expected))


def _eligible(
    source: Entities, pairs: pl.DataFrame, matcher: Matcher
) -> tuple[pl.DataFrame, int, float]:
    """Return the pairs that may be links, how many pairs there are, and the others' chances."""
    least = aim.lowest if (aim := matcher.aim()) else matcher.min_probability or 0
    is_eligible = (pairs["probability"] >= least) | pairs["known"]
    rows = pairs["row"].to_numpy()
    some = pairs.select("place", "id", "hash", "score", "probability", "known").with_columns(
        source_id=source.table["id"].gather(rows), source_hash=source.content_hashes("source")[rows]
    )
    rest = float(pairs["probability"].filter(~is_eligible).sum())
    return some.with_row_index().filter(is_eligible), pairs.height, rest


def _one_to_one(eligible: list[tuple[pl.DataFrame, int, float]], matcher: Matcher) -> list[Any]:
    """Return the matcher with its threshold, and each partition's links.

    One worker solves it, since how the solver breaks a tie depends on what else it is given.
    """
    frames, heights, rests = zip(*eligible, strict=True)
    pairs = pl.concat(frames).with_columns(
        row=pl.col("source_id").rle_id().cast(pl.Int64),
        place=pl.col("place").rank("dense").cast(pl.Int64) - 1,
    )
    sources = pairs.unique("row").sort("row").select(id="source_id", hash="source_hash")
    targets = pairs.unique("place").sort("place").select("id", "hash")
    candidates = _candidates(pairs, Digest(sources), Digest(targets))
    known = pairs["known"].to_numpy()
    if (aim := matcher.aim()) is not None:
        chances, expected = matcher.possible_links(candidates, known)
        matcher = matcher.with_min_probability(aim.threshold(chances, expected + sum(rests)))
    chosen, places = matcher.match(candidates, known=known).chosen, pairs["index"].to_numpy()
    masks = [np.zeros(height, bool) for height in heights]
    cuts = np.cumsum([0, *(frame.height for frame in frames)])
    for mask, (start, end) in zip(masks, pairwise(cuts), strict=True):
        mask[places[start:end]] = chosen[start:end]
    return [matcher, *masks]


def _block(
    source: Entities,
    pairs: pl.DataFrame,
    chosen: Mask | None,
    matcher: Matcher,
    output: PathLike | None,
    is_first: bool,
    columns: dict[str, bool],
) -> tuple[Outcome, bytes]:
    candidates, known = _candidates(pairs, source), pairs["known"].to_numpy()
    if chosen is None:
        chosen = matcher.match(candidates, known=known).chosen
    outcome = Outcome()
    frame = written_frame(outcome.count(Links(candidates, chosen, matcher, known)), **columns)
    return outcome, encoded(without_formulas(frame, output), output, is_first=is_first)
