"""A linker made of any blocker, scorer and matcher."""

from typing import Any, Self

import numpy as np

from linkwright.blocking import BlockingStrategy
from linkwright.core.candidates import Candidates
from linkwright.core.errors import LinkwrightError
from linkwright.core.explanations import Explainer
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker, Job
from linkwright.pipeline.plain_explainers import StringExplainer, WholeScore, by_blocker
from linkwright.scoring import Scorer
from linkwright.scoring.calibration import Calibration
from linkwright.scoring.strings import StringScorer


class Linker(BaseLinker):
    """A linker made of your own stages.

    Where the scorer gives no probabilities, they are fitted to its scores from known links:
    those given to `fit`, or else those given to `link`. Other candidates of their sources count
    as wrong. As those sources all have a partner, the result runs high where many have none.

    Args:
        scorer: `None` keeps the blocker's scores.
        blocking: By default `LabelOverlap()`.
        matcher: By default `GreedyMatcher()`.
    """

    def __init__(
        self,
        scorer: Scorer | None = None,
        *,
        blocking: BlockingStrategy | None = None,
        matcher: Matcher | None = None,
    ) -> None:
        self.scorer = scorer
        self.blocking = blocking or self.blocking
        self.matcher = matcher or self.matcher
        self._calibration: Calibration | None = None

    def fit(self, source: Any, target: Any, known: Any, validation: Any = None) -> Self:
        candidates, job = self.prepare(source, target, known=known)
        calibration = _calibrate(self._raw_scores(candidates), job)
        if calibration is None:
            raise LinkwrightError("nothing to fit: the blocker proposed none of the known links")
        self._calibration = calibration
        return self

    def score(self, candidates: Candidates, job: Job) -> Candidates:
        scored = self._raw_scores(candidates)
        explainer = scored.explainer or self._explainer(job)
        if scored.probabilities is None:
            calibration = self._calibration or _calibrate(scored, job)
            scored = scored if calibration is None else calibration.apply(scored)
        return scored.explained_by(explainer)

    def _explainer(self, job: Job) -> Explainer:
        if self.scorer is None:
            return by_blocker(job.blocking)
        if type(self.scorer) is StringScorer:
            return StringExplainer(self.scorer)
        return WholeScore(type(self.scorer).__name__, "this scorer does not name its evidence")

    def _raw_scores(self, candidates: Candidates) -> Candidates:
        return candidates if self.scorer is None else self.scorer.score(candidates)


def _calibrate(scored: Candidates, job: Job) -> Calibration | None:
    if not job.proposed.any():
        return None
    right = scored.contains(job.known_sources, job.known_targets)
    # The curve will only meet pairs that the blocker proposes, so it learns from no others.
    added = scored.contains(job.known_sources[~job.proposed], job.known_targets[~job.proposed])
    examples = np.isin(scored.sources, job.known_sources) & ~added & np.isfinite(scored.scores)
    return Calibration.fit(scored.scores[examples], right[examples]) if examples.any() else None
