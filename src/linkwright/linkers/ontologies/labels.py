"""A term's labels, with what the file says of each: its language, and how closely it fits."""

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.ontology import SYNONYM_SCOPES

# Older files call every synonym "related". With this many and no other kind, that says nothing.
_UNSCOPED_SYNONYMS, _UNSCOPED_SHARE = 30, 0.9
_OWNER, _SCOPE = pl.col("owner"), pl.col("scope")


def labels_of(side: Entities) -> pl.DataFrame:
    """Return `owner`, `label`, `language` and `scope` for each label, by owner.

    The scope is `preferred` for a first label, or the first in a language. Otherwise it is
    `exact`, `related`, `broad` or `narrow`.
    """
    owners, labels = side.flat_labels()
    tags = [
        tag
        for count, own in zip(
            np.bincount(owners, minlength=len(side)),
            side.table["label_languages"].to_list(),
            strict=True,
        )
        for tag in own or [None] * count
    ]
    language = pl.Series(tags, dtype=pl.String).str.extract("^([a-zA-Z]+)").str.to_lowercase()
    rows = pl.DataFrame({"owner": owners, "label": labels.cast(pl.String), "language": language})
    rows = rows.join(_scopes(side), on=["owner", "label"], how="left", maintain_order="left")
    tagged = pl.col("language").is_not_null()
    first_in_language = (
        pl.struct("owner", "language").is_first_distinct() & tagged & tagged.first().over("owner")
    )
    rows = rows.with_columns(
        scope=pl.when(_OWNER.is_first_distinct() | (first_in_language & _SCOPE.is_null()))
        .then(pl.lit("preferred"))
        .otherwise(_SCOPE.fill_null("exact"))
    )
    related, synonyms = (
        len(rows.filter(_SCOPE == "related")),
        len(rows.filter(_SCOPE != "preferred")),
    )
    if related >= max(_UNSCOPED_SYNONYMS, _UNSCOPED_SHARE * synonyms):
        rows = rows.with_columns(_SCOPE.replace("related", "exact"))
    return rows


def _scopes(side: Entities) -> pl.DataFrame:
    if side.graph is None:
        return pl.DataFrame(schema={"owner": pl.Int64, "label": pl.String, "scope": pl.String})
    stated = side.graph.literal_table().filter(pl.col("attribute").is_in(SYNONYM_SCOPES))
    scopes = stated.select(
        owner=pl.Series(side.find(stated["node"])),
        label="value",
        scope=pl.col("attribute").str.strip_suffix("_synonym"),
    )
    return scopes.sort("scope").unique(["owner", "label"], keep="first")
