"""The evidence for two senses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity, description_text
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.sense_alignment.model import BASE, Comparison, SensePairModel
from linkwright.pipeline import explaining as parts

_MEANING = "meaning", "clauses", "paraphrased", "topic"


@dataclass(frozen=True, eq=False)
class SensePairExplainer:
    """Groups the parts of `SensePairModel`. A pair's standing among the others counts as rivals.

    Args:
        denied: The score of a pair that the known links rule out.
    """

    pairs: parts.ScoredPairs
    comparison: Comparison
    model: SensePairModel
    denied: float

    @cached_property
    def _terms(self) -> Mapping[str, Floats]:
        return self.model.parts(self.comparison)

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        pair = self.pairs.find(source, target)
        if pair is None:
            return None
        terms = parts.at(self._terms, pair)
        base, definitions = terms.pop(BASE), (description_text(source), description_text(target))

        def piece(name: str, detail: str, *words: str) -> Evidence:
            named = [term for term in terms if any(word in term for word in words)]
            return Evidence(name, detail, parts.take(terms, *named))

        shape = parts.take(terms, "source clauses", "target clauses")
        evidence = [
            piece("vagueness", "how like each is to all of the other's senses", "'s mean "),
            piece("wording", parts.shared_words(*definitions), "shared", "covered"),
            piece("meaning", parts.versus(*definitions), *_MEANING),
            piece("headword", "how far the definitions restate the headword", "headword"),
            Evidence("length", "their words and clauses", shape + parts.take(terms, *terms)),
        ]
        note = "The known links of its headword rule it out." if score == self.denied else ""
        return Account(evidence, base, competes=True, exclusive=True, note=note)
