"""Scoring in rounds: the links of one round teach words and vouch for neighbours in the next."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.system.progress import track
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.ontologies.alignment import Alignment, Pairs
from linkwright.matching.competition import Competition
from linkwright.pipeline.judge import Judge, shipped_judges
from linkwright.pipeline.linker import Job

_ROUNDS = 2
_SPREADS = 3
_PLAUSIBLE = 0.1  # a swap of words is learned only if it recurs, so doubtful links may teach
_NEGLIGIBLE = 0.05
_FEWEST_SPLITS, _SPLIT_SHARE = 10, 0.3
# Where nearly every term has a partner, the competition would pair off those that are left.
_MOST_HEAD_START = 1.5


@dataclass(frozen=True, eq=False)
class Scored:
    """Pairs with their evidence, before they compete for the last time.

    Args:
        links: The chances that the neighbours were judged by.
        held_back: What was taken from every pair's log-odds, of the competition's head start.
    """

    candidates: Candidates
    features: dict[str, Floats]
    log_odds: Floats
    competition: Competition
    links: csr_array
    held_back: float


def score_in_rounds(
    alignment: Alignment,
    judge: Judge,
    given: Candidates,
    job: Job,
    top_k: int | None,
    instances: Candidates | None = None,
) -> Scored:
    """Weigh the evidence for each pair of one kind, and for the known links.

    Args:
        judge: Of the pairs in which both terms have a name.
        top_k: How many pairs each search may add for a source; `None` adds none.
        instances: Scored pairs that were found elsewhere.
    """
    source, target, known = given.source, given.target, (job.known_sources, job.known_targets)
    kept = alignment.comparable(given.sources, given.targets)
    pairs = [known, (given.sources[kept], given.targets[kept])]
    shape = len(source), len(target)
    settled = (
        csr_array(shape) if instances is None else _as_matrix(instances, sigmoid(instances.scores))
    )
    links = csr_array(settled.maximum(csr_array((np.ones(len(known[0])), known), shape)))
    for round_ in track(range(_ROUNDS), "Aligning"):
        alignment.learn_words(_guessed(links, known), known)
        if top_k is not None:
            if not round_:
                pairs += alignment.by_content(top_k)
            pairs += alignment.by_structure(links, top_k)
        rows, columns = (np.concatenate(part) for part in zip(*pairs, strict=True))
        candidates = Candidates.from_pairs(source, target, rows, columns)
        competition = Competition(candidates, candidates.contains(*known), job.rejected)
        named = alignment.named(candidates.sources, candidates.targets)
        content = alignment.content(candidates)
        if "same name" in content:
            same = content["same name"] > 0
            ends = candidates.sources[same], candidates.targets[same]
            competition.expect_several(per_source=_splits(*ends), per_target=_splits(*ends[::-1]))
        for _ in range(_SPREADS):
            features, heard = alignment.features(candidates, content, links), links
            own = np.where(named, judge.log_odds(features), nameless_judge().log_odds(features))
            held_back = max(competition.head_start - _MOST_HEAD_START, 0.0)
            chances = sigmoid(competition.compete(own - held_back))
            links = csr_array(settled.maximum(_as_matrix(candidates, chances)))
    held_back = max(competition.head_start - _MOST_HEAD_START, 0.0)
    return Scored(candidates, features, own - held_back, competition, heard, held_back)


def nameless_judge() -> Judge:
    """Return the judge of the pairs in which a term has no name."""
    return shipped_judges(__package__)["nameless"]


def _splits(owners: Ints, namesakes: Ints) -> bool:
    """Tell whether the other side habitually has several terms for one of ours.

    The competition cannot learn this by itself, since it never lets the first such links form.
    """
    counts = np.bincount(owners[np.bincount(namesakes)[namesakes] == 1])
    several = np.count_nonzero(counts > 1)
    return bool(several >= max(_FEWEST_SPLITS, _SPLIT_SHARE * np.count_nonzero(counts)))


def _as_matrix(candidates: Candidates, chances: Floats) -> csr_array:
    kept = chances > _NEGLIGIBLE
    cells = candidates.sources[kept], candidates.targets[kept]
    return csr_array((chances[kept], cells), (len(candidates.source), len(candidates.target)))


def _guessed(links: csr_array, known: Pairs) -> Pairs:
    rows, columns = (links > _PLAUSIBLE).nonzero()
    guessed = ~np.isin(rows, known[0])
    return rows[guessed], columns[guessed]
