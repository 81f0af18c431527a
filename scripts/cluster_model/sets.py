"""Each table that the judges are fitted to, with its gold clusters."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl

from linkwright.matching.clustering import components

from . import generated

CLUSTER_SETS = {
    "fake-1000": "people",
    "historical-50k": "people",
    "chicago": "places",
    "geo-all": "places",
    "patstat": "firms",
    "musicbrainz-all": "media",
    "shopee-all": "products",
}
# Pairs of tables that are stacked into one. Those with the rows of a set above are not.
TABLE_SETS = {
    "tables/oaei-restaurants": "places",
    "tables/imdb-tmdb": "media",
    "tables/transactions": "payments",
    "tables/hotel-rooms": "names",
    "tables/autofj": "names",
}
# People who share homes, from other seeds than the benchmark's: rows, and the share of copies kept.
SYNTHETIC = Path(__file__).parents[2] / "benchmarks/synthetic/tables.py"
HOUSEHOLDS = [(rows, share) for rows in (60, 400, 1_500) for share in (0, 0.15, 1)]
MOST_ROWS = 2_000


def read(path):
    return pl.read_csv(path, infer_schema=False)


def some_clusters(gold, rows, random):
    """Mark whole clusters, of about this many rows together."""
    return random.random(gold.max() + 1)[gold] < rows / len(gold)


def thinned(gold, random):
    """Mark one row of each cluster and a few more, as most tables have few duplicates."""
    order = random.permutation(len(gold))
    kept = random.random(len(gold)) < 0.12 * (gold.max() + 1) / len(gold)
    kept[order[np.unique(gold[order], return_index=True)[1]]] = True
    return kept


def tables_to_fit(shared):
    """Yield the name, family, frames, gold clusters and weight of each table."""
    random = np.random.default_rng(0)
    for name, family in CLUSTER_SETS.items():
        table, gold = (
            read(shared / "data/clusters" / name / f"{n}.csv") for n in ("table", "clusters")
        )
        gold = table.join(gold, "id", maintain_order="left")["cluster"].rank("dense").to_numpy() - 1
        yield name, family, [table], gold, 5
        few = thinned(gold, random)
        few &= some_clusters(gold, MOST_ROWS * len(gold) / few.sum(), random)
        yield f"{name}, thinned", family, [table.filter(few)], gold[few], 1
        for rows in 30, 200:
            if (
                few := some_clusters(gold, rows, random) & (random.random(len(gold)) < 0.7)
            ).sum() > 2:
                yield f"{name}, {rows} rows", family, [table.filter(few)], gold[few], 0.1
    households = runpy.run_path(str(SYNTHETIC))["with_duplicates"]
    for seed, (rows, share) in enumerate(HOUSEHOLDS, 100):
        table, gold = households(rows, seed)
        kept = gold["gold_cluster"].is_first_distinct().to_numpy() | (random.random(rows) < share)
        table = (
            table.drop(["email", "birth_date", "city", "postcode"][seed % 4]) if seed % 3 else table
        )
        yield (
            f"households {seed}",
            "people",
            [table.filter(kept)],
            gold["gold_cluster"].to_numpy()[kept],
            0.6,
        )
    for name, family, table, gold in generated.tables():
        yield name, family, [table], gold, 0.3
    for name, family in TABLE_SETS.items():
        folders = sorted(path.parent for path in (shared / "data" / name).rglob("gold.csv"))[::6]
        for folder in folders:
            a, b, links = (read(folder / f"{name}.csv") for name in ("a", "b", "gold"))
            ends = [
                t[:, 0].to_frame("id").with_row_index(offset=n) for t, n in ((a, 0), (b, len(a)))
            ]
            pairs = [
                links[:, n].replace_strict(e["id"], e["index"]).to_numpy()
                for n, e in enumerate(ends)
            ]
            gold = components(len(a) + len(b), *pairs)
            kept = some_clusters(gold, MOST_ROWS, random)
            frames = [a.filter(kept[: len(a)]), b.filter(kept[len(a) :])]
            yield folder.name, family, frames, gold[kept], 1 / len(folders)
