"""The DBP15K (Sun, Hu and Li 2017) and OpenEA (Sun et al. 2020) pairs of knowledge graphs."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.core.graph import Graph
from linkwright.core.system.files import PathLike
from linkwright.datasets.pairs import LinkedPair, Pairs
from linkwright.formats.graphs.folders import read_graph_pair
from linkwright.formats.io.streams import decode, numbered_lines, read_bytes

_DBP15K_SEED_SHARE = 0.3


def load_dbp15k(folder: PathLike, *, translated: bool = False) -> LinkedPair:
    """Read a DBP15K pair as bare structure. The last 30% of its links are the seeds.

    Args:
        translated: Name each entity by its published English translation.
    """
    folder = Path(folder)
    iris = dict(_rows(folder / "ent_ids_1") + _rows(folder / "ent_ids_2"))
    names = _translations(folder, iris) if translated else {}
    source, target = (_bare(side, names) for side in read_graph_pair(folder))
    file = folder / "ref_ent_ids"
    try:
        gold = [(iris[left], iris[right]) for left, right in _rows(file)]
    except KeyError as error:
        raise InputError(file, f"no entity has the id {error}") from None
    tested = len(gold) - round(_DBP15K_SEED_SHARE * len(gold))
    return replace(_linked(source, target, gold), seeds=gold[tested:], test=gold[:tested])


def load_openea(folder: PathLike) -> LinkedPair:
    """Read an OpenEA pair as bare structure, split as in its first fold.

    Names are left out because they can be the answer: in D-Y every link joins two equal ones.
    """
    source, target = (_bare(side, {}) for side in read_graph_pair(folder))
    seeds, validation, test = (
        _rows(Path(folder, "721_5fold", "1", f"{split}_links"))
        for split in ("train", "valid", "test")
    )
    whole = _linked(source, target, seeds + validation + test)
    return replace(whole, seeds=seeds, validation=validation, test=test)


def _linked(source: Entities, target: Entities, gold: Pairs) -> LinkedPair:
    judged = frozenset(left for left, _ in gold)
    return replace(LinkedPair.of(source, target, gold), judged_sources=judged)


def _bare(side: Entities, names: Mapping[str, str]) -> Entities:
    """Keep a side's relations, and of all its text only these names."""
    labels = [[name] if (name := names.get(id_)) else [] for id_ in side.ids]
    table = side.table.select("id", labels=pl.Series(labels, dtype=pl.List(pl.String)))
    edges = () if side.graph is None else side.graph.edge_table()
    return Entities(table, graph=Graph.of(edges, first=side.ids), origin=side.origin)


def _translations(folder: Path, iris: Mapping[str, str]) -> dict[str, str]:
    files = sorted(folder.glob("dbp_*.json"))
    if len(files) != 1:
        raise InputError(folder, f"needs one dbp_*.json of translated names, not {len(files)}")
    try:
        listed = json.loads(read_bytes(files[0]))
        return {iris[str(number)]: " ".join(words) for number, words in listed}
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(files[0], "not a list of [entity id, [word, ...]]") from error


def _rows(file: Path) -> Pairs:
    rows = []
    for number, line in numbered_lines(decode(read_bytes(file), str(file))):
        if not line:
            continue
        if len(fields := line.split("\t")) != 2:
            raise InputError(file, "expected two fields with a tab between", line=number)
        rows.append((fields[0], fields[1]))
    return rows
