"""The default candidates of a linker that serves any kind of data."""

from linkwright.blocking import BlockingStrategy, LabelOverlap
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.pipeline.tasks import choose_task


class SensesOrNames(BlockingStrategy):
    """Proposes a word's senses if the target is a dictionary, and else targets of like name."""

    def __init__(self, by_pos: bool, top_k: int) -> None:
        self._senses = SenseCandidates(by_pos)
        self._names = LabelOverlap(top_k=top_k)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        found_in_text = "readings" in source.properties.columns
        senses = found_in_text or choose_task(source, target) in ("wsd", "wsa")
        return (self._senses if senses else self._names).candidates(source, target)
