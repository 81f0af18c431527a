"""The evidence for a word and a sense."""

from collections.abc import Mapping
from dataclasses import dataclass

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity, description_text
from linkwright.core.explanations import Account, Evidence
from linkwright.pipeline import explaining as parts

_SENSE_DETAILS = {
    "prior": "how usual the sense is, by its count and its place in the entry",
    "spelling": "the word's case against that of the sense's name",
    "topic": "the sentence and the document against the sense's texts",
    "usage": "the word against the sense's uses in SemCor",
    "synonyms": "the word against the uses of the sense's synonyms",
    "relatives": "the word against the uses of related senses",
    "phrase": "the chance that the words are meant apart, or together, unlike here",
    "agreement": "the senses chosen for this word elsewhere in the document",
    "coherence": "the senses chosen for the other words",
}


@dataclass(frozen=True, eq=False)
class SenseExplainer:
    """Words the terms of `SenseModel`. What makes a word's chances add up to 1 counts as rivals."""

    pairs: parts.ScoredPairs
    terms: Mapping[str, Floats]

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        pair = self.pairs.find(source, target)
        if pair is None:
            return None
        gloss = parts.quoted(description_text(target))
        terms = parts.at(self.terms, pair)
        if (self.pairs.rows == self.pairs.rows[pair]).sum() == 1:
            doubt = Evidence("phrase", _SENSE_DETAILS["phrase"], parts.take(terms, "phrase"))
            return Account([Evidence("only sense", gloss, 0.0), doubt])
        examples = target.properties.get("examples") or target.properties.get("example")
        details = _SENSE_DETAILS | {"gloss": gloss, "examples": parts.quoted(examples)}
        # Both encoders read the same texts of a sense.
        evidence = [
            Evidence(name, detail, parts.take(terms, name, f"large {name}"))
            for name, detail in sorted(details.items(), key=lambda item: item[0] != "gloss")
        ]
        parts.take(terms, "choice")
        return Account([*evidence, *parts.remaining(terms, {})], competes=True)
