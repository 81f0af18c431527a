"""Key files of word sense disambiguation: an instance id, then its senses, split by spaces."""

import os
import re

import polars as pl

from linkwright.core.errors import InputError, LinkwrightError, warn
from linkwright.core.system.files import PathLike
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes

_SENSE = r"(?>\S+%\d:\d\d:\d\d:\S*|(bn|wn):\d{8}[nvars])"
_LINE = re.compile(rf"\s*[^\s[{{]\S*(\s+{_SENSE})+\s*|\s*\S*d\d+\.s\d+\.t\d+( +\S+)*\s*")
_LAYOUT = Layout(rf"\s*+[^\s,;]++\s++{_SENSE}|\s*+\S{{0,80}}d\d+\.s\d+\.t\d+\s", only_rows=True)


def looks_like(head: str) -> bool:
    """Say whether the text begins with keys, and not with a table's header."""
    lines = [line for line in _LAYOUT.start(head).splitlines()[:200] if line.strip()]
    keys = [bool(_LINE.fullmatch(line[:2000])) for line in lines]
    return bool(keys) and keys[0] and 2 * sum(keys) >= len(keys)


def write(links: pl.DataFrame) -> bytes:
    """Write a line for each source: its id, then its senses."""
    for ids in links["source_id"], links["target_id"]:
        if len(spaced := ids.filter(ids.str.contains(r"\s"))):
            raise LinkwrightError(f"a key file cannot hold the id {spaced[0]!r}: it has a space")
    senses = links.group_by("source_id", maintain_order=True).agg(pl.col("target_id").str.join(" "))
    return "".join(f"{instance} {keys}\n" for instance, keys in senses.iter_rows()).encode()


def read_sense_keys(path: PathLike) -> pl.DataFrame:
    """Read a key file as distinct rows of `source_id` (the instance) and `target_id` (a sense).

    As in the scorer of Raganato et al., an id may repeat, and a line with no key is no answer.
    """
    name = os.fspath(path)
    pairs, bare = [], []
    for number, line in numbered_lines(_LAYOUT.restored(decode(read_bytes(path), name))):
        if cells := line.split():
            pairs += [(cells[0], key) for key in cells[1:]]
            if len(cells) == 1:
                bare.append(number)
    if bare and not pairs:
        raise InputError(name, "expected an instance id, a space and a sense key", bare[0])
    if bare:
        warn(f"{name}, line {bare[0]}: no sense key, so skipped (such lines: {len(bare):,})")
    schema = {"source_id": pl.String, "target_id": pl.String}
    return pl.DataFrame(pairs, schema=schema, orient="row").unique(maintain_order=True)
