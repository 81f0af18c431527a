"""The pairs of tables that the judge is fitted on: public ones in several shapes, and made ones."""

import csv
import random
import runpy
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from linkwright.datasets.records import load_leipzig

# Sets of one family are left out of a fit together. A set's folder starts with its key.
FAMILIES = {
    "autofj": "names",
    "hotel-rooms": "names",
    "names-korean": "names",
    "autojoin": "web",
    "patstat": "firms",
    "chicago": "places",
    "geo": "places",
    "oaei-restaurants": "places",
    "historical": "people",
    "transactions": "payments",
    "musicbrainz": "media",
    "imdb": "media",
    "beer": "products",
    "wdc": "products",
    "shopee": "products",
    "abt_buy": "products",
    "dblp_acm": "papers",
}
GENERATED = "generated"
MESSY = f"{GENERATED} messy"
HOUSEHOLDS = Path(__file__).parents[2] / "benchmarks" / "synthetic" / "tables.py"
MOST_ROWS = 7_000
NAME_HEADERS = ("name", "full_name", "company", "title")


@dataclass(frozen=True)
class Tables:
    """Two tables with their ids first, and their true links.

    Args:
        group: What it shares its weight in the fit with.
        judged: The only pairs that are labelled, if not all are.
    """

    name: str
    group: str
    family: str
    source: pl.DataFrame
    target: pl.DataFrame
    gold: frozenset
    judged: frozenset | None = None
    shape: str = "whole"

    def keeping(self, sources, targets, shape):
        source, target = (
            side.filter(side[:, 0].is_in(sorted(ids)))
            for side, ids in ((self.source, sources), (self.target, targets))
        )
        gold = frozenset((s, t) for s, t in self.gold if s in sources and t in targets)
        return replace(self, source=source, target=target, gold=gold, shape=shape)

    def random(self, purpose):
        return random.Random(f"{self.name} {purpose}")


def family_of(name):
    return next(family for start, family in FAMILIES.items() if name.startswith(start))


def public(data):
    """Yield the sets of `tables/` and `records/`, each in several shapes."""
    for folder in sorted(path.parent for path in (data / "tables").rglob("gold.csv")):
        place = folder.relative_to(data / "tables")
        yield from shapes(read(folder, place.as_posix(), place.parts[0], family_of(place.parts[0])))
    for name in "abt_buy", "dblp_acm":
        loaded = load_leipzig(name, data / "records" / name)
        sides = loaded.source.origin.rows, loaded.target.origin.rows
        yield from shapes(Tables(name, name, family_of(name), *sides, frozenset(loaded.gold)))


def generated(folder):
    """Yield the sets that `generated.write` made, which no fit leaves out."""
    made = [
        read(path, path.name, f"{GENERATED} {path.name.split('-')[0]}", GENERATED)
        for path in sorted(Path(folder).iterdir())
    ]
    yield from made
    source, target, gold = runpy.run_path(str(HOUSEHOLDS))["generate"](2_500, seed=101)
    sides = source.cast(pl.String), target.cast(pl.String)
    yield Tables("households", f"{GENERATED} households", GENERATED, *sides, frozenset(gold.rows()))
    tidy = [t for t in made if t.group != MESSY]
    wide = [t for t in tidy if min(t.source.width, t.target.width) > 3 and len(t.gold) > 40]
    named = [t for t in wide if t.source.columns[1] == t.target.columns[1] in NAME_HEADERS]
    for place, tables in enumerate(named[:12]):
        some = part(tables, 700, "namesakes")
        paired = some.keeping(*map(set, zip(*some.gold, strict=True)), "whole")
        common = with_namesakes(paired, other_headers=place % 4 < 3)
        yield thinned(common, (0.5, 0.5, 0.3)[place % 3], "whole")


def read(folder, name, group, family):
    def pairs(path):
        with path.open(encoding="utf-8", newline="") as file:
            return frozenset(tuple(row[:2]) for row in list(csv.reader(file))[1:])

    sides = (pl.read_csv(folder / f"{side}.csv", infer_schema=False) for side in "ab")
    judged = pairs(folder / "labelled.csv") if (folder / "labelled.csv").exists() else None
    return Tables(name, group, family, *sides, pairs(folder / "gold.csv"), judged)


def shapes(tables):
    whole = tables if tables.judged else part(tables, MOST_ROWS, "whole")
    yield whole
    yield thinned(whole, 1 / 3, "thinned")
    if tables.judged is None and tables.name == tables.group:
        yield thinned(part(whole, 600, "sparse"), 0.45, "sparse")
        yield thinned(part(whole, whole.random("size").choice([12, 30, 80]), "tiny"), 0.15, "tiny")


def part(tables, size, shape):
    """Keep about `size` rows, by how their first cell starts, so that look-alikes stay together."""
    if len(tables.source) + len(tables.target) <= size:
        return tables
    places = [
        {
            id_: zlib.crc32(f"{shape} {next(filter(None, cells), id_)[:4].lower()}".encode())
            for id_, *cells in side.iter_rows()
        }
        for side in (tables.source, tables.target)
    ]
    for source, target in sorted(tables.gold):  # partners stay or go together
        places[1][target] = places[0][source]
    for source, target in sorted(tables.gold):
        places[0][source] = places[1][target]
    last = sorted([*places[0].values(), *places[1].values()])[size]
    return tables.keeping(*({i for i, at in side.items() if at <= last} for side in places), shape)


def thinned(tables, share, shape):
    """Take the sources of this share of the linked targets away, and as many of those targets."""
    rng = tables.random(shape)
    fates = {target: rng.random() for target in sorted({target for _, target in tables.gold})}
    sources = set(tables.source[:, 0]) - {s for s, t in tables.gold if fates[t] < share}
    targets = set(tables.target[:, 0]) - {t for t, fate in fates.items() if fate > 1 - share}
    return tables.keeping(sources, targets, shape)


def with_namesakes(tables, other_headers):
    """Give every few rows one name, so that only the other columns tell them apart."""
    rng = tables.random("namesakes")
    pool = tables.source[:, 1].drop_nulls().to_list()[:: rng.choice([2, 3, 5])]
    theirs = {id_: rng.choice(pool) for id_ in tables.target[:, 0]}
    ours = {id_: rng.choice(pool) for id_ in tables.source[:, 0]}
    for source, target in sorted(tables.gold):
        ours[source] = theirs[target]
    for source, target in sorted(tables.gold):
        theirs[target] = ours[source]
    slips = rng.random()
    for id_, name in theirs.items():
        at = rng.randrange(len(name))
        theirs[id_] = name[:at] + name[at + (rng.random() < slips) :]
    source, target = (
        side.with_columns(side[:, 0].replace_strict(names).alias(side.columns[1]))
        for side, names in ((tables.source, ours), (tables.target, theirs))
    )
    if other_headers:
        target = target.rename({h: f"field {i}" for i, h in enumerate(target.columns[2:])})
    return replace(tables, group=f"{GENERATED} namesakes", source=source, target=target)
