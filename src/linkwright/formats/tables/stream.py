"""Writing a table whose rows come in batches."""

import io
import tempfile
from collections.abc import Iterable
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
    write_encoded((encoded(frame, path, is_first=not n) for n, frame in enumerate(frames)), path)


def encoded(frame: pl.DataFrame, path: PathLike | None, *, is_first: bool) -> bytes:
    """Return some rows of a table, ready for `write_encoded`."""
    format = _format_of(path)
    if format.name == "parquet":
        frame.write_parquet(part := io.BytesIO(), compression="lz4")
        return part.getvalue()
    assert format.write_more is not None
    block: bytes = (format.write if is_first else format.write_more)(frame, "")
    # Compressed streams may be joined end to end.
    compression = COMPRESSIONS.get(Path(path or "").suffix.lower())
    return compression.compress(block) if compression else block


def write_encoded(blocks: Iterable[bytes], path: PathLike | None) -> None:
    """Do as `write_batches` does, with rows that are `encoded`."""
    if path is None:
        for block in blocks:
            write_stdout(block)
        return
    with atomic_file(path) as scratch:
        write_into(scratch, blocks, path)


def write_into(scratch: Path, blocks: Iterable[bytes], path: PathLike) -> None:
    """Fill the file that will become `path`."""
    if _format_of(path).name != "parquet":
        with scratch.open("wb") as file:
            file.writelines(blocks)
        return
    # Polars cannot append. The parts wait beside the output, as the temporary folder may be RAM.
    beside = scratch.parent if scratch.is_file() else None
    with tempfile.TemporaryDirectory(".tmp", ".", beside) as folder:
        parts = []
        for number, block in enumerate(blocks):
            parts.append(Path(folder, f"{number}.parquet"))
            parts[-1].write_bytes(block)
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(scratch)


def _format_of(path: PathLike | None) -> registry.Format:
    return (path is not None and registry.by_suffix(path, "table")) or registry.BY_NAME["tsv"]
