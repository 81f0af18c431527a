"""Graphs with held-out triples to complete."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.completion.facts import read_facts


@dataclass(frozen=True)
class Splits:
    """`head`, `relation` and `tail` rows to learn from, to tune on and to score."""

    train: pl.DataFrame
    valid: pl.DataFrame
    test: pl.DataFrame

    def disguised(self, seed: int) -> "Splits":
        """Return the same triples, shuffled and with the entities renamed."""
        random = np.random.default_rng(seed)
        parts = self.train, self.valid, self.test
        ids = pl.concat(part[end] for part in parts for end in ("head", "tail")).unique().sort()
        codes = pl.Series([f"e{number}" for number in random.permutation(len(ids))])
        renamed = pl.col("head", "tail").replace_strict(ids, codes)
        return Splits(*(p.with_columns(renamed)[random.permutation(p.height)] for p in parts))


def load_splits(folder: PathLike) -> Splits:
    """Read `train.txt`, `valid.txt` or `dev.txt`, and `test.txt`, or OpenKE's `*2id.txt`."""

    def read(*stems: str) -> pl.DataFrame:
        files = (Path(folder, stem + end) for end in (".txt", "2id.txt") for stem in stems)
        if (file := next(filter(Path.is_file, files), None)) is None:
            raise InputError(folder, f"there is no {stems[0]}.txt")
        return read_facts(file, held_out=stems != ("train",)).triples

    return Splits(read("train"), read("valid", "dev"), read("test"))
