"""The wrong pairs that are most worth learning from."""

import logging
from typing import Any

import numpy as np

from linkwright.blocking.base import BlockingStrategy
from linkwright.core.entity import Entity
from linkwright.core.errors import require_positive
from linkwright.formats import read_entities, read_links
from linkwright.sources import open_target

_logger = logging.getLogger(__name__)


def sample_hard_negatives(
    dataset1: Any, dataset2: Any, ground_truth: Any, blocking: BlockingStrategy, top_k: int = 5
) -> list[tuple[Entity, Entity]]:
    """Return, for each source of `ground_truth` in turn, its first `top_k` wrong candidates.

    >>> from linkwright import LabelOverlap
    >>> ours, theirs = [Entity("a", ["Bath"])], [Entity("x", ["Bath"]), Entity("y", ["Bathgate"])]
    >>> [(s.id, t.id) for s, t in sample_hard_negatives(ours, theirs, [("a", "x")], LabelOverlap())]
    [('a', 'y')]
    """
    require_positive("top_k", top_k)
    if not blocking.ranked:
        _logger.warning(
            "%s does not set ranked = True, so its first candidates may be easy ones",
            type(blocking).__name__,
        )
    source = read_entities(dataset1, name="source")
    found = blocking.candidates(source, open_target(dataset2))
    gold = read_links(ground_truth, source_ids=source.ids, target_ids=found.target.ids)
    rows, columns = source.find(gold["source_id"]), found.target.find(gold["target_id"])
    listed = (rows >= 0) & (columns >= 0)
    wrong = found.keep(~found.contains(rows[listed], columns[listed]))
    wrong = wrong.keep((wrong.ranks <= top_k) & np.isin(wrong.sources, rows))
    if not len(wrong):
        _logger.warning("zero negative candidates: let the blocker propose more for each source")
    turn = {id_: place for place, id_ in enumerate(dict.fromkeys(gold["source_id"]))}
    return sorted(wrong.entity_pairs(), key=lambda pair: turn[pair[0].id])
