"""Writing a table whose rows come in batches."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from linkwright.core.system.files import PathLike, atomic_file
from linkwright.formats import registry
from linkwright.formats.io.streams import COMPRESSIONS
from linkwright.formats.tables.files import write_stdout


def can_append(path: PathLike | None) -> bool:
    """Tell whether `write_batches` can write here. `None` is standard output."""
    if path is None:
        return True
    format = registry.by_suffix(path, *registry.WRITTEN)
    packed = Path(path).suffix.lower() in COMPRESSIONS
    return bool(format and (format.write_more or (format.name == "parquet" and not packed)))


def write_batches(frames: Iterable[pl.DataFrame], path: PathLike | None = None) -> None:
    """Write one or more frames as one table: atomically, or as TSV on standard output."""
    if path is None:
        for block in _blocks(frames, registry.BY_NAME["tsv"]):
            write_stdout(block)
        return
    format = registry.by_suffix(path, "table") or registry.BY_NAME["tsv"]
    compression = COMPRESSIONS.get(Path(path).suffix.lower())
    with atomic_file(path) as scratch:
        if format.name == "parquet":
            _write_parquet(frames, scratch)
            return
        with scratch.open("wb") as file:
            for block in _blocks(frames, format):
                # Compressed streams may be joined end to end.
                file.write(compression.compress(block) if compression else block)


def _blocks(frames: Iterable[pl.DataFrame], format: registry.Format) -> Iterator[bytes]:
    assert format.write_more is not None
    for number, frame in enumerate(frames):
        yield (format.write_more if number else format.write)(frame, "")


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    # Polars cannot append. The parts wait beside the output, as the temporary folder may be RAM.
    beside = path.parent if path.is_file() else None
    with tempfile.TemporaryDirectory(".tmp", ".", beside) as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, f"{number}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
