"""Definitions and literal values, such as cross-references, that two terms share."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.entities import Entities
from linkwright.core.ontology import SYNONYM_SCOPES
from linkwright.kernels.tfidf import Tfidf
from linkwright.text.normalise import words

# A shorter value, such as a year or a count, may be shared by chance.
_TELLING_LENGTH = 8


def definition_vectors(source: Entities, target: Entities) -> tuple[csr_array, csr_array]:
    """Return unit TF-IDF vectors of the descriptions."""
    texts = words(pl.concat([source.table["description"], target.table["description"]]))
    vectors = Tfidf.fit_transform(texts, None)[1]
    return vectors[: len(source)], vectors[len(source) :]


def value_vectors(source: Entities, target: Entities) -> tuple[csr_array, csr_array]:
    """Return vectors whose product counts shared values, each less for others that bear it."""
    left, right = _values(source), _values(target)
    shared = left.select("value").unique().join(right.select("value").unique(), on="value")
    shared = shared.sort("value").with_row_index("column")

    def vectors(values: pl.DataFrame, size: int) -> csr_array:
        cells = values.join(shared, on="value").with_columns(
            weight=(pl.col("value").str.len_chars() / _TELLING_LENGTH).clip(upper_bound=1)
            / pl.len().over("value")
        )
        entity, column, weight = (cells[key].to_numpy() for key in ("entity", "column", "weight"))
        return csr_array((weight.astype(float), (entity, column)), (size, len(shared)))

    return vectors(left, len(source)), vectors(right, len(target))


def _values(side: Entities) -> pl.DataFrame:
    if side.graph is None:
        return pl.DataFrame(schema={"entity": pl.Int64, "value": pl.String})
    places = np.array([side.positions.get(node, -1) for node in side.graph.nodes], np.int64)
    literals = side.graph.literals.filter(~pl.col("attribute").is_in(SYNONYM_SCOPES))
    table = pl.DataFrame(
        {"entity": places[literals["node"].to_numpy()], "value": words(literals["value"])}
    )
    return table.filter(pl.col("entity") >= 0, pl.col("value") != "").unique()
