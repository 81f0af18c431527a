"""The two classic baselines: the first sense, and Lesk's overlap of words.

Lesk is the simplified form (Kilgarriff and Rosenzweig 2000) of Lesk 1986, "Automatic sense
disambiguation using machine readable dictionaries".
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, description_text, label_texts
from linkwright.core.explanations import Account, Evidence
from linkwright.core.sentences import sentence_around
from linkwright.core.source import EntitySource
from linkwright.linkers.senses.base import WordLinker
from linkwright.linkers.senses.languages import function_words, guess_language, lemmatise
from linkwright.pipeline.explaining import ScoredPairs, quoted
from linkwright.pipeline.linker import Job
from linkwright.pipeline.plain_explainers import WholeScore
from linkwright.pipeline.plans import Plan
from linkwright.pipeline.text_plan import TextPlan
from linkwright.text.tokens import is_unspaced, tokenise, word_key

_SAMPLE_SENSES = 200
_TIE_BREAK = 1e-6


class FirstSenseLinker(WordLinker):
    """Gives each word the sense that its dictionary lists first, scored 1, 1/2, 1/3...

    For an untagged word that is the first sense of its commonest lemma and part of speech.
    """

    def plan(
        self, sample: Entities, target: Entities | EntitySource, source_count: int
    ) -> Plan | None:
        return TextPlan(self, target, "wsd") if type(self) is FirstSenseLinker else None

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        order = WholeScore(
            "order", "the place of {description} in its entry", "No context is read."
        )
        return candidates.with_scores(1 / candidates.ranks).explained_by(order)


class LeskLinker(WordLinker):
    """Gives each word the sense whose definition, examples and synonyms best match its sentence.

    A shared lemma counts for more, the fewer of the word's senses have it. Ties go to the
    sense that is listed first.
    """

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        senses, mentions = candidates.target, candidates.source
        sample = " ".join(senses.table["description"].drop_nulls().head(_SAMPLE_SENSES))
        language = self.language or guess_language(sample)
        lemmas_in = cache(lambda text: _lemmas(text, language))
        signature = cache(lambda place: lemmas_in(_signature(senses[place])))
        scores = np.zeros(len(candidates))
        for row, mention in enumerate(mentions):
            pairs = slice(*candidates.offsets[row : row + 2])
            signatures = [signature(place) for place in candidates.targets[pairs].tolist()]
            overlaps = _overlaps(mention, signatures, lemmas_in)
            scores[pairs] = [math.fsum(overlap.values()) for overlap in overlaps]
        scored = candidates.with_scores(scores + _TIE_BREAK / candidates.ranks)
        return scored.explained_by(_LeskExplainer(candidates, language))


@dataclass(frozen=True, eq=False)
class _LeskExplainer:
    candidates: Candidates
    language: str

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        candidates, lemmas_in = self.candidates, partial(_lemmas, language=self.language)
        pair = ScoredPairs.of(candidates).find(source, target)
        if pair is None:
            return None
        start, end = candidates.offsets[candidates.sources[pair] :][:2]
        senses = candidates.target.take(candidates.targets[start:end])
        signatures = [lemmas_in(_signature(sense)) for sense in senses]
        overlap = _overlaps(source, signatures, lemmas_in)[pair - start]
        gloss = quoted(description_text(target))
        evidence = [
            Evidence("shared word", f"{quoted(lemma)}, with the sense {gloss}", amount)
            for lemma, amount in sorted(overlap.items())
        ]
        order = Evidence(
            "order", f"the place of {gloss} breaks ties", _TIE_BREAK / float(pair - start + 1)
        )
        return Account([*evidence, order])


def _overlaps(
    mention: Entity, signatures: list[frozenset[str]], lemmas_in: Callable[[str], frozenset[str]]
) -> list[dict[str, float]]:
    """Weigh the lemmas that each of a word's senses shares with its sentence."""
    context = lemmas_in(_sentence(mention)) - lemmas_in(" ".join(label_texts(mention)))
    shared = [context & signature for signature in signatures]
    holders = Counter(lemma for lemmas in shared for lemma in lemmas)
    return [{lemma: math.log(len(shared) / holders[lemma]) for lemma in its} for its in shared]


def _sentence(mention: Entity) -> str:
    if mention.context is None or isinstance(mention.context, str):
        return mention.context or ""
    start, end = sentence_around(*mention.context)
    return mention.context[0][start:end]


def _signature(sense: Entity) -> str:
    examples = sense.properties.get("examples") or sense.properties.get("example") or []
    examples = [examples] if isinstance(examples, str) else examples
    return " ".join([*label_texts(sense), description_text(sense), *examples])


def _lemmas(text: str, language: str) -> frozenset[str]:
    skipped = function_words(language)
    return frozenset(
        word_key(lemmatise(text[start:end], language))
        for start, end, key, _ in tokenise(text)
        if key not in skipped and (len(key) > 1 or is_unspaced(key))
    )
