"""Annotated mentions, remembered as further aliases."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from linkwright.core.entities import Entities
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.vectors import AliasVectors
from linkwright.sources.index import AliasIndex

SCHEMA = {"text": pl.String, "id": pl.String, "count": pl.Float64, "composite": pl.Boolean}


@dataclass(frozen=True, eq=False)
class LearntAliases:
    """In how many documents each `text` named each `id`, and whether with others (`composite`)."""

    table: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SCHEMA))
    encoder: Encoder | None = None

    def plus(self, readings: pl.DataFrame, gold: pl.DataFrame) -> "LearntAliases":
        """Add mentions, both as written and with their abbreviations written out."""
        rows = readings.join(gold.drop_nulls(), on="mention").with_columns(
            count=1 / pl.len().over("mention")
        )
        added = (
            pl.concat([rows, rows.with_columns(text="surface")])
            .group_by("text", "id", "document")
            .agg(pl.col("count").max())
            .select("text", "id", "count", composite=pl.col("count") < 1)
        )
        table = pl.concat([self.table, added]).group_by("text", "id")
        merged = table.agg(pl.col("count").sum().round(6), pl.col("composite").all())
        return LearntAliases(merged.sort("text", "id"), self.encoder)

    @cached_property
    def index(self) -> AliasIndex:
        """The distinct texts, each a concept of its own."""
        texts = self.table.select(id=pl.col("text").unique().sort())
        return AliasIndex.build(Entities(texts.with_columns(labels=pl.concat_list("id"))))

    @cached_property
    def vectors(self) -> AliasVectors | None:
        """The vectors of the `index`, if there is an encoder."""
        return None if self.encoder is None else AliasVectors(self.index, self.encoder)
