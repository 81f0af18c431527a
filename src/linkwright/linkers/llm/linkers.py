"""Two other ways to ask: about every candidate, or about more and more of them."""

from collections.abc import Sequence

from linkwright.blocking import BlockingStrategy
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.linkers.graphs.linker import GraphLinker
from linkwright.linkers.llm.reranker import LlmRerankerLinker
from linkwright.llm import LlmClient
from linkwright.matching import Matcher
from linkwright.pipeline.linker import BaseLinker

WINDOWS = (1, 10, 20)


class LlmBaseLinker(LlmRerankerLinker):
    """Shows the model every blocked candidate. Where a call fails, the blocker's best stands.

    Args:
        blocking: By default the task's: shared words, aliases, a word's senses or a headword's.
        matcher: By default, one link for each source; for `el` and `wsa`, the task's usual rule.
        budget: The most calls to make, for the least certain sources first.
    """

    def __init__(
        self,
        client: LlmClient | str,
        task: str = "ea",
        blocking: BlockingStrategy | None = None,
        *,
        matcher: Matcher | None = None,
        budget: int | None = None,
    ) -> None:
        super().__init__(_proposer(task), client, task, None, budget=budget)
        self.blocking = blocking or self.blocking
        self.matcher = matcher or self.matcher


class ChatEALinker(LlmRerankerLinker):
    """Describes entities with their neighbours, and shows more until the model is satisfied.

    After Jiang et al. 2024, "Unlocking the power of large language models for entity alignment".
    One call both chooses and rethinks, entities are JSON where the paper writes Python classes,
    and the model is not asked to write descriptions of its own.

    Args:
        base_linker: Ranks the candidates; by default `GraphLinker`.
        windows: How many candidates each round shows. The last round's answer is final.
        neighbours: The most relations to list for an entity.
        threshold: Skip a source whose first two scores are further apart than this.
        budget: The most calls to make, in all rounds together.
    """

    def __init__(
        self,
        client: LlmClient | str,
        base_linker: BaseLinker | None = None,
        *,
        windows: Sequence[int] = WINDOWS,
        neighbours: int = 8,
        threshold: float | None = None,
        budget: int | None = None,
    ) -> None:
        if not windows or windows[0] < 1 or list(windows) != sorted(set(windows)):
            raise LinkwrightError(f"windows must be sizes that grow, not {windows!r}")
        base_linker = base_linker or GraphLinker(top_k=windows[-1])
        super().__init__(base_linker, client, "ea", windows[-1], threshold, budget=budget)
        self._narrower_windows = tuple(windows[:-1])
        self._neighbours = require_positive("neighbours", neighbours)


def _proposer(task: str) -> BaseLinker:
    """Return the lightest linker that can read a task's inputs and find its candidates."""
    if task == "el":
        from linkwright.linkers.mentions.linker import MentionLinker

        return MentionLinker(encoder=None)
    if task == "wsd":
        from linkwright.linkers.senses.baselines import FirstSenseLinker

        return FirstSenseLinker()
    if task == "wsa":
        from linkwright.linkers.sense_alignment.linker import SenseAlignmentLinker

        return SenseAlignmentLinker(encoder=None)
    return BaseLinker()
