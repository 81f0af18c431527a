"""The plan of the linkers that read each document by itself: mentions and senses."""

from typing import TYPE_CHECKING

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.links import Links
from linkwright.core.sections import in_sections
from linkwright.core.source import EntitySource
from linkwright.pipeline.plans import Plan, as_pairs

if TYPE_CHECKING:
    from linkwright.pipeline.linker import BaseLinker

# In running text: most words have senses, and few are names.
CHARACTERS_PER_MENTION = {"wsd": 12, "el": 100}
# A word brings a dozen senses with it. A table of senses is indexed anew for each batch, so it
# keeps the larger ones.
_WORDS_PER_QUERIED_BATCH = 4096


class TextPlan(Plan):
    """Gives the linker's own `link` whole documents, with or without their mentions marked."""

    batch_size = 10_000

    def __init__(self, linker: "BaseLinker", target: Entities | EntitySource, task: str) -> None:
        if task == "wsd" and isinstance(target, EntitySource):
            self.batch_size = min(self.batch_size, _WORDS_PER_QUERIED_BATCH)
        self.batch_characters = self.batch_size * CHARACTERS_PER_MENTION[task]
        self.linker = linker
        self.target = target
        self.matcher = linker.matcher

    def sources(self, batch: Entities) -> Entities:
        if batch.origin.kind != "text":
            return batch
        return self.linker.find_mentions(in_sections(batch), self.target)

    def score(self, batch: Entities) -> pl.DataFrame:
        return as_pairs(self.link(batch).candidates)

    def link(self, batch: Entities) -> Links:
        """Return the links of a batch by itself."""
        with self.linker.working_on(batch):
            return self.linker.link(self.sources(batch), self.target)
