"""The evidence for a mention and a concept."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.mentions.finding.documents import DOUBTS
from linkwright.linkers.mentions.model import MentionModel, columns_of
from linkwright.pipeline.explaining import quoted, versus

# Each piece's terms and detail. All other terms compare the mention with the alias.
_PIECES = {
    "meaning": (("meaning", "name_meaning", "concept_meaning"), "{names}"),
    "contrast": (("opposite", "other_number"), "an opposite, or another number or letter: {names}"),
    "scope": (("loose_synonym",), "the alias is only a related, narrower or broader synonym"),
    "abbreviation": (
        ("other_case", "near_acronym", "unexpanded"),
        "the case or the letters differ, or the document spells it out otherwise",
    ),
    "initials": (("initials",), "{names}"),
    "pronoun": (("pronoun",), "the mention is a pronoun, which names nothing"),
    "entry for a name": (("name_entry",), "it is about the name, not a bearer: {concept}"),
    "rest of name": (("rest_of_name",), "more words of {name} stand beside the mention"),
    "other aliases": (
        ("support", "names", "one_name"),
        "how many the concept has, and how they match",
    ),
    "prior": (("alias_prior", "prior"), "the knowledge base's counts of alias and concept"),
    "annotations": (("learnt_alias", "learnt_exact", "learnt_concept"), "your annotated mentions"),
    "type": (("other_type",), "it lacks the mention's type, which a rival has"),
    "context": (
        ("context", "description_in_document", "description_beside"),
        "the document against {concept}",
    ),
    "name in document": (("name_in_document",), "the document has words of {name}"),
    "is a mention": (("found",), "whether these words are a mention at all{doubts}"),
    "agreement": (("agreement",), "another wording in the document names this concept"),
}


def amounts(pairs: pl.DataFrame, model: MentionModel) -> pl.DataFrame:
    """Return the little that is kept of scored pairs: the text looked up, and each piece's sum."""
    terms = model.ranking.contributions(columns_of(pairs, model.ranking))
    terms["found"] = pairs["found"].to_numpy()
    zeros = np.zeros(pairs.height)
    sums = {
        f"+{name}": sum((terms.pop(term, zeros) for term in its), zeros)
        for name, (its, _) in _PIECES.items()
    }
    sums["+alias"] = sum(terms.values(), zeros)
    kept = {name: values.astype(np.float32) for name, values in sums.items()}
    return pl.DataFrame({**kept, "reading": pairs["reading"]})


@dataclass(frozen=True, eq=False)
class MentionExplainer:
    """Words the `amounts` that stand beside each pair's `mention`, `id`, `alias` and `score`."""

    source: Entities
    pairs: pl.DataFrame

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        own = self.pairs.filter(mention=self.source.positions[source.id]).filter(id=target.id)
        if own.is_empty():
            return None
        pair = own.sort("score").row(-1, named=True)
        name = next(iter(label_texts(target)), target.id)
        texts = {
            "names": versus(pair["reading"], pair["alias"]),
            "name": quoted(name),
            "doubts": f": {doubts}" if (doubts := source.properties.get(DOUBTS)) else "",
            "concept": quoted(description_text(target) or name),
        }
        evidence = [Evidence("alias", texts["names"], pair["+alias"])]
        evidence += [
            Evidence(piece, detail.format(**texts), pair[f"+{piece}"])
            for piece, (_, detail) in _PIECES.items()
        ]
        return Account(evidence)
