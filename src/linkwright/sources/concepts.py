"""What a knowledge base's properties mean: alternative ids, alias counts and scopes."""

from math import inf

import polars as pl

from linkwright.core import ontology
from linkwright.core.entities import Entities
from linkwright.core.errors import InputError
from linkwright.formats.tables.header_words import header_key

_ALT_IDS = ("altids", "altid", "alternativeids", "alternateids", "altdiseaseids", "obsoleteids")
_TEXTS = pl.List(pl.String)
_LOOSE = "loose_synonyms"
_SCOPES = ("related_synonym", "narrow_synonym", "broad_synonym")
# Older files call every synonym "related". With this many and no other kind, that says nothing.
_UNSCOPED_SYNONYMS, _UNSCOPED_SHARE = 30, 0.9


def concepts_of(entities: Entities) -> Entities:
    """Leave out an ontology's relations, such as "part of", which no mention refers to."""
    if entities.origin.kind == "text":
        raise InputError(entities.origin.name, "plain text is not a knowledge base")
    types = entities.properties.get_column("type", default=None)
    if entities.origin.kind != "ontology" or types is None or types.dtype != pl.String:
        return entities
    relations = types.is_in([ontology.OBJECT_PROPERTY, ontology.DATA_PROPERTY]).fill_null(False)
    return entities.take((~relations).arg_true().to_numpy()) if relations.any() else entities


def with_loose_synonyms(entities: Entities) -> Entities:
    """Return an ontology with a column of the synonyms that it marks as not exact."""
    if entities.graph is None:
        return entities
    stated = entities.graph.literal_table().filter(pl.col("attribute").is_in(_SCOPES))
    stated = stated.select(id=pl.first(), attribute="attribute", text=pl.last())
    synonyms = int((entities.table["labels"].list.len().cast(pl.Int64) - 1).clip(0).sum())
    related = stated["attribute"] == _SCOPES[0]
    if related.sum() >= max(_UNSCOPED_SYNONYMS, _UNSCOPED_SHARE * synonyms):
        stated = stated.filter(~related)
    if stated.is_empty():
        return entities
    loose = entities.table.select("id").join(
        stated.group_by("id").agg(pl.col("text").unique().sort()),
        "id",
        "left",
        maintain_order="left",
    )
    properties = entities.properties.with_columns(loose["text"].fill_null([]).alias(_LOOSE))
    return Entities(
        entities.table,
        properties,
        graph=entities.graph,
        texts=entities.texts,
        origin=entities.origin,
    )


def loose_synonyms(entities: Entities) -> pl.DataFrame:
    """Return the `id` and `text` of each synonym that is only related, narrower or broader."""
    entities = with_loose_synonyms(entities)
    if _LOOSE not in entities.properties:
        return pl.DataFrame(schema={"id": pl.String, "text": pl.String})
    rows = entities.table.select(
        "id", name=entities.names, text=listed(entities.properties[_LOOSE])
    )
    return rows.explode("text").filter(pl.col("text") != pl.col("name")).drop("name").unique()


def listed(column: pl.Series) -> pl.Series:
    """Return a column as lists, splitting text at `|`, `;` or `,`."""
    if column.dtype != pl.List:
        column = column.cast(pl.String).str.extract_all(r"[^|;,\s](?:[^|;,]*[^|;,\s])?")
    return column.cast(_TEXTS).fill_null([]).list.drop_nulls()


def alternative_ids(entities: Entities) -> pl.Series:
    """Return a list of each entity's other ids."""
    columns = [listed(c) for c in entities.properties if header_key(c.name) in _ALT_IDS]
    if not columns:
        return pl.repeat([], len(entities), dtype=_TEXTS, eager=True).alias("alt_ids")
    joined = pl.concat_list([pl.lit(column) for column in columns])
    return pl.select(alt_ids=joined.list.unique(maintain_order=True)).to_series()


def alias_counts(entities: Entities) -> pl.Series:
    """Return a count or null for each of `entities.flat_labels()`.

    Where a concept has one count too few, they are those of its aliases, after its name.
    """
    sizes = entities.table["labels"].list.len().fill_null(0)
    if "alias_counts" not in entities.properties.columns:
        return pl.repeat(None, int(sizes.sum()), dtype=pl.Float64, eager=True)
    cells = listed(entities.properties["alias_counts"]).to_list()
    counts: list[float | None] = []
    for id_, size, given in zip(entities.ids, sizes, cells, strict=True):
        try:
            numbers = [float(count) for count in given]
        except ValueError:
            numbers = [-1]
        if numbers and not (0 <= size - len(numbers) <= 1 and all(0 <= n < inf for n in numbers)):
            raise InputError(
                entities.origin.name,
                f"the alias_counts of {id_!r} must be {size} numbers of 0 or more, one for each "
                f"distinct name, not {'|'.join(given)}",
            )
        counts += [*[None] * (size - len(numbers)), *numbers]
    return pl.Series(counts, dtype=pl.Float64)
