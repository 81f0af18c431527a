"""Scoring in rounds: the links of one round teach words and vouch for neighbours in the next."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.rejections import Rejections
from linkwright.core.system.progress import track
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.ontologies.alignment import Alignment, Pairs
from linkwright.matching.competition import Competition
from linkwright.pipeline.judge import Judge, shipped_judges

_ROUNDS = 2
_SPREADS = 3
_CONFIDENT = 0.8
_NEGLIGIBLE = 0.05


@dataclass(frozen=True, eq=False)
class Scored:
    """Pairs with their evidence, before they compete for the last time.

    Args:
        links: The chances that the neighbours were judged by.
    """

    candidates: Candidates
    features: dict[str, Floats]
    log_odds: Floats
    competition: Competition
    links: csr_array


def score_in_rounds(
    alignment: Alignment,
    given: Candidates,
    known: Pairs,
    top_k: int | None,
    rejected: Rejections | None = None,
) -> Scored:
    """Weigh the evidence for each pair of one kind, and for the known links.

    Args:
        top_k: How many pairs each search may add for a source; `None` adds none.
    """
    source, target = given.source, given.target
    kept = alignment.comparable(given.sources, given.targets)
    pairs = [known, (given.sources[kept], given.targets[kept])]
    links = csr_array((np.ones(len(known[0])), known), (len(source), len(target)))
    for round_ in track(range(_ROUNDS), "Aligning"):
        alignment.learn_words(_guessed(links, known), known)
        if top_k is not None:
            if not round_:
                pairs += alignment.by_content(top_k)
            pairs += alignment.by_structure(links, top_k)
        rows, columns = (np.concatenate(part) for part in zip(*pairs, strict=True))
        candidates = Candidates.from_pairs(source, target, rows, columns)
        competition = Competition(candidates, candidates.contains(*known), rejected)
        named = alignment.named(candidates.sources, candidates.targets)
        content = alignment.content(candidates)
        for _ in range(_SPREADS):
            features, heard = content | alignment.structure(candidates, links), links
            log_odds = _weigh(features, named, alignment.has_meanings)
            links = _as_matrix(candidates, sigmoid(competition.compete(log_odds)))
    return Scored(candidates, features, log_odds, competition, heard)


def judge_for(*, named: bool, has_meanings: bool) -> Judge:
    """Return the judge of a pair in which both terms have a name, or not."""
    with_names = "meaning" if has_meanings else "wording"
    return shipped_judges(__package__)[with_names if named else "nameless"]


def _weigh(features: dict[str, Floats], named: Mask, has_meanings: bool) -> Floats:
    judges = (judge_for(named=has, has_meanings=has_meanings) for has in (True, False))
    return np.asarray(np.where(named, *(judge.log_odds(features) for judge in judges)))


def _as_matrix(candidates: Candidates, chances: Floats) -> csr_array:
    kept = chances > _NEGLIGIBLE
    cells = candidates.sources[kept], candidates.targets[kept]
    return csr_array((chances[kept], cells), (len(candidates.source), len(candidates.target)))


def _guessed(links: csr_array, known: Pairs) -> Pairs:
    rows, columns = (links > _CONFIDENT).nonzero()
    guessed = ~np.isin(rows, known[0])
    return rows[guessed], columns[guessed]
