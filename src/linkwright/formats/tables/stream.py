"""Writing a table whose rows come in batches."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from linkwright.core.system.files import PathLike, atomic_file
from linkwright.formats.annotated.text_writers import text_suffix
from linkwright.formats.io.streams import COMPRESSIONS, format_suffix
from linkwright.formats.links import mappings
from linkwright.formats.tables.files import write_stdout
from linkwright.formats.tables.grid import lists_as_text
from linkwright.formats.tables.parts import SUFFIXES


def can_append(path: PathLike | None) -> bool:
    """Tell whether `write_batches` can write here. `None` is standard output."""
    if path is None:
        return True
    if mappings.mapping_suffix(path) or text_suffix(path):
        return False
    packed = Path(path).suffix.lower() in COMPRESSIONS
    return format_suffix(path) in SUFFIXES and not (packed and format_suffix(path) == ".parquet")


def write_batches(frames: Iterable[pl.DataFrame], path: PathLike | None = None) -> None:
    """Write one or more frames as one table: atomically, or as TSV on standard output."""
    if path is None:
        for block in _blocks(frames, ".tsv"):
            write_stdout(block)
        return
    suffix, compression = format_suffix(path), COMPRESSIONS.get(Path(path).suffix.lower())
    with atomic_file(path) as scratch:
        if suffix == ".parquet":
            _write_parquet(frames, scratch)
            return
        with scratch.open("wb") as file:
            for block in _blocks(frames, suffix):
                # Compressed streams may be joined end to end.
                file.write(compression.compress(block) if compression else block)


def _blocks(frames: Iterable[pl.DataFrame], suffix: str) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        if suffix in (".csv", ".tsv"):
            separator = "," if suffix == ".csv" else "\t"
            text = lists_as_text(frame).write_csv(separator=separator, include_header=not number)
        else:
            text = frame.write_ndjson()
        yield text.encode()


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    # Polars cannot append. The parts wait beside the output, as the temporary folder may be RAM.
    beside = path.parent if path.is_file() else None
    with tempfile.TemporaryDirectory(".tmp", ".", beside) as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, f"{number}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
