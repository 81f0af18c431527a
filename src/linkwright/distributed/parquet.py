"""A Parquet table whose parts the workers read for themselves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from linkwright.core.entities import Entities
from linkwright.formats.batches import read_parts
from linkwright.formats.tables.parts import parquet_ranges
from linkwright.pipeline.survey import Survey


def shared_parts(seen: Survey) -> list[Callable[[], Entities]]:
    """Return a reader for each part, or none unless it is a Parquet table that every node sees."""
    if seen.path is None or seen.path.suffix.lower() != ".parquet":
        return []
    if seen.sample.origin.kind != "table" or not _on_every_node(path := seen.path.absolute()):
        return []
    return [partial(_read, path, rows, seen.reading) for rows in parquet_ranges(seen.size.count)]


def _read(path: Path, rows: range, reading: dict[str, Any]) -> Entities:
    return next(read_parts(path, rows=rows, **reading))


def _on_every_node(path: Path) -> bool:
    # Nested, so that it travels by value and the nodes import nothing for it.
    def stamp() -> tuple[int, int] | None:
        try:
            found = path.stat()
        except OSError:
            return None
        return found.st_size, found.st_mtime_ns

    remote = ray.remote(num_cpus=0)(stamp)
    places = [
        NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
        for node in ray.nodes()
        if node["Alive"] and node["Resources"].get("CPU")
    ]
    stamps = ray.get([remote.options(scheduling_strategy=place).remote() for place in places])
    return set(stamps) == {stamp()}
