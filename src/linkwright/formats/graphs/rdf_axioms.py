"""OWL's class expressions and SKOS's hierarchy, as plain edges between named terms."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import polars as pl

from linkwright.core import ontology
from linkwright.core.errors import warn
from linkwright.core.ontology import DISJOINT_WITH, EQUIVALENT_CLASS, INSTANCE_OF, SUBCLASS_OF
from linkwright.formats.graphs.rdf_statements import BLANK, IS_LITERAL, STATEMENTS
from linkwright.formats.links.relations import OWL, RDF, SKOS

_Edge = tuple[str, str, str]

_FIRST, _REST, _NIL = RDF + "first", RDF + "rest", RDF + "nil"
_UNION, _INTERSECTION = OWL + "unionOf", OWL + "intersectionOf"
_DISJOINT_UNION, _COMPLEMENT = OWL + "disjointUnionOf", OWL + "complementOf"
_DEFINING = _UNION, _INTERSECTION, _DISJOINT_UNION, _COMPLEMENT
_AT_LEAST = OWL + "minQualifiedCardinality", OWL + "qualifiedCardinality"
_SIGNATURE = ontology.DOMAIN, ontology.RANGE
_AXIOMS = SUBCLASS_OF, EQUIVALENT_CLASS, DISJOINT_WITH, INSTANCE_OF, *_SIGNATURE
_BROADER = SKOS + "broader", SKOS + "broaderTransitive"
_NARROWER = SKOS + "narrower", SKOS + "narrowerTransitive"
_MOST_DISJOINT = 2000  # a set of classes gives an edge for every two

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


def with_plain_edges(statements: pl.DataFrame, name: str) -> pl.DataFrame:
    """Replace lists by their members, and class expressions by what they say of named terms."""
    rows = _with_skos_hierarchy(_without_lists(statements))
    in_owl = _PREDICATE.str.starts_with(OWL) & (_PREDICATE != OWL + "sameAs")
    typed_in_owl = (_PREDICATE == INSTANCE_OF) & _OBJECT.str.starts_with(OWL)
    is_machinery = in_owl | (
        typed_in_owl & ~_OBJECT.is_in([OWL + "Thing", OWL + "NamedIndividual"])
    )
    blanks = rows.filter(_SUBJECT.str.starts_with(BLANK), is_machinery)["subject"].implode()
    involved = (
        _SUBJECT.is_in(blanks) | (_OBJECT.is_in(blanks) & ~IS_LITERAL) | _PREDICATE.is_in(_DEFINING)
    )
    expressions = _Expressions(rows.filter(involved), name)
    edges = [(*edge, None, None) for edge in expressions.edges()]
    return pl.concat([rows.filter(~involved), pl.DataFrame(edges, STATEMENTS, orient="row")])


def _with_skos_hierarchy(rows: pl.DataFrame) -> pl.DataFrame:
    down = _PREDICATE.is_in(_NARROWER) & ~IS_LITERAL
    up = _PREDICATE.is_in(_BROADER) & ~IS_LITERAL
    return rows.with_columns(
        subject=pl.when(down).then(_OBJECT).otherwise(_SUBJECT),
        predicate=pl.when(down | up).then(pl.lit(SUBCLASS_OF)).otherwise(_PREDICATE),
        object=pl.when(down).then(_SUBJECT).otherwise(_OBJECT),
    )


def _without_lists(rows: pl.DataFrame) -> pl.DataFrame:
    firsts = rows.filter(_PREDICATE == _FIRST)
    if firsts.is_empty():
        return rows
    following = dict(rows.filter(_PREDICATE == _REST).select("subject", "object").iter_rows())
    cells = firsts["subject"].implode()
    rows = rows.filter(~_SUBJECT.is_in(cells))
    is_list = _OBJECT.is_in(cells) & ~IS_LITERAL
    owners = rows.filter(is_list).select("subject", "predicate", start="object")
    walked = []
    for start in owners["start"].unique():
        cell, seen = start, {_NIL}
        while cell not in seen:
            seen.add(cell)
            walked.append((start, cell))
            cell = following.get(cell, _NIL)
    members = owners.join(
        pl.DataFrame(walked, {"start": pl.String, "cell": pl.String}, orient="row"), on="start"
    ).join(firsts.select("object", "language", "datatype", cell="subject"), on="cell")
    return pl.concat([rows.filter(~is_list), members.select(rows.columns)])


class _Expressions:
    def __init__(self, rows: pl.DataFrame, name: str) -> None:
        self._name = name
        self._parts: dict[str, dict[str, list[str]]] = defaultdict(dict)
        # A literal filler, as in `age value 7`, names no term.
        rows = rows.filter(~IS_LITERAL | _PREDICATE.is_in(_AT_LEAST))
        for subject, predicate, value in rows.select("subject", "predicate", "object").iter_rows():
            self._parts[subject].setdefault(predicate, []).append(value)

    def edges(self) -> Iterator[_Edge]:
        for term, parts in self._parts.items():
            if OWL + "AllDisjointClasses" in parts.get(INSTANCE_OF, ()):
                yield from self._all_disjoint(parts.get(OWL + "members", []))
            if term.startswith(BLANK):
                for named in _named(parts.get(EQUIVALENT_CLASS, [])):
                    yield from self._definition(named, term)
                continue
            if not parts.keys().isdisjoint(_DEFINING):
                yield from self._definition(term, term)
            for axiom in _AXIOMS:
                for expression in parts.get(axiom, ()):
                    yield from self._axiom(term, axiom, expression)

    def _axiom(self, term: str, axiom: str, expression: str) -> Iterator[_Edge]:
        if axiom == EQUIVALENT_CLASS:
            yield from self._definition(term, expression)
        elif axiom in (SUBCLASS_OF, INSTANCE_OF):
            yield from self._consequences(term, axiom, expression)
        else:
            joints = (_UNION,) if axiom == DISJOINT_WITH else (_UNION, _INTERSECTION)
            yield from ((term, axiom, x) for x in _named(self._members(expression, *joints)))

    def _definition(self, term: str, expression: str) -> Iterator[_Edge]:
        yield term, INSTANCE_OF, OWL + "Class"
        yield from self._consequences(term, SUBCLASS_OF, expression)
        for member in _named(self._members(expression, _UNION, _DISJOINT_UNION)):
            if member != term:
                yield member, SUBCLASS_OF, term
        yield from self._all_disjoint(self._parts.get(expression, {}).get(_DISJOINT_UNION, []))

    def _consequences(self, term: str, relation: str, expression: str) -> Iterator[_Edge]:
        """Yield what holds of everything that is within an expression."""
        for member in self._members(expression, _INTERSECTION):
            if member != expression and not member.startswith(BLANK):
                yield term, relation, member
                continue
            parts = self._parts.get(member, {})
            if relation == SUBCLASS_OF:
                yield from ((term, DISJOINT_WITH, x) for x in _named(parts.get(_COMPLEMENT, [])))
            fillers = parts.get(OWL + "someValuesFrom", []) + parts.get(OWL + "hasValue", [])
            if any(count != "0" for key in _AT_LEAST for count in parts.get(key, ())):
                fillers += parts.get(OWL + "onClass", [])
            for role in _named(parts.get(OWL + "onProperty", [])):
                for filler in fillers:
                    found = (
                        self._members(filler, _INTERSECTION) if filler[:2] == BLANK else [filler]
                    )
                    yield from ((term, role, x) for x in _named(found))

    def _members(self, expression: str, *joints: str) -> list[str]:
        """Return an expression and all that these joints lead to, stopping at named terms."""
        found, seen = [expression], {expression}
        for node in found:
            if node == expression or node.startswith(BLANK):
                parts = self._parts.get(node, {})
                fresh = {member for joint in joints for member in parts.get(joint, ())} - seen
                seen |= fresh
                found += fresh
        return found

    def _all_disjoint(self, members: list[str]) -> Iterator[_Edge]:
        if len(members) > _MOST_DISJOINT:
            warn(f"{self._name}: the disjointness of a set of {len(members):,} classes is not used")
            return
        for one, other in combinations(sorted(set(_named(members))), 2):
            yield one, DISJOINT_WITH, other


def _named(nodes: list[str]) -> list[str]:
    return [node for node in nodes if not node.startswith(BLANK)]
