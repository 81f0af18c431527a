"""OpenKE's integer-coded triples (Han et al. 2018), as FB15k-237 is often distributed."""

from pathlib import Path

import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.triple_rows import file_lines, tab_fields
from linkwright.formats.io.layouts import Layout
from linkwright.formats.tables.table import Table, first_true

_LAYOUT = Layout(r".+\s\d+\s*$")


def is_openke(path: PathLike) -> bool:
    """Say whether this is a file such as `train2id.txt`, beside the lists that decode it."""
    return Path(path).name.endswith("2id.txt") and Path(path).with_name("entity2id.txt").is_file()


def read_openke(path: PathLike) -> pl.DataFrame:
    """Return `head`, `relation` and `tail` by name. The file has them as head, tail, relation."""
    entities, relations = (Path(path).with_name(f"{n}2id.txt") for n in ("entity", "relation"))
    names = {entities: _names(entities), relations: _names(relations)}
    lines = _counted_lines(path)
    tabbed = lines.frame.select(pl.col("text").str.strip_chars().str.replace_all(r"\s+", "\t"))
    coded = tab_fields(Table(lines.name, tabbed, lines.lines), ["head", "tail", "relation"])
    columns = []
    for name, listed in ("head", entities), ("relation", relations), ("tail", entities):
        codes = coded.frame[name]
        column = codes.replace_strict(names[listed], default=None, return_dtype=pl.String)
        if (row := first_true(column.is_null())) is not None:
            raise coded.error(row, f"the {name} {codes[row]} is not in {listed.name}")
        columns.append(column)
    return pl.DataFrame(columns)


def _names(path: Path) -> dict[str, str]:
    rows = tab_fields(_counted_lines(path), ["name", "id"]).frame
    return dict(rows.select("id", "name").iter_rows())


def _counted_lines(path: PathLike) -> Table:
    lines = file_lines(path, _LAYOUT)
    count = lines.frame.height - 1
    if count < 1:
        raise InputError(path, "expected a count, then that many lines")
    if (stated := lines.frame["text"][0].strip()) != str(count):
        raise lines.error(0, f"expected the count of the lines below, {count}, not {stated!r:.40}")
    return lines.after(True)
