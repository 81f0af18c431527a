"""What the linkers of words to senses share."""

from typing import Any

from linkwright.blocking import BlockingStrategy
from linkwright.blocking.dictionaries import as_dictionary, with_sense_numbers
from linkwright.core.arrays import Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.source import EntitySource
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.linkers.senses.languages import language_code
from linkwright.linkers.senses.words import find_words
from linkwright.pipeline.linker import BaseLinker, Job, read_sides


class WordLinker(BaseLinker):
    """Links words to the senses of a wordnet or a table. A subclass overrides `score`.

    Args:
        by_pos: Limit a mention's candidates to its part of speech, where that is known.
        top_k: How many senses to list for a mention. All of them are considered.
        language: The code of the text's language, such as `de`; guessed if not given.
    """

    blocking: BlockingStrategy = SenseCandidates()
    language: str | None = None

    def __init__(
        self, *, by_pos: bool = True, top_k: int | None = None, language: str | None = None
    ) -> None:
        self.blocking = SenseCandidates(by_pos)
        self._list_at_most(top_k)
        self.language = None if language is None else language_code(language)

    def find_mentions(self, documents: Entities, target: Entities | EntitySource) -> Entities:
        """Return the words and phrases of plain text that the target has senses for."""
        return find_words(documents, as_dictionary(target), self.language)

    def _decide(self, candidates: Candidates, known: Mask) -> Links:
        definitions = candidates.target.table["description"].gather(candidates.targets)
        return super()._decide(candidates.with_details(definition=definitions), known)

    def prepare(
        self,
        dataset1: Any,
        dataset2: Any,
        graph: Any = None,
        blocking: BlockingStrategy | None = None,
        *,
        known: Any = None,
    ) -> tuple[Candidates, Job]:
        """Prepare as `BaseLinker` does, but keep a table's order of senses as `sense_number`."""
        source, target = read_sides(dataset1, dataset2, graph)
        if isinstance(target, Entities):
            target = with_sense_numbers(target)
        return super().prepare(source, target, None, blocking, known=known)
