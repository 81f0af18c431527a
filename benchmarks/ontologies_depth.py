"""Does aligning grow about linearly with a hierarchy's depth? Each side is one chain of classes."""

import random
import time
from string import ascii_lowercase

import polars as pl
from harness import print_table

from linkwright import Entities, link
from linkwright.core.graph import Graph
from linkwright.core.ontology import SUBCLASS_OF

DEPTHS = 1_000, 4_000, 16_000


def chain(depth):
    draw, ids = random.Random(0), [f"c{n}" for n in range(depth)]
    names = [[" ".join("".join(draw.choices(ascii_lowercase, k=7)) for _ in "ab")] for _ in ids]
    edges = [(child, SUBCLASS_OF, parent) for child, parent in zip(ids[1:], ids, strict=False)]
    return Entities(pl.DataFrame({"id": ids, "labels": names}), graph=Graph.of(edges, first=ids))


def main():
    link(chain(10), chain(10), method="ontology")  # loads the modules, off the clock
    rows = []
    for depth in DEPTHS:
        side, start = chain(depth), time.process_time()
        links = link(side, side, method="ontology")
        seconds = f"{time.process_time() - start:.1f}"
        rows.append({"Depth": f"{depth:,}", "Links": f"{len(links):,}", "CPU seconds": seconds})
    print_table(rows)


if __name__ == "__main__":
    main()
