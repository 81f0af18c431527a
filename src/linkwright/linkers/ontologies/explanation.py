"""The evidence for a pair of an ontology's terms."""

from dataclasses import dataclass

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.ontologies.alignment import Alignment
from linkwright.linkers.ontologies.rounds import Scored, nameless_judge
from linkwright.linkers.ontologies.wording import CONFLICTS, FALSE_FRIENDS
from linkwright.pipeline import explaining as parts
from linkwright.pipeline.judge import Judge

_NAME = (
    *("name", "same name", "same preferred name", "same single word", "spelling"),
    *("spelling ahead", "likeness", "qualified name"),
    *("only qualified name", "qualified by a term", "property of the same name"),
    *("by the thesaurus", "one word by the thesaurus", "by a shared synonym"),
)
_MEANING = (
    *("meaning", "close meaning", "paraphrase"),
    *("closest meaning for both", "meaning ahead", "meaning behind"),
)
_KINDS = "ancestors", "descendants", "subclasses", "domains", "ranges", "properties"
_DETAILS = {
    "property with ends": "both are properties, whose domains and ranges must speak for them",
    "related synonym": "one's name is a synonym of the other marked as related, below linked terms",
    "broad or narrow synonym": "one's name is a broad or narrow synonym of the other",
    "other languages differ": "their names agree less in the languages that both have",
    "number on one side": "only one of the names has this number",
    "one leaf": "only one of them has a subclass or an instance",
    "linked ends": "the domains and the ranges are both linked",
    **{f"other {kind}": f"some of their {kind} are linked to other terms" for kind in _KINDS},
}


@dataclass(frozen=True, eq=False)
class TermExplainer:
    """Weighs a pair's features again, and names the neighbours behind them."""

    alignment: Alignment
    judge: Judge
    scored: Scored

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        alignment, scored = self.alignment, self.scored
        pairs = parts.ScoredPairs.of(scored.candidates)
        pair = pairs.find(source, target)
        if pair is None:
            return None
        row, column = int(pairs.rows[pair]), int(pairs.columns[pair])
        names = alignment.closest_names(row, column)
        judge = self.judge if names else nameless_judge()
        features = {name: values[[pair]] for name, values in scored.features.items()}
        terms = parts.at(judge.contributions(features), 0)

        firsts = (parts.name_of(pairs.source, source.id), parts.name_of(pairs.target, target.id))
        definitions = parts.shared_words(description_text(source), description_text(target))
        values = _values(pairs.source, source.id) & _values(pairs.target, target.id)
        groups = [
            ("name", parts.versus(*names) if names else "", _NAME),
            ("meaning", parts.versus(*firsts), _MEANING),
            (
                "contrast",
                ", ".join(c for c in (*CONFLICTS, FALSE_FRIENDS) if features.get(c) == 1),
                ("names conflict",),
            ),
            (
                "name in context",
                "how much of each name the other's names, or those above it, supply",
                ("name in context", "said in context", "same differentia"),
            ),
            (
                "other names",
                "whether other terms' names are closer",
                ("closest for both", "behind", "name ahead"),
            ),
            ("definition", definitions, ("definition",)),
            ("values", parts.listed(map(parts.quoted, sorted(values))), ("shared values",)),
        ]
        evidence = [Evidence(name, detail, parts.take(terms, *its)) for name, detail, its in groups]
        for kind in _KINDS:
            if amount := parts.take(terms, f"linked {kind}", f"like names under linked {kind}"):
                linked = alignment.linked_neighbours(kind, scored.links, row, column)
                ids = [(pairs.source.ids[i], pairs.target.ids[j]) for i, j in linked]
                detail = parts.listed(
                    f"{parts.quoted(parts.name_of(pairs.source, ours))} ~ "
                    f"{parts.quoted(parts.name_of(pairs.target, theirs))}"
                    for ours, theirs in ids
                )
                evidence.append(Evidence(f"linked {kind}", detail, amount, ids[0] if ids else None))
        evidence += parts.remaining(terms, _DETAILS)
        head_start = scored.competition.head_start - scored.held_back
        return parts.contested(evidence, judge.intercept, head_start)


def _values(side: Entities, id_: str) -> set[str]:
    found = {} if side.graph is None else side.graph.values_of(id_)
    values = [v for its in found.values() for v in ([its] if isinstance(its, str) else its)]
    return set(parts.folded(*values)) - {""}
