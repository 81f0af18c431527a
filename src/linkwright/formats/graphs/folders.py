"""Two graphs in one folder, laid out as in OpenEA or DBP15K."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.graph import EDGES, LITERALS
from linkwright.core.system.files import PathLike
from linkwright.formats.graphs.triple_rows import (
    entities_of,
    file_fields,
    file_lines,
    unbracketed,
    unquoted,
)
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import COMPRESSIONS
from linkwright.formats.tables.table import Table, first_true

_SIDE_FILE = re.compile(rf"(?:rel_)?triples_([12])(?:{'|'.join(map(re.escape, COMPRESSIONS))})?")
# OpenEA puts tabs between the fields; DBP15K writes N-Triples, though not always valid ones.
_ATTRIBUTE = r"^(?<node><[^>\t]*>|[^\t]+)[\t ](?<attribute><[^>\t]*>|[^\t]+)[\t ](?<value>.*)$"
_ATTRIBUTES = Layout(r"<[^>]*> <[^>]*> |[^\t]+\t[^\t]+\t", literals=True)


def read_graph_pair(folder: PathLike) -> tuple[Entities, Entities]:
    """Read both graphs of an OpenEA or DBP15K folder, with any attribute triples."""
    if not Path(folder).is_dir():
        raise InputError(folder, "no such folder")
    files = []
    for side in "12":
        if not (file := _find(Path(folder), [f"rel_triples_{side}", f"triples_{side}"])):
            raise InputError(folder, f"holds neither rel_triples_{side} nor triples_{side}")
        files.append(file)
    return read_graph_side(files[0]), read_graph_side(files[1])


def folder_side(path: PathLike) -> str | None:
    """Tell by its name which graph of a folder this file holds, if any.

    >>> folder_side("D_W/rel_triples_2"), folder_side("triples.tsv")
    ('2', None)
    """
    named = _SIDE_FILE.fullmatch(Path(path).name)
    return named[1] if named else None


def read_graph_side(path: PathLike) -> Entities:
    """Read one graph's triples, with the files of ids and attributes beside them."""
    file, side = Path(path), folder_side(path)
    triples = file_fields(file, list(EDGES))
    edges = triples.frame.with_columns(unbracketed(*EDGES))
    literals = _attributes(_find(file.parent, _attribute_files(file.parent, side)))
    listed: list[str] = []
    coded = not file.name.startswith("rel_") or edges["head"].str.contains(r"^\d+$").all()
    if coded and (ids := _find(file.parent, [f"ent_ids_{side}"])):
        names = _codes(ids)
        edges = edges.with_columns(_decoded(triples, end, names, ids) for end in ("head", "tail"))
        literals = literals.with_columns(pl.col("node").replace(names))
        listed = list(names.values())
    if coded and (ids := _find(file.parent, [f"rel_ids_{side}"])):
        edges = edges.with_columns(_decoded(triples, "relation", _codes(ids), ids))
    entities = entities_of(edges, literals, file.name, listed)
    if not entities:
        raise InputError(file, "the file is empty")
    return entities


def decoded_links(rows: pl.DataFrame, path: PathLike) -> pl.DataFrame:
    """Give the entities' ids for the numbers in a DBP15K file of links, such as `sup_ent_ids`.

    Other links stay as they are: every number must be in the files of ids beside `path`.
    """
    decoded = []
    for side, column in ("1", "source_id"), ("2", "target_id"):
        file = _find(Path(path).parent, [f"ent_ids_{side}"])
        if file is None or not rows[column].is_in(list(names := _codes(file))).all():
            return rows
        decoded.append(rows[column].replace(names))
    return rows.with_columns(decoded)


def _find(folder: Path, names: Iterable[str]) -> Path | None:
    files = (folder / (name + suffix) for name in names for suffix in ("", *COMPRESSIONS))
    return next(filter(Path.is_file, files), None)


def _attribute_files(folder: Path, side: str | None) -> list[str]:
    names = [f"attr_triples_{side}", f"att_triples_{side}"]
    if languages := re.search(r"(?:^|_)([a-z]{2})_([a-z]{2})$", folder.resolve().name):
        names.append(f"{languages[1 if side == '1' else 2]}_att_triples")
    return names


def _attributes(file: Path | None) -> pl.DataFrame:
    if file is None:
        return unquoted(pl.DataFrame(schema=LITERALS))
    lines = file_lines(file, _ATTRIBUTES)
    text = lines.frame["text"]
    rows = text.str.extract_groups(_ATTRIBUTE).struct.unnest()
    spaced = text.str.contains(r"^<[^>]*> <[^>]*> ")
    if (row := first_true(~spaced & ~text.str.contains(r"^[^\t]+\t[^\t]+\t"))) is not None:
        raise lines.error(row, "expected an entity, an attribute and a value with tabs between")
    return unquoted(rows.select(pl.all().str.strip_chars()).select(unbracketed(*LITERALS)))


def _codes(file: Path) -> dict[str, str]:
    table = file_fields(file, ["number", "name"])
    numbers = table.frame["number"]
    if (row := first_true(~numbers.is_first_distinct())) is not None:
        raise table.error(row, f"the number {numbers[row]} is given twice")
    return dict(table.frame.select("number", unbracketed("name")).iter_rows())


def _decoded(triples: Table, column: str, names: dict[str, str], listing: Path) -> pl.Series:
    codes = triples.frame[column]
    decoded = codes.replace_strict(names, default=None, return_dtype=pl.String)
    if (row := first_true(decoded.is_null())) is not None:
        raise triples.error(row, f"the {column} {codes[row]} is not in {listing.name}")
    return decoded
