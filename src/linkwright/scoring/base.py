"""What a scorer is."""

from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError
from linkwright.core.system.progress import track


class Scorer:
    """Says how alike the two sides of each candidate pair are; higher is better.

    A subclass overrides `score` (all pairs at once, fast) or `score_pair` (simple).
    """

    def score(self, candidates: Candidates) -> Candidates:
        """Return the same pairs with new scores, and probabilities if the scorer has them."""
        pairs = track(candidates.entity_pairs(), "Scoring")
        return candidates.with_scores([self.score_pair(*pair) for pair in pairs])

    def score_pair(self, source: Entity, target: Entity) -> float:
        """Return the score of one pair."""
        if type(self).score is Scorer.score:
            raise LinkwrightError(f"{type(self).__name__} must override score or score_pair")
        alone = Candidates.from_pairs(Entities.of([source]), Entities.of([target]), [0], [0])
        return float(self.score(alone).scores[0])
