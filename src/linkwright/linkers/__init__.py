"""Linkers: the stages composed. The other tasks' linkers come from `linkwright`, on demand."""

from linkwright.linkers.composed import Linker
from linkwright.linkers.strings import StringSimilarityLinker
from linkwright.linkers.tables.classifier import FeatureClassifierLinker
from linkwright.linkers.tables.linker import TableLinker
from linkwright.pipeline.api import link
from linkwright.pipeline.linker import BaseLinker, Job

__all__ = [
    "BaseLinker",
    "FeatureClassifierLinker",
    "Job",
    "Linker",
    "StringSimilarityLinker",
    "TableLinker",
    "link",
]
