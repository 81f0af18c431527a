"""The statements that give a resource its labels, synonyms and description."""

from dataclasses import dataclass

import polars as pl

from linkwright.core.ontology import SYNONYM_SCOPES
from linkwright.formats.graphs.fragments import readable_names
from linkwright.formats.graphs.iris import OBO
from linkwright.formats.graphs.rdf_statements import IS_LITERAL
from linkwright.formats.links.relations import RDF, RDFS, SKOS

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
DC_TERMS = "http://purl.org/dc/terms/"
_DC = "http://purl.org/dc/elements/1.1/"
_SCHEMA = "http://schema.org/", "https://schema.org/"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"

# Each in order of preference.
_LABELS = (
    *(SKOS + "prefLabel", SKOS_XL + "prefLabel", RDFS + "label", OBO + "IAO_0000111"),
    *(_NCIT + "P108", "http://xmlns.com/foaf/0.1/name", *(s + "name" for s in _SCHEMA)),
    *(DC_TERMS + "title", _DC + "title"),
)
_SYNONYMS = (
    *(OBO_IN_OWL + "hasExactSynonym", SKOS + "altLabel", SKOS_XL + "altLabel"),
    *(OBO + "IAO_0000118", _NCIT + "P90", DC_TERMS + "alternative"),
    *(s + "alternateName" for s in _SCHEMA),
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("", "Related", "Narrow", "Broad")),
    *(SKOS + "hiddenLabel", SKOS_XL + "hiddenLabel"),
)
# A synonym that is not exact is a literal too, as in OBO files, which keeps its scope.
_SCOPES = {f"{OBO_IN_OWL}has{name.title().replace('_', '')}": name for name in SYNONYM_SCOPES}
_DESCRIPTIONS = (
    *(SKOS + "definition", OBO + "IAO_0000115", OBO_IN_OWL + "hasDefinition", _NCIT + "P97"),
    *(*(s + "description" for s in _SCHEMA), DC_TERMS + "description", _DC + "description"),
    *(RDFS + "comment", "http://dbpedia.org/ontology/abstract", SKOS + "scopeNote"),
)
_RANKS = {iri: rank for rank, iri in enumerate((*_LABELS, *_SYNONYMS, *_DESCRIPTIONS))}
_FIRST_SYNONYM, _FIRST_DESCRIPTION = len(_LABELS), len(_LABELS) + len(_SYNONYMS)
_CROSS_REFERENCE = OBO_IN_OWL + "hasDbXref"
# What holds the text of a label that is a resource of its own.
_FORMS = SKOS_XL + "literalForm", RDF + "value", RDFS + "label"
# The ends of predicates, in any vocabulary, that name what has no label above.
_OWN_LABELS = "preflabel", "label", "name", "fullname", "title"

_RANK = pl.col("rank")
_FOREIGN = ~pl.col("language").fill_null("en").str.contains("^en(-|$)")


@dataclass(frozen=True, eq=False)
class Texts:
    """Statements parted into names, descriptions and all others.

    Attributes:
        holders: The resources that only hold another's text.
    """

    names: pl.DataFrame
    descriptions: pl.DataFrame
    holders: pl.Series
    others: pl.DataFrame

    @classmethod
    def of(cls, statements: pl.DataFrame, terms: pl.Series) -> "Texts":
        """Part the statements. A description beyond the first stays among the others.

        Args:
            terms: Classes and properties, which are never taken for mere holders.
        """
        rank = pl.col("predicate").replace_strict(_RANKS, default=None, return_dtype=pl.Int64)
        rows, holders = _inlined(statements.with_columns(rank=rank), terms)
        rows = _with_own_labels(rows).with_row_index()
        texts = rows.filter(IS_LITERAL, _RANK.is_not_null())
        texts = texts.sort(_RANK >= _FIRST_SYNONYM, _FOREIGN, "rank", "language", "object")
        names = texts.filter(_RANK < _FIRST_DESCRIPTION)
        descriptions = texts.filter(_RANK >= _FIRST_DESCRIPTION)
        descriptions = descriptions.filter(pl.col("subject").is_first_distinct())
        # What is no entity has no fields, so a blank node's texts stay its literals.
        used = pl.concat([names, descriptions]).filter(~pl.col("subject").str.starts_with("_:"))
        others = rows.filter(~pl.col("index").is_in(used["index"].implode()))
        scoped = names.filter(pl.col("predicate").is_in(_SCOPES))
        others = pl.concat([others, scoped.with_columns(pl.col("predicate").replace(_SCOPES))])
        return cls(names, descriptions, holders, others.drop("index", "rank"))

    def table(self, ids: pl.Series) -> pl.DataFrame:
        """Return the table of these entities. One with no label takes its name from its id."""
        labelled = self.names.filter(_RANK < _FIRST_SYNONYM)["subject"]
        bare = ids.filter(~ids.is_in(labelled.implode()))
        spelled = pl.Series(readable_names(bare.to_list()), dtype=pl.String)
        fragments = pl.DataFrame({"subject": bare, "object": spelled}).drop_nulls()
        columns = "subject", "object", "language"
        names = pl.concat([fragments, self.names.select(columns)], how="diagonal")
        labels = (
            names.unique(maintain_order=True)
            .group_by(id="subject")
            .agg(labels="object", label_languages="language")
        )
        descriptions = self.descriptions.select(
            id="subject", description="object", description_language="language"
        )
        table = ids.to_frame("id")
        for part in labels, descriptions:
            table = table.join(part, on="id", how="left", maintain_order="left")
        return table.with_columns(pl.col("labels").fill_null([]))


def _inlined(rows: pl.DataFrame, terms: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """Replace each label, definition or cross-reference that is a resource by its text."""
    points = (_RANK.is_not_null() | (pl.col("predicate") == _CROSS_REFERENCE)) & ~IS_LITERAL
    pointers = rows.filter(points, ~pl.col("object").is_in(terms.implode()))
    forms = rows.filter(
        IS_LITERAL,
        pl.col("predicate").is_in(_FORMS),
        pl.col("subject").is_in(pointers["object"].implode()),
    )
    holders = forms["subject"].unique()
    if holders.is_empty():
        return rows, holders
    held = pointers.select("subject", "predicate", "rank", holder="object").join(
        forms.select("object", "language", "datatype", holder="subject"), on="holder"
    )
    among = holders.implode()
    kept = rows.filter(~pl.col("subject").is_in(among), IS_LITERAL | ~pl.col("object").is_in(among))
    return pl.concat([kept, held.select(rows.columns)]), holders


def _with_own_labels(rows: pl.DataFrame) -> pl.DataFrame:
    predicates = rows["predicate"].unique()
    ends = predicates.str.extract(r"([^/#:]*)$").str.to_lowercase()
    own = {
        predicate: _OWN_LABELS.index(end) - len(_OWN_LABELS)
        for predicate, end in zip(predicates, ends, strict=True)
        if end in _OWN_LABELS and predicate not in _RANKS
    }
    if not own:
        return rows
    rank = pl.col("predicate").replace_strict(own, default=None, return_dtype=pl.Int64)
    labelled = (IS_LITERAL & (_RANK < _FIRST_SYNONYM)).any().over("subject")
    rows = rows.with_columns(own=pl.when(IS_LITERAL & ~labelled).then(rank))
    best = pl.col("own") == pl.col("own").min().over("subject")
    return rows.with_columns(rank=pl.when(best).then("own").otherwise("rank")).drop("own")
