"""CPU time for linking two tables as they get more columns, under unlike headers."""

import random
import time

import polars as pl

from linkwright import link

ROWS = 200


def tables(columns):
    rng = random.Random(0)

    def cell(place):
        letters = "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))
        return letters if place % 2 else str(rng.randrange(10**5))

    cells = [[cell(place) for _ in range(ROWS)] for place in range(1, columns + 2)]
    return [
        pl.DataFrame(
            {"name": cells[0]} | {f"{side}{i}": its for i, its in enumerate(cells[1:])}
        ).with_row_index("id")
        for side in ("ours ", "theirs ")
    ]


def main():
    link(*tables(4))
    seconds = {}
    for columns in 50, 500:
        sides, start = tables(columns), time.process_time()
        right = sum(source == target for source, target in link(*sides).pairs())
        seconds[columns] = time.process_time() - start
        print(f"{columns} columns: {seconds[columns]:.1f} CPU seconds, {right} of {ROWS} linked")
    print(f"ratio {seconds[500] / seconds[50]:.1f}")


if __name__ == "__main__":
    main()
